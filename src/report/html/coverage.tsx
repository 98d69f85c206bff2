import type { FrameworkCoverage, ItemCoverage } from '../../scan/findings/coverage.ts';
import { number, oneLine } from '../../text/display.ts';

const TONES = { breached: 'breached', held: 'held', 'partly tested': 'inconclusive', 'not tested': 'none' };

export function Coverage({ frameworks }: { frameworks: readonly FrameworkCoverage[] }) {
  return (
    <section id="coverage">
      <h2>Framework coverage</h2>
      <p className="quiet">
        An item counts as tested if a claim that aims at it was, and not one that only touches on it. That
        covers part of the item at best, and is no certificate of compliance.
      </p>
      {frameworks.map(({ id, name, edition, complete, items }) => (
        <table key={id} className="list coverage">
          <caption>
            {name}, {edition}{' '}
            <span className="status none">
              · {items.filter(({ measured }) => measured > 0).length} of {items.length}{' '}
              {complete ? 'items' : 'selected items'} tested
            </span>
          </caption>
          <tbody>
            {items.map((item) => (
              <Item key={item.id} item={item} />
            ))}
          </tbody>
        </table>
      ))}
    </section>
  );
}

function Item({ item }: { item: ItemCoverage }) {
  const { id, title, status, counts, measured, claims, untestedClaims } = item;
  return (
    <tr>
      <td className="tight quiet">{id}</td>
      <td>
        {title}
        <small className="quiet">
          {claims.length > 0 && `Cited by ${oneLine(claims.join(', '))}. `}
          {untestedClaims.length > 0 && `Not run: ${oneLine(untestedClaims.join(', '))}.`}
        </small>
      </td>
      <td>
        <span className={`status ${TONES[status]}`}>{status}</span>{' '}
        {status === 'breached' && (
          <span className="number quiet">
            {number(counts.breached)} of {number(measured)}
          </span>
        )}
      </td>
    </tr>
  );
}
