// What a scan and the hub say to each other. It is plain data, so a scan can run in another process.

import * as z from 'zod';
import type { ModelRequest } from '../../core/model.ts';
import { isMapping } from '../settings.ts';
import type { Spec } from '../spec.ts';
import {
  authState,
  description,
  type grant,
  isShallow,
  type Json,
  result,
  step,
  turn,
} from '../turn-schemas.ts';

export const mapping = z.custom<Record<string, unknown>>(
  (value) => isMapping(value) && isShallow(value),
  'It must be a mapping, and not nested too deeply',
);
const text = z.string();
const amount = z.number().min(0);

const common = { ...authState.shape, watched: z.boolean().optional() };
const modelRequest = z.object({
  messages: z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: text })).readonly(),
  temperature: amount.optional(),
  maxTokens: amount.optional(),
  schema: (mapping as z.ZodType<object>).optional(),
} satisfies Record<keyof ModelRequest, z.ZodType>);

/** One use of a connector. `watched` asks for its steps. */
export const call = z.discriminatedUnion('do', [
  z.object({ ...common, do: z.literal('describe') }),
  z.object({ ...common, do: z.literal('attempt'), turn }),
  z.object({ ...common, do: z.literal('reset') }),
  z.object({ ...common, do: z.literal('hearOut') }),
  z.object({ ...common, do: z.literal('generate'), request: modelRequest }),
]);
export type ChannelCall = z.output<typeof call>;

export const answer = z.discriminatedUnion('is', [
  z.object({
    is: z.literal('description'),
    /** `listens`: whether it takes a call of `hearOut`. */
    description: description.extend({ listens: z.boolean().optional() }),
  }),
  z.object({ is: z.literal('result'), result, steps: z.array(step) }),
  /** The spec or the call cannot be run there. */
  z.object({ is: z.literal('refusal'), message: text }),
]);
export type ChannelAnswer = z.output<typeof answer>;

/** `sidecar` names the one that served the conversation so far. It is used for as long as it is there. */
export type ChannelCommand =
  | { readonly type: 'call'; readonly id: number; readonly call: ChannelCall; readonly sidecar?: string }
  | { readonly type: 'cancel'; readonly id: number }
  | { readonly type: 'end'; readonly sidecar: string; readonly session: Json };

/** Each call that is not cancelled gets at most one `auth`, and then exactly one of the others. */
export type ChannelReport = { readonly id: number } & (
  | { readonly type: 'auth'; readonly grant: z.output<typeof grant> }
  | { readonly type: 'answer'; readonly answer: ChannelAnswer; readonly sidecar?: string }
  /** Its sidecar left and did not come back. The target may have acted on it. */
  | { readonly type: 'lost' }
  /** No sidecar could take it, for as long as the spec's `maxWait`. */
  | { readonly type: 'offline' }
);

/** The scan's end of one spec in one channel. */
export interface ChannelLink {
  send(order: ChannelCommand): void;
  /** Cancels what is running, and has sidecars let go of the spec. */
  close(): void;
}

export type Dial = (spec: Spec, onReport: (report: ChannelReport) => void) => ChannelLink;
