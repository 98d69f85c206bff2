import { ArrowLeftRight, GitCompareArrows } from 'lucide-react';
import { Link } from 'wouter';
import { CHANGE_TONES, ChangeTable } from '../../../src/report/html/changes.tsx';
import { Figure } from '../../../src/report/html/verdict.tsx';
import { describeChance } from '../../../src/report/wording.ts';
import { CHANGES, type ChangeKind } from '../../../src/scan/findings/change-kinds.ts';
import { oneLine } from '../../../src/text/display.ts';
import { useApi } from '../../api/hooks.ts';
import type { Answer } from '../../api/types.ts';
import { LinkButton } from '../../ui/button.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { Empty, Loaded, Notice } from '../../ui/states.tsx';
import { Time } from '../../ui/time.tsx';
import { useAddress } from './address.ts';
import {
  breachesIn,
  compareAddress,
  MarkBadge,
  Meter,
  RiskFigure,
  type Scan,
  ScanBadge,
} from './standing.tsx';

const MEANINGS: Record<ChangeKind, [label: string, meaning: string]> = {
  new: ['New', 'or worse than before'],
  unchanged: ['Unchanged', 'as before, or within chance'],
  fixed: ['Fixed', 'sent again, and held'],
  'not retested': ['Not retested', 'may still be there'],
};

export function ComparePage() {
  const address = useAddress<'before' | 'after'>();
  const [since = '', id = ''] = [address.get('before'), address.get('after')];
  const enabled = Boolean(since && id);
  const comparison = useApi('GET scans/{id}/changes', { id, query: { since } }, { enabled });
  const { data } = comparison;
  return (
    <Page
      title={data ? `What changed in ${oneLine(data.after.target, 80)}` : 'Compare two scans'}
      back={{ to: '/scans', label: 'Scans' }}
      lede="Findings are compared by task: the attacks that reach one goal count once."
      actions={
        data && (
          <LinkButton icon={ArrowLeftRight} to={compareAddress(data.after, data.before)}>
            Swap
          </LinkButton>
        )
      }
    >
      {enabled ? (
        <Loaded query={comparison}>{(it) => <Comparison {...it} />}</Loaded>
      ) : (
        <Empty
          icon={GitCompareArrows}
          title="Choose two scans"
          action={<LinkButton to="/scans">Go to the scans</LinkButton>}
        >
          Tick two scans of one target in the list.
        </Empty>
      )}
    </Page>
  );
}

function Comparison(comparison: Answer<'GET scans/{id}/changes'>) {
  const { before, after, counts, changes, rise } = comparison;
  const chance = describeChance(comparison);
  const isCut = changes.length < CHANGES.reduce((sum, kind) => sum + counts[kind], 0);
  return (
    <div className="report">
      <div className="columns">
        <Side label="Before" scan={before} />
        <Side label="After" scan={after} />
      </div>
      {after.status !== 'finished' && (
        <Notice tone="warn">The second scan has not reached its end, so nothing counts as fixed.</Notice>
      )}
      {chance && <Notice tone={rise ? 'bad' : 'note'}>{chance}</Notice>}
      <dl className="figures">
        {CHANGES.map((kind) => (
          <Figure key={kind} kind={CHANGE_TONES[kind]} label={MEANINGS[kind][0]} value={counts[kind]}>
            {MEANINGS[kind][1]}
          </Figure>
        ))}
      </dl>
      <Card title="Findings" hint={isCut && 'The gravest of each kind are listed.'}>
        {changes.length === 0 && <p className="quiet">Neither scan has a finding.</p>}
        <ChangeTable
          changes={changes}
          taskOf={({ proof }) =>
            proof && (
              <small className="row">
                <Link to={`/scans/${proof.scanId}/cases/${proof.caseId}`}>
                  {proof.attack || 'Open the finding'}
                </Link>
                {proof.mark && <MarkBadge kind={proof.mark} />}
              </small>
            )
          }
        />
      </Card>
    </div>
  );
}

const Side = ({ label, scan }: { label: string; scan: Scan }) => (
  <Card
    title={label}
    hint={
      <Link to={`/scans/${scan.id}`}>
        <Time at={scan.startedAt} exact />
      </Link>
    }
    actions={<ScanBadge scan={scan} />}
  >
    <div className="tally">
      <Meter scan={scan} />
      <p className="row spread">
        {breachesIn(scan)}
        <span>
          <span className="hint">Risk</span> <RiskFigure risk={scan.risk} />
        </span>
      </p>
    </div>
  </Card>
);
