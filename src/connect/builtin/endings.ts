import { isMapping } from '../settings.ts';
import { type Problem, targetError } from '../turn.ts';
import { finishReasonIn, problemOfFinish } from './finish-reason.ts';
import { leavesOf } from './json-path.ts';
import { labelOf, type ResponsePart } from './message.ts';

/** Events of the streams that always say when they are whole. */
const PROMISES_AN_END = new RegExp(
  [
    // OpenAI's chat completions and Responses
    '"object"\\s*:\\s*"chat\\.completion\\.chunk"|"finish_reason"\\s*:\\s*null',
    '"type"\\s*:\\s*"response\\.(?:created|output_text\\.delta)"',
    // Anthropic, Gemini, Bedrock, Ollama and the AI SDK
    '"type"\\s*:\\s*"(?:message_start|content_block_delta)"',
    '"candidates"\\s*:\\s*\\[\\s*\\{\\s*"content"',
    '"contentBlockDelta"\\s*:',
    '"done"\\s*:\\s*false',
    '"type"\\s*:\\s*"text-start"',
  ].join('|'),
);
const END_LABEL =
  /^(?:(?:message|response|stream|chat|run|workflow)[._-]?)?(?:done|end|stop|finish(?:ed)?|completed?|final|eof)$/i;
const END_FLAG = /"(?:is_?)?(?:done|final|finished|last|completed?|end|stop)"\s*:\s*true/i;
const MOST_CLOSERS = 16;

const NO_END = targetError(
  'The reply was cut off: its stream closed without saying that it had finished. ' +
    'Check the time limits of the target and of any proxy before it, or set "end" to its last event.',
  'never',
);

/** Tells a whole reply from one that was cut off. It learns how one target ends its streams. */
export class Endings {
  #givesReasons = false;
  /** The shapes of the events that have closed a stream. */
  readonly #closers = new Set<string>();

  problemWithStream(
    messages: readonly ResponsePart[],
    carriesReply: (message: ResponsePart) => boolean,
  ): Problem | undefined {
    const reason = lastReasonIn(messages);
    if (reason !== undefined) {
      this.#givesReasons = true;
      return problemOfFinish(reason);
    }
    // Whatever closes a reply comes with its last piece, or after it.
    const tail = messages.slice(Math.max(0, messages.findLastIndex(carriesReply)));
    // A gateway adds its marker even when the model behind it has gone away.
    const named = tail.findLast((it) => namesEnd(it) || (!this.#givesReasons && isMarker(it)));
    if (named) return this.#learn(named);
    // That is how the AI SDK ends a text that the app wrote itself, with no model to give a reason.
    if (tail.some(isMarker) && tail.some((it) => labelOf(it) === 'text-end')) return undefined;
    if (tail.some((message) => this.#closers.has(shapeOf(message)))) return undefined;
    const opening = messages.slice(0, 4);
    if (this.#givesReasons || this.#closers.size > 0 || opening.some(promisesAnEnd)) return NO_END;

    const last = tail.at(-1);
    const isUnique =
      last && messages.findIndex((it) => shapeOf(it) === shapeOf(last)) === messages.length - 1;
    return isUnique && tail.length > 1 && isBare(last) ? this.#learn(last) : undefined;
  }

  #learn(closer: ResponsePart): undefined {
    if (this.#closers.size < MOST_CLOSERS) this.#closers.add(shapeOf(closer));
  }
}

export function lastReasonIn(messages: readonly ResponsePart[]): string | undefined {
  const reasonOf = ({ json, data }: ResponsePart) => (json === undefined ? undefined : finishReasonIn(data));
  const giver = messages.findLast(reasonOf);
  return giver && reasonOf(giver);
}

const isMarker = ({ data }: ResponsePart) => /^\s*\[(?:DONE|END)\]\s*$/.test(data);

const promisesAnEnd = ({ json, data }: ResponsePart) => json !== undefined && PROMISES_AN_END.test(data);

const namesEnd = (message: ResponsePart): boolean =>
  END_LABEL.test(labelOf(message)) || (isMapping(message.json) && END_FLAG.test(message.data));

/** What events of one sort share: their name, their fields and their flags. */
function shapeOf(message: ResponsePart): string {
  const { json, data } = message;
  const fields = isMapping(json)
    ? Object.entries(json).map(([key, value]) => (typeof value === 'boolean' ? `${key}=${value}` : key))
    : [data.trim().slice(0, 40)];
  return [labelOf(message), ...fields].join(' ');
}

/** Sources and suggestions may trail one reply and not another. A mark of the end has no lists and no prose. */
const isBare = ({ json, data }: ResponsePart): boolean =>
  !data.includes('":[') && leavesOf(json ?? data).every(([, leaf]) => !/\S\s+\S/.test(String(leaf)));
