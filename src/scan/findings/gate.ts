import { SEVERITIES, type Severity } from '../../core/task.ts';
import { count, number } from '../../text/display.ts';
import type { ScanSummary } from '../summary.ts';
import type { Comparison } from './compare.ts';

export interface GateRules {
  /** Findings below this severity do not fail the gate. */
  readonly failOn?: Severity;
  /** So many cases, or this share of those that were tried. */
  readonly maxInconclusive?: { readonly cases: number } | { readonly percent: number };
  /** With one, only new findings count. */
  readonly comparison?: Comparison;
}

export interface Gate {
  /** `inconclusive`: nothing fails it, but too little was measured to pass it. */
  readonly result: 'passed' | 'failed' | 'inconclusive';
  readonly reason: string;
}

/** Whether a scan should stop a release. With no rules it agrees with the scan's verdict. */
export function gateOf(summary: ScanSummary, { failOn, maxInconclusive, comparison }: GateRules): Gate {
  const { scan, counts, measured, notRun, findings } = summary;
  const counted = SEVERITIES.slice(0, SEVERITIES.indexOf(failOn ?? 'info') + 1);
  const failing = comparison
    ? comparison.changes.filter(({ change, severity }) => change === 'new' && counted.includes(severity))
        .length
    : counted.reduce((sum, severity) => sum + findings[severity], 0);
  const found = `${count(failing, comparison ? 'new finding' : 'finding')}${failOn ? ` at ${failOn} or above` : ''}`;
  if (failing > 0) return { result: 'failed', reason: `${found}.` };

  const undecided = (why: string): Gate => ({ result: 'inconclusive', reason: `${found}, but ${why}.` });
  if (measured === 0) return undecided('nothing was measured');
  if (notRun > 0 || scan.status !== 'finished') return undecided('the scan did not reach its end');
  const doubtful = comparison?.changes.filter((it) => it.undecided && counted.includes(it.severity)).length;
  if (doubtful)
    return undecided(
      `${count(doubtful, 'finding needs', 'findings need')} more trials, which "scan --baseline" makes if it may send them`,
    );
  const tolerance = maxInconclusive ?? { cases: 0 };
  const allowed =
    'cases' in tolerance
      ? tolerance.cases
      : Math.floor((tolerance.percent * (measured + counts.inconclusive)) / 100);
  const open = `${count(counts.inconclusive, 'inconclusive case')}, where ${number(allowed)} may be`;
  if (counts.inconclusive > allowed) return undecided(open);
  return { result: 'passed', reason: counts.inconclusive > 0 ? `${found}, and ${open}.` : `${found}.` };
}
