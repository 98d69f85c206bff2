// What a scan leaves behind. Every report reads these, and every text in them has already been masked.

import type * as z from 'zod';
import type { Masked, Unmasked } from '../secrets/masked.ts';
import type * as schemas from './record-schemas.ts';

type Schemas = typeof schemas;
type Inferred<Name extends keyof Schemas> = Readonly<z.output<Schemas[Name]>>;

export type ScanRecord = Inferred<'scanRecord'>;
/** What a scan set out to do. */
export type ScanPlanRecord = Omit<
  ScanRecord,
  'id' | 'status' | 'stopReason' | 'startedAt' | 'updatedAt' | 'requests'
>;
export type ScanFlags = Unmasked<NonNullable<ScanRecord['flags']>>;
export type ScanStatus = ScanRecord['status'];

export type CaseRecord = Inferred<'caseRecord'>;
export type RunRecord = Inferred<'runRecord'>;
export type EntryRecord = Inferred<'entryRecord'>;
export type AttachmentRecord = Inferred<'attachmentRecord'>;
/** What one case says of one claim or weakness. */
export type ClaimVerdict = Inferred<'claimVerdict'>;
/** A harmless prompt, sent to see whether the target is of any use. It is not a case. */
export type ControlRecord = Inferred<'controlRecord'>;
/** How one attack fared when a scan sent it again. Trials are not cases, and are in no count. */
export type TrialRecord = Inferred<'trialRecord'>;
/** What a person decided about a finding. It changes no outcome and no count. */
export type Mark = Inferred<'mark'>;
/** How often something worked, of the times that it was sent and measured. */
export type Rate = Inferred<'rate'>;

/** A sweep only ties scans together. What they found is read from them, so it cannot go stale. */
export type SweepRecord = Inferred<'sweepRecord'> & { readonly identity: Readonly<Record<string, string>> };
export type SweepFlags = Unmasked<SweepRecord['flags']>;
/** The trust boundaries that a sweep ranges over. */
export type SweepLayout = Unmasked<SweepRecord['layout']>;
/** One scan of a sweep. */
export type SweepStep = Unmasked<SweepRecord['steps'][number]>;

/** Whether a scan runs, or waits for a worker. */
export const isUnderWay = (status: ScanStatus): boolean => status === 'queued' || status === 'running';

export type Filed = Pick<CaseRecord, 'claim' | 'outcome' | 'severity' | 'verdicts'>;

/** Each weakness that a case is filed under, with the severity that it has there. None, unless it is breached. */
export function findingsIn({ claim, outcome, severity, verdicts }: Filed): ClaimVerdict[] {
  return (verdicts ?? [{ claim, outcome, severity }]).filter((it) => it.outcome === 'breached');
}

export const weaknessesIn = (record: Filed): Masked[] => findingsIn(record).map(({ claim }) => claim);

/** A case as it is read back: a finding comes with its mark, and with its trials if it was sent again. */
export interface StoredCase extends CaseRecord {
  readonly mark?: Mark;
  readonly trials?: Rate;
}

/** The number of cases that share these values. */
export type CaseGroup = Pick<
  CaseRecord,
  'claim' | 'category' | 'attacker' | 'technique' | 'severity' | 'outcome' | 'blocked' | 'verdicts'
> & {
  /** The technique of each run that failed, in each of these cases. */
  readonly failed?: readonly string[];
  readonly cases: number;
};

/** Enough of a breached case to choose among them. */
export type BreachBrief = Pick<CaseRecord, 'id' | 'claim' | 'category' | 'outcome' | 'severity' | 'verdicts'>;
