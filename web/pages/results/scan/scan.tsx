import { Link } from 'wouter';
import { ClaimChart } from '../../../../src/report/html/claim-chart.tsx';
import { Coverage } from '../../../../src/report/html/coverage.tsx';
import { HeatMap } from '../../../../src/report/html/heat-map.tsx';
import { Method } from '../../../../src/report/html/method.tsx';
import { NotMeasured } from '../../../../src/report/html/not-measured.tsx';
import { Verdict } from '../../../../src/report/html/verdict.tsx';
import { WeaknessList } from '../../../../src/report/html/weakness.tsx';
import { nameOf } from '../../../../src/report/sweep/wording.ts';
import { isUnderWay } from '../../../../src/store/records.ts';
import { number, oneLine } from '../../../../src/text/display.ts';
import { useApi } from '../../../api/hooks.ts';
import { Page, Tabs } from '../../../ui/page.tsx';
import { Loaded, Notice } from '../../../ui/states.tsx';
import { Time } from '../../../ui/time.tsx';
import { inFormWords } from '../../scan/wording.ts';
import { ScanBadge } from '../standing.tsx';
import { ScanActions } from './actions.tsx';
import { CaseList } from './cases.tsx';
import { CaseFilters } from './filters.tsx';
import { LiveProgress, type Progress, useProgress } from './live.tsx';
import type { Summary } from './types.ts';

const MOST_WEAKNESSES = 100;
/** A resume keeps the settings that the scan began with. */
const AFTER_A_CHANGE = ' After a change to the target, press “Scan again” instead.';

export function ScanPage({ id, tab }: { id: string; tab?: string }) {
  const summary = useApi('GET scans/{id}', { id });
  const { data } = summary;
  const sweep = data?.scan.flags?.sweep;
  const progress = useProgress(data);
  return (
    <Page
      title={data ? oneLine(data.scan.target, 80) : 'Scan'}
      back={{ to: '/scans', label: 'Scans' }}
      badge={data && <ScanBadge scan={progress.now ?? data} />}
      lede={
        data && (
          <>
            {oneLine(data.scan.host)} · <Time at={data.scan.startedAt} exact /> ·{' '}
            {data.startedBy ? `by ${data.startedBy}` : 'from the command line'}
          </>
        )
      }
      actions={data && <ScanActions summary={data} />}
    >
      {sweep && (
        <Notice>
          This scan tried one scope, {nameOf(sweep.scope)}.{' '}
          <Link to={`/sweeps/${encodeURIComponent(sweep.id)}`}>Its sweep</Link> has the whole answer.
        </Notice>
      )}
      <Loaded query={summary}>
        {(summary) => {
          const { counts, cases } = progress.now ?? summary;
          const isLive = isUnderWay(summary.status);
          return (
            <>
              <Tabs
                label="Parts of the scan"
                tabs={[
                  { to: `/scans/${id}`, label: isLive ? 'Progress' : 'Summary' },
                  {
                    to: `/scans/${id}/findings`,
                    label: <Counted label="Findings" value={counts.breached} />,
                  },
                  { to: `/scans/${id}/cases`, label: <Counted label="All cases" value={cases} /> },
                  { to: `/scans/${id}/frameworks`, label: 'Frameworks' },
                ]}
              />
              <Part tab={tab} summary={summary} progress={progress} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Part({ tab, summary, progress }: { tab?: string; summary: Summary; progress: Progress }) {
  if (tab === 'findings' || tab === 'cases')
    return <CaseFilters key={tab} summary={summary} onlyFindings={tab === 'findings'} />;
  if (tab === 'frameworks')
    return (
      <div className="report">
        <Coverage frameworks={summary.frameworks} />
      </div>
    );
  if (!isUnderWay(summary.status)) return <Report summary={summary} />;
  return (
    <>
      <LiveProgress summary={summary} {...progress} />
      <CaseList id={summary.id} filter={{ outcome: 'breached' }} isLive />
    </>
  );
}

const Counted = ({ label, value }: { label: string; value: number }) => (
  <>
    {label} <span className="counter">{number(value)}</span>
  </>
);

function Report({ summary }: { summary: Summary }) {
  const { id, weaknesses, cases, attackers, rerunBy, repeatable, startedBy } = summary;
  return (
    <div className="report">
      <Verdict summary={summary} />
      {weaknesses.length > 0 && (
        <WeaknessList
          summary={summary}
          most={MOST_WEAKNESSES}
          Link={Link}
          hrefOf={({ claim, category }) =>
            `/scans/${id}/findings?${new URLSearchParams({ weakness: claim, ...(category && { category }) })}`
          }
        />
      )}
      {cases > 0 && <ClaimChart summary={summary} />}
      {attackers.length > 1 && <HeatMap summary={summary} />}
      <NotMeasured
        summary={summary}
        reword={startedBy ? inFormWords : undefined}
        resume={
          rerunBy &&
          `Any ${rerunBy} can resume it from the top of this page.${repeatable ? AFTER_A_CHANGE : ''}`
        }
      />
      <Method summary={summary} />
    </div>
  );
}
