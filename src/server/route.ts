import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { complaintsOf, wordIssue } from '../scan/config/issues.ts';
import type { Caller, Role } from './access/tokens.ts';
import { Refusal } from './refusal.ts';
import type { Services } from './services.ts';

export const API = '/api/v1';
const COMPLAINTS_SHOWN = 10;

/** A path with no leading slash is under the API's root. */
export type Address = `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} ${string}`;

export interface ApiRequest<Query, Body> {
  readonly caller: Caller;
  /** The `{id}` of the path. */
  readonly id: string;
  /** Its `{part}`. */
  readonly part: string;
  readonly query: Query;
  readonly body: Body;
  /** The request itself, for a route that takes an `upload`. */
  readonly incoming: IncomingMessage;
  /** Aborts when the caller leaves. */
  readonly signal: AbortSignal;
}

/**
 * One operation. The same record checks its requests, trims its answers, describes it in OpenAPI and types the
 * web interface's calls.
 */
export interface Route<
  On extends Address = Address,
  Query = unknown,
  Body = unknown,
  Answer = unknown,
  SentQuery = unknown,
  SentBody = unknown,
> {
  readonly name: string;
  readonly on: On;
  readonly summary: string;
  /** The least role that may call it. */
  readonly role: Role;
  /** A POST that changes and sends nothing, and so is left out of the audit log. */
  readonly readsOnly?: true;
  readonly query?: z.ZodType<Query, SentQuery>;
  readonly body?: z.ZodType<Body, SentBody>;
  /** The media type of a body that the handler reads as a stream. */
  readonly upload?: string;
  readonly status?: 201;
  /** A schema, which drops whatever it does not name, or the media types of the handler's own `Response`. */
  readonly answer: z.ZodType<Answer> | readonly string[];
  handle(call: ApiRequest<Query, Body>, services: Services): Promise<NoInfer<Answer> | Response>;
}

export const route = <On extends Address, Query, Body, Answer, SentQuery, SentBody>(
  definition: Route<On, Query, Body, Answer, SentQuery, SentBody>,
) => definition;

export function addressOf({ on }: Route): { method: string; path: string } {
  const [method = '', path = ''] = on.split(' ');
  return { method, path: path.startsWith('/') ? path : `${API}/${path}` };
}

export function parse<Value>(schema: z.ZodType<Value>, input: unknown, where = ''): Value {
  const result = schema.safeParse(input, { error: wordIssue });
  if (result.success) return result.data;
  const lines = complaintsOf(result.error.issues.slice(0, COMPLAINTS_SHOWN))
    .slice(0, COMPLAINTS_SHOWN)
    .map(({ path, message }) => [where, path.join('.'), message].filter(Boolean).join(': ').slice(0, 500));
  throw new Refusal(400, lines.join('\n'));
}

/** The parser's own message would quote the text, which may hold a secret. */
export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(400, `${what} is not valid JSON.`);
  }
}

/** A request's body as text, piece by piece. */
export async function* textOf(
  incoming: IncomingMessage,
  megabytes: number,
  flag: string,
): AsyncGenerator<string> {
  const tooLarge = () =>
    new Refusal(413, `The body is over this server's limit of ${megabytes} MB (${flag}).`);
  let room = megabytes * 2 ** 20;
  if (Number(incoming.headers['content-length']) > room) throw tooLarge();
  const decoder = new TextDecoder();
  // Destroying it would close the socket before the refusal is sent.
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    room -= chunk.length;
    if (room < 0) throw tooLarge();
    yield decoder.decode(chunk, { stream: true });
  }
}

export const mapping = z.record(z.string(), z.unknown());
