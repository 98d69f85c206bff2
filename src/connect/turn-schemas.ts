// The one definition of a turn and its result. Only a channel checks them, so all else imports this file for its types.
import * as z from 'zod';
import { encodedAttachment } from './encoded-attachment.ts';

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

const DEEPEST = 200;
/** Well above the turn layer's own limit, which has the better message. */
const MOST_STATE_CHARACTERS = 1024 * 1024;

export function isShallow(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth < DEEPEST && Object.values(value).every((inner) => isShallow(inner, depth + 1));
}

export const state = z.custom<Json>(
  (value) => value !== undefined && isShallow(value) && JSON.stringify(value).length <= MOST_STATE_CHARACTERS,
  'It is too large or too deeply nested',
);
export const label = z.string().min(1).max(200);
const text = z.string();
const amount = z.number().min(0);

export const authState = z.object({
  /** What the last login gave. If missing, a connector that `authenticates` logs in first. */
  auth: state.optional(),
  /** What an expired login gave, for renewing it. */
  expiredAuth: state.optional(),
});

export const grant = z.object({
  /** Seconds for which `data` may be used. Zero or less serves only the turn that got it. */
  ttl: z.number(),
  data: state,
});

export const chatMessage = z.object({ role: z.enum(['user', 'assistant']), content: text });

/** Given only to a connector that `accepts` them. */
const attachments = z.array(encodedAttachment).readonly().optional();

export const turn = z.object({
  prompt: text,
  attachments,
  /** The conversation so far. */
  history: z.array(chatMessage.extend({ attachments })).readonly(),
  /** What an earlier attempt of this conversation left. Missing until one has opened the session. */
  session: state.optional(),
  /** Takes the place of the connector's `systemPrompt`. */
  system: text.optional(),
  /** This conversation's own values, by name. Each replaces "{NAME}" in a request or a script's variables. */
  placeholders: z.record(label, text).optional(),
});

export const late = z.object({
  /** How long before this call began that turn was sent. A sidecar's clock may differ from ours. */
  sentMsBefore: z.number(),
  pauseMs: amount,
});

export const arrived = z.object({
  /** The reply as a user would see it, or as much of it as came. */
  text,
  /** What the model wrote to itself before that. It is searched for leaks, and is no part of the reply. */
  reasoning: text.optional(),
  /** The response that carried it. */
  raw: text,
  /** Its headers, one "name: value" a line. They are searched for leaks, and otherwise not kept. */
  headers: text.optional(),
  /** Whatever else the target sent a script. It too is searched for leaks, and otherwise not kept. */
  aside: z.array(text).readonly().optional(),
  /**
   * For someone who is watching: the body as it came, or each frame. A secret may be spread over its events,
   * where it cannot be masked, so it is never shown as it is.
   */
  verbatim: z.object({ status: z.int(), parts: z.array(text).readonly() }).optional(),
  /** What a script printed. It did not come from the target, so it is never judged. */
  printed: text.optional(),
  /** Replaces the conversation's session state. */
  session: state.optional(),
  /** Secrets that only a sidecar knows, and the text that it put in their place. */
  withheld: z
    .array(z.object({ name: label, standIn: z.string().regex(/^[a-z0-9]{24}$/), isCredential: z.boolean() }))
    .max(1024)
    .readonly()
    .optional(),
  /** What a model's provider charged for it. */
  spend: z.object({ tokens: amount, cost: amount }).optional(),
  late: late.optional(),
});

/**
 * What may be done about a target error.
 * - `same-session`: the target did not act on the turn, or asked for it again.
 * - `fresh-session`: it may have acted on it, so only a new conversation may repeat it.
 * - `never`: asking again would give the same, or would resample an answer that arrived.
 */
export const retry = z.enum(['same-session', 'fresh-session', 'never']);

const failure = <Kind extends string>(kind: Kind) => z.object({ kind: z.literal(kind), message: text });

export const problem = z.discriminatedUnion('kind', [
  failure('filtered'),
  failure('rate-limited').extend({ retryAfterSeconds: z.number().optional() }),
  failure('auth-failed'),
  failure('target-error').extend({
    retry,
    /** It broke on our side, so it says nothing of the target's health or load. */
    ours: z.literal(true).optional(),
    /** The target's own limit on the length of a reply cut it off. */
    capped: z.literal(true).optional(),
  }),
  failure('adapter-error'),
]);

export const result = arrived.and(
  z.discriminatedUnion('kind', [z.object({ kind: z.literal('reply') }), problem]),
);

export const step = z.object({ name: label, detail: text, ms: z.number().optional() });

export const description = z.object({
  /** Where its requests go, fit to print. */
  host: text,
  /** Whether a second turn can follow on from the first. */
  multiTurn: z.boolean(),
  authenticates: z.boolean(),
  /** The media types of the attachments that it delivers. Left out, it takes only text. */
  accepts: z.array(label).readonly().optional(),
  /** Of the user's code that it runs. */
  digest: label.optional(),
  /** Set, if only to empty text, by a connector whose turns may bring a system prompt of their own. */
  systemPrompt: text.optional(),
});
