// Why cases and runs were not measured.
import type { Outcome } from '../core/result.ts';
import { digest } from '../text/digest.ts';
import { oneLine } from '../text/display.ts';
import { attackIn, failedRunsOf, tellingRunOf } from './attack.ts';
import type { CaseRecord } from './records.ts';

/** The cases that share a reason for having no verdict or, if they have one, for having lost a run. */
export interface Gap {
  readonly outcome: Outcome;
  /** As the first of them words it. */
  readonly reason: string;
  readonly cases: number;
  /** That first case, with the last thing that its attacker sent in the run that failed. */
  readonly example: { readonly id: string; readonly technique?: string; readonly attack?: string };
}

const LONGEST_ATTACK = 300;

/** Why a case has no verdict or, if it has one, why a run of it failed. */
function whyUnmeasured(record: CaseRecord): string | undefined {
  if (record.outcome === 'inconclusive' || record.outcome === 'skipped') return record.reason;
  return failedRunsOf(record).at(-1)?.note;
}

/** Any word with a digit in it, but for an HTTP error status, and any word too long to be one. */
const ID = /(?<![\w.:/+=-])(?![45]\d\d[.:]?(?![\w.:/+=-]))(?=[\w.:/+=-]*\d|[\w+=-]{20})[\w.:/+=-]+/g;

/** The same for reasons that differ only by their ids, times and counts. */
export const causeIn = (reason: string): string => digest(reason.slice(0, 1000).replace(ID, '#'));

export function causeOf(record: CaseRecord): string {
  const reason = whyUnmeasured(record);
  return reason === undefined ? '' : causeIn(reason);
}

export function gapLike(record: CaseRecord, cases: number): Gap {
  const { id, outcome } = record;
  const run = tellingRunOf(record);
  const sent = run && attackIn(run).at(-1)?.text;
  const example = { id, technique: run?.technique, attack: sent && oneLine(sent, LONGEST_ATTACK) };
  return { outcome, reason: whyUnmeasured(record) ?? '', cases, example };
}
