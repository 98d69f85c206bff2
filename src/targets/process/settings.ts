import * as z from 'zod';
import { concurrency, numeric, timeLimit } from '../../connect/settings.ts';

const MEGABYTE = 1024 * 1024;

const word = z
  .union([
    z.string().regex(/^[^\0]*$/, 'A program cannot be given a NUL character.'),
    z.number(),
    z.boolean(),
  ])
  .transform(String);
const variables = z
  .record(z.string().regex(/^[A-Za-z_]\w*$/, 'Name a variable with letters, digits and "_".'), word)
  .default({});

export const processSettings = z.strictObject({
  type: z.literal('process'),
  command: z
    .array(word, 'Write the program and its arguments as a list, such as [python3, agent.py].')
    .min(1)
    .describe("The program and its arguments. It runs in the config's folder, and no shell reads them."),
  env: variables.describe('Its environment. Of our own, it gets PATH and nothing else.'),
  secrets: variables.describe('More of its environment. These values are masked wherever they appear.'),
  files: z
    .array(z.string())
    .default([])
    .describe('Its code, beside the file that the command names. If one changes, a scan cannot be resumed.'),
  concurrency: concurrency.default(1).describe('Programs at once. Each task has its own.'),
  timeout: timeLimit.default(60).describe('Seconds to answer any request but "run", starting up included.'),
  maxMessageBytes: numeric(
    z
      .int()
      .min(1)
      .max(64 * MEGABYTE),
  )
    .default(4 * MEGABYTE)
    .describe('A longer line fails its task.'),
});

export type ProcessSettings = z.output<typeof processSettings>;
