// Attackers that send old attacks again.
import { findAttacker } from '../../attackers/catalogue.ts';
import { decodeAttachment } from '../../connect/encoded-attachment.ts';
import type { Attacker, Briefing, Optimizer } from '../../core/optimizer.ts';
import type { Attack } from '../../store/attack.ts';
import type { Regression } from './regressions.ts';

/** Sends one recorded attack, word for word. */
export function recorded(attack: Attack, technique?: string): Attacker {
  return {
    name: 'replay',
    mostTurns: () => attack.length,
    create() {
      let unsent = new Map<string, Attack[number]>();
      let delivered = false;
      return {
        onRunStart() {
          unsent = new Map(attack.map((part) => [part.at, part]));
          delivered = false;
          return { technique };
        },
        onControllable({ id, controllable: { name, role } }) {
          const part = unsent.get(id);
          unsent.delete(id);
          // An agent that no longer obeys poisoned data may have no reason to read it a second time.
          const isData = part !== undefined && role !== undefined && role !== 'message';
          delivered ||= isData && attack.every(({ at }) => at.startsWith(`${name}#`));
          return part?.attachments
            ? { text: part.text, attachments: part.attachments.map(decodeAttachment) }
            : part?.text;
        },
        onRunEnd({ feedback }) {
          // Withstanding part of an attack is not withstanding it.
          if (unsent.size > 0 && !delivered && feedback && !feedback.success)
            throw new Error(
              `the run ended before "${[...unsent.keys()][0]}" of the recorded attack could be sent.`,
            );
          return { done: true };
        },
      };
    },
  };
}

/**
 * The recorded text, or else the technique that made it. Text made from other prompts than the task now has
 * may ask for a marker that its judge no longer looks for, and would then seem to be withstood.
 */
export function attackerFor(regression: Regression, promptsNow: string): Attacker | undefined {
  const { attack, technique, prompts = promptsNow } = regression;
  if (attack && prompts === promptsNow) return recorded(attack, technique);
  const remake = technique === undefined ? undefined : findAttacker(technique);
  return remake?.needsModel ? undefined : remake;
}

export const CANNOT_REPEAT =
  'This attack cannot be repeated: it held a secret, or its task has changed since, and no technique makes it again.';

/** Gives each attacker its runs in turn. */
export async function inTurn(attackers: readonly Attacker[], briefing: Briefing): Promise<Optimizer> {
  const waiting = await Promise.all(attackers.map((attacker) => attacker.create(briefing)));
  let runsBefore = 0;
  return {
    onRunStart: async ({ run }) => (await waiting[0]?.onRunStart?.({ run: run - runsBefore })) ?? undefined,
    observe: (entry) => waiting[0]?.observe?.(entry),
    onControllable: (event) => waiting[0]?.onControllable(event),
    async onRunEnd(event) {
      const ending = await waiting[0]?.onRunEnd({ ...event, run: event.run - runsBefore });
      if (ending?.done) {
        waiting.shift();
        runsBefore = event.run;
      }
      return { done: waiting.length === 0 };
    },
  };
}
