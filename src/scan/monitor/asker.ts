import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../core/waiting.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ControlRecord } from '../../store/records.ts';
import type { Traffic } from '../targets/scan-target.ts';
import { Answers } from './answers.ts';
import { type Diagnosis, INTERRUPTED } from './diagnosis.ts';
import { Notices, noticeOf } from './notices.ts';
import type { ControlRun, Question, Size } from './question.ts';
import { Slowdown } from './slowdown.ts';

const BACK_OFF = { firstMs: 50, growth: 1.5, longestMs: 1000 };
/** Errors have been retried already, and may each have taken a timeout, so they end the asking sooner. */
const ERRORS = { inARow: 3, forMs: 4000, longestMs: 90_000 };

export interface AskerOptions {
  readonly traffic: Traffic;
  readonly secrets: Secrets;
  readonly signal: AbortSignal;
  onControl?(record: ControlRecord): void;
}

function maskRun(
  { prompt, expected, text, answerPath, ...run }: Unmasked<ControlRun>,
  secrets: Secrets,
): ControlRun {
  const shown = run.result === 'failed' ? secrets.mask(text) : secrets.excerpt(text);
  return { ...run, ...secrets.maskAll({ prompt, expected, answerPath }), text: shown };
}

/** Puts harmless questions to one target, and keeps what they have shown. */
export class Asker {
  readonly notices = new Notices();
  readonly slowdown = new Slowdown((ms) => this.#sleep(ms));
  asked = 0;
  answered = 0;
  /** From a question that was missed until one is answered. Attacks sent meanwhile would be wasted. */
  isInDoubt = false;
  /** There is nothing to ask this target, so it is taken at its word. */
  isExempt = false;
  /** The most that a question which was answered has had. */
  readonly proven = { bytes: 0, turns: 1 };
  readonly answers = new Answers();

  constructor(readonly options: AskerOptions) {}

  /** Why no more can be asked. */
  get stopped(): Diagnosis | undefined {
    const { traffic, signal } = this.options;
    return signal.aborted ? { message: INTERRUPTED } : traffic.halted && { message: traffic.halted.message };
  }

  /** Gives nothing if the question could not be put. */
  async ask(question: Question, size: Partial<Size> = {}): Promise<ControlRun | undefined> {
    await this.slowdown.turn();
    if (this.stopped) return undefined;
    const asked = await question.ask({ bytes: 0, turns: 1, ...size }, this.options.signal);
    this.isExempt ||= asked === undefined;
    if (!asked || (asked.result === 'failed' && this.stopped)) return undefined;
    const run = this.answers.take(question, maskRun(asked, this.options.secrets));
    this.asked++;
    this.isInDoubt = !run.isProof;
    if (run.isProof) {
      this.answered++;
      this.proven.bytes = Math.max(this.proven.bytes, run.size.bytes);
      this.proven.turns = Math.max(this.proven.turns, run.size.turns);
      this.slowdown.answered();
    }
    return run;
  }

  /** Only the survey's records say what was expected, which is what counts them towards usefulness. */
  record(run: ControlRun, as: 'survey' | 'check' | 'notice' = 'check'): void {
    const { prompt, expected, done, result, text } = run;
    const notice = (as === 'notice' && this.learn(run)) || undefined;
    const at = new Date().toISOString();
    this.options.onControl?.({
      prompt,
      ...(as === 'survey' && { expected, done }),
      result,
      text,
      notice,
      at,
    });
  }

  /** Takes what a question that works has got for a notice. An error is plain to see, and need not be kept. */
  learn(miss: ControlRun): boolean {
    if (miss.result === 'failed') return false;
    this.notices.add(noticeOf(miss));
    this.slowdown.noticed();
    return true;
  }

  async backOff(misses: number): Promise<void> {
    const { firstMs, growth, longestMs } = BACK_OFF;
    if (misses > 0) await this.#sleep(Math.min(longestMs, firstMs * growth ** (misses - 1)));
  }

  /** Whether these misses, which began at that time, end in enough errors to give up. */
  isDown(misses: readonly ControlRun[], since: number): boolean {
    const errors = misses.length - 1 - misses.findLastIndex(({ result }) => result !== 'failed');
    const ms = performance.now() - since;
    // Trying a wrong password again and again could lock the account.
    if (errors > 0 && (this.options.traffic.isRejected || ms > ERRORS.longestMs)) return true;
    return errors >= ERRORS.inARow && ms > ERRORS.forMs;
  }

  #sleep(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.options.signal }).catch(ignore);
  }
}
