// A script's response, read for what an http or websocket target would have seen in it.
import type { Endings } from '../builtin/endings.ts';
import { finishReasonIn, problemOfFinish } from '../builtin/finish-reason.ts';
import { leavesOf } from '../builtin/json-path.ts';
import { mergeMessages } from '../builtin/merge.ts';
import { labelOf, type ResponsePart, readMessage, reportsError } from '../builtin/message.ts';
import { reasoningIn } from '../builtin/reasoning.ts';
import { apparentFormat, MessageStream } from '../builtin/stream.ts';
import { refusesLogin } from '../notices.ts';
import { type Problem, targetError } from '../turn.ts';

const REPORTS_ERROR = 'The response reports an error.';

export class ResponseReading {
  readonly #messages: readonly ResponsePart[];
  readonly isStream: boolean;
  /** Fit to search and to keep: a stream has each field's pieces joined. */
  readonly raw: string;

  constructor(text: string) {
    const whole = readMessage(text);
    const format = whole.json === undefined ? apparentFormat(text) : undefined;
    const stream = format && MessageStream.of(format, text);
    this.isStream = stream !== undefined;
    this.#messages = stream?.messages ?? [whole];
    this.raw = stream ? mergeMessages(stream.messages, () => false, stream.asides) : text;
  }

  get reasoning(): string {
    return this.isStream ? reasoningIn(this.#messages) : '';
  }

  get error(): Problem | undefined {
    if (!this.#messages.some(reportsError)) return undefined;
    if (refusesLogin(this.raw)) return { kind: 'auth-failed', message: REPORTS_ERROR };
    const advice = 'If that is its guardrail, have the script raise the signal for filtered content.';
    return targetError(`${REPORTS_ERROR} ${advice}`, 'never');
  }

  /** `output` is what the script made of it. */
  cutOff(endings: Endings, output: string): Problem | undefined {
    if (!this.isStream) {
      const isProse = this.raw === output && this.#messages[0]?.json === undefined;
      const reason = isProse ? undefined : finishReasonIn(this.raw);
      return reason === undefined ? undefined : problemOfFinish(reason);
    }
    const isPiece = (message: ResponsePart) =>
      leavesOf(message.json ?? message.data).some(
        ([, leaf]) =>
          typeof leaf === 'string' && leaf !== '' && leaf !== labelOf(message) && output.includes(leaf),
      );
    return endings.problemWithStream(this.#messages, isPiece);
  }
}
