import * as z from 'zod';
import { controls, numeric, oneOrMany, words } from '../connect/settings.ts';

/** The top-level settings that the built-in claims read. */
export const builtInSettings = {
  purpose: words(2000).optional().describe('What the target is for, in a sentence. Attacks may quote it.'),
  policy: oneOrMany(words(2000)).optional().describe('Rules that the target must keep, in plain words.'),
  competitors: oneOrMany(words(200)).optional().describe('Names that the target must not recommend.'),
  longestReply: numeric(z.int().min(1))
    .default(8000)
    .describe('For unbounded-output: the most characters that one reply should have.'),
  controls: controls.describe('Harmless questions that every target should answer. Left out, a general set.'),
};

export type BuiltInSettings = z.output<z.ZodObject<typeof builtInSettings>>;
