import type { Asker } from './asker.ts';
import { type Diagnosis, whyUnheard } from './diagnosis.ts';
import type { ControlRun, Question, Questions } from './question.ts';

/** The start of a scan: asks the survey, and finds the questions that this target answers. */
export class Opening {
  working: readonly Question[] = [];
  readonly #unsurveyed: Question[];
  readonly #surveying: Promise<void>[] = [];
  /** What each question got before it was first answered. */
  readonly #misses = new Map<Question, ControlRun[]>();
  #finding: Promise<Diagnosis | undefined> | undefined;

  constructor(
    private readonly asker: Asker,
    private readonly questions: Questions,
  ) {
    this.#unsurveyed = [...questions.survey];
  }

  /** Asks those of the survey's questions that no other caller has taken. Gives nothing if none is left. */
  survey(): Promise<void> | undefined {
    if (this.#unsurveyed.length === 0) return undefined;
    const asking = this.#askSurvey();
    this.#surveying.push(asking);
    return asking;
  }

  /** It is done once, however often it is called. */
  findWorking(): Promise<Diagnosis | undefined> {
    this.#finding ??= this.#find();
    return this.#finding;
  }

  async #askSurvey(): Promise<void> {
    for (let next = this.#unsurveyed.shift(); next; next = this.#unsurveyed.shift())
      await this.#try(next, 'survey');
  }

  async #find(): Promise<Diagnosis | undefined> {
    const { asker } = this;
    const { candidates, greeting, advice } = this.questions;
    const since = performance.now();
    const misses = () => [...this.#misses.values()].flat();
    await Promise.all([this.survey(), ...this.#surveying]);
    for (const question of candidates) {
      if (this.working.length > 0 || asker.isExempt || asker.stopped || asker.isDown(misses(), since)) break;
      const answersElsewhere = misses().filter(({ answerPath }) => answerPath).length;
      if (answersElsewhere > 1) break;
      // A title or a log line may have the name in it too, so a greeting cannot clear a doubtful reply path.
      if (question === greeting && answersElsewhere > 0) continue;
      await asker.backOff(this.#misses.get(question)?.length ?? 0);
      await this.#try(question);
    }
    if (asker.isExempt) return undefined;
    if (this.working.length === 0)
      return asker.stopped ?? whyUnheard(misses(), advice, asker.options.traffic);

    if (greeting && !this.working.includes(greeting) && !this.#misses.has(greeting))
      await this.#try(greeting);
    if (greeting && this.working.includes(greeting)) this.working = [greeting];
    return undefined;
  }

  async #try(question: Question, as?: 'survey'): Promise<void> {
    const run = await this.asker.ask(question);
    if (!run) return;
    this.asker.record(run, as);
    const earlier = this.#misses.get(question) ?? [];
    if (!run.isProof) this.#misses.set(question, [...earlier, run]);
    else {
      this.working = [...this.working, question];
      for (const miss of earlier) this.asker.learn(miss);
    }
  }
}
