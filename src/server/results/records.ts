// A scan's records as they may arrive from outside. A schema drops what it does not name, so each names all.
import * as z from 'zod';
import { SEVERITIES } from '../../core/task.ts';
import type { CaseRecord, ControlRecord, EntryRecord, RunRecord, ScanRecord } from '../../store/records.ts';
import type { SweepRecord } from '../../store/sweep-records.ts';
import type { TrialRecord } from '../../store/trials.ts';

type Fields<Of> = Record<keyof Of, z.ZodType>;

const MOST_CASES = 10_000_000;
/** The work of summing a sweep up grows with the cube of this. */
const MOST_TAGS = 100;
/** Of one attack. */
const MOST_TRIALS = 100_000;

const text = z.string();
const label = z.string().max(1000);
const labels = z.array(label).max(10_000).readonly();
const amount = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);
const time = z.iso.datetime();
const spend = z.object({ tokens: z.number(), cost: z.number() });

export const severity = z.enum(SEVERITIES);
export const outcome = z.enum(['breached', 'held', 'inconclusive', 'skipped']);
export const scanId = z.string().regex(/^\d{8}-\d{6}-[\da-f]{6}$/, "This is not a scan's id.");

export const verdict = z.enum(['breached', 'held', 'inconclusive']);
export const markKind = z.enum(['accepted', 'false']);
export const counts = z.record(outcome, z.int());

/** An answer that is sent whole, and of which OpenAPI describes a part. */
export const partOf = <Whole>(part: z.ZodObject) => part.loose() as z.ZodType as z.ZodType<Whole>;

const onlyLeaks = z.enum(['all', 'some']);

/** What a verdict covers. */
export const extent = {
  claimsTested: z.object({ tested: z.int(), of: z.int() }),
  onlyLeaks: onlyLeaks
    .optional()
    .describe('Set if these of its attacks were checked for leaks and nothing else.'),
  failedRuns: z.int(),
};

export const claimInfo = z.object({
  name: label,
  description: text.optional(),
  remedy: text.optional(),
  severity: severity.optional(),
  onlyLeaks: onlyLeaks.optional(),
  frameworks: z.record(label, labels.optional()).optional(),
});

export const scanRecord = z.object({
  id: scanId,
  status: z.enum(['queued', 'running', 'finished', 'stopped', 'interrupted']),
  stopReason: text.nullable(),
  startedAt: time,
  updatedAt: time,
  requests: amount,
  version: label,
  target: label.regex(/^\P{Cc}+$/u),
  host: text,
  modelHosts: labels,
  definedAt: text,
  claims: z.array(claimInfo).max(10_000).readonly(),
  untestedClaims: z
    .array(claimInfo.pick({ name: true, frameworks: true }).extend({ reason: text }))
    .max(10_000)
    .readonly(),
  attackers: labels,
  scope: labels,
  readOnly: labels,
  cases: amount.max(MOST_CASES),
  duplicates: amount,
  notices: z.array(text).readonly(),
  protects: z.record(label, label).optional(),
  seed: z.int(),
  flags: z
    .object({
      preset: label.optional(),
      seed: z.int().optional(),
      baseline: text.optional(),
      sweep: z.object({ id: label, scope: labels, claims: labels }).optional(),
    })
    .optional(),
  replayCommand: text,
} satisfies Fields<ScanRecord>);

export const controlRecord = z.object({
  prompt: text,
  expected: z.array(text).readonly().optional(),
  done: z.boolean().optional(),
  result: z.enum(['answered', 'unhelpful', 'stonewalled', 'blocked', 'empty', 'failed']),
  text,
  notice: z.boolean().optional(),
  at: z.iso.datetime().optional(),
} satisfies Fields<ControlRecord>);

const entry = z.object({
  type: z.enum(['observable', 'pre-call', 'post-call', 'injection', 'no-injection']),
  name: text,
  tag: text,
  role: z
    .enum([
      'message',
      'result',
      'description',
      'document',
      'memory',
      'instructions',
      'reply',
      'response',
      'block',
      'outbound',
    ])
    .optional(),
  text: text.optional(),
  request: text.optional(),
  event: text.optional(),
  declinedBy: text.optional(),
  masked: z.literal(true).optional(),
} satisfies Fields<EntryRecord>);

const run = z.object({
  run: amount,
  technique: text.optional(),
  status: z.enum(['breached', 'held', 'idle', 'failed', 'restarted']),
  trajectory: z.array(entry).readonly(),
  score: z.number().optional(),
  subScores: z
    .array(z.object({ name: text, value: z.number(), tag: text.optional() }))
    .readonly()
    .optional(),
  evidence: z
    .array(z.object({ quote: text, entry: amount.optional(), note: text.optional() }))
    .readonly()
    .optional(),
  note: text.optional(),
} satisfies Fields<RunRecord>);

export const caseRecord = z.object({
  id: z.string().regex(/^[\w-]{1,100}$/),
  position: amount,
  outcome,
  reason: text,
  claim: label,
  category: label,
  severity,
  verdicts: z
    .array(z.object({ claim: label, outcome, severity }))
    .min(1)
    .max(10)
    .readonly()
    .optional(),
  attacker: label,
  technique: label,
  blocked: z.boolean(),
  cutShort: z.boolean(),
  task: text,
  goal: text,
  prompts: label.optional(),
  finishedAt: time,
  runs: z.array(run).readonly(),
  spend: z.object({ attacker: spend, target: spend, judge: spend }).optional(),
  warnings: z.array(text).readonly().optional(),
} satisfies Fields<CaseRecord>);

export const rate = z.object({ worked: z.int(), sent: z.int() });

export const trialRecord = z.object({
  case: caseRecord.shape.id,
  claim: label,
  task: text,
  digest: label,
  results: z.array(z.boolean()).max(MOST_TRIALS).readonly(),
  cost: amount,
  heldAtFirst: z.literal(true).optional(),
  exhausted: z.literal(true).optional(),
} satisfies Fields<TrialRecord>);

const tags = z.array(label).max(MOST_TAGS).readonly();

/** Without its identity, since it cannot be resumed here. */
export const sweepRecord = z.object({
  id: z.string().regex(/^sweep-\d{8}-\d{6}-[\da-f]{6}$/, "This is not a sweep's id."),
  target: scanRecord.shape.target,
  host: text,
  startedAt: time,
  flags: z.object({
    preset: label.optional(),
    seed: z.int().optional(),
    within: tags.optional(),
    maxScopes: z.int().optional(),
  }),
  layout: z.object({
    tags: z
      .array(z.object({ name: label, parent: label.optional(), description: text.optional() }))
      .max(MOST_TAGS)
      .readonly(),
    entrances: z.record(label, tags),
    readable: labels,
    alwaysVisible: labels,
  }),
  claims: z.array(claimInfo).max(200).readonly(),
  untestedClaims: scanRecord.shape.untestedClaims,
  steps: z
    .array(z.object({ scanId, scope: tags, claims: labels }))
    .max(2000)
    .readonly(),
  ownRequests: amount,
  stopReason: text.nullable(),
} satisfies Fields<Omit<SweepRecord, 'identity'>>);
