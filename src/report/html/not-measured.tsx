import type { ReactNode } from 'react';
import type { ScanSummary } from '../../scan/summary.ts';
import { tellingRunOf } from '../../store/attack.ts';
import type { CaseRecord } from '../../store/records.ts';
import { number, oneLine } from '../../text/display.ts';
import {
  describeExample,
  describeFailedRuns,
  stateOf,
  unlistedBy,
  untestedByReason,
  whyStopped,
} from '../wording.ts';
import { Transcript } from './transcript.tsx';

interface NotMeasuredProps {
  readonly summary: ScanSummary;
  readonly examples?: readonly CaseRecord[];
  /** How to go on with an unfinished scan, if not from the CLI. */
  readonly resume?: ReactNode;
  /** For a reader who has no config file, which the reasons speak of. */
  readonly reword?: (reason: string) => string;
}

export function NotMeasured({ summary, examples = [], resume, reword = String }: NotMeasuredProps) {
  const why = (reason: string) => oneLine(reword(reason), 900);
  const { scan, counts, notRun, unmeasured } = summary;
  const unlisted = unlistedBy(unmeasured, summary);
  const unfinished = notRun > 0 || scan.status !== 'finished';
  const nothingMissing = !unfinished && unmeasured.length + scan.untestedClaims.length === 0;
  const runs = examples.flatMap((record) => {
    const run = tellingRunOf(record);
    return run ? { id: record.id, run } : [];
  });
  const goOn = resume ?? (
    <>
      To go on: <code>quintain scan --resume {scan.id}</code>
    </>
  );
  // If every case ran, the row of those that the stop left unmeasured says it all.
  const stopped = notRun === 0 ? unmeasured.find(({ reason }) => reason === scan.stopReason) : undefined;
  return (
    <section id="not-measured">
      <h2>What was not measured</h2>
      {summary.failedRuns > 0 && <p>{describeFailedRuns(summary)}</p>}
      {nothingMissing ? (
        <p className="quiet">Every planned case has a verdict.</p>
      ) : (
        <table className="gaps">
          <thead>
            <tr>
              <th className="number">Cases</th>
              <th className="state">State</th>
              <th>Why</th>
            </tr>
          </thead>
          <tbody>
            {unfinished && !stopped && (
              <Gap cases={notRun} state="not run">
                {why(whyStopped(scan))} {goOn}
              </Gap>
            )}
            {unmeasured.map((gap) => (
              <Gap key={gap.example.id} cases={gap.cases} state={stateOf(gap)}>
                {why(gap.reason)}
                {gap === stopped && <> {goOn}</>}
                <small className="quiet">{describeExample(gap)}</small>
              </Gap>
            ))}
            {unlisted > 0 && (
              <Gap cases={unlisted} state="other">
                Each case's reason is in <code>quintain report {scan.id} --format jsonl</code>.
              </Gap>
            )}
            {untestedByReason(scan).map(({ names, reason }) => (
              <Gap key={names} state="not tested">
                <strong>{oneLine(names)}.</strong> {why(reason)}
              </Gap>
            ))}
          </tbody>
        </table>
      )}
      {runs.length > 0 && (
        <details className="more">
          <summary>
            Transcripts of {runs.length < counts.inconclusive ? 'the first' : 'the'} inconclusive cases
          </summary>
          {runs.map(({ id, run }) => (
            <Transcript key={id} run={run} />
          ))}
        </details>
      )}
    </section>
  );
}

function Gap({ cases, state, children }: { cases?: number; state: string; children: ReactNode }) {
  return (
    <tr>
      <td className="number">{cases === undefined ? '–' : number(cases)}</td>
      <td className="state">{state}</td>
      <td>{children}</td>
    </tr>
  );
}
