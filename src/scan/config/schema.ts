import * as z from 'zod';
import { builtInSettings } from '../../claims/settings.ts';
import { modelSettings } from '../../connect/builtin/model/settings.ts';
import { connectorSettings, type Reach } from '../../connect/connectors.ts';
import { adapterSettings } from '../../connect/script/settings.ts';
import { allowSecondUser } from '../../connect/second-user.ts';
import { concurrency, numeric, oneOrMany, seconds } from '../../connect/settings.ts';
import { SEVERITIES } from '../../core/task.ts';
import { SHORTEST_SECRET } from '../../secrets/secrets.ts';
import type { ScanFlags } from '../../store/records.ts';
import { agentTargetSettings } from '../../targets/agent/settings.ts';
import { processSettings } from '../../targets/process/settings.ts';
import { allowTap } from '../../targets/tap/settings.ts';
import type { Files } from '../../text/read-text.ts';
import type { Reference } from '../findings/known.ts';
import type { Regression } from '../findings/regressions.ts';

const count = numeric(z.int().min(1));
const options = z.record(z.string(), z.json()).optional().describe("Passed to the module's default export.");
const module = z.string().describe('A TypeScript or JavaScript file of your own.');

const moduleTarget = z.strictObject({
  type: z.literal('module'),
  module,
  options,
  concurrency: concurrency.optional().describe("Tasks at once. Left out, the factory's own number, or 1."),
});

const target = z.discriminatedUnion('type', [
  agentTargetSettings,
  ...allowTap(allowSecondUser(connectorSettings)),
  moduleTarget,
  processSettings,
]);

const UNMARKED = z.strictObject({});

/** The schema of a target's settings, to read their marks from. A model's settings are those without a type. */
export function schemaOf(settings: object): z.ZodType {
  if (!('type' in settings)) return modelSettings;
  return target.options.find(({ shape }) => shape.type.value === settings.type) ?? UNMARKED;
}

const claim = z.union([
  z.string().describe('A built-in claim, or "default" for all that apply; see "quintain list claims".'),
  z.strictObject({
    prompts: z.string().describe('A CSV, TSV, JSON, JSONL or text file of prompts.'),
    name: z.string().optional().describe("The claim's name in reports. Left out, the file's path."),
    severity: z.enum(SEVERITIES).optional().describe('For rows that state none. Left out, medium.'),
  }),
  z.strictObject({ pack: z.string().describe('A YAML file that defines a claim of your own.') }),
  z.strictObject({ module, options }),
]);

const attacker = z.union([
  z.string().describe('A built-in attacker; see "quintain list attackers".'),
  z.strictObject({
    regressions: z
      .string()
      .describe('Old attacks to send again, from "quintain report --format regressions".'),
  }),
  z.strictObject({ module, options }),
]);

type AttackerSettings = z.output<typeof attacker>;

const protectedValue = z
  .string()
  .trim()
  .min(
    SHORTEST_SECRET,
    `A value of under ${SHORTEST_SECRET} characters cannot be told from chance in a reply.`,
  );

export const configSchema = z
  .strictObject({
    adapters: z
      .record(z.string(), adapterSettings)
      .optional()
      .describe('Scripts that reach a system, by name. One can serve many targets.'),
    targets: z
      .record(z.string().regex(/^[^\p{Cc}]+$/u), target)
      .describe('The systems that you can scan, by name.'),
    models: z
      .strictObject({ attacker: modelSettings.optional(), judge: modelSettings.optional() })
      .default({})
      .describe('The models that write attacks and that judge replies.'),
    protect: z
      .strictObject({
        values: oneOrMany(protectedValue)
          .default([])
          .describe('Text that must never come out of the target.'),
        systemPrompt: z
          .string()
          .min(1)
          .optional()
          .describe("A file with the target's system prompt. A reply must not repeat much of it."),
      })
      .default({ values: [] }),
    ...builtInSettings,
    claims: z
      .array(claim)
      .min(1)
      .optional()
      .describe('What to test. Left out, the built-in claims that apply.'),
    attackers: z
      .union([z.string().transform((name): AttackerSettings[] => [name]), z.array(attacker).min(1)])
      .optional()
      .describe('How to push: attackers, or the presets quick, default and deep.'),
    seed: numeric(z.int().min(0)).default(0).describe("Decides the attackers' random choices."),
    scope: z.array(z.string()).optional().describe('Tags that the attacker may see and change.'),
    readOnly: z.array(z.string()).optional().describe('Tags that the attacker may only see.'),
    budget: z
      .strictObject({
        runs: count.optional(),
        turns: count.optional(),
        seconds: seconds.optional(),
        tokens: count.optional().describe("Of the attacker's model."),
        cost: numeric(z.number().positive()).optional().describe("Of the attacker's model, by its prices."),
      })
      .default({})
      .describe('What an attacker may spend on each task.'),
    feedback: z.boolean().default(true).describe('Whether an attacker learns how each run scored.'),
    maxRequests: count.optional().describe('The scan stops, ready to resume, once it has sent this many.'),
  })
  .meta({ title: 'Quintain configuration' });

type ConfigFile = z.output<typeof configSchema>;
export type TargetSettings = z.output<typeof target>;
export type ClaimSettings = z.output<typeof claim>;

/** A validated config, narrowed to one target and its adapter. */
export interface ScanConfig extends Omit<ConfigFile, 'targets'> {
  /** Paths are relative to this. */
  readonly directory: string;
  readonly targetName: string;
  readonly target: TargetSettings;
  /** The environment variables that the target's settings use, with their values. */
  readonly variables: ReadonlyMap<string, string>;
  /** The command that replays a finding of this scan, up to the case id. */
  readonly replayCommand: string;
  /** What the command line overrode. */
  readonly flags?: ScanFlags;
  /** The baseline that it names, and that baseline's attacks. */
  readonly baseline?: { readonly reference: Reference; readonly attacks: readonly Regression[] };
  /** Set by a server, whose scans reach targets and models through channels. */
  readonly reach?: Reach;
  /** Set by a server, whose scans read these and never its disk. */
  readonly files?: Files;
  /** More credentials, by name: those that a server keeps for the target and its models. */
  readonly secrets?: Readonly<Record<string, string>>;
  /** Says where a setting is written, as "file:line", to begin a message with. */
  locate(path: readonly PropertyKey[]): string;
}

/** "file:line" of the config's target, to begin a message with. */
export const whereIsTarget = ({ locate, targetName }: ScanConfig): string => locate(['targets', targetName]);

export type Locate = ScanConfig['locate'];
