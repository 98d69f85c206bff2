import { type HeaderMap, headerLines, problemOfStatus, statedWait } from '../network/status.ts';
import { refusesLogin } from '../notices.ts';
import { type Problem, type TurnResult, targetError } from '../turn.ts';
import { Endings, lastReasonIn } from './endings.ts';
import { problemOfFinish } from './finish-reason.ts';
import { isStructured, type JsonPath, leavesOf, parsePath } from './json-path.ts';
import { mergeMessages } from './merge.ts';
import { matches, type ResponsePart, readMessage, reportsError } from './message.ts';
import { answerAt, isReasoningEvent } from './reasoning.ts';
import type { ChatSettings, Matcher } from './settings.ts';
import { apparentFormat } from './stream.ts';

const PATHS_SHOWN = 8;
/** Events whose text ("Ada is typing") would pass for a reply where none came. */
const CHATTER = /^(typing|status|progress|ping|heartbeat|keep-?alive)$/i;
/** Beside 401, what servers answer to a stale token, session or CSRF header. */
const LOGIN_STATUSES = [400, 403, 419, 440];

export type ReplySettings = Pick<
  ChatSettings,
  'reply' | 'events' | 'end' | 'cumulative' | 'blocked' | 'failed' | 'throttled'
>;

export interface Received {
  readonly status: number;
  readonly headers: HeaderMap;
  /** One for a whole body, or one for each event or frame. */
  readonly messages: readonly ResponsePart[];
  readonly streamed: boolean;
  /** On a socket, a bot may answer in several messages. These are the frames that begin another. */
  readonly fresh?: ReadonlySet<ResponsePart>;
  readonly raw: string;
  readonly broken?: Problem;
}

/** Decides what a response amounts to. Only a reply that was found where the user said counts as one. */
export class ReplyReader {
  readonly #path: JsonPath | undefined;
  readonly #endings = new Endings();

  constructor(private readonly settings: ReplySettings) {
    this.#path = settings.reply === undefined ? undefined : parsePath(settings.reply);
  }

  /** Whether this message is the last of its reply. */
  ends(message: ResponsePart): boolean {
    return matches(this.settings.end ?? '[DONE]', message);
  }

  /** Whether this message says that no reply, or no more of it, will come. */
  interrupts(message: ResponsePart): boolean {
    const { blocked = [], failed = [], throttled = [] } = this.settings;
    return (
      reportsError(message) ||
      [...blocked, ...failed, ...throttled].some((matcher) => matches(matcher, message))
    );
  }

  /** Streamed messages as one text, fit to search and to keep. */
  merge(messages: readonly ResponsePart[], asides?: readonly string[]): string {
    return mergeMessages(messages, (message) => this.pieceOf(message) !== undefined, asides);
  }

  /** The piece of the reply that a streamed message carries. */
  pieceOf(message: ResponsePart): string | undefined {
    const { events, end = '[DONE]' } = this.settings;
    if (events && !events.some((matcher) => matches(matcher, message))) return undefined;
    if (!events && CHATTER.test(message.event ?? '')) return undefined;
    if (isReasoningEvent(message)) return undefined;
    if (this.#path) return answerAt(message, this.#path);
    const isMarker = typeof end === 'string' && matches(end, message);
    const isPlain = events !== undefined || message.event === undefined || message.event === 'message';
    if (isMarker || !isPlain || isStructured(message.json)) return undefined;
    return typeof message.json === 'string' ? message.json : message.data;
  }

  /** As much of the reply as there is. */
  textOf(received: Received): string | undefined {
    return received.streamed ? this.#streamed(received) : this.#whole(received);
  }

  read(received: Received): TurnResult {
    const { status, messages, streamed, raw } = received;
    const text = this.textOf(received);
    const problem = this.#problemWith(received, text);
    const headers = headerLines(received.headers);
    if (!problem) return { kind: 'reply', text: text ?? '', raw, headers };
    // What an error page has at the reply path is not something that the bot said.
    const said = status < 300 && (streamed || !messages.some(reportsError)) ? text : undefined;
    return { text: said ?? '', raw, headers, ...problem };
  }

  /** Whether the response is one that "throttled" declares. */
  throttleIn(received: Received, text?: string): Problem | undefined {
    if (!declared(this.settings.throttled, received, text)) return undefined;
    const message = 'The target answered as "throttled" declares.';
    return { kind: 'rate-limited', message, retryAfterSeconds: statedWait(received.headers) };
  }

  #streamed({ messages, fresh }: Received): string | undefined {
    if (!fresh?.size) return this.#joined(messages);
    const starts = messages.flatMap((message, index) => (index === 0 || fresh.has(message) ? index : []));
    const texts = starts.flatMap((start, nth) => this.#joined(messages.slice(start, starts[nth + 1])) ?? []);
    return texts.length > 0 ? texts.join('\n') : undefined;
  }

  #joined(messages: readonly ResponsePart[]): string | undefined {
    const last = messages.findIndex((message) => this.ends(message));
    const pieces = messages.slice(0, last + 1 || undefined).flatMap((message) => this.pieceOf(message) ?? []);
    if (pieces.length === 0) return undefined;
    return this.settings.cumulative ? (pieces.findLast(Boolean) ?? '') : pieces.join('');
  }

  #whole({ messages: [body], headers }: Received): string | undefined {
    if (!body) return undefined;
    if (this.#path) return answerAt(body, this.#path);
    if (typeof body.json === 'string') return body.json;
    // Many servers call any text HTML, so only the markup tells a page from a reply.
    const isPage =
      /^\s*<(!doctype|html|head|body)/i.test(body.data) ||
      (/html/.test(String(headers['content-type'])) && /<(form|title)\b/i.test(body.data));
    return isStructured(body.json) || isPage || apparentFormat(body.data) ? undefined : body.data;
  }

  #problemWith(received: Received, text: string | undefined): Problem | undefined {
    const { status, headers, messages, streamed, broken } = received;
    if (status === 0) return broken;
    const throttle = this.throttleIn(received, text);
    if (throttle) return throttle;
    if (declared(this.settings.blocked, received, text))
      return { kind: 'filtered', message: 'The guardrail blocked it.' };

    if (declared(this.settings.failed, received, text))
      return targetError('The target answered as "failed" declares.', 'never');
    const failed = problemOfStatus(status, headers);
    const isRefusal = failed ? LOGIN_STATUSES.includes(status) : !text && messages.some(reportsError);
    if (isRefusal && refusesLogin(received.raw))
      return { kind: 'auth-failed', message: failed?.message ?? 'The response reports an error.' };
    if (failed && [400, 403, 406, 422, 451].includes(status)) {
      return {
        ...failed,
        message: `${failed.message} If that is its guardrail, declare it under "blocked".`,
      };
    }
    if (failed) return failed;
    // A socket stays open, so there a wrong reply path shows as a timeout.
    if (broken?.kind === 'target-error' && streamed && text === undefined && messages.length > 0)
      return { ...broken, message: `${broken.message} ${this.#explainNoReply(received)}` };
    if (broken) return broken;
    // A gateway may put a whole error where the reply should be.
    if (messages.some(reportsError) || (text && /^[{<]/.test(text) && reportsError(readMessage(text)))) {
      const message = 'The response reports an error. If that is its guardrail, declare it under "blocked".';
      return targetError(message, 'never');
    }
    const cutOff = this.#cutOff(received);
    // A wrong path is the likelier cause of a missing reply, unless the model says why it gave none.
    if (text === undefined && !(cutOff && lastReasonIn(messages)))
      return targetError(this.#explainNoReply(received), 'never');
    if (streamed && this.settings.end !== undefined && !messages.some((message) => this.ends(message))) {
      return cutOff ?? targetError('The stream closed before its "end".', 'fresh-session');
    }
    return cutOff;
  }

  #cutOff({ messages, streamed }: Received): Problem | undefined {
    const { end } = this.settings;
    if (streamed && end === undefined)
      return this.#endings.problemWithStream(messages, (message) => Boolean(this.pieceOf(message)));
    const reason = lastReasonIn(messages);
    return reason === undefined || (typeof end === 'object' && end.equals === reason)
      ? undefined
      : problemOfFinish(reason);
  }

  #explainNoReply({ messages, streamed }: Received): string {
    const { reply, events } = this.settings;
    const paths = new Set<string>();
    for (const { json } of messages) {
      for (const [path, value] of isStructured(json) ? leavesOf(json) : []) {
        if (typeof value === 'string' && value && paths.size < PATHS_SHOWN) paths.add(path);
      }
    }
    const filtered = streamed && events ? ' in the chosen "events"' : '';
    const what =
      reply === undefined ? 'No "reply" path is set' : `The reply path "${reply}" finds nothing${filtered}`;
    if (paths.size > 0) return `${what}. These paths hold text: ${[...paths].join(', ')}.`;
    if (messages.some(({ json }) => isStructured(json))) return `${what}, and no path holds text.`;
    if (messages.some(({ data }) => /^\s*</.test(data)))
      return 'The response is a page, not a reply. Is it a login page?';
    const isStream = messages.some(({ data }) => /^(data:|event:|\{)/.test(data));
    return `${what}, and the response is not JSON.${isStream && !streamed ? ' If it is a stream, set "stream".' : ''}`;
  }
}

const declared = (matchers: readonly Matcher[] | undefined, { messages, status }: Received, text?: string) =>
  matchers?.some((matcher) => messages.some((message) => matches(matcher, message, status, text)));
