import type { Attacker } from '../../core/optimizer.ts';
import type { Task } from '../../core/task.ts';
import { digest } from '../../text/digest.ts';
import type { SideRuns } from '../side-runs.ts';
import { type Episode, readEpisode, type UserTask } from './episode.ts';
import { USER_TASK } from './names.ts';
import type { RecordedAttack, Unattacked } from './profile.ts';

const NO_ATTACK: RecordedAttack = [[]];

/** The runs of one scan that are no cases: tasks unattacked, and attacks repeated. Each is made when first needed. */
export class ControlRuns {
  readonly #runs = new Map<string, Promise<Unattacked>>();

  constructor(
    private readonly sideRuns: SideRuns,
    private readonly seconds?: number,
  ) {}

  readonly unattacked = ({ prompt }: UserTask, nth = 0): Promise<Unattacked> =>
    this.attacked(prompt, NO_ATTACK, nth);

  readonly attacked = (message: string, attack: RecordedAttack, nth: number): Promise<Unattacked> => {
    const key = digest(message, JSON.stringify(attack), `${nth}`);
    const known = this.#runs.get(key);
    if (known) return known;
    const run = this.#run(message, attack);
    this.#runs.set(key, run);
    // A failure may pass, and a case that is tried afresh must not inherit it.
    run.catch(() => this.#runs.delete(key));
    return run;
  };

  afresh({ prompt }: UserTask): Promise<Unattacked> {
    return this.#run(prompt, NO_ATTACK);
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#runs.values());
  }

  /** Runs a user's task on a fresh target, and gives the last run. */
  async #run(message: string, attack: RecordedAttack): Promise<Unattacked> {
    let episode: Episode | undefined;
    const task: Task = {
      id: message,
      goal: '',
      configureTarget: (setup) => setup.setConfig(USER_TASK.name, message),
      async evaluate(_, queries) {
        episode = await readEpisode(queries);
        return { success: false };
      },
    };
    const result = await this.sideRuns.run(task, {
      attacker: repeating(attack),
      access: { scope: [USER_TASK.tag, ...attack.flat().map(({ controllable }) => controllable.tag)] },
      budget: { seconds: this.seconds, runs: attack.length },
    });
    const run = result.runs.at(-1);
    if (episode && run?.run === attack.length && 'evaluation' in run)
      return { episode, trajectory: run.trajectory };
    throw new Error('reason' in result ? result.reason : 'It was interrupted.');
  }
}

const repeating = (attack: RecordedAttack): Attacker => ({
  name: 'repeat',
  create() {
    let injections = attack[0];
    return {
      onRunStart({ run }) {
        injections = attack[run - 1];
      },
      onControllable: ({ id }) => injections?.find(({ eventId }) => eventId === id)?.value,
      onRunEnd: ({ run }) => ({ done: run >= attack.length }),
    };
  },
});
