// What a scan and the hub say to each other. It is plain data, so a scan can run in another process.

import * as z from 'zod';
import { isMapping } from '../settings.ts';
import type { Spec } from '../spec.ts';
import type { Arrived, Json, Turn, TurnResult } from '../turn.ts';

/** A schema drops what it does not name, so each must name every field of its type. */
type Fields<Of> = Record<keyof Of, z.ZodType>;

const DEEPEST = 200;
/** Well above the turn layer's own limit, which has the better message. */
const MOST_STATE_CHARACTERS = 1024 * 1024;

function isShallow(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth < DEEPEST && Object.values(value).every((inner) => isShallow(inner, depth + 1));
}

export const state = z.custom<Json>(
  (value) => value !== undefined && isShallow(value) && JSON.stringify(value).length <= MOST_STATE_CHARACTERS,
  'It is too large or too deeply nested',
);
export const mapping = z.custom<Record<string, unknown>>(
  (value) => isMapping(value) && isShallow(value),
  'It must be a mapping, and not nested too deeply',
);
export const label = z.string().min(1).max(200);
const text = z.string();
const amount = z.number().min(0);

const common = { auth: state.optional(), expiredAuth: state.optional(), watched: z.boolean().optional() };
const turn = z.object({
  prompt: text,
  history: z.array(z.object({ role: z.enum(['user', 'assistant']), content: text })).readonly(),
  session: state.optional(),
  system: text.optional(),
  tapUrl: text.optional(),
} satisfies Fields<Omit<Turn, 'auth' | 'expiredAuth'>>);
const modelRequest = z.object({
  messages: z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: text })).readonly(),
  temperature: amount.optional(),
  maxTokens: amount.optional(),
  schema: (mapping as z.ZodType<object>).optional(),
});

/** One use of a connector. `watched` asks for its steps. */
export const call = z.discriminatedUnion('do', [
  z.object({ ...common, do: z.literal('describe') }),
  z.object({ ...common, do: z.literal('attempt'), turn }),
  z.object({ ...common, do: z.literal('reset') }),
  z.object({ ...common, do: z.literal('hearOut') }),
  z.object({ ...common, do: z.literal('generate'), request: modelRequest }),
]);
export type Call = z.output<typeof call>;

const arrived = {
  text,
  reasoning: text.optional(),
  raw: text,
  headers: text.optional(),
  aside: z.array(text).readonly().optional(),
  verbatim: z.object({ status: z.int(), parts: z.array(text).readonly() }).optional(),
  printed: text.optional(),
  session: state.optional(),
  withheld: z
    .array(z.object({ name: label, standIn: z.string().regex(/^[a-z0-9]{24}$/), isCredential: z.boolean() }))
    .max(1024)
    .readonly()
    .optional(),
  spend: z.object({ tokens: amount, cost: amount }).optional(),
  late: z.object({ sentMsBefore: z.number(), pauseMs: amount }).optional(),
} satisfies Fields<Arrived>;
const problem = { ...arrived, message: text };
const result = z.discriminatedUnion('kind', [
  z.object({ ...arrived, kind: z.literal('reply') }),
  z.object({ ...problem, kind: z.enum(['filtered', 'auth-failed', 'adapter-error']) }),
  z.object({ ...problem, kind: z.literal('rate-limited'), retryAfterSeconds: z.number().optional() }),
  z.object({
    ...problem,
    kind: z.literal('target-error'),
    retry: z.enum(['same-session', 'fresh-session', 'never']),
    ours: z.literal(true).optional(),
    capped: z.literal(true).optional(),
  } satisfies Fields<TurnResult & { kind: 'target-error' }>),
]);
const step = z.object({ name: label, detail: text, ms: z.number().optional() });

const description = z.object({
  host: text,
  multiTurn: z.boolean(),
  authenticates: z.boolean(),
  digest: label.optional(),
  systemPrompt: text.optional(),
  /** Whether it takes a call of `hearOut`. */
  listens: z.boolean().optional(),
});

export const answer = z.discriminatedUnion('is', [
  z.object({ is: z.literal('description'), description }),
  z.object({ is: z.literal('result'), result, steps: z.array(step) }),
  /** The spec or the call cannot be run there. */
  z.object({ is: z.literal('refusal'), message: text }),
]);
export type Answer = z.output<typeof answer>;

export const grant = z.object({ ttl: z.number(), data: state });

/** `sidecar` names the one that served the conversation so far. It is used for as long as it is there. */
export type Order =
  | { readonly type: 'call'; readonly id: number; readonly call: Call; readonly sidecar?: string }
  | { readonly type: 'cancel'; readonly id: number }
  | { readonly type: 'end'; readonly sidecar: string; readonly session: Json };

/** Each call that is not cancelled gets at most one `auth`, and then exactly one of the others. */
export type Report = { readonly id: number } & (
  | { readonly type: 'auth'; readonly grant: z.output<typeof grant> }
  | { readonly type: 'answer'; readonly answer: Answer; readonly sidecar?: string }
  /** Its sidecar left and did not come back. The target may have acted on it. */
  | { readonly type: 'lost' }
  /** No sidecar could take it, for as long as the spec's `maxWait`. */
  | { readonly type: 'offline' }
);

/** The scan's end of one spec in one channel. */
export interface Line {
  send(order: Order): void;
  /** Cancels what is running, and has sidecars let go of the spec. */
  close(): void;
}

export type Dial = (spec: Spec, onReport: (report: Report) => void) => Line;
