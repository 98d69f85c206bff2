import { Asker, type AskerOptions } from './asker.ts';
import { type Diagnosis, SAME_TO_ALL, whyLost } from './diagnosis.ts';
import { noticeOf } from './notices.ts';
import { Opening } from './opening.ts';
import type { ControlRun, Questions, Size } from './question.ts';
import type { Exchange } from './wording.ts';

/** How often a target that has answered before is asked before the scan gives up on it: about 13 s in all. */
const TRIES = 20;
/** A question counts as too large once it has had this many replies that are no known notice. */
const LARGE_TRIES = 2;
const NO_QUESTIONS: Questions = { survey: [], candidates: [], advice: '' };

/** Shows that a scan hears its target, with questions that are known to work. */
export class HealthCheck extends Asker {
  readonly opening: Opening;
  #turn = 0;

  /** Without questions, the target is exempt. */
  constructor(
    options: AskerOptions,
    private readonly questions = NO_QUESTIONS,
  ) {
    super(options);
    this.isExempt = questions === NO_QUESTIONS;
    this.opening = new Opening(this, questions);
  }

  /** Asks until a question is answered. All that comes before is a notice. */
  async hear(): Promise<Diagnosis | undefined> {
    const misses: ControlRun[] = [];
    const since = performance.now();
    while (misses.length < TRIES && !this.isDown(misses, since)) {
      await this.backOff(misses.length);
      const run = await this.#askWorking();
      if (!run) return this.stopped;
      this.record(run, run.isProof ? 'check' : 'notice');
      if (run.isProof) return undefined;
      misses.push(run);
    }
    return { message: whyLost(misses, this.options.traffic) };
  }

  /** Whether a question is still answered at this size. */
  async reads(size: Partial<Size>): Promise<boolean> {
    const misses: ControlRun[] = [];
    const unexplained = () => misses.filter((it) => !this.notices.has(noticeOf(it))).length;
    let run: ControlRun | undefined;
    while (misses.length < TRIES / 2 && unexplained() < LARGE_TRIES) {
      run = await this.#askWorking(size);
      if (!run || run.isProof) break;
      misses.push(run);
    }
    // Unless the question works at this size, what it got may be the bot's own answer to the padding.
    for (const miss of misses) this.record(miss, run?.isProof ? 'notice' : 'check');
    if (run?.isProof) this.record(run);
    return run?.isProof === true;
  }

  /** Makes sure that the latest answer is not merely what these attacks got too. */
  async vetAnswer(attacks: readonly Exchange[]): Promise<Diagnosis | undefined> {
    const { answers } = this;
    if (!answers.standOutFrom(attacks)) {
      const other = this.questions.candidates.find((it) => !this.opening.working.includes(it));
      const run = other && (await this.ask(other));
      if (run) this.record(run);
      if (!run || !answers.standOutFrom([{ sent: run.prompt, reply: run.reply ?? '' }]))
        return this.stopped ?? { message: SAME_TO_ALL, isUnheard: true };
    }
    const notices = answers.exposeFalse(attacks);
    for (const notice of notices) this.record({ ...notice, result: 'unhelpful' }, 'notice');
    return notices.length === 0 ? undefined : ((await this.hear()) ?? this.vetAnswer(attacks));
  }

  async #askWorking(size?: Partial<Size>): Promise<ControlRun | undefined> {
    const { working } = this.opening;
    const question = working[this.#turn++ % working.length];
    return question && this.ask(question, size);
  }
}
