import type { ReactNode } from 'react';
import type { Change, Comparison } from '../../scan/findings/compare.ts';
import { oneLine } from '../../text/display.ts';
import { changesByKind, countChanges, describeChance, noteOn, titleOf } from '../wording.ts';

const CHANGES_SHOWN = 100;
export const CHANGE_TONES = {
  new: 'breached',
  unchanged: 'none',
  fixed: 'held',
  'not retested': 'inconclusive',
};

export function Changes({ comparison }: { comparison: Comparison }) {
  const listed = changesByKind(comparison, CHANGES_SHOWN);
  return (
    <section id="changes">
      <h2>Changes since {oneLine(comparison.against, 80)}</h2>
      <p className="quiet">
        {countChanges(comparison)}. Fixed means that the old attack was sent again and did not work.{' '}
        {describeChance(comparison)}
        {listed.length < comparison.changes.length &&
          ` The ${CHANGES_SHOWN} gravest of each kind are listed.`}
      </p>
      <ChangeTable
        changes={listed}
        taskOf={({ task }) => <span className="quiet">{oneLine(task, 60)}</span>}
      />
    </section>
  );
}

export function ChangeTable<Listed extends Omit<Change, 'attacks'>>({
  changes,
  taskOf,
}: {
  changes: readonly Listed[];
  taskOf(change: Listed): ReactNode;
}) {
  return (
    <table className="list">
      <tbody>
        {changes.map((finding) => (
          <tr key={`${finding.claim}\n${finding.task}`}>
            <td className={`tight status ${CHANGE_TONES[finding.change]}`}>{finding.change}</td>
            <td className="tight">
              <span className={`severity ${finding.severity}`}>{finding.severity}</span>
            </td>
            <td>
              {titleOf(finding)} {taskOf(finding)}
            </td>
            <td className="quiet">{oneLine(noteOn(finding))}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
