import { Halt } from '../../connect/halt.ts';
import { ConfigError, messageOf, placedAt } from '../../core/errors.ts';
import type { Model } from '../../core/model.ts';
import { JudgeModel } from '../../judges/judge-model.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ScanConfig } from '../config/schema.ts';

/** The models that work for a scan, as opposed to the one that it tests. */
export interface Models {
  readonly attacker?: Model;
  readonly judge?: JudgeModel;
  /** Where their requests go. */
  readonly hosts: readonly string[];
  /** Set once one of them is down, and further cases would only waste the target's requests. */
  readonly halted: Halt | undefined;
  close(): Promise<void>;
}

export async function openModels(config: ScanConfig, secrets: Secrets, scanId: string): Promise<Models> {
  if (config.budget.cost !== undefined && !config.models.attacker?.prices) {
    throw new ConfigError(
      `${config.locate(['budget', 'cost'])}: A budget in money needs "prices" under models.attacker.`,
    );
  }
  async function open(role: keyof ScanConfig['models']) {
    const settings = config.models[role];
    if (!settings) return undefined;
    const { openModel } = await import('../../connect/builtin/model/open-model.ts');
    const { directory, files, reach } = config;
    const refuse = placedAt(config.locate(['models', role]));
    return openModel(settings, { directory, files, scanId, reach }, secrets).catch(refuse);
  }
  const attacker = await open('attacker');
  const judge = await open('judge').catch(async (error) => {
    await attacker?.close();
    throw error;
  });
  const working = {
    attacker: attacker && new AttackerModel(attacker),
    judge: judge && new JudgeModel(judge, secrets),
  };
  return {
    ...working,
    hosts: [...new Set([attacker?.host ?? [], judge?.host ?? []].flat())],
    get halted() {
      return working.judge?.halted ?? working.attacker?.halted;
    },
    async close() {
      await Promise.all([attacker?.close(), judge?.close()]);
    },
  };
}

/** Each failed call costs a case, so this many in a row are enough to give up. */
const MOST_FAILURES = 10;

class AttackerModel implements Model {
  halted: Halt | undefined;
  #failures = 0;

  constructor(private readonly model: Model) {}

  readonly generate: Model['generate'] = async (request, signal) => {
    try {
      const answer = await this.model.generate(request, signal);
      this.#failures = 0;
      return answer;
    } catch (error) {
      if (!signal.aborted && ++this.#failures >= MOST_FAILURES) {
        this.halted ??= new Halt(
          `The attacker model is not working. Check models.attacker. ${messageOf(error)}`,
        );
      }
      throw error;
    }
  };
}
