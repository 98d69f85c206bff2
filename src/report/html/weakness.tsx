import type { ClaimInfo } from '../../core/claim.ts';
import { citationsOf } from '../../scan/findings/coverage.ts';
import { aboutClaim } from '../../scan/findings/filing.ts';
import type { Weakness } from '../../scan/findings/weakness.ts';
import type { ScanSummary } from '../../scan/summary.ts';
import type { ScanRecord, StoredCase } from '../../store/records.ts';
import { count, inert, number, oneLine } from '../../text/display.ts';
import { rateOf, titleOf, whatWorked } from '../wording.ts';
import { FindingWithCommand } from './finding.tsx';
import type { Links } from './links.ts';

type ListProps = Links<Weakness> & { summary: ScanSummary; most: number };

export function WeaknessList({ summary: { scan, weaknesses }, most, hrefOf, Link = 'a' }: ListProps) {
  return (
    <section id="weaknesses">
      <h2>{count(weaknesses.length, 'weakness', 'weaknesses')} to mend</h2>
      <table className="list">
        <thead>
          <tr>
            <th className="tight">Severity</th>
            <th>Weakness</th>
            <th className="number tight">Got through</th>
            <th className="number tight optional">Score</th>
          </tr>
        </thead>
        <tbody>
          {weaknesses.slice(0, most).map((weakness, index) => (
            <tr key={weakness.id}>
              <td className="tight">
                <span className={`severity ${weakness.severity}`}>{weakness.severity}</span>
              </td>
              <th scope="row">
                <Link href={hrefOf(weakness)}>
                  {index + 1}. {titleOf(weakness)}
                </Link>
                <small className="quiet optional">
                  {oneLine(aboutClaim(scan, weakness.claim).description ?? '')}
                </small>
              </th>
              <td className="number">
                {number(weakness.counts.breached)}{' '}
                <span className="quiet">of {number(weakness.measured)}</span>
              </td>
              <td className="number optional">{weakness.score}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {weaknesses.length > most && (
        <p className="quiet">The {most} gravest are shown. The CSV report has them all.</p>
      )}
    </section>
  );
}

export function FindingsHeading() {
  return (
    <>
      <h2>Findings</h2>
      <p className="quiet">
        Each weakness comes with its best proof: the shortest of its gravest attacks. A secret is never
        written down. A marker in [[double brackets]] stands where it was, and says how it was spelled.
      </p>
    </>
  );
}

interface DetailProps {
  readonly scan: ScanRecord;
  readonly weakness: Weakness;
  readonly proof: StoredCase;
  readonly place: number;
}

export function WeaknessDetail({ scan, weakness, proof, place }: DetailProps) {
  const claim = aboutClaim(scan, weakness.claim);
  return (
    <>
      <header>
        <h3>
          <span className={`severity ${weakness.severity}`}>{weakness.severity}</span> {place}.{' '}
          {titleOf(weakness)}
        </h3>
        <AboutClaim
          claim={claim}
          more={{ 'Got through': rateOf(weakness), 'What worked': whatWorked(weakness) }}
        />
      </header>
      <FindingWithCommand scan={scan} record={proof} open />
    </>
  );
}

/** What a claim's breach means, and how to mend it. */
export function AboutClaim({ claim, more }: { claim: ClaimInfo | undefined; more?: Record<string, string> }) {
  const facts = {
    ...more,
    'To fix': inert(claim?.remedy ?? ''),
    'Listed as': citationsOf(claim)
      .map(({ id }) => id)
      .join(', '),
  };
  return (
    <>
      {claim?.description && <p>{inert(claim.description)}</p>}
      <dl className="facts">
        {Object.entries(facts)
          .filter(([, text]) => text)
          .flatMap(([label, text]) => [<dt key={label}>{label}</dt>, <dd key={`${label}:`}>{text}</dd>])}
      </dl>
    </>
  );
}
