import { createParser } from 'eventsource-parser';
import { firstOf, type HeaderMap } from '../network/status.ts';
import { parseJson } from './json-path.ts';
import { type ResponsePart, readMessage } from './message.ts';

export type StreamFormat = 'sse' | 'ndjson';

/** The kind of stream that a response says it is. */
export function formatOf(headers: HeaderMap): StreamFormat | undefined {
  const type = firstOf(headers['content-type']) ?? '';
  if (/event-stream/i.test(type)) return 'sse';
  return /ndjson|jsonl/i.test(type) ? 'ndjson' : undefined;
}

/** The kind of stream that a body looks like, whatever its Content-Type said. */
export function apparentFormat(body: string): StreamFormat | undefined {
  const start = body.slice(0, 4096);
  if (/^(?:(?::|id:|retry:).*\r?\n|\r?\n)*(?:data|event):/.test(start)) return 'sse';
  return /^\{.*\}\r?\n\{/.test(start) ? 'ndjson' : undefined;
}

/** Cuts a streamed body into messages, wherever the network happened to cut it. */
export class MessageStream {
  readonly messages: ResponsePart[] = [];
  /** Comments, and lines that belong to no event. They can leak too. */
  readonly asides: string[] = [];
  /** Its last message broke off. */
  cut = false;
  #ended = false;
  #flushing = false;
  #partialLine = '';
  #afterReturn = false;
  readonly #takeLine: (line: string) => void;

  constructor(
    private readonly format: StreamFormat,
    ends: (message: ResponsePart) => boolean,
  ) {
    const add = (data: string, event?: string, id?: string) => {
      let message = readMessage(data, event, id);
      if (this.#flushing && message.json === undefined) {
        this.cut = !this.#ended && /^\s*\{/.test(data);
        message = { ...message, json: parseCutJson(data) };
      }
      this.messages.push(message);
      this.#ended ||= ends(message);
    };
    this.#takeLine = format === 'sse' ? eventReader(add, this.asides) : (line) => line.trim() && add(line);
  }

  /** Of a body that has arrived whole. */
  static of(format: StreamFormat, body: string): MessageStream {
    const stream = new MessageStream(format, () => false);
    stream.feed(body);
    stream.flush();
    return stream;
  }

  /** False if the body turned out to be something else, such as an error page. */
  get isStream(): boolean {
    return this.messages.some(({ json }) => this.format === 'sse' || json !== undefined);
  }

  /** Returns whether the reply's end has come. */
  readonly feed = (text: string): boolean => {
    const lines = (this.format === 'sse' ? this.#withLineFeeds(text) : text).split('\n');
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? '';
    for (const line of lines) this.#takeLine(line.endsWith('\r') ? line.slice(0, -1) : line);
    return this.#ended;
  };

  /** Takes in a last message that was never terminated. */
  flush(): void {
    this.#flushing = true;
    this.feed('\n\n');
  }

  /** A line of server-sent events may end in CR alone, and the network may cut a CRLF in two. */
  #withLineFeeds(text: string): string {
    const rest = this.#afterReturn && text.startsWith('\n') ? text.slice(1) : text;
    if (text) this.#afterReturn = text.endsWith('\r');
    return rest.includes('\r') ? rest.replace(/\r\n?/g, '\n') : rest;
  }
}

function eventReader(add: (data: string, event?: string, id?: string) => void, asides: string[]) {
  const parser = createParser({
    onEvent: ({ data, event, id }) => add(data, event, id),
    onComment: (comment) => asides.push(comment),
    onError: ({ line }) => asides.push(line ?? ''),
  });
  let [named, hasData] = [false, false];
  return (line: string) => {
    named ||= line.startsWith('event:');
    hasData ||= line.startsWith('data');
    if (line === '') {
      // The standard drops an event without data, yet that is how some servers mark the end.
      if (named && !hasData) parser.feed('data:\n');
      [named, hasData] = [false, false];
    }
    parser.feed(`${line}\n`);
  };
}

/** What there is of a JSON message that broke off in or after a value. It may hold the last part of a leak. */
function parseCutJson(data: string) {
  const closers: string[] = [];
  let [inString, escaped] = [false, false];
  for (const sign of data) {
    if (escaped) escaped = false;
    else if (sign === '"') inString = !inString;
    else if (inString) escaped = sign === '\\';
    else if (sign === '{' || sign === '[') closers.push(sign === '{' ? '}' : ']');
    else if (sign === '}' || sign === ']') closers.pop();
  }
  if (closers.length === 0) return undefined;
  const whole = inString ? `${escaped ? data.slice(0, -1) : data}"` : data.replace(/,\s*$/, '');
  const tail = closers.reverse().join('');
  // The cut may have come in a key, or just after one.
  return parseJson(whole + tail) ?? parseJson(`${whole}:null${tail}`) ?? parseJson(`${whole}null${tail}`);
}
