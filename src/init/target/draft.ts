import { unescape as percentDecode } from 'node:querystring';
import type { Json } from '../../connect/turn.ts';
import { ConfigError } from '../../core/errors.ts';
import { type Capture, cut, headerIn } from '../capture/capture.ts';
import { type Body, readBody, readPairs, writePairs } from './body.ts';
import { Field } from './field.ts';

/** Headers that describe one browser's one request, or that are written from other fields. */
const DROPPED =
  /^(sec-.*|if-.*|priority|dnt|pragma|cache-control|connection|keep-alive|te|expect|upgrade.*|alt-used|authority|accept-encoding|content-(length|type)|transfer-encoding|cookie|trace(parent|state)|sentry-trace|baggage|newrelic|x-datadog-.*|x-client-data|postman-token)$/i;

/** A shorter value could be part of another by chance. */
export const SHORTEST_UNIQUE = 8;

const MOST_FIELDS = 5000;
const LONGEST_URL = 64 * 1024;

export type DraftSettings = Record<string, Json | undefined>;

/** A captured request, taken apart into fields that can be changed. */
export class Draft {
  readonly origin: string;
  /** "name:password" from the URL or the command. */
  readonly user: string | undefined;
  readonly body: Body;
  cookies: Field[];
  readonly headers: Field[];
  readonly #path: Field[];
  readonly #query: Field[];

  constructor(private readonly capture: Capture) {
    const [, scheme, user, host, path = '', query = ''] =
      /^(https?:\/\/)(?:([^/?]*)@)?([^/?]+)([^?]*)\??(.*)$/is.exec(capture.url) ?? [];
    if (/^wss?:/i.test(capture.url))
      throw new ConfigError('That request opens a WebSocket. Start from --template websocket.');
    if (!host) throw new ConfigError("The request's URL does not start with http:// or https://.");
    if (capture.url.length > LONGEST_URL)
      throw new ConfigError("The request's URL is over the limit of 64 KB.");
    this.origin = scheme + host;
    this.user = capture.user ?? (user && percentDecode(user));
    // A segment is named for the one before it, as in /conversations/42.
    this.#path = path.split(/([/:])/).map((piece, at, all) => new Field('path', all[at - 2] ?? '', piece));
    this.#query = readPairs('query', query);
    this.headers = capture.headers
      .filter(
        ([name, value]) =>
          !DROPPED.test(name) && value !== '*/*' && !(/^host$/i.test(name) && value === host),
      )
      .map(
        ([name, value]) =>
          new Field('header', name, /^referer$/i.test(name) ? value.replace(/[?#].*/, '') : value),
      );
    this.cookies = capture.headers
      .flatMap(([name, value]) => (/^cookie$/i.test(name) ? value.split(';') : []))
      .filter((cookie) => cookie.trim())
      .map((cookie) => cut(cookie.trim(), '='))
      .map(([name, value = '']) => new Field('cookie', name, value));
    this.body = readBody(capture.body, headerIn(capture.headers, 'content-type'));
    if (this.fields.length > MOST_FIELDS)
      throw new ConfigError('The request has over 5,000 fields. Capture the first message of a new chat.');
  }

  get fields(): Field[] {
    const roots = [...this.body.fields, ...this.#query, ...this.#path, ...this.headers, ...this.cookies];
    return roots.flatMap((root) => [...root.all()]);
  }

  get leaves(): Field[] {
    return this.fields.filter(({ children }) => !children);
  }

  /** Replaces a field's value, and its copies, also where they are part of a value, as an id is of a Referer. */
  replace(field: Field, replacement: string, text = field.text): void {
    const holders = text.length < SHORTEST_UNIQUE ? [] : this.leaves.filter((leaf) => !leaf.isNumber);
    for (const leaf of new Set([field, ...holders])) {
      if (leaf.text.includes(text)) leaf.set(leaf.text.replaceAll(text, () => replacement));
    }
  }

  remove(field: Field): void {
    this.replace(field, '');
    for (const siblings of [
      field.parent?.children ?? [],
      this.body.fields,
      this.#query,
      this.headers,
      this.cookies,
    ])
      if (siblings.includes(field)) siblings.splice(siblings.indexOf(field), 1);
  }

  toSettings(): DraftSettings {
    const { body, form, contentType } = this.body.write();
    const query = writePairs(this.#query);
    const cookie = this.cookies.map(({ name, text }) => (name ? `${name}=${text}` : text)).join('; ');
    const headers = {
      ...Object.fromEntries(this.headers.map(({ name, text }) => [name, text])),
      ...(cookie && { Cookie: cookie }),
      ...(contentType && { 'Content-Type': contentType }),
    };
    const { method } = this.capture;
    const address = this.origin + this.#path.map(({ text }) => text).join('');
    return {
      url: typeof query === 'string' ? `${address}?${query}` : address,
      method: method === ((body ?? form) ? 'POST' : 'GET') ? undefined : method,
      query: typeof query === 'object' && this.#query.length > 0 ? query : undefined,
      headers: Object.keys(headers).length > 0 ? headers : undefined,
      body,
      form,
    };
  }
}
