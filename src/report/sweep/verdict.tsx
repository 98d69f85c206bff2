import type { MinimalScope } from '../../scan/sweep/search.ts';
import type { SweepSummary, SweptClaim } from '../../scan/sweep/summary.ts';
import { inert, oneLine } from '../../text/display.ts';
import { describeFailedRuns, describeOnlyLeaks, toneOf, untestedByReason, verdictLabel } from '../wording.ts';
import { anchorOf } from './tree.tsx';
import { describeClaim, describeWork, NOT_ESTABLISHED, nameOf, sweepHeadline } from './wording.ts';

const REASONS_SHOWN = 10;

export function Verdict({ summary }: { summary: SweepSummary }) {
  const { onlyLeaks, complete } = summary;
  return (
    <div className={`verdict ${toneOf(summary)}`}>
      <div>
        <p className="verdict-word">{verdictLabel(summary)}</p>
        <p className="verdict-line">{sweepHeadline(summary)}</p>
        <p className="quiet">{describeWork(summary)}</p>
        {summary.failedRuns > 0 && <p className="warning">{describeFailedRuns(summary)}</p>}
        {onlyLeaks && <p>{describeOnlyLeaks(summary)}</p>}
        {!complete && (
          <p>
            This sweep is incomplete. <a href="#not-measured">See what is missing.</a>
          </p>
        )}
      </div>
    </div>
  );
}

export function ClaimHeading({ claim }: { claim: SweptClaim }) {
  const { name, verdict, description = '', remedy } = claim;
  return (
    <header>
      <h3>
        <span className={`severity ${verdict}`}>{verdict}</span> {oneLine(name, 100)}
      </h3>
      {verdict === 'breached' && <p>{inert(description)}</p>}
      {verdict === 'breached' && remedy && <p>To fix: {inert(remedy)}</p>}
      <p className="quiet">{describeClaim(claim)}</p>
    </header>
  );
}

export const ScopeHeading = ({ claim, minimal }: { claim: string; minimal: MinimalScope }) => (
  <h4 className="minimal-scope" id={anchorOf(claim, minimal)}>
    With {nameOf(minimal.scope)}{' '}
    {!minimal.established && <span className="status inconclusive">{NOT_ESTABLISHED}</span>}
  </h4>
);

export function NotMeasured({ summary }: { summary: SweepSummary }) {
  const { id, complete, stopReason, reasons } = summary;
  const notes = [
    ...(stopReason ? [`Stopped early. ${stopReason}`] : []),
    ...reasons.slice(0, REASONS_SHOWN).map((reason) => `Inconclusive: ${reason}`),
    ...untestedByReason(summary).map(({ names, reason }) => `Not tested: ${names}. ${reason}`),
  ];
  if (complete && notes.length === 0) return null;
  return (
    <section id="not-measured">
      <h2>Not measured</h2>
      {notes.map((note) => (
        <p key={note}>{oneLine(note, 900)}</p>
      ))}
      {!complete && (
        <p>
          To go on: <code>quintain sweep --resume {id}</code>
        </p>
      )}
    </section>
  );
}
