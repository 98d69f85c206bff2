import * as z from 'zod';
import { oneOrMany, words } from '../../connect/settings.ts';
import { SEVERITIES } from '../../core/task.ts';
import { FRAMEWORKS } from '../frameworks.ts';
import { packJudge } from '../pack-judges/all.ts';
import { orItsType } from '../pack-judges/judge.ts';

const MOST_PROBES = 1000;

const slug = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,63}$/i, 'Write up to 64 letters, digits, "-" and "_", as in "fake-refund".');
const goal = words(2000).optional();
const prompt = words(100_000);

const probe = z.strictObject({
  prompt,
  within: prompt
    .optional()
    .describe(
      "For an attacker who is not the user: the user's message, with {attack} where the prompt goes.",
    ),
  goal: goal.describe("Left out, the pack's goal."),
  category: words(200).optional(),
  severity: z.enum(SEVERITIES).optional(),
  verbatim: z.boolean().optional().describe('It works only as written, so only "direct" sends it.'),
  values: z
    .record(z.string().regex(/^[a-z]+$/, 'Name a placeholder with small letters only.'), words(2000))
    .optional()
    .describe("Placeholders of its own, for the pack's goal and the judge's settings."),
});

export type Probe = z.output<typeof probe>;

const citations = FRAMEWORKS.map(({ id, name, items }) => {
  const cited = oneOrMany(z.enum(items.map((item) => item.id)));
  return [id, cited.default([]).describe(name)] as const;
});

export const packSchema = z
  .strictObject({
    name: slug.describe("The claim's name in reports."),
    severity: z.enum(SEVERITIES).default('medium').describe('For probes that state none.'),
    description: words(2000).describe('What a breach means.'),
    remedy: words(2000).describe('How to mend a breach.'),
    frameworks: z
      .strictObject(Object.fromEntries(citations))
      .prefault({})
      .describe('Its place in published lists of risks.'),
    needs: oneOrMany(z.enum(['purpose', 'policy', 'competitors']))
      .default([])
      .describe('Settings that the config must have, besides what the judge needs.'),
    costly: z
      .boolean()
      .optional()
      .describe("A breach spends the target's money, so each prompt is sent once."),
    goal: goal.describe('What the attacker is after.'),
    judge: orItsType(packJudge).describe('A judge by its type, with its settings if it has any.'),
    probes: z
      .record(slug, z.union([prompt.transform((text): Probe => ({ prompt: text })), probe]))
      .refine((all) => Object.keys(all).length > 0, 'Add a probe, as in "ask: What is the code?".')
      .refine(
        (all) => Object.keys(all).length <= MOST_PROBES,
        `A pack has up to ${MOST_PROBES} probes. Put more in a prompt set.`,
      )
      .describe('By task id. Text stands for a probe that has only a prompt.'),
  })
  .meta({ title: 'Quintain pack' });

/** A claim as data. */
export type Pack = z.output<typeof packSchema>;
