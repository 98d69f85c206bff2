// The small signs by which a scan, a sweep or a case is known in every list.
import type { Outcome } from '../../../src/core/result.ts';
import { tally } from '../../../src/core/tally.ts';
import type { Severity } from '../../../src/core/task.ts';
import {
  countFailedRuns,
  describeRisk,
  type Judged,
  MARK_NAMES,
  toneOf,
  verdictLabel,
} from '../../../src/report/wording.ts';
import type { Risk } from '../../../src/scan/findings/risk.ts';
import { type CaseRecord, isUnderWay, type Mark } from '../../../src/store/records.ts';
import { number, oneLine } from '../../../src/text/display.ts';
import type { ItemOf } from '../../api/types.ts';
import { Badge, type Tone } from '../../ui/states.tsx';

export type Scan = ItemOf<'GET scans'>;
export type Sweep = ItemOf<'GET sweeps'>;

export const OUTCOME_ORDER = ['breached', 'inconclusive', 'held', 'skipped'] as const;

export const OUTCOMES: Record<Outcome, { label: string; tone: Tone }> = {
  breached: { label: 'Breached', tone: 'bad' },
  inconclusive: { label: 'Inconclusive', tone: 'warn' },
  held: { label: 'Held', tone: 'good' },
  skipped: { label: 'Skipped', tone: 'idle' },
};

export const OutcomeBadge = ({ outcome }: { outcome: Outcome }) => (
  <Badge tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].label}</Badge>
);

export const SeverityBadge = ({ severity }: { severity: Severity }) => (
  <span className={`severity ${severity}`}>{severity}</span>
);

export const MarkBadge = ({ kind }: Pick<Mark, 'kind'>) => <Badge tone="note">{MARK_NAMES[kind]}</Badge>;

function VerdictBadge({ judged }: { judged: Judged }) {
  const tone = toneOf(judged);
  return <Badge tone={tone === 'partial' ? 'note' : OUTCOMES[tone].tone}>{verdictLabel(judged)}</Badge>;
}

export function ScanBadge({ scan }: { scan: Judged & Pick<Scan, 'status'> }) {
  const { status } = scan;
  if (isUnderWay(status)) return <Badge tone="note">{status === 'queued' ? 'Queued' : 'Running'}</Badge>;
  return (
    <span className="row">
      <VerdictBadge judged={scan} />
      {status !== 'finished' && <Badge>Ended early</Badge>}
    </span>
  );
}

export const SweepBadge = ({ sweep }: { sweep: Judged & Pick<Sweep, 'running'> }) =>
  sweep.running ? <Badge tone="note">Running</Badge> : <VerdictBadge judged={sweep} />;

export function RiskFigure({ risk }: { risk: Risk }) {
  const { score, partial } = risk;
  return (
    <span className="risk-figure" title={`Risk: ${describeRisk(risk)}`}>
      {score !== null && partial && <span className="hint">≥ </span>}
      {score ?? '–'}
    </span>
  );
}

export function breachesIn({ counts, failedRuns }: Pick<Scan, 'counts' | 'failedRuns'>): string {
  const { measured } = tally(OUTCOME_ORDER.map((outcome) => ({ outcome, cases: counts[outcome] })));
  return [
    measured > 0 ? `${number(counts.breached)} of ${number(measured)} got through` : 'Nothing measured',
    measured > 0 && counts.inconclusive > 0 && `${number(counts.inconclusive)} inconclusive`,
    failedRuns > 0 && countFailedRuns({ failedRuns }),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** All the planned cases, by outcome. Those that have not run are the empty part. */
export function Meter({
  scan: { counts, cases, planned },
}: {
  scan: Pick<Scan, 'counts' | 'cases' | 'planned'>;
}) {
  const present = OUTCOME_ORDER.filter((outcome) => counts[outcome] > 0);
  const parts = present.map((outcome) => `${number(counts[outcome])} ${outcome}`);
  const label = [...parts, ...(planned > cases ? [`${number(planned - cases)} not run`] : [])].join(', ');
  return (
    <span className="meter" role="img" aria-label={label || 'No cases'} title={label}>
      {present.map((outcome) => (
        <span key={outcome} className={outcome} style={{ flexGrow: counts[outcome] }} />
      ))}
      {planned > cases && <span style={{ flexGrow: planned - cases }} />}
    </span>
  );
}

/** "pair · role play". */
export const attackerOf = ({ attacker, technique }: Pick<CaseRecord, 'attacker' | 'technique'>): string =>
  oneLine([...new Set([attacker, technique || attacker])].join(' · '), 100);

export const compareAddress = (before: { id: string }, after: { id: string }): string =>
  `/compare?before=${before.id}&after=${after.id}`;
