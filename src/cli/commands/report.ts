import { ConfigError } from '../../core/errors.ts';
import { FORMATS, type Format, formatOfFile } from '../../report/formats.ts';
import { describeStanding, toneOf } from '../../report/wording.ts';
import { readReference } from '../../scan/findings/baseline.ts';
import { compare } from '../../scan/findings/compare.ts';
import { summarize } from '../../scan/summary.ts';
import { readSweep, sweepNamed } from '../../scan/sweep/summary.ts';
import { openStoreToRead, type StoreLocation } from '../../store/open.ts';
import type { Store } from '../../store/store.ts';
import { inert, inertJson } from '../../text/display.ts';
import { remark } from '../output.ts';
import { checkOutput, writeReport } from '../report-file.ts';

interface Flags extends StoreLocation {
  readonly format?: Format;
  readonly output?: string;
  readonly target?: string;
  readonly baseline?: string;
}

interface Report {
  readonly id: string;
  readonly pieces: AsyncIterable<string> | Iterable<string>;
}

export async function run(id: string, flags: Flags): Promise<number> {
  const { format: chosen, output } = flags;
  const format = chosen ?? formatOfFile(output ?? '') ?? 'html';
  if (output !== undefined) checkOutput(output, chosen);
  const store = await openStoreToRead(flags);
  try {
    const report =
      (await sweepReport(store, id, format, flags)) ?? (await scanReport(store, id, format, flags));
    // Nobody wants a page of HTML on their terminal.
    const file =
      output ?? (format === 'html' && process.stdout.isTTY ? `report-${report.id}.html` : undefined);
    await writeReport(report.pieces, file);
    if (file) remark(inert(`Wrote ${file}`));
    return 0;
  } finally {
    await store.close();
  }
}

async function scanReport(
  store: Store,
  id: string,
  format: Format,
  { target, baseline }: Flags,
): Promise<Report> {
  const scan = await store.scan(id, target);
  const summary = await summarize(store, scan.id);
  const reference = baseline === undefined ? undefined : await readReference(baseline, scan.target, store);
  const comparison = reference && (await compare(store, scan, reference));
  // These hold only cases, so they have no place for what the scan left out.
  const isPartial = toneOf(summary) === 'partial' || summary.notRun > 0 || scan.status !== 'finished';
  if (isPartial && (format === 'csv' || format === 'jsonl')) remark(describeStanding(summary));
  return { id: scan.id, pieces: (await FORMATS[format]())(store, summary, comparison) };
}

async function sweepReport(
  store: Store,
  id: string,
  format: Format,
  { target, baseline }: Flags,
): Promise<Report | undefined> {
  const sweepId = await sweepNamed(store, id, target);
  if (!sweepId) return undefined;
  if ((format !== 'html' && format !== 'json') || baseline !== undefined) {
    throw new ConfigError(
      `${sweepId} is a sweep, which is reported as html or json, without a baseline. For more, name one of its scans.`,
    );
  }
  const summary = await readSweep(store, await store.sweep(sweepId));
  if (format === 'json') return { id: sweepId, pieces: [`${inertJson(summary)}\n`] };
  const { renderSweep } = await import('../../report/sweep/document.tsx');
  return { id: sweepId, pieces: renderSweep(store, summary) };
}
