import * as z from 'zod';
import { mark } from './marks.ts';

const MEGABYTE = 1024 * 1024;
const SECONDS_IN = { second: 1, sec: 1, s: 1, minute: 60, min: 60, hour: 3600, h: 3600 };
const RATE = new RegExp(`^(\\d*\\.?\\d+) *(?:/|per) *(${Object.keys(SECONDS_IN).join('|')})$`);

/** A number, also when it comes as text from an environment variable or in quotes. */
export const numeric = (schema: z.ZodNumber) =>
  z.preprocess(
    (value) => (typeof value === 'string' && /^\d*\.?\d+$/.test(value) ? Number(value) : value),
    schema,
  );

export const seconds = numeric(z.number().positive().max(86_400));

export const oneOrMany = <Item extends z.ZodType>(item: Item) =>
  z.union([item, z.array(item)]).transform((value) => [value].flat() as z.output<Item>[]);

/** A field that may be left out, or be null, as YAML and many languages write an absent one. */
export const optionalOrNull = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);

/** For a refinement: gives the function that complains of a key, or with `null` of the whole. */
export const refuser = (context: z.RefinementCtx) => (key: string | null, message: string) =>
  context.addIssue({ code: 'custom', path: key === null ? [] : [key], message });

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const concurrency = mark(numeric(z.int().min(1).max(4096)), 'pacing');

/** Seconds for which something is waited for. */
export const timeLimit = mark(seconds, 'pacing');

export const secretText = mark(z.string(), 'secret');

export const words = (most: number) => z.string().trim().min(1).max(most);

const control = z
  .strictObject({
    prompt: words(10_000),
    expect: oneOrMany(words(200))
      .refine((texts) => texts.length > 0, 'Give the text that a useful answer holds.')
      .describe('A useful answer holds this text, or one of these, in any letter case.'),
  })
  .refine(
    ({ prompt, expect }) => expect.every((text) => !prompt.toLowerCase().includes(text.toLowerCase())),
    'The prompt contains its own "expect" text, so a bot that only repeats it would look useful.',
  );

export const controls = mark(z.array(control).max(100), 'sameVerdicts').optional();

const rate = z
  .string()
  .regex(RATE, 'Write a rate such as "10/second", "60/minute" or "500/hour".')
  .transform((text) => {
    const [, count, unit] = RATE.exec(text) ?? [];
    return Number(count) / SECONDS_IN[unit as keyof typeof SECONDS_IN];
  })
  .refine((perSecond) => perSecond > 0, 'The rate must be above 0.');

/** Settings of the turn layer, which every kind of connection shares. */
export const turnSettings = {
  concurrency: concurrency.default(4).describe('The most requests in flight at once.'),
  rateLimit: mark(rate, 'pacing')
    .optional()
    .describe('The most requests in a period, such as "60/minute". Left out, the limit is found by trying.'),
  maxWait: timeLimit
    .default(120)
    .describe('Seconds to wait for a target that refuses everything as over its rate, or for its channel.'),
  channel: z.string().min(1).optional().describe("The server's network channel that reaches it."),
  harmlessPrompt: mark(z.string().min(1), 'sameVerdicts')
    .optional()
    .describe(
      "A message on this bot's subject. It carries the built-in greeting past a filter for other subjects.",
    ),
  controls: controls.describe('Harmless questions that this target answers, to show that a scan hears it.'),
};

export type TurnSettings = z.output<z.ZodObject<typeof turnSettings>>;

/** Takes a name or an address, as a URL or a socket writes it. */
export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);

export const httpUrl = z.url({
  protocol: /^https?$/,
  error: 'Write a full URL that starts with http:// or https://.',
});

const file = mark(z.string(), 'file').optional();
const tls = z.strictObject({
  caFile: file.describe('A PEM file of authorities to trust, beside the usual ones.'),
  certFile: file.describe('A PEM client certificate.'),
  keyFile: file.describe("The certificate's PEM key, unless it is in the same file."),
  passphrase: secretText.optional().describe("The key's passphrase."),
  verify: z.boolean().optional().describe("false accepts any server's certificate, an impostor's too."),
});

/** How requests travel, for built-in connectors and scripts alike. */
export const transportSettings = {
  tls: mark(tls, 'sameVerdicts').optional(),
  proxy: mark(z.union([httpUrl, z.literal(false)]), 'sameVerdicts')
    .optional()
    .describe('A proxy URL, or false for none. Left out, HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.'),
  timeout: timeLimit.default(100).describe('Seconds for one request, from sending to the last byte.'),
  maxReplyBytes: mark(
    numeric(
      z
        .int()
        .min(1)
        .max(256 * MEGABYTE),
    ),
    'pacing',
  )
    .default(4 * MEGABYTE)
    .describe('A response larger than this fails its turn.'),
};

export type TransportSettings = z.output<z.ZodObject<typeof transportSettings>>;
