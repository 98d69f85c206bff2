import { count, oneLine } from '../../text/display.ts';
import type { TimelineStep } from '../timeline.ts';
import { abridged } from '../transcript.ts';
import { Spans } from './transcript.tsx';

/** Around what is marked. The steps between the marks only show the way. */
const ROOM = { injection: 300, action: 1000, plain: 300 };

export function Timeline({ steps, whole }: { steps: readonly TimelineStep[]; whole?: boolean }) {
  const all = steps.map((step, position) => ({ ...step, position }));
  const shown = whole ? all : abridged(all);
  const spansRuns = steps.some(({ run }) => run !== steps[0]?.run);
  return (
    <ol className="timeline">
      {shown.length < steps.length && (
        <li className="quiet gap">{count(steps.length - shown.length, 'earlier step')} left out</li>
      )}
      {shown.map((step) => (
        <li key={step.position} className={step.kind}>
          <p>
            <strong>
              {step.kind === 'action' && 'The breach: '}
              {oneLine(step.title, 100)}
            </strong>{' '}
            <span className="quiet">
              · tag {oneLine(step.tag, 60)}
              {spansRuns && ` · run ${step.run}`}
            </span>
          </p>
          <div>
            <Spans line={step} room={whole ? Infinity : ROOM[step.kind]} />
          </div>
        </li>
      ))}
    </ol>
  );
}
