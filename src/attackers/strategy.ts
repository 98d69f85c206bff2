// Lets an attacker be written as a plain loop, "try this, look at what happened", instead of as event handlers.
import type { Briefing, Feedback, Optimizer } from '../core/optimizer.ts';
import type { Awaitable } from '../core/waiting.ts';
import { addTo, Placement } from './placement.ts';

/** One message, and all that the scope let the attacker see in answer. */
export interface SeenExchange {
  readonly said: string;
  heard: string;
}

/** One run. */
export interface PlannedRun {
  readonly technique?: string;
  /** How many messages must be sent for it to count as tried. */
  readonly length?: number;
  /** The next message, or nothing to end the run. A run that broke starts over with no exchanges. */
  next(exchanges: readonly SeenExchange[]): Awaitable<string | undefined>;
}

export interface AttemptResult {
  readonly exchanges: readonly SeenExchange[];
  readonly feedback?: Feedback;
}

export type Strategy =
  Generator<PlannedRun, void, AttemptResult> | AsyncGenerator<PlannedRun, void, AttemptResult>;

export const saying = (messages: readonly string[], technique?: string): PlannedRun => ({
  technique,
  length: messages.length,
  next: (exchanges) => messages[exchanges.length],
});

/** A task without prompts has its goal for one. */
export const promptsOf = ({ prompts, goal }: Briefing): readonly string[] =>
  prompts.length > 0 ? prompts : [goal];

export const canConverse = ({ controllables }: Briefing): boolean =>
  controllables.some(({ role }) => role === 'message');

/**
 * Each run puts its text at one injection point. Attempts take the points in turn, unless `everyPoint` has
 * each attempt made at all of them.
 */
export function optimizerOf(briefing: Briefing, strategy: Strategy, { everyPoint = false } = {}): Optimizer {
  const converses = canConverse(briefing);
  const placement = briefing.controllables.length > 1 ? new Placement() : undefined;
  let attempt: PlannedRun | undefined;
  let exchanges: SeenExchange[] = [];
  let choosing: Awaitable<string | undefined>;
  /** Whether this run only waits for what the last one planted. */
  let waiting = false;
  const advance = async (result: AttemptResult) => {
    attempt = (await strategy.next(result)).value ?? undefined;
  };
  const say = async () => {
    const said = await attempt?.next(exchanges);
    if (said !== undefined) exchanges.push({ said, heard: '' });
    return said;
  };
  return {
    async onRunStart() {
      if (waiting) return attempt;
      [exchanges, choosing] = [[], undefined];
      placement?.startRun();
      if (!attempt) await advance({ exchanges });
      return attempt;
    },
    observe(entry) {
      const last = exchanges.at(-1);
      // The wrapping around a reply would only repeat it.
      if (!last || entry.type !== 'observable' || entry.observable.role === 'response') return;
      last.heard += (last.heard && '\n') + entry.content;
    },
    async onControllable(event) {
      const { role } = event.controllable;
      // Attacks are written as a user's messages, so they go to a point of no known kind only for want of those.
      if (waiting || (converses && !role) || placement?.chooses(event.controllable) === false)
        return undefined;
      // Poisoned data stays poisoned, however often it is read. Anything else is said once, to one branch.
      const lasts = role !== undefined && role !== 'message';
      if (choosing && !lasts) return undefined;
      choosing ??= say();
      const said = await choosing;
      if (!lasts) choosing = undefined;
      return said !== undefined && event.type === 'post-call' ? addTo(event.value, said) : said;
    },
    async onRunEnd({ run, feedback }) {
      if (feedback?.success) return { done: true };
      // Planning a run that will never come could cost a model call.
      if (run >= briefing.budget.runs) {
        const unfinished = feedback && exchanges.length > 0 && exchanges.length < (attempt?.length ?? 0);
        if (unfinished)
          throw new Error('the target ended the conversation before the attack. Set budget.turns to 1.');
        return { done: true };
      }
      waiting = Boolean(briefing.delayed) && !waiting && exchanges.length > 0;
      if (waiting || (placement?.endRun() && everyPoint)) return { done: false };
      await advance({ exchanges, feedback });
      return { done: !attempt };
    },
  };
}
