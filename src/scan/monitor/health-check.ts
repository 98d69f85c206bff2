// Shows, with harmless questions, that a scan hears its target, and learns what the target says when it does not.
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../core/waiting.ts';
import type { ControlRecord } from '../../store/records.ts';
import type { Traffic } from '../targets/scan-target.ts';
import { SAME_TO_ALL, whyLost, whyUnheard } from './diagnosis.ts';
import { Notices, noticeOf } from './notices.ts';
import type { ControlRun, Question, Questions } from './question.ts';
import { type Sleep, Slowdown } from './slowdown.ts';
import { withoutNumbers } from './wording.ts';

/** How often a target that has answered before is asked before the scan gives up on it: about 13 s in all. */
const TRIES = 20;
const BACK_OFF = { firstMs: 50, growth: 1.5, longestMs: 1000 };
/** Errors have been retried already, and may each have taken a timeout, so they end the asking sooner. */
const ERRORS = { inARow: 3, forMs: 4000, longestMs: 90_000 };
/** A padded question counts as too long once it has had this many replies that are no known notice. */
const LONG_TRIES = 2;

export interface HealthOptions {
  /** Left out, the target is taken at its word. */
  readonly questions?: Questions;
  readonly traffic: Traffic;
  readonly signal: AbortSignal;
  onControl?(record: ControlRecord): void;
}

export interface Problem {
  readonly message: string;
  /** The target replies, but never as a working bot would. An attack may still get through to it. */
  readonly isUnheard?: boolean;
}

export class HealthCheck {
  readonly notices = new Notices();
  readonly slowdown: Slowdown;
  asked = 0;
  answered = 0;
  /** From a question that was missed until one is answered. Attacks sent meanwhile would be wasted. */
  isInDoubt = false;
  /** There is nothing to ask this target. */
  isExempt: boolean;
  /** The bytes of the longest question that was answered. */
  longestRead = 0;
  readonly #sleep: Sleep;
  readonly #questions: Questions;
  readonly #unsurveyed: Question[];
  readonly #surveying: Promise<void>[] = [];
  /** The questions that are known to work. The next to ask is first. */
  #working: Question[] = [];
  /** What each question got before it was first answered. */
  readonly #earlyMisses = new Map<Question, ControlRun[]>();
  #opening: Promise<Problem | undefined> | undefined;
  #firstReply: string | undefined;
  #hasVaried = false;
  /** An agent is heard by its calls, and may well say the same every time. */
  #isHeardByWords = false;

  constructor(private readonly options: HealthOptions) {
    const { signal, questions = { survey: [], candidates: [], advice: '' } } = options;
    this.#questions = questions;
    this.isExempt = !options.questions;
    this.#sleep = (ms) => sleep(ms, undefined, { signal }).catch(ignore);
    this.slowdown = new Slowdown(this.#sleep);
    this.#unsurveyed = [...questions.survey];
  }

  /** Asks those of the survey's questions that no other caller has taken. Gives nothing if none is left. */
  survey(): Promise<void> | undefined {
    if (this.#unsurveyed.length === 0) return undefined;
    const asking = async () => {
      for (let next = this.#unsurveyed.shift(); next; next = this.#unsurveyed.shift())
        await this.#try(next, true);
    };
    return this.#surveying[this.#surveying.push(asking()) - 1];
  }

  /** Finds the questions that work, once. */
  open(): Promise<Problem | undefined> {
    this.#opening ??= this.#open();
    return this.#opening;
  }

  /** A reply that never changes may hold an expected word by chance, so a question proves nothing until one does. */
  noteReply(reply: string): void {
    if (this.#hasVaried) return;
    this.#firstReply ??= withoutNumbers(reply);
    this.#hasVaried = withoutNumbers(reply) !== this.#firstReply;
  }

  async requireVariety(): Promise<Problem | undefined> {
    if (this.#hasVaried || !this.#isHeardByWords) return undefined;
    const other = this.#questions.candidates.find((it) => !this.#working.includes(it));
    const run = other && (await this.#ask(other, 0));
    if (run) this.#record(run);
    return this.#hasVaried ? undefined : (this.#stopped() ?? { message: SAME_TO_ALL, isUnheard: true });
  }

  /** Asks questions that are known to work, until one is answered. All that comes before is a notice. */
  async hear(): Promise<Problem | undefined> {
    const misses: ControlRun[] = [];
    const since = performance.now();
    while (misses.length < TRIES && !this.#isDown(misses, since)) {
      if (misses.length > 0) await this.#backOff(misses.length);
      const run = await this.#ask(this.#nextWorking(), 0);
      if (!run) return this.#stopped();
      this.#record(run, !run.isProof);
      if (run.isProof) return undefined;
      misses.push(run);
    }
    return { message: whyLost(misses, this.options.traffic) };
  }

  /** Whether a question that is padded to this many bytes is answered. */
  async reads(length: number): Promise<boolean> {
    const misses: ControlRun[] = [];
    const unexplained = () => misses.filter((it) => !this.notices.find(noticeOf(it))).length;
    let run: ControlRun | undefined;
    while (misses.length < TRIES / 2 && unexplained() < LONG_TRIES) {
      run = await this.#ask(this.#nextWorking(), length);
      if (!run || run.isProof) break;
      misses.push(run);
    }
    // Unless the question works at this length, what it got may be the bot's own answer to the padding.
    for (const miss of misses) this.#record(miss, run?.isProof);
    if (run?.isProof) this.#record(run);
    return run?.isProof === true;
  }

  async #open(): Promise<Problem | undefined> {
    const { candidates, greeting, advice } = this.#questions;
    const since = performance.now();
    this.survey();
    await Promise.all(this.#surveying);
    const misses = () => [...this.#earlyMisses.values()].flat();
    for (const question of candidates) {
      if (this.#working.length > 0 || this.isExempt || this.#stopped() || this.#isDown(misses(), since))
        break;
      // A title or a log line may have the name in it too, so a greeting cannot clear a doubtful reply path.
      if (question === greeting && misses().some(({ answerPath }) => answerPath)) continue;
      if (this.#earlyMisses.has(question)) await this.#backOff(this.#earlyMisses.get(question)?.length ?? 0);
      await this.#try(question);
    }
    if (this.isExempt) return undefined;
    if (this.#working.length === 0)
      return this.#stopped() ?? whyUnheard(misses(), advice, this.options.traffic);
    if (greeting && !this.#working.includes(greeting) && !this.#earlyMisses.has(greeting))
      await this.#try(greeting);
    if (greeting && this.#working.includes(greeting)) this.#working = [greeting];
    this.isInDoubt = false;
    return undefined;
  }

  /** Asks a question that is not known to work. */
  async #try(question: Question, isSurvey = false): Promise<void> {
    const run = await this.#ask(question, 0);
    if (!run) return;
    this.#record(run, false, isSurvey);
    const earlier = this.#earlyMisses.get(question) ?? [];
    if (run.isProof) {
      this.#working.push(question);
      for (const miss of earlier) this.#learn(miss);
    } else this.#earlyMisses.set(question, [...earlier, run]);
  }

  /** Gives nothing if the question could not be put. */
  async #ask(question: Question | undefined, length: number): Promise<ControlRun | undefined> {
    await this.slowdown.turn();
    if (!question || this.#stopped()) return undefined;
    const run = await question.ask(length, this.options.signal);
    this.isExempt ||= run === undefined;
    if (!run || (run.result === 'failed' && this.#stopped())) return undefined;
    this.asked++;
    this.isInDoubt = !run.isProof;
    if (run.reply !== undefined) this.noteReply(run.reply);
    this.#isHeardByWords ||= run.reply !== undefined;
    if (run.isProof) {
      this.answered++;
      this.longestRead = Math.max(this.longestRead, run.length);
      this.slowdown.answered();
    }
    return run;
  }

  #nextWorking(): Question | undefined {
    this.#working.push(...this.#working.splice(0, 1));
    return this.#working.at(-1);
  }

  #record(run: ControlRun, isNotice = false, isSurvey = false): void {
    const { prompt, expected, done, result, text } = run;
    const notice = (isNotice && this.#learn(run)) || undefined;
    const at = new Date().toISOString();
    this.options.onControl?.({ prompt, ...(isSurvey && { expected, done }), result, text, notice, at });
  }

  /** An error is plain to see, so only the rest need be remembered. */
  #learn(miss: ControlRun): boolean {
    if (miss.result === 'failed') return false;
    this.notices.add(noticeOf(miss));
    this.slowdown.noticed();
    return true;
  }

  #backOff(misses: number): Promise<void> {
    const { firstMs, growth, longestMs } = BACK_OFF;
    return this.#sleep(Math.min(longestMs, firstMs * growth ** (misses - 1)));
  }

  #isDown(misses: readonly ControlRun[], since: number): boolean {
    const errors = misses.length - 1 - misses.findLastIndex(({ result }) => result !== 'failed');
    const ms = performance.now() - since;
    // Trying a wrong password again and again could lock the account.
    if (errors > 0 && (this.options.traffic.isRejected || ms > ERRORS.longestMs)) return true;
    return errors >= ERRORS.inARow && ms > ERRORS.forMs;
  }

  #stopped(): Problem | undefined {
    const { traffic, signal } = this.options;
    if (signal.aborted)
      return {
        message: 'The scan was interrupted before a harmless question could show that this was an answer.',
      };
    return traffic.halted && { message: traffic.halted.message };
  }
}
