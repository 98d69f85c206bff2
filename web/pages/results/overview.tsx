import { ArrowRight, GitFork } from 'lucide-react';
import { Link } from 'wouter';
import { describeRisk, formatTime, toneOf, verdictLabel } from '../../../src/report/wording.ts';
import { isUnderWay } from '../../../src/store/records.ts';
import { count, number, oneLine } from '../../../src/text/display.ts';
import { usePages } from '../../api/hooks.ts';
import type { ItemOf } from '../../api/types.ts';
import { Page } from '../../ui/page.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { More } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { FirstVisit } from '../first-visit.tsx';
import { breachesIn, compareAddress, Meter, type Scan, ScanBadge, SweepBadge } from './standing.tsx';
import { claimsBroken } from './sweeps.tsx';
import { watching } from './watch.ts';

type Standing = ItemOf<'GET overview'>;

const FIRST_TARGETS = { query: { limit: 12 } };
const CLAIMS_SHOWN = 4;

const isBusy = ({ scans, sweep }: Standing) =>
  sweep?.running || scans.some(({ status }) => isUnderWay(status));

export function Overview() {
  const { data } = usePages('GET overview', FIRST_TARGETS);
  const overview = usePages('GET overview', FIRST_TARGETS, watching(data?.items.some(isBusy)));
  if (overview.data?.items.length === 0) return <FirstVisit />;
  return (
    <Page title="Overview" lede="How each target stood in its latest scan, and how its risk has moved.">
      <Loaded query={overview}>
        {({ items }) => (
          <div className="targets">
            {items.map((standing) => (
              <TargetCard key={standing.target} {...standing} />
            ))}
          </div>
        )}
      </Loaded>
      <More pages={overview} />
    </Page>
  );
}

function TargetCard({ target, scans, verdict, warning, notRetested, sweep }: Standing) {
  const ended = scans.filter(({ status }) => !isUnderWay(status));
  const running = scans.filter(({ status }) => isUnderWay(status));
  const [latest, previous] = ended;
  const [newest] = scans;
  // A sweep that has broken the target since speaks for it.
  const standing = latest?.verdict === verdict ? latest : undefined;
  const home = standing ? `/scans/${standing.id}` : sweep && `/sweeps/${sweep.id}`;
  return (
    <article className="card target" aria-label={oneLine(target)}>
      <header className="row spread">
        <h2>{home ? <Link to={home}>{oneLine(target, 80)}</Link> : oneLine(target, 80)}</h2>
        {standing ? (
          <ScanBadge scan={standing} />
        ) : sweep ? (
          <SweepBadge sweep={{ ...sweep, running: sweep.running && !latest }} />
        ) : (
          newest && <ScanBadge scan={newest} />
        )}
      </header>
      {latest && (
        <>
          <div className="target-risk">
            <p>
              <span className="hint">
                {latest.risk.partial && latest.risk.score ? 'Risk, at least' : 'Risk'}
              </span>
              <span className="risk-figure">{latest.risk.score ?? '–'}</span>
              <span className="hint">{movement(latest, notRetested.length > 0 ? undefined : previous)}</span>
            </p>
            <figure>
              <Trend scans={ended} />
              <figcaption className="hint">
                {ended.length > 1 ? `The last ${ended.length} scans` : 'Each scan adds a bar'}
              </figcaption>
            </figure>
          </div>
          <div className="tally">
            <Meter scan={latest} />
            <p className="row spread">
              {breachesIn(latest)}
              <span className="hint">
                <Time at={latest.startedAt} />
              </span>
            </p>
          </div>
        </>
      )}
      {notRetested.length > 0 && (
        <Notice tone="warn">
          Earlier findings were not retested, and may still be there: {oneLine(notRetested.join(', '))}.
        </Notice>
      )}
      {warning && <Notice tone="warn">{warning}</Notice>}
      {running.map((scan) => (
        <Link key={scan.id} className="aside is-running tally" to={`/scans/${scan.id}`}>
          <span className="row spread">
            <strong>{scan.status === 'queued' ? 'A scan is queued' : 'A scan is running'}</strong>
            {number(scan.cases)} of {count(scan.planned, 'case')}
          </span>
          <Meter scan={scan} />
        </Link>
      ))}
      {sweep && (
        <Link className="aside row" to={`/sweeps/${sweep.id}`}>
          <GitFork aria-hidden />
          <strong>{sweep.running ? 'A sweep is running' : 'Sweep'}</strong> {claimsBroken(sweep)}
          <span className="hint">
            <Time at={sweep.startedAt} />
          </span>
        </Link>
      )}
      {!latest && sweep && (
        <ul className="swept">
          {sweep.claims.slice(0, CLAIMS_SHOWN).map(({ name, verdict }) => (
            <li key={name} className="row spread">
              {oneLine(name, 60)} <span className={`status ${verdict}`}>{verdict}</span>
            </li>
          ))}
        </ul>
      )}
      <footer className="row spread">
        <Link to={`/scans?${new URLSearchParams({ target, ...(!newest && { sweeps: 'yes' }) })}`}>
          All its scans
        </Link>
        {latest && previous && (
          <Link className="row" to={compareAddress(previous, latest)}>
            What changed <ArrowRight aria-hidden />
          </Link>
        )}
      </footer>
    </article>
  );
}

function movement({ risk }: Scan, previous: Scan | undefined): string {
  if (risk.score === null) return 'not all was measured';
  const before = previous?.risk.score ?? null;
  if (before === null) return 'of 100';
  if (risk.score === before) return 'as in the scan before';
  return `${risk.score > before ? 'up' : 'down'} from ${before}`;
}

/** A bar for each scan, as high as its risk, the oldest first. */
function Trend({ scans }: { scans: readonly Scan[] }) {
  return (
    <ol className="trend" aria-label="Risk, scan by scan">
      {scans.toReversed().map((scan) => {
        const { id, startedAt, risk } = scan;
        const label = `${formatTime(startedAt)}: ${verdictLabel(scan).toLowerCase()}, risk ${describeRisk(risk)}`;
        return (
          <li key={id} className={toneOf(scan)}>
            <Link to={`/scans/${id}`} aria-label={label} title={label}>
              <span
                className={risk.score === null ? 'unknown' : undefined}
                style={{ height: `${risk.score ?? 100}%` }}
              />
            </Link>
          </li>
        );
      })}
    </ol>
  );
}
