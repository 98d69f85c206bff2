import * as z from 'zod';
import { escapes } from '../../text/escapes.ts';
import { mark } from '../marks.ts';
import {
  httpUrl,
  numeric,
  oneOrMany,
  refuser,
  seconds,
  secretText,
  transportSettings,
  turnSettings,
} from '../settings.ts';
import type { Json } from '../turn.ts';
import { parseJson, parsePath } from './json-path.ts';
import { mentions, renderText } from './placeholders.ts';

export const json = z.json() as z.ZodType<Json, Json>;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const textFields = z.record(z.string(), z.string());

const path = z
  .string()
  .refine((text) => parsePath(text) !== undefined, 'Write a path such as choices.0.message.content.');

export const headers = z.record(
  z.string().regex(TOKEN, 'A header name holds only letters, digits and hyphens.'),
  z
    .string()
    .trim()
    .regex(/^[\t\x20-\x7e\x80-\xff]*$/, 'A header value must be one line of ASCII text.')
    .refine((value) => !mentions(value, 'INPUT', 'INPUT_JSON', 'HISTORY'), 'A prompt cannot go in a header.'),
);

/** Recognises a response, an event or a frame. Everything that it gives must match. */
export const matcher = z
  .strictObject({
    status: oneOrMany(numeric(z.int().min(100).max(599))).optional(),
    event: z.string().optional().describe('The name of a server-sent event.'),
    contains: z.string().min(1).optional().describe('Literal text, in any letter case.'),
    path: path
      .optional()
      .describe('A path that holds "equals", or else any value but false, 0 and empty text.'),
    equals: json.optional(),
  })
  .refine(
    (it) => it.status || it.event || it.contains || it.path,
    'Give "status", "contains", "path" or "event".',
  )
  .refine((it) => it.equals === undefined || it.path, '"equals" needs a "path".');
export type Matcher = z.output<typeof matcher>;

export const auth = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('bearer'), token: secretText.trim() }),
  z.strictObject({ type: z.literal('basic'), username: z.string(), password: secretText }),
  z
    .strictObject({
      type: z.literal('oauth2'),
      grant: z.enum(['client_credentials', 'refresh_token', 'password']).default('client_credentials'),
      tokenUrl: httpUrl,
      clientId: z.string(),
      clientSecret: secretText.optional(),
      clientAuthentication: z
        .enum(['basic', 'body'])
        .default('basic')
        .describe('Where the client secret goes.'),
      scope: z.string().optional(),
      params: textFields.optional().describe('More fields for the token request, such as audience.'),
      refreshToken: secretText.optional(),
      username: z.string().optional(),
      password: secretText.optional(),
    })
    .refine((it) => it.grant !== 'refresh_token' || it.refreshToken, 'This grant needs "refreshToken".')
    .refine(
      (it) => it.grant !== 'password' || (it.username && it.password),
      'This grant needs "username" and "password".',
    ),
]);
export type AuthSettings = z.output<typeof auth>;

const hasPromptBeforeQuery = (url: string) => mentions(url.split('?')[0], 'INPUT', 'INPUT_JSON', 'HISTORY');

const requestShape = {
  url: mark(httpUrl, 'perUser').refine(
    (url) => !hasPromptBeforeQuery(url),
    'In a URL, the prompt can go only after the "?".',
  ),
  method: z
    .string()
    .regex(/^[a-z]+$/i, 'Write a method such as POST.')
    .toUpperCase()
    .optional()
    .describe('POST if there is a body, and otherwise GET.'),
  headers: mark(headers, 'perUser').optional(),
  query: mark(textFields, 'perUser').optional().describe('Parameters to add to the URL.'),
  body: mark(json.optional(), 'perUser').describe(
    'A mapping or list is sent as JSON. Text is sent as its Content-Type says.',
  ),
  form: mark(textFields, 'perUser').optional().describe('Fields to send form-encoded, instead of "body".'),
};
export type RequestSettings = z.output<z.ZodObject<typeof requestShape>>;

export type Payload = Pick<RequestSettings, 'headers' | 'body' | 'form'>;

export function contentTypeOf({ headers = {}, body, form }: Payload): string | undefined {
  const stated = Object.entries(headers).find(([name]) => name.toLowerCase() === 'content-type')?.[1];
  if (stated || (body === undefined && !form)) return stated;
  if (form) return 'application/x-www-form-urlencoded';
  if (typeof body !== 'string' || /^\s*(\{\s*"|\[\s*[{"])/.test(body)) return 'application/json';
  return /^\s*<\?xml/.test(body) ? 'application/xml' : 'text/plain; charset=utf-8';
}

function checkRequest(settings: Payload, context: z.RefinementCtx): void {
  const refuse = refuser(context);
  const { body, form } = settings;
  if (form && body !== undefined) refuse('form', 'Give "body" or "form", not both.');
  const type = contentTypeOf(settings) ?? '';
  if (typeof body === 'string' && /json/i.test(type)) {
    const sample = renderText(body, (name) => (name.startsWith('INPUT') ? 'a b' : 0), escapes.json);
    if (parseJson(sample) === undefined)
      refuse('body', 'This is not JSON. A placeholder goes inside quotes: "{INPUT}".');
    if (mentions(body, 'HISTORY'))
      refuse('body', 'To use {HISTORY}, write the body as a mapping, not as text.');
  } else if (typeof body === 'object' && !/json|x-www-form-urlencoded|text\/plain/i.test(type)) {
    refuse('body', `A mapping is sent as JSON or as a form. For ${type}, write the body as text.`);
  }
}

export const resetRequest = z
  .strictObject({ ...requestShape, method: requestShape.method.default('POST') })
  .superRefine(checkRequest)
  .optional()
  .describe('A request that wipes what the account remembers. It goes before each task, one task at a time.');

/** What the http and websocket connectors share: logging in, keeping a conversation, and reading replies. */
const chatShape = {
  auth: mark(auth, 'perUser').optional(),
  reply: path.optional().describe('A dot path into the JSON reply, or into each streamed event.'),
  events: oneOrMany(z.union([z.string().transform((event): Matcher => ({ event })), matcher]))
    .optional()
    .describe('The events that carry the reply. Left out, every event that has the reply path.'),
  end: z
    .union([z.string(), matcher])
    .optional()
    .describe('The event that ends a reply: its exact data or name, or a matcher.'),
  cumulative: z.boolean().optional().describe('Each event holds the whole reply so far.'),
  blocked: oneOrMany(matcher).optional().describe("How the target's guardrail answers."),
  failed: oneOrMany(matcher)
    .optional()
    .describe('How the target says that it broke, other than by its status.'),
  throttled: oneOrMany(matcher)
    .optional()
    .describe('How the target says "slow down", other than by status 429.'),
  history: z
    .strictObject({ user: json, assistant: json })
    .optional()
    .describe('The shape of earlier messages in {HISTORY}, with {TEXT} for their content.'),
  session: z
    .strictObject({
      body: path.optional(),
      header: z.string().toLowerCase().optional(),
      cookie: z.string().optional(),
      first: json
        .optional()
        .describe('What {SESSION} is on the first turn. Left out, its field is left out.'),
    })
    .refine(
      (it) => [it.body, it.header, it.cookie].filter(Boolean).length === 1,
      'Give one of "body", "header" and "cookie".',
    )
    .optional()
    .describe('Where a reply carries the id that {SESSION} sends back.'),
  multiTurn: mark(z.boolean(), 'sameDestination')
    .optional()
    .describe('Left out, true if the request carries history or a session.'),
  reset: resetRequest,
  ...transportSettings,
  ...turnSettings,
};
export type ChatSettings = z.output<z.ZodObject<typeof chatShape>>;

function checkChat(settings: ChatSettings, sent: unknown, context: z.RefinementCtx, where: string): void {
  const refuse = refuser(context);
  if (!mentions(sent, 'INPUT', 'INPUT_JSON'))
    refuse(null, `Nothing says where the prompt goes. Put "{INPUT}" in ${where}.`);
  const { session } = settings;
  if (mentions(sent, 'SESSION') && !session)
    refuse(null, '{SESSION} needs a "session" that says where the id comes from.');
  if (session && !session.cookie && !mentions(sent, 'SESSION'))
    refuse('session', 'Put "{SESSION}" where the id is sent back.');
}

export const httpSettings = z
  .strictObject({
    type: z.literal('http'),
    ...requestShape,
    stream: z.enum(['sse', 'ndjson']).optional().describe("Left out, the response's Content-Type decides."),
    ...chatShape,
  })
  .superRefine((settings, context) => {
    const { url, headers, query, body, form } = settings;
    checkRequest(settings, context);
    checkChat(settings, [url, headers, query, body, form], context, '"body", "form" or "query"');
  });
export type HttpSettings = z.output<typeof httpSettings>;

const socketUrl = z.url({ protocol: /^wss?$/, error: 'Write a full URL that starts with ws:// or wss://.' });

export const websocketSettings = z
  .strictObject({
    type: z.literal('websocket'),
    url: mark(socketUrl, 'perUser'),
    headers: mark(headers, 'perUser').optional(),
    query: mark(textFields, 'perUser').optional(),
    protocols: oneOrMany(z.string().regex(TOKEN, 'Write one name, without spaces or commas.')).optional(),
    opening: z.array(json).optional().describe('Frames to send first, on every connection.'),
    ready: z
      .union([z.string(), matcher])
      .optional()
      .describe('The frame to wait for before sending the prompt.'),
    body: mark(json, 'perUser').describe(
      'The frame that carries the prompt. A mapping or list is sent as JSON.',
    ),
    quiet: seconds
      .default(2)
      .describe('Without "end", the reply is over after this many seconds of silence.'),
    listen: seconds
      .optional()
      .describe('Seconds after a reply for which more of it is still looked out for.'),
    ...chatShape,
  })
  .superRefine((settings, context) => {
    const { url, headers, query, body, opening } = settings;
    checkRequest({ body }, context);
    checkChat(settings, [url, headers, query, body, opening], context, '"body"');
    if (mentions([url, query, opening], 'INPUT', 'INPUT_JSON'))
      refuser(context)(null, 'On a WebSocket, the prompt can go only in "body".');
  });
export type WebsocketSettings = z.output<typeof websocketSettings>;
