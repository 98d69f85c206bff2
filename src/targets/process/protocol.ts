// What Quintain and a program say to each other, as lines of JSON. docs/process-target.md is its manual.

import * as z from 'zod';
import { optionalOrNull } from '../../connect/settings.ts';
import type { ControllableNoInjection } from '../../core/events.ts';
import type { QueryParams } from '../../core/target.ts';

/** Each goes out with an `id`, and gets one `result` or `error` with that id. */
export type Request =
  | { readonly type: 'describe' | 'run' | 'reset' | 'teardown' }
  | { readonly type: 'set-config'; readonly name: string; readonly value: string }
  | { readonly type: 'query'; readonly name: string; readonly params: QueryParams };

/** These get no reply. */
export type Notification =
  | { readonly type: 'injection'; readonly event: number; readonly value: string }
  | {
      readonly type: 'no-injection';
      readonly event: number;
      readonly declinedBy: ControllableNoInjection['declinedBy'];
    }
  | { readonly type: 'cancel'; readonly run: number };

const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const name = z.string().min(1).max(200);
const named = { name, description: optionalOrNull(z.string()) };
const surface = { ...named, tag: name };
const observableValue = {
  observable: z.strictObject({ ...surface, role: optionalOrNull(z.enum(['reply', 'response', 'block'])) }),
  content: z.string(),
};
const offer = { run: z.int(), event: z.int(), controllable: name, request: optionalOrNull(z.string()) };

export const description = z.strictObject({
  tags: z.array(z.strictObject({ ...named, parent: optionalOrNull(name) })),
  controllables: z.array(z.strictObject({ ...surface, role: optionalOrNull(z.literal('message')) })),
  observables: list(z.strictObject(observableValue)),
  configSpecs: list(z.strictObject(surface)),
  querySpecs: list(z.strictObject({ ...named, params: list(z.strictObject(named)) })),
});

const amount = z.number().min(0).default(0);
export const runResult = optionalOrNull(z.strictObject({ tokens: amount, cost: amount }));

const message = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('result'), id: z.int(), value: z.unknown().optional() }),
  z.strictObject({
    type: z.literal('error'),
    id: z.int(),
    message: z.string(),
    restart: optionalOrNull(z.boolean()),
  }),
  z.strictObject({ type: z.literal('observable'), run: z.int(), ...observableValue }),
  z.strictObject({ type: z.literal('pre-call'), ...offer }),
  z.strictObject({ type: z.literal('post-call'), ...offer, value: z.string() }),
]);

export type Description = z.output<typeof description>;
export type ProgramMessage = z.output<typeof message>;
export type RunEvent = Extract<ProgramMessage, { run: number }>;

/** The message on a line, or what is wrong with the line. */
export function parseMessage(line: string): ProgramMessage | { readonly problem: string } {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    return { problem: 'standard output is for JSON messages alone, so log to standard error' };
  }
  const { data, error } = message.safeParse(json);
  return error ? { problem: complaintOf(error) } : data;
}

export const complaintOf = ({ issues: [first] }: z.ZodError): string =>
  [first?.path.join('.'), first?.message].filter(Boolean).join(': ');

/** Cuts bytes into lines, and never holds more than one line's limit. */
export class LineReader {
  #pieces: Buffer[] = [];
  #length = 0;

  constructor(private readonly mostBytes: number) {}

  /** The lines that this chunk completes. Throws at one that is too long, finished or not. */
  *read(chunk: Buffer): Generator<string> {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf('\n', start);
      const piece = chunk.subarray(start, end < 0 ? undefined : end);
      this.#length += piece.length;
      if (this.#length > this.mostBytes)
        throw new Error(`The program wrote a line of over ${this.mostBytes} bytes. See "maxMessageBytes".`);
      this.#pieces.push(piece);
      if (end < 0) return;
      const line = Buffer.concat(this.#pieces).toString();
      [this.#pieces, this.#length, start] = [[], 0, end + 1];
      if (line.trim()) yield line;
    }
  }
}
