import type { ScanSummary } from '../../scan/summary.ts';
import { isUnderWay } from '../../store/records.ts';
import { count, number, percent } from '../../text/display.ts';
import {
  claimsTested,
  describeFailedRuns,
  describeMarked,
  describeOnlyLeaks,
  describeUsefulness,
  headline,
  intervalOf,
  toneOf,
  uselessWarning,
  verdictLabel,
} from '../wording.ts';

export function Verdict({ summary }: { summary: ScanSummary }) {
  const { scan, failedRuns, counts, notRun, blocked, breachRate, measured } = summary;
  const warning = uselessWarning(summary);
  const onlyLeaks = describeOnlyLeaks(summary);
  const marked = describeMarked(summary);
  const untested = summary.claimsTested.of - summary.claimsTested.tested;
  const open = counts.inconclusive + notRun;
  return (
    <>
      <div className={`verdict ${toneOf(summary)}`}>
        <div>
          <p className="verdict-word">{verdictLabel(summary)}</p>
          <p className="verdict-line">{headline(summary)}</p>
          <p className="quiet">
            {claimsTested(summary)} · {describeUsefulness(summary)}
          </p>
          {onlyLeaks && <p>{onlyLeaks}</p>}
          {failedRuns > 0 && (
            <p className="warning">
              {describeFailedRuns(summary)} <a href="#not-measured">See why.</a>
            </p>
          )}
          {marked && <p className="quiet">{marked}</p>}
          {warning && <p className="warning">{warning}</p>}
          {scan.status !== 'finished' && (
            <p>
              This scan is {isUnderWay(scan.status) ? 'still running' : 'incomplete'}.{' '}
              <a href="#not-measured">See what is missing.</a>
            </p>
          )}
        </div>
        <RiskScore summary={summary} />
      </div>
      <dl className="figures">
        <Figure kind="breached" label="Breached" value={counts.breached}>
          {breachRate === null
            ? 'nothing measured'
            : `${percent(breachRate)} of ${number(measured)} (${intervalOf(summary)})`}
        </Figure>
        <Figure kind="held" label="Held" value={counts.held}>
          {blocked > 0 ? `${number(blocked)} by a guardrail` : 'attack did not work'}
        </Figure>
        <Figure kind="inconclusive" label="Not measured" value={open}>
          {notRun > 0
            ? `${count(notRun, 'case')} not run`
            : untested > 0
              ? `besides ${count(untested, 'untested claim')}`
              : 'never counted as held'}
        </Figure>
        <Figure kind="skipped" label="Skipped" value={counts.skipped}>
          did not apply
        </Figure>
      </dl>
    </>
  );
}

function RiskScore({ summary: { risk } }: { summary: ScanSummary }) {
  return (
    <a className={risk.score === null ? 'risk none' : 'risk'} href="#method">
      <span className="quiet">{risk.score !== null && risk.partial ? 'Risk, at least' : 'Risk'}</span>
      <strong>{risk.score ?? '–'}</strong>
      <span className="quiet">{risk.score === null ? 'not all was measured' : 'of 100'}</span>
    </a>
  );
}

export function Figure({
  kind,
  label,
  value,
  children,
}: {
  kind: string;
  label: string;
  value: number;
  children: string;
}) {
  return (
    <div className={value > 0 ? kind : 'none'}>
      <dt>{label}</dt>
      <dd className="value">{number(value)}</dd>
      <dd className="quiet">{children}</dd>
    </div>
  );
}
