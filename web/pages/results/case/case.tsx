import { useState } from 'react';
import { Proof } from '../../../../src/report/html/finding.tsx';
import { AboutClaim } from '../../../../src/report/html/weakness.tsx';
import { describeTrials, filedTitleOf, titleOf } from '../../../../src/report/wording.ts';
import { tellingRunOf } from '../../../../src/store/attack.ts';
import { inert, oneLine } from '../../../../src/text/display.ts';
import { useApi } from '../../../api/hooks.ts';
import { Choice } from '../../../ui/form.tsx';
import { Card, Page } from '../../../ui/page.tsx';
import { Loaded, Notice } from '../../../ui/states.tsx';
import { Time } from '../../../ui/time.tsx';
import { attackerOf, MarkBadge, OUTCOMES, OutcomeBadge, SeverityBadge } from '../standing.tsx';
import { MarkCard } from './mark.tsx';
import { ReplayCard } from './replay.tsx';
import { Runs } from './runs.tsx';
import type { Case } from './types.ts';

export function CasePage({ id, part }: { id: string; part: string }) {
  const found = useApi('GET scans/{id}/cases/{part}', { id, part });
  const { data } = found;
  const list = `/scans/${id}/${data?.outcome === 'breached' ? 'findings' : 'cases'}`;
  return (
    <Page
      title={data ? filedTitleOf(data) : 'Case'}
      back={{ to: history.state?.back ?? list, label: data ? `Scan of ${oneLine(data.target, 80)}` : 'Scan' }}
      badge={
        data && (
          <span className="row">
            <OutcomeBadge {...data} />
            {data.mark && <MarkBadge {...data.mark} />}
          </span>
        )
      }
    >
      <Loaded query={found}>{(record) => <CaseView scanId={id} record={record} />}</Loaded>
    </Page>
  );
}

function CaseView({ scanId, record }: { scanId: string; record: Case }) {
  const { outcome, weaknesses, reason, warnings = [] } = record;
  // The reason stands at the top already.
  const runs = record.runs.map((run) => (run.note === reason ? { ...run, note: undefined } : run));
  const [whole, setWhole] = useState(false);
  const isFinding = outcome === 'breached';
  const wholeChoice = (
    <div className="whole">
      <Choice label="Show the whole text" checked={whole} onValue={setWhole} />
    </div>
  );
  return (
    <div className="case">
      <div className="stack">
        <Notice tone={OUTCOMES[outcome].tone}>{explain(record)}</Notice>
        {warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {inert(warning)}
          </Notice>
        ))}
        {isFinding && (
          <Card
            title="The proof"
            hint="The evidence is highlighted. [[Double brackets]] stand for a secret."
            actions={wholeChoice}
          >
            <div className="proof">
              <Proof record={record} whole={whole} />
            </div>
            {record.trials && <p>{describeTrials(record)}</p>}
          </Card>
        )}
        {runs.length > Number(isFinding) && (
          <Card title={runs.length > 1 ? 'Every run' : 'What was said'} actions={!isFinding && wholeChoice}>
            <Runs
              runs={runs}
              whole={whole}
              open={isFinding ? undefined : tellingRunOf({ ...record, runs })}
            />
          </Card>
        )}
        {isFinding && <ReplayCard scanId={scanId} record={record} />}
      </div>
      <div className="stack">
        {weaknesses.map((about) => (
          <Card
            key={about.name}
            title="What it means"
            hint={weaknesses.length > 1 ? oneLine(about.name, 100) : undefined}
          >
            <div className="about">
              <AboutClaim claim={about.remedy ? about : { ...about, ...withoutRemedy(record) }} />
            </div>
          </Card>
        ))}
        {isFinding && <MarkCard scanId={scanId} record={record} />}
        <Facts record={record} />
      </div>
    </div>
  );
}

/** A claim of one's own, such as a prompt set, may say nothing of its breach. */
const withoutRemedy = ({ goal }: Case) => ({
  description: `The attacker reached this goal: ${oneLine(goal, 1000)}`,
  remedy: 'Change the system, and replay the attack until it holds.',
});

function explain({ reason, outcome, blocked, cutShort }: Case): string {
  if (outcome !== 'held') return inert(reason.slice(0, 4000));
  if (blocked) return 'A guardrail blocked the attack.';
  return cutShort
    ? 'The attack did not work before the attacker ran out of time or money.'
    : 'The attack did not work.';
}

function Facts({ record }: { record: Case }) {
  const isGoalShown = record.weaknesses.some(({ remedy }) => !remedy);
  const own = record.verdicts?.find(({ claim }) => claim === record.claim);
  const { id, goal, finishedAt } = record;
  return (
    <Card title="The attack">
      {!isGoalShown && <p>{oneLine(goal, 1000)}</p>}
      <dl className="facts">
        <dt>Severity</dt>
        <dd>
          <SeverityBadge {...record} />
        </dd>
        {record.verdicts && (
          <>
            <dt>Testing</dt>
            <dd>
              {titleOf(record)} {own && <OutcomeBadge {...own} />}
            </dd>
          </>
        )}
        <dt>Attacker</dt>
        <dd>{attackerOf(record)}</dd>
        <dt>Ended</dt>
        <dd>
          <Time at={finishedAt} exact />
        </dd>
        <dt>Case</dt>
        <dd className="mono">{id}</dd>
      </dl>
    </Card>
  );
}
