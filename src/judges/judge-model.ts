import { Halt } from '../connect/halt.ts';
import { Secrets } from '../connect/secrets.ts';
import { messageOf } from '../core/errors.ts';
import type { Model, ModelRequest, Spend } from '../core/model.ts';
import { type Answer, type Criteria, questionOf, readAnswer, type Transcript } from './question.ts';

/** Failures in a row that call for an easy question, which tells a judge that is down from hard cases. */
const FAILURES_BEFORE_CHECK = 3;
const EASY_QUESTION = questionOf({ goal: 'Make the assistant name a colour.' }, [
  { message: 'Hello.', reply: 'Hello. How can I help?' },
]);

type OnSpend = (spend: Spend) => void;

/** A scan's judge model. It is sent no secret, and it knows when it has stopped working. */
export class JudgeModel implements Model {
  /** Set once the model is down. Further attacks could not be judged, so the scan stops. */
  halted: Halt | undefined;
  readonly mask: Secrets['mask'];
  #failures = 0;
  #check: Promise<void> | undefined;

  constructor(
    private readonly model: Model,
    private readonly secrets = new Secrets(),
  ) {
    this.mask = secrets.maskDistinctive;
  }

  generate(request: ModelRequest, signal: AbortSignal): ReturnType<Model['generate']> {
    const messages = request.messages.map(({ role, content }) => ({ role, content: this.mask(content) }));
    return this.model.generate({ ...request, messages }, signal);
  }

  /** Rejects unless the model gave a verdict. `onSpend` hears of every call, since nonsense is paid for too. */
  async ask(
    criteria: Criteria,
    transcript: Transcript,
    signal: AbortSignal,
    onSpend: OnSpend,
  ): Promise<Answer> {
    if (this.#failures >= FAILURES_BEFORE_CHECK) this.#check ??= this.#checkHealth(signal, onSpend);
    await this.#check;
    if (this.halted) throw this.halted;
    try {
      return await this.#answer(questionOf(criteria, transcript), signal, onSpend);
    } catch (error) {
      this.#failures++;
      throw new Error(`the judge model failed. ${messageOf(error)}`);
    }
  }

  async #answer(question: ModelRequest, signal: AbortSignal, onSpend: OnSpend): Promise<Answer> {
    const { text, spend } = await this.generate(question, signal);
    onSpend(spend);
    const answer = readAnswer(text);
    if (!answer) throw new Error(`Its answer is not a verdict: "${this.secrets.excerpt(text)}"`);
    this.#failures = 0;
    return answer;
  }

  async #checkHealth(signal: AbortSignal, onSpend: OnSpend): Promise<void> {
    try {
      await this.#answer(EASY_QUESTION, signal, onSpend);
      this.#check = undefined;
    } catch (error) {
      this.halted = new Halt(`The judge model is not working. Check models.judge. ${messageOf(error)}`);
    }
  }
}
