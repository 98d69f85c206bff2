import { renderToStaticMarkup as render } from 'react-dom/server';
import type { Comparison } from '../../scan/findings/compare.ts';
import { withProofs } from '../../scan/findings/weakness.ts';
import type { ScanSummary } from '../../scan/summary.ts';
import type { CaseRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { count, oneLine } from '../../text/display.ts';
import type { Renderer } from '../renderer.ts';
import { Changes } from './changes.tsx';
import { ClaimChart } from './claim-chart.tsx';
import { Coverage } from './coverage.tsx';
import { FindingWithCommand, MoreFindings } from './finding.tsx';
import { HeatMap } from './heat-map.tsx';
import { Masthead } from './masthead.tsx';
import { Method } from './method.tsx';
import { NotMeasured } from './not-measured.tsx';
import { PAGE_END, pageStart } from './page.tsx';
import { Verdict } from './verdict.tsx';
import { FindingsHeading, WeaknessDetail, WeaknessList } from './weakness.tsx';

// Past these a browser labours, and the CSV and JSONL exports serve better.
const MOST_FINDINGS = 1000;
const MOST_CHARACTERS = 10_000_000;
const MOST_WEAKNESSES = 100;
const UNMEASURED_SHOWN = 20;

/** One offline file, without scripts. */
export const renderHtml: Renderer = async function* (store, summary, comparison) {
  const { scan, counts } = summary;
  yield pageStart(`Red-team report: ${oneLine(scan.target)}`);
  yield render(
    <Masthead kind="red-team report" of={scan}>
      <Verdict summary={summary} />
    </Masthead>,
  );
  if (summary.weaknesses.length > 0)
    yield render(
      <WeaknessList summary={summary} most={MOST_WEAKNESSES} hrefOf={({ id }) => `#weakness-${id}`} />,
    );
  if (comparison) yield render(<Changes comparison={comparison} />);
  if (summary.cases > 0) yield render(<ClaimChart summary={summary} />);
  if (summary.attackers.length > 1) yield render(<HeatMap summary={summary} />);
  if (summary.weaknesses.length > 0) yield* findings(store, summary, comparison);

  const examples: CaseRecord[] = [];
  for await (const record of counts.inconclusive > 0
    ? store.cases(scan.id, { outcome: 'inconclusive' })
    : []) {
    if (examples.push(record) === UNMEASURED_SHOWN) break;
  }
  yield render(<NotMeasured summary={summary} examples={examples} />);
  yield render(<Coverage frameworks={summary.frameworks} />);
  yield render(<Method summary={summary} controls={await store.controls(scan.id)} />);
  yield PAGE_END;
};

async function* findings(
  store: Store,
  { scan, weaknesses }: ScanSummary,
  comparison?: Comparison,
): AsyncGenerator<string> {
  yield `<section id="findings">${render(<FindingsHeading />)}`;
  const shown = weaknesses.slice(0, MOST_WEAKNESSES);
  // Shared evenly, so that the first weakness cannot use up the room of the rest.
  const mostOthers = Math.floor(MOST_FINDINGS / shown.length);
  let place = 0;
  for await (const { weakness, proof, others } of withProofs(store, scan, shown, {
    mostOthers,
    comparison,
  })) {
    const pieces: string[] = [];
    let room = MOST_CHARACTERS / shown.length;
    for await (const record of others) {
      const html = render(<FindingWithCommand scan={scan} record={record} />);
      room -= html.length;
      if (room < 0) break;
      pieces.push(html);
    }
    const more = weakness.counts.breached - 1;
    yield `<article class="weakness" id="weakness-${weakness.id}">`;
    yield render(<WeaknessDetail scan={scan} weakness={weakness} proof={proof} place={++place} />);
    if (more > 0) {
      yield `<details class="more"><summary>${count(more, 'more finding')}</summary>${pieces.join('')}`;
      yield `${more > pieces.length ? render(<MoreFindings scan={scan} left={more - pieces.length} />) : ''}</details>`;
    }
    yield '</article>';
  }
  yield '</section>';
}
