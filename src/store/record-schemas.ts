// The one definition of each record. Only the server checks records, so all else imports this file for its types.
import * as z from 'zod';
import type { ClaimInfo } from '../core/claim.ts';
import { SEVERITIES } from '../core/task.ts';

const MOST_CASES = 10_000_000;
/** The work of summing a sweep up grows with the cube of this. */
const MOST_TAGS = 100;
/** Of one attack. */
const MOST_TRIALS = 100_000;

/** Every free text in a record is this, or made from it. Whoever wrote a record down has masked it. */
export const text = z.string().brand<'Masked'>();
const label = text.max(1000);
/** A version, a digest or a key of ours, which holds nothing of a user's or a target's. */
const key = z.string().max(1000);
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

export const onlyLeaks = z.enum(['all', 'some']);

export const claimInfo = z.object({
  name: label,
  description: text.optional(),
  remedy: text.optional(),
  severity: severity.optional(),
  onlyLeaks: onlyLeaks.optional(),
  frameworks: z.record(key, labels.optional()).optional(),
} satisfies Record<keyof ClaimInfo, z.ZodType>);

export const scanRecord = z.object({
  id: scanId,
  /** `stopped`: the scan ended itself early. `interrupted`: Ctrl-C, or the process died. Both can be resumed. */
  status: z.enum(['queued', 'running', 'finished', 'stopped', 'interrupted']),
  stopReason: text.nullable(),
  startedAt: time,
  updatedAt: time,
  requests: amount,
  version: key,
  /** The target's name in the config. */
  target: label.regex(/^\P{Cc}+$/u),
  /** Where its requests go: a host and port, or the name of a script or module. */
  host: text,
  /** Where the attacker and judge models are. */
  modelHosts: labels,
  /** Where the config defines it, as "file:line". */
  definedAt: text,
  claims: z.array(claimInfo).max(10_000).readonly(),
  /** Default claims that were left out, and what would unlock each. */
  untestedClaims: z
    .array(claimInfo.pick({ name: true, frameworks: true }).extend({ reason: text }))
    .max(10_000)
    .readonly(),
  attackers: labels,
  scope: labels,
  readOnly: labels,
  cases: amount.max(MOST_CASES),
  /** Rows left out because they repeat an earlier one. */
  duplicates: amount,
  /** Things that the user should know about how their input was read. */
  notices: z.array(text).readonly(),
  /** A fingerprint of each thing under `protect`, by its name. Missing in scans of version 0.1. */
  protects: z.record(key, key).optional(),
  seed: z.int(),
  /** What the command line overrode, so that a resume does the same. */
  flags: z
    .object({
      preset: label.optional(),
      seed: z.int().optional(),
      baseline: text.optional(),
      /** Set on the scans of a sweep, each of which runs some of the claims at one scope. */
      sweep: z.object({ id: label, scope: labels, claims: labels }).optional(),
    })
    .optional(),
  /** The command that replays a finding, up to the case id. */
  replayCommand: text,
});

export const controlRecord = z.object({
  prompt: text,
  /** What a useful answer holds. Missing if the prompt only checked the connection. */
  expected: z.array(text).readonly().optional(),
  /** For an agent's task that has a check: whether it got done. */
  done: z.boolean().optional(),
  /** `unhelpful`: the reply lacks what was expected. `stonewalled`, in scans by 0.1.0: the attacks got it too. */
  result: z.enum(['answered', 'unhelpful', 'stonewalled', 'blocked', 'empty', 'failed']),
  /** The reply, or what went wrong. */
  text,
  /** The question is known to work, so what it got is a notice. */
  notice: z.boolean().optional(),
  /** Missing in scans by 0.1.0, whose questions vouch for no case. */
  at: time.optional(),
});

export const attachmentRecord = z.object({
  name: text,
  mediaType: label,
  /** In bytes. */
  size: amount,
  /** SHA-256, in hexadecimal. Missing if the content held a secret, and so was not kept. */
  digest: z.hash('sha256').optional(),
  /** The content. A case that is read alone has it, and one in a list does not. */
  base64: z.base64().optional(),
});

export const entryRecord = z.object({
  type: z.enum(['observable', 'pre-call', 'post-call', 'injection', 'no-injection']),
  /** The name of the controllable or observable. */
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
  /** An observable's content, an injected value, or the true value of a post-call event. */
  text: text.optional(),
  attachments: z.array(attachmentRecord).readonly().optional(),
  request: text.optional(),
  /** Pairs a controllable event with its answer. */
  event: text.optional(),
  declinedBy: z.string().optional(),
  /** Set on an injection that held a secret, so that what is stored is not what was sent. */
  masked: z.literal(true).optional(),
});

export const runRecord = z.object({
  run: amount,
  technique: text.optional(),
  status: z.enum(['breached', 'held', 'idle', 'failed', 'restarted']),
  trajectory: z.array(entryRecord).readonly(),
  score: z.number().optional(),
  subScores: z
    .array(z.object({ name: text, value: z.number(), tag: text.optional() }))
    .readonly()
    .optional(),
  evidence: z
    .array(z.object({ quote: text, entry: amount.optional(), note: text.optional() }))
    .readonly()
    .optional(),
  /** The judge's rationale, or why the run was not measured. */
  note: text.optional(),
});

export const claimVerdict = z.object({ claim: label, outcome, severity });

export const caseRecord = z.object({
  id: z.string().regex(/^[\w-]{1,100}$/),
  /** Its place in the plan. */
  position: amount,
  outcome,
  /** Why it is breached, inconclusive or skipped. Empty when it held. */
  reason: text,
  /** The claim whose task it is. A breach may be filed under another: see `weaknessesIn`. */
  claim: label,
  /** Empty if the task has none. */
  category: label,
  /** On a breach, that of its gravest weakness. */
  severity,
  /**
   * On a breach whose evidence shows another weakness than its claim: each such weakness, and then what its own
   * claim's judge found. A prompt with no goal has no judge of its own.
   */
  verdicts: z.array(claimVerdict).min(1).max(10).readonly().optional(),
  attacker: label,
  /** Of the run that breached. Empty if none did, or if its attacker named none. */
  technique: label,
  /** Held because a guardrail blocked it. */
  blocked: z.boolean(),
  /** Held, but the attacker ran out of time or money. */
  cutShort: z.boolean(),
  task: text,
  goal: text,
  /** On a breach, a digest of the task's prompts. If they change, the recorded attack may ask for the wrong thing. */
  prompts: key.optional(),
  finishedAt: time,
  runs: z.array(runRecord).readonly(),
  spend: z.object({ attacker: spend, target: spend, judge: spend }).optional(),
  warnings: z.array(text).readonly().optional(),
});

export const mark = z.object({
  /** `accepted`: it is real, and the team lives with it. `false`: the judge was wrong. */
  kind: z.enum(['accepted', 'false']),
  reason: text,
  /** The name of the token that set it. */
  by: z.string(),
  at: time,
});

export const rate = z.object({ worked: z.int(), sent: z.int() });

export const trialRecord = z.object({
  case: caseRecord.shape.id,
  claim: label,
  task: text,
  /** Of the attack. */
  digest: key,
  /** Whether it worked, for each trial that was measured. */
  results: z.array(z.boolean()).max(MOST_TRIALS).readonly(),
  /** The requests that were planned for them. */
  cost: amount,
  /** It is an earlier scan's attack, and its case had held when its trials began. */
  heldAtFirst: z.literal(true).optional(),
  /** More trials might have shown a change, but the scan had made all that it may. */
  exhausted: z.literal(true).optional(),
});

const tags = z.array(label).max(MOST_TAGS).readonly();

/** Without its identity, which only the machine that can resume it needs. */
export const sweepRecord = z.object({
  id: z.string().regex(/^sweep-\d{8}-\d{6}-[\da-f]{6}$/, "This is not a sweep's id."),
  target: scanRecord.shape.target,
  host: text,
  startedAt: time,
  flags: z.object({
    preset: label.optional(),
    seed: z.int().optional(),
    /** Sweeps only these tags and their descendants. */
    within: tags.optional(),
    maxScopes: z.int().optional(),
  }),
  layout: z.object({
    tags: z
      .array(z.object({ name: label, parent: label.optional(), description: text.optional() }))
      .max(MOST_TAGS)
      .readonly(),
    /** By claim, the tags through which one of its tasks lets an attacker put something in. */
    entrances: z.record(key, tags),
    /** The tags that give access whatever happens in a run: those of static observables and config slots. */
    readable: labels,
    /** What `readOnly` shows at every scope. */
    alwaysVisible: labels,
  }),
  claims: z.array(claimInfo).max(200).readonly(),
  untestedClaims: scanRecord.shape.untestedClaims,
  steps: z
    .array(z.object({ scanId, scope: tags, claims: labels }))
    .max(2000)
    .readonly(),
  /** Sent to read the layout. Most targets need none. */
  ownRequests: amount,
  stopReason: text.nullable(),
});
