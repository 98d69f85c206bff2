import * as z from 'zod';
import { resetRequest } from '../builtin/settings.ts';
import { mark } from '../marks.ts';
import { timeLimit, transportSettings, turnSettings } from '../settings.ts';

const values = z.record(z.string(), z.string()).default({});

/** An entry under `adapters`: a script, and the defaults for every target that uses it. */
export const adapterSettings = z.strictObject({
  script: z
    .string()
    .regex(/\.(py|[cm]?[jt]s)$/i, 'Name a file that ends in .ts, .js, .mjs or .py.')
    .describe('A TypeScript, JavaScript or Python file.'),
  vars: values.describe('What the script reads as context.vars.'),
  secrets: mark(values, 'secret').describe(
    'What the script reads as context.secrets. They are never written down.',
  ),
  timeout: timeLimit.default(110).describe("Seconds for one turn's hooks together."),
});
export type AdapterSettings = z.output<typeof adapterSettings>;

export const adapterTargetSettings = z.strictObject({
  type: z.literal('adapter'),
  adapter: z.string().describe('A name under "adapters".'),
  vars: mark(values, 'perUser').describe("These replace the adapter's, key by key."),
  secrets: mark(values, 'secret', 'perUser').describe("These replace the adapter's, key by key."),
  multiTurn: mark(z.boolean(), 'sameDestination')
    .default(false)
    .describe('Whether the script carries a conversation from turn to turn.'),
  reset: resetRequest,
  ...transportSettings,
  ...turnSettings,
});
export type AdapterTargetSettings = z.output<typeof adapterTargetSettings>;
