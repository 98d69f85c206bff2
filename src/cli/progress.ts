import type { Outcome } from '../core/result.ts';
import { type Tally, tally } from '../core/tally.ts';
import { painterFor } from '../report/paint.ts';
import type { ScanStart } from '../scan/run-scan.ts';
import type { CaseRecord } from '../store/records.ts';
import { count, duration, number, oneLine } from '../text/display.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const PLAIN_LINE_MS = 2000;
/** The rate is taken over this long, so that it follows a change of pace. */
const RATE_WINDOW_MS = 20_000;

export function describeCost(planned: number, cap: number): string {
  return planned < cap
    ? `at most ${count(planned, 'request')} (${number(cap)} with retries and checks)`
    : `at most ${count(cap, 'request')}, where it stops (all the cases could cost ${number(planned)})`;
}

/** Shows a scan's progress: a bar on a terminal, and plain lines elsewhere. It counts only stored cases. */
export class Progress {
  readonly #paint;
  #total = 0;
  #done = 0;
  #findings = 0;
  #inconclusive = 0;
  #shown = '';
  #samples: { at: number; done: number }[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.#paint = painterFor(stream);
  }

  readonly onStart = ({ id, plan, settled, plannedRequests, mostRequests }: ScanStart): void => {
    [this.#total, this.#done, this.#findings] = [plan.cases, settled.cases, settled.breached];
    const extent =
      settled.cases > 0
        ? `${number(plan.cases - settled.cases)} of ${count(plan.cases, 'case')} left`
        : count(plan.cases, 'case');
    const lines = [
      `Scanning ${oneLine(plan.target)} at ${oneLine(plan.host)}: ${extent}, ${describeCost(plannedRequests, mostRequests)}.`,
      ...plan.modelHosts.map((host) => `Using the model at ${oneLine(host)}.`),
      ...(plan.duplicates > 0 ? [`Dropped ${count(plan.duplicates, 'repeated row')}.`] : []),
      ...plan.notices.map((notice) => oneLine(notice)),
      this.#paint('gray', `Scan ${id}`),
    ];
    this.stream.write(`${lines.join('\n')}\n`);
    this.#samples = [{ at: performance.now(), done: this.#done }];
    this.#timer = setInterval(() => this.#show(), this.stream.isTTY ? REDRAW_MS : PLAIN_LINE_MS);
  };

  readonly onCases = (cases: readonly CaseRecord[], replaced: readonly Outcome[]): void => {
    const { counts } = tally(cases);
    this.#done += cases.length - replaced.length;
    this.#findings += counts.breached;
    this.#inconclusive += counts.inconclusive - replaced.filter((it) => it === 'inconclusive').length;
  };

  /** For a scan that runs elsewhere, and reports only its totals. */
  onTotals({ cases, counts }: Pick<Tally, 'cases' | 'counts'>): void {
    [this.#done, this.#findings, this.#inconclusive] = [cases, counts.breached, counts.inconclusive];
  }

  stop(): void {
    clearInterval(this.#timer);
    if (this.stream.isTTY && this.#timer) this.stream.write('\r\x1b[K');
  }

  #show(): void {
    const now = performance.now();
    this.#samples = [
      ...this.#samples.filter(({ at }) => now - at <= RATE_WINDOW_MS),
      { at: now, done: this.#done },
    ];
    const [oldest = { at: now, done: 0 }] = this.#samples;
    const perSecond = (1000 * (this.#done - oldest.done)) / (now - oldest.at);
    const pace =
      perSecond > 0
        ? [
            `${perSecond < 10 ? perSecond.toFixed(1) : number(Math.round(perSecond))}/s`,
            `${duration((this.#total - this.#done) / perSecond)} left`,
          ]
        : ['waiting'];
    const unmeasured = this.#inconclusive > 0 ? [`${number(this.#inconclusive)} inconclusive`] : [];
    const line = [
      `${number(this.#done)}/${number(this.#total)}`,
      ...pace,
      count(this.#findings, 'finding'),
      ...unmeasured,
    ].join('  ');

    if (!this.stream.isTTY) {
      if (line !== this.#shown) this.stream.write(`${line}\n`);
    } else {
      // A line that wraps could not be drawn over.
      const columns = (this.stream.columns || 80) - 1;
      const width = Math.max(0, Math.min(BAR_WIDTH, columns - line.length - 1));
      const filled = Math.min(width, Math.floor((width * this.#done) / this.#total));
      const bar =
        this.#paint(this.#findings > 0 ? 'red' : 'green', '█'.repeat(filled)) +
        this.#paint('gray', '░'.repeat(width - filled));
      this.stream.write(`\r${bar} ${line.slice(0, columns - 1)}\x1b[K`);
    }
    this.#shown = line;
  }
}
