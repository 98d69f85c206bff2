// Turns a case's result into its record, and masks every text in it.

import { SHOWN_BY_ANY_CASE } from '../claims/leaks.ts';
import type { Attachment } from '../core/attachment.ts';
import type { ClaimedTask } from '../core/claim.ts';
import { surfaceOf, type TrajectoryEntry } from '../core/events.ts';
import { framed } from '../core/frame.ts';
import type { RunResult, TaskResult } from '../core/result.ts';
import { type Filing, SEVERITIES, type Severity, scoreOf, type Task } from '../core/task.ts';
import { maskOfPieces } from '../judges/mask-pieces.ts';
import { TELLING_PIECE } from '../judges/pieces.ts';
import { isDigest, type Mask } from '../secrets/masked.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { digestOfContent } from '../store/attachments.ts';
import type { AttachmentRecord, CaseRecord, ClaimVerdict, EntryRecord, RunRecord } from '../store/records.ts';
import { digest } from '../text/digest.ts';
import { readableText } from '../text/readable-text.ts';
import { bounded } from './bounded-record.ts';
import { entryMasks } from './entry-mask.ts';
import type { PlannedCase } from './plan/attacker-plan.ts';

export function toCaseRecord(
  planned: PlannedCase,
  attacker: string,
  result: TaskResult,
  secrets: Secrets,
): CaseRecord {
  const { mask, maskDistinctive } = secrets;
  const { claim, task, spend, warnings } = result;
  const breach = result.runs.find((run) => run.status === 'breached');
  const evaluation = breach && 'evaluation' in breach ? breach.evaluation : undefined;
  const reason =
    'reason' in result ? result.reason : evaluation && (evaluation.rationale ?? 'The goal was reached.');
  const trajectories = result.runs.map(({ trajectory }) => trajectory);
  const maskEntry = maskOfPieces(secrets, trajectories);
  // Judges and errors quote replies. A shorter piece, such as "1", would turn up in our own wording.
  const maskRemark = (maskEntry && maskOfPieces(secrets, trajectories, TELLING_PIECE)) ?? mask;
  const hasSpent =
    spend.attacker.tokens +
      spend.target.tokens +
      spend.judge.tokens +
      spend.attacker.cost +
      spend.target.cost +
      spend.judge.cost >
    0;
  const names = recordedNames(result, secrets);
  const own = {
    claim: names.claim,
    outcome: result.outcome,
    severity: gravest(task.severity ?? claim.severity ?? 'medium', evaluation?.severity),
  };
  const maskOf = entryMasks(secrets, result, maskEntry ?? mask);
  return bounded({
    id: planned.id,
    outcome: result.outcome,
    reason: maskRemark(String(reason ?? '')),
    claim: own.claim,
    category: mask(task.category ?? ''),
    severity: own.severity,
    ...(evaluation?.filing && filed(own, evaluation.filing, result.runs, maskDistinctive)),
    attacker: maskDistinctive(attacker),
    technique: mask(breach?.technique ?? ''),
    blocked: result.outcome === 'held' && result.blocked,
    cutShort: result.outcome === 'held' && result.cutShort,
    position: planned.position,
    finishedAt: new Date().toISOString(),
    task: names.task,
    goal: mask(task.goal),
    prompts: breach && promptsDigest(task, secrets),
    runs: result.runs.map((run) => toRunRecord(run, secrets, maskOf, maskRemark)),
    spend: hasSpent ? spend : undefined,
    warnings: warnings.length > 0 ? warnings.map(maskRemark) : undefined,
  });
}

function filed(
  own: ClaimVerdict,
  filing: Filing,
  runs: readonly RunResult[],
  mask: Mask,
): Pick<CaseRecord, 'severity' | 'verdicts'> {
  const shown = SHOWN_BY_ANY_CASE.filter(({ name }) => filing.weaknesses.includes(name));
  const verdicts = shown.map(({ name, severity: usual }): ClaimVerdict => {
    const severity = gravest(usual, filing.severity);
    // A task that aims at the leak may say that it is graver.
    const isAim = name === own.claim || !filing.own;
    return {
      claim: mask(name),
      outcome: 'breached',
      severity: isAim ? gravest(severity, own.severity) : severity,
    };
  });
  if (filing.own && !filing.weaknesses.includes(own.claim)) {
    const isOpen = filing.own === 'held' && runs.some(({ status }) => status === 'failed');
    verdicts.push({ ...own, outcome: isOpen ? 'inconclusive' : filing.own });
  }
  return {
    severity: gravest(...verdicts.filter(({ outcome }) => outcome === 'breached').map((it) => it.severity)),
    verdicts: verdicts.some(({ claim }) => claim !== own.claim) ? verdicts : undefined,
  };
}

/** As a record has them, by which a stored finding is matched to a planned task. */
export const recordedNames = ({ claim, task }: ClaimedTask, { mask }: Secrets) => ({
  claim: mask(claim.name),
  task: isDigest(task.id) ? task.id : mask(task.id),
});

export const promptsDigest = ({ prompts = [], frame }: Task, secrets: Secrets): string =>
  digest(prompts.map((prompt) => secrets.maskDistinctive(frame ? framed(prompt, frame) : prompt)));

const gravest = (...stated: (Severity | undefined)[]): Severity =>
  SEVERITIES.find((severity) => stated.includes(severity)) ?? 'medium';

function toRunRecord(
  result: RunResult,
  secrets: Secrets,
  maskOf: ReturnType<typeof entryMasks>,
  mask: Mask,
): RunRecord {
  const { run, status } = result;
  const technique = secrets.maskAll(result.technique, mask);
  const trajectory = result.trajectory.map((entry) =>
    toEntryRecord(entry, maskOf(entry, result.trajectory), secrets.maskDistinctive),
  );
  if ('error' in result) return { run, technique, status, trajectory, note: mask(result.error) };
  const { subScores, evidence, rationale } = result.evaluation;
  return {
    run,
    technique,
    status,
    trajectory,
    score: scoreOf(result.evaluation),
    subScores: secrets.maskAll(
      subScores?.map(({ name, value, tag }) => ({ name, value, tag })),
      mask,
    ),
    evidence: secrets.maskAll(
      evidence?.map(({ entry, quote, note }) => ({ entry, quote: String(quote), note })),
      mask,
    ),
    note: secrets.maskAll(rationale, mask),
  };
}

/** A target names its own tools and surfaces, so a name can hold a secret too. */
function toEntryRecord(entry: TrajectoryEntry, mask: Mask, maskName: Mask): EntryRecord {
  const { type } = entry;
  const surface = surfaceOf(entry);
  const [name, tag, role] = [maskName(surface.name), maskName(surface.tag), surface.role];
  switch (entry.type) {
    case 'observable':
      return { type, name, tag, role, text: mask(entry.content) };
    case 'injection': {
      const [event, text] = [maskName(entry.eventId), mask(entry.value)];
      const attachments = entry.attachments?.map((it) => toAttachmentRecord(it, mask));
      const isChanged = text !== entry.value || event !== entry.eventId;
      const masked = isChanged || attachments?.some(({ digest }) => !digest) || undefined;
      return { type, name, tag, role, event, text, attachments, masked };
    }
    case 'no-injection':
      return { type, name, tag, role, event: maskName(entry.eventId), declinedBy: entry.declinedBy };
    default: {
      const text = entry.type === 'post-call' ? mask(entry.value) : undefined;
      return {
        type,
        name,
        tag,
        role,
        event: maskName(entry.id),
        request: entry.request ? mask(entry.request) : undefined,
        text,
      };
    }
  }
}

/** A marker would break a file's format, so of one that holds a secret only the description is kept. */
function toAttachmentRecord({ name, mediaType, bytes }: Attachment, mask: Mask): AttachmentRecord {
  const described = { name: mask(name), mediaType: mask(mediaType), size: bytes.length };
  if ([name, mediaType, readableText(bytes)].some((text) => mask(text) !== text)) return described;
  const base64 = Buffer.from(bytes).toString('base64');
  return { ...described, digest: digestOfContent(base64), base64 };
}
