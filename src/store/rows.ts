// Between records and table rows.
import type { Masked } from '../secrets/masked.ts';
import { attackIn, breachOf, failedRunsOf, lengthOf, rateOf } from './attack.ts';
import { causeOf } from './gaps.ts';
import { isAlive } from './owner.ts';
import type {
  BreachBrief,
  CaseRecord,
  ClaimVerdict,
  Mark,
  ScanPlanRecord,
  ScanRecord,
  StoredCase,
} from './records.ts';
import type { Tables } from './schema.ts';
import { wordsOf } from './search.ts';

export const encode = (value: unknown): string => JSON.stringify(value);
export const decode = <Value = Masked>(json: string): Value => JSON.parse(json);

const isoTime = (milliseconds: number) => new Date(Number(milliseconds)).toISOString();

type CaseDetail = Pick<CaseRecord, 'task' | 'goal' | 'prompts' | 'cutShort' | 'runs' | 'spend' | 'warnings'>;

export function caseRow(scanId: string, record: CaseRecord): Tables['cases'] {
  const { task, goal, prompts, cutShort, runs, spend, warnings } = record;
  const breach = breachOf(record);
  const failed = failedRunsOf(record).map(({ technique }) => technique || record.attacker);
  // The keys are in a fixed order, which filters rely on.
  const verdicts = record.verdicts?.map(({ claim, outcome, severity }) => ({ claim, outcome, severity }));
  return {
    scan_id: scanId,
    id: record.id,
    position: record.position,
    outcome: record.outcome,
    reason: encode(record.reason),
    claim: encode(record.claim),
    category: encode(record.category),
    attacker: encode(record.attacker),
    technique: encode(record.technique),
    severity: record.severity,
    blocked: Number(record.blocked),
    verdicts: verdicts ? encode(verdicts) : '',
    failed: failed.length > 0 ? encode(failed.sort()) : '',
    cause: causeOf(record),
    attack_length: breach ? lengthOf(attackIn(breach)) : 0,
    finished_at: Date.parse(record.finishedAt),
    words: wordsOf(record),
    detail: encode({ task, goal, prompts, cutShort, runs, spend, warnings } satisfies CaseDetail),
  };
}

/** All that a record is made from. */
export const CASE_COLUMNS = [
  'id',
  'position',
  'outcome',
  'reason',
  'claim',
  'category',
  'attacker',
  'technique',
  'severity',
  'blocked',
  'verdicts',
  'finished_at',
  'detail',
] as const;

export type CaseAsRead = Pick<Tables['cases'], (typeof CASE_COLUMNS)[number]> &
  Record<'mark' | 'trials', string | null>;

const verdictsIn = ({ verdicts }: { verdicts: string }) =>
  verdicts ? { verdicts: decode<ClaimVerdict[]>(verdicts) } : undefined;

export function caseRecord(row: CaseAsRead): StoredCase {
  return {
    id: row.id,
    outcome: row.outcome,
    reason: decode(row.reason),
    claim: decode(row.claim),
    category: decode(row.category),
    severity: row.severity,
    ...verdictsIn(row),
    attacker: decode(row.attacker),
    technique: decode(row.technique),
    blocked: row.blocked === 1,
    position: row.position,
    finishedAt: isoTime(row.finished_at),
    ...decode<CaseDetail>(row.detail),
    ...(row.mark && { mark: decode<Mark>(row.mark) }),
    ...(row.trials && { trials: rateOf(decode(row.trials)) }),
  };
}

/** With its id, all that a `BreachBrief` is made from. */
export const BRIEF = ['claim', 'category', 'outcome', 'severity', 'verdicts'] as const;

export function breachBrief(row: Pick<Tables['cases'], 'id' | (typeof BRIEF)[number]>): BreachBrief {
  const { id, outcome, severity } = row;
  return {
    id,
    outcome,
    severity,
    claim: decode(row.claim),
    category: decode(row.category),
    ...verdictsIn(row),
  };
}

export function scanRecord(row: Tables['scans']): ScanRecord {
  const died = row.status === 'running' && !isAlive(row.owner, Number(row.updated_at));
  return {
    id: row.id,
    status: died ? 'interrupted' : row.status,
    stopReason: row.stop_reason === null ? null : decode(row.stop_reason),
    startedAt: isoTime(row.started_at),
    updatedAt: isoTime(row.updated_at),
    requests: row.requests,
    ...decode<ScanPlanRecord>(row.plan),
  };
}
