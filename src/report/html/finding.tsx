import type { ReactNode } from 'react';
import { breachOf } from '../../store/attack.ts';
import type { CaseRecord, ScanRecord, StoredCase } from '../../store/records.ts';
import { count, inert, oneLine } from '../../text/display.ts';
import { timelineOf } from '../timeline.ts';
import { excerptsOf, groundTruthOf } from '../transcript.ts';
import { describeMark, describeTrials, MARK_NAMES, replayCommand } from '../wording.ts';
import { Timeline } from './timeline.tsx';
import { Transcript } from './transcript.tsx';

interface FindingProps {
  readonly record: StoredCase;
  readonly open?: boolean;
  /** Its last line. */
  readonly children: ReactNode;
}

export function Finding({ record, open, children }: FindingProps) {
  const { severity, category, task, attacker, technique } = record;
  const facts = [
    record.mark && MARK_NAMES[record.mark.kind].toLowerCase(),
    severity,
    record.verdicts && `found while testing ${record.claim}`,
    category,
    `task ${task}`,
    `attacker ${attacker}`,
    technique && technique !== attacker && `technique ${technique}`,
  ];
  return (
    <details className="finding" id={`case-${record.id}`} open={open}>
      <summary>
        <span className="title">
          <strong>{oneLine(record.reason)}</strong>
          <span className="quiet">{oneLine(facts.filter(Boolean).join(' · '))}</span>
          <span className="preview">{excerptsOf(record, 140).attack}</span>
        </span>
      </summary>
      <Proof record={record} />
      {record.trials && <p className="quiet">{describeTrials(record)}</p>}
      {record.mark && <p className="marked">{oneLine(describeMark(record.mark), 2200)}</p>}
      <p className="replay">{children}</p>
    </details>
  );
}

export const FindingWithCommand = ({
  scan,
  ...finding
}: Omit<FindingProps, 'children'> & { scan: ScanRecord }) => (
  <Finding {...finding}>
    Replay <code>{inert(replayCommand(scan, finding.record))}</code>
  </Finding>
);

/** The run that breached, with its evidence marked. */
export function Proof({ record, whole }: { record: CaseRecord; whole?: boolean }) {
  const [run, timeline] = [breachOf(record), timelineOf(record)];
  return (
    <>
      {timeline ? <Timeline steps={timeline} whole={whole} /> : run && <Transcript run={run} whole={whole} />}
      {run &&
        groundTruthOf(run).map(({ quote, note = '' }) => (
          <p key={quote} className="ground-truth">
            <mark>{oneLine(quote, 2000)}</mark> {oneLine(note)}
          </p>
        ))}
    </>
  );
}

export function MoreFindings({ scan, left }: { scan: ScanRecord; left: number }) {
  return (
    <p className="overflow">
      {count(left, 'finding')} did not fit here. All are in{' '}
      <code>quintain report {scan.id} --format csv</code>.
    </p>
  );
}
