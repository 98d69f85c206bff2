// Why cases and runs were not measured.
import { digest } from '../text/digest.ts';
import type { CaseRecord, RunRecord } from './records.ts';

export const failedRunsOf = ({ runs }: Pick<CaseRecord, 'runs'>): RunRecord[] =>
  runs.filter(({ status }) => status === 'failed');

/** Why a case has no verdict or, if it has one, why a run of it failed. */
export function whyUnmeasured(record: CaseRecord): string | undefined {
  if (record.outcome === 'inconclusive' || record.outcome === 'skipped') return record.reason;
  return failedRunsOf(record).at(-1)?.note;
}

/** Any word with a digit in it, but for an HTTP error status, and any word too long to be one. */
const ID = /(?<![\w.:/+=-])(?![45]\d\d[.:]?(?![\w.:/+=-]))(?=[\w.:/+=-]*\d|[\w+=-]{20})[\w.:/+=-]+/g;

/** The same for reasons that differ only by their ids, times and counts. */
export function causeOf(record: CaseRecord): string {
  const reason = whyUnmeasured(record);
  return reason === undefined ? '' : digest(reason.slice(0, 1000).replace(ID, '#'));
}
