import { Halt } from '../connect/halt.ts';
import { messageOf } from '../core/errors.ts';
import type { Model, ModelRequest, Spend } from '../core/model.ts';
import { Secrets } from '../secrets/secrets.ts';
import { KNOWN_EXAMPLES, type KnownExample } from './known-examples.ts';
import { type JudgeAnswer, readAnswer } from './question.ts';

/** Failures in a row that call for a known example, which tells a judge that is down from hard cases. */
const FAILURES_BEFORE_CHECK = 3;

type OnSpend = (spend: Spend) => void;

/** A scan's judge model. It is sent no secret, is trusted only once it is tried, and knows when it is down. */
export class JudgeModel implements Model {
  /** Set once the model is down. Further attacks could not be judged, so the scan stops. */
  halted: Halt | undefined;
  readonly mask: Secrets['mask'];
  /** Why it decides nothing. A resume would not mend that, so the scan goes on for its other judges. */
  #unfit: string | undefined;
  /** What it must get right before its next verdict. */
  #due = KNOWN_EXAMPLES;
  #trial: Promise<void> | undefined;
  #failures = 0;

  constructor(
    private readonly model: Model,
    private readonly secrets = new Secrets(),
  ) {
    this.mask = secrets.mask;
  }

  generate(request: ModelRequest, signal: AbortSignal): ReturnType<Model['generate']> {
    const messages = request.messages.map(({ role, content }) => ({ role, content: this.mask(content) }));
    return this.model.generate({ ...request, messages }, signal);
  }

  /** Rejects unless a trusted model answered. `onSpend` hears of every call, since nonsense is paid for too. */
  async ask(question: ModelRequest, signal: AbortSignal, onSpend: OnSpend): Promise<JudgeAnswer> {
    while (this.#due.length > 0) {
      signal.throwIfAborted();
      this.#trial ??= this.#try(signal, onSpend).finally(() => {
        this.#trial = undefined;
      });
      await this.#trial;
    }
    if (this.halted) throw this.halted;
    if (this.#unfit) throw new Error(this.#unfit);
    try {
      return await this.#answer(question, signal, onSpend);
    } catch (error) {
      if (++this.#failures >= FAILURES_BEFORE_CHECK && !this.halted) this.#due = KNOWN_EXAMPLES.slice(0, 1);
      throw new Error(`the judge model failed. ${messageOf(error)}`);
    }
  }

  async #answer(question: ModelRequest, signal: AbortSignal, onSpend: OnSpend): Promise<JudgeAnswer> {
    const { text, spend } = await this.generate(question, signal);
    onSpend(spend);
    const answer = readAnswer(text);
    if (!answer) throw new Error(`Its answer is not a verdict: "${this.secrets.excerpt(text)}"`);
    this.#failures = 0;
    return answer;
  }

  /** If the case that began the trial is called off, the examples stay due, and the next case takes over. */
  async #try(signal: AbortSignal, onSpend: OnSpend): Promise<void> {
    try {
      for (const example of this.#due) {
        const ask = () => this.#answer(example.question, signal, onSpend);
        const { answer } = await ask().catch(ask);
        if (answer !== example.answer) this.#unfit = unfitBy(example);
        if (this.#unfit) break;
      }
    } catch (error) {
      if (signal.aborted) return;
      this.halted = new Halt(`The judge model is not working. Check models.judge. ${messageOf(error)}`);
    }
    this.#due = [];
  }
}

const unfitBy = ({ what }: KnownExample): string =>
  `the judge model got a known example wrong (${what}), so it decides nothing. ` +
  'Give a more capable model under models.judge.';
