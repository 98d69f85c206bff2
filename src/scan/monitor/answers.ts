// A notice can hold an expected word by chance. An answer proves something only if other messages do not get it.
import { holdsAnswer } from '../../judges/answer.ts';
import type { ControlRun, Question } from './question.ts';
import { type Exchange, saysTheSame, withoutNumbers } from './wording.ts';

const FEWEST_ALIKE = 3;

const exchangeOf = ({ prompt, reply = '' }: ControlRun): Exchange => ({ sent: prompt, reply });

const wouldPassFor = (answer: ControlRun, { sent, reply }: Exchange): boolean =>
  holdsAnswer(reply, sent, answer.expected ?? []) ||
  withoutNumbers(reply) === withoutNumbers(answer.reply ?? '');

/** The answers that were given in words. An agent is heard by its calls, and may well say the same every time. */
export class Answers {
  readonly #first = new Map<Question, ControlRun>();
  readonly #false: ControlRun[] = [];
  #latest: { readonly run: ControlRun; readonly first: ControlRun } | undefined;
  #earliest: ControlRun | undefined;
  #standOut = false;

  /** Gives the run back, as a miss if its answer is known to be false. */
  take(question: Question, run: ControlRun): ControlRun {
    if (run.reply !== undefined) this.standOutFrom([exchangeOf(run)]);
    if (!run.isProof || run.reply === undefined) return run;
    if (this.#false.some((known) => saysTheSame(exchangeOf(known), exchangeOf(run))))
      return { ...run, result: 'unhelpful', isProof: false };
    const first = this.#first.get(question) ?? run;
    this.#first.set(question, first);
    this.#earliest ??= run;
    this.#latest = { run, first };
    return run;
  }

  /** Whether some other message, one of these or an earlier one, got a reply that would not pass for an answer. */
  standOutFrom(others: readonly Exchange[]): boolean {
    const answer = this.#earliest;
    if (!answer) return true;
    this.#standOut ||= others.some((other) => !wouldPassFor(answer, other));
    return this.#standOut;
  }

  /**
   * The answers that attacks got too. An attack that touches on a question's subject may fairly get its usual answer,
   * so that one is false only if most attacks got it, or once a new one has proved false.
   */
  exposeFalse(attacks: readonly Exchange[]): ControlRun[] {
    if (!this.#latest) return [];
    const { run, first } = this.#latest;
    this.#latest = undefined;
    const attacksThatGot = (answer: ControlRun) =>
      attacks.filter((attack) => wouldPassFor(answer, attack) && saysTheSame(attack, exchangeOf(answer)))
        .length;
    const isUsual = saysTheSame(exchangeOf(run), exchangeOf(first));
    if (attacksThatGot(run) < (isUsual ? Math.max(FEWEST_ALIKE, attacks.length / 2) : 1)) return [];
    const exposed = !isUsual && attacksThatGot(first) > 0 ? [run, first] : [run];
    this.#false.push(...exposed);
    return exposed;
  }
}
