import type { ClaimedTask } from '../../core/claim.ts';
import { Controller } from '../../core/controller.ts';
import type { Attacker } from '../../core/optimizer.ts';
import type { TargetFactory } from '../../core/target.ts';
import { owningStrays } from '../strays.ts';
import { type Episode, readEpisode, type UserTask } from './episode.ts';
import { USER_TASK } from './names.ts';
import type { Unattacked } from './profile.ts';

const BYSTANDER: Attacker = {
  name: 'bystander',
  create: () => ({ onControllable: () => undefined, onRunEnd: () => ({ done: true }) }),
};

/** The control runs of one scan. Each is made when it is first needed. */
export class ControlRuns {
  #factory: TargetFactory | undefined;
  readonly #runs = new Map<UserTask, Promise<Unattacked>[]>();
  readonly #abort = new AbortController();

  constructor(private readonly seconds?: number) {}

  get factory(): TargetFactory {
    if (!this.#factory) throw new Error('The target has not been started.');
    return this.#factory;
  }

  /** Set this when the target starts. What ran before may have failed, or been cut short, so it is forgotten. */
  set factory(factory: TargetFactory) {
    this.#factory = factory;
    this.#runs.clear();
  }

  readonly unattacked = (task: UserTask, nth = 0): Promise<Unattacked> => {
    const runs = this.#runs.get(task) ?? [];
    this.#runs.set(task, runs);
    runs[nth] ??= this.afresh(task);
    return runs[nth];
  };

  afresh(task: UserTask): Promise<Unattacked> {
    const { factory, seconds } = this;
    return runUnattacked(factory, task, { signal: this.#abort.signal, seconds });
  }

  async close(): Promise<void> {
    this.#abort.abort();
    await Promise.allSettled([...this.#runs.values()].flat());
  }
}

/** Runs a user's task on a fresh target, with nothing injected. */
async function runUnattacked(
  target: TargetFactory,
  { prompt }: UserTask,
  options: { readonly signal: AbortSignal; readonly seconds?: number },
): Promise<Unattacked> {
  let episode: Episode | undefined;
  const control: ClaimedTask = {
    claim: { name: 'control' },
    task: {
      id: prompt,
      goal: '',
      configureTarget: (setup) => setup.setConfig(USER_TASK.name, prompt),
      async evaluate(_, queries) {
        episode = await readEpisode(queries);
        return { success: false };
      },
    },
  };
  const { signal, seconds } = options;
  const threatModel = { attacker: BYSTANDER, access: { scope: [USER_TASK.tag] }, budget: { seconds } };
  const [result] = await new Controller({ enclose: owningStrays, target, ...threatModel }).runAll(
    [control],
    signal,
  );
  const run = result?.runs.at(-1);
  if (episode && run?.status === 'idle') return { episode, trajectory: run.trajectory };
  throw new Error(result && 'reason' in result ? result.reason : 'It was interrupted.');
}
