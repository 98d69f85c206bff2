import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { FORMATS, type Format } from '../../report/formats.ts';
import { describeScan } from '../../report/terminal.ts';
import { isResumable, type ScanSummary, summarize } from '../../scan/summary.ts';
import { sweepRecord } from '../../store/record-schemas.ts';
import { isUnderWay, type ScanRecord } from '../../store/records.ts';
import { orderToRepeat } from '../jobs/start-scan.ts';
import { pageOf } from '../paging.ts';
import { partOf } from '../results/answers.ts';
import {
  byTime,
  newestFirst,
  progress,
  progressOf,
  rerunBy,
  rerunRoleOf,
  type ScanProgress,
  scanIn,
} from '../results/scan-view.ts';
import { route } from '../route.ts';
import type { Services } from '../services.ts';
import { streamed } from '../streaming.ts';
import { caseRoutes } from './cases.ts';
import { sweepRoutes } from './sweeps.ts';
import { trendRoutes } from './trends.ts';

const PROGRESS_MS = { first: 100, later: 1000 };

const MEDIA: Record<Format | 'text', string> = {
  html: 'text/html',
  json: 'application/json',
  jsonl: 'application/x-ndjson',
  regressions: 'application/x-ndjson',
  baseline: 'application/yaml',
  csv: 'text/csv',
  junit: 'application/xml',
  sarif: 'application/sarif+json',
  md: 'text/markdown',
  text: 'text/plain',
};
const format = z.enum(Object.keys(MEDIA) as (keyof typeof MEDIA)[]);

/** Read from the store, so that it holds for a scan that any process runs. */
async function* progressEvents(services: Services, id: string, signal: AbortSignal): AsyncGenerator<string> {
  for (let wait = PROGRESS_MS.first; !signal.aborted; wait = Math.min(2 * wait, PROGRESS_MS.later)) {
    const now = await progressOf(services, id);
    yield `data: ${JSON.stringify(now)}\n\n`;
    if (!isUnderWay(now.status)) return;
    await sleep(wait);
  }
}

/** The status is read first, so that a scan which shows as ended shows all its cases. */
async function summaryOf(services: Services, { id, status, stopReason }: ScanRecord) {
  const summary = await summarize(services.store, id);
  return { ...summary, scan: { ...summary.scan, status, stopReason } };
}

export interface ScanView extends ScanSummary, Pick<ScanProgress, 'status' | 'startedBy' | 'waiting'> {
  readonly resumable: boolean;
  /** Whether the caller may repeat it. */
  readonly repeatable: boolean;
  readonly rerunBy: z.output<typeof rerunBy>;
}

export const resultRoutes = [
  route({
    name: 'listScans',
    on: 'GET scans',
    summary: 'List scans, newest first',
    role: 'viewer',
    query: byTime.extend({
      sweep: z
        .union([sweepRecord.shape.id, z.literal('none')])
        .optional()
        .describe('Only the scans of this sweep, or of none.'),
    }),
    answer: pageOf(progress),
    handle: ({ query: { sweep, ...query } }, services) =>
      newestFirst(
        query,
        (filter) => services.store.scans({ ...filter, sweep: sweep === 'none' ? null : sweep }),
        ({ id }) => progressOf(services, id),
      ),
  }),
  route({
    name: 'getScan',
    on: 'GET scans/{id}',
    summary: 'The status of a scan, and all that "quintain scan --json" prints',
    role: 'viewer',
    answer: partOf<ScanView>(progress.pick({ id: true, status: true, counts: true }).extend({ rerunBy })),
    async handle({ id, caller }, services) {
      const scan = await scanIn(services, id);
      const { status, startedBy, waiting } = scan;
      const summary = await summaryOf(services, scan);
      return {
        ...summary,
        waiting,
        status,
        startedBy,
        resumable: isResumable(summary),
        repeatable: (await orderToRepeat(id, caller, services)) !== undefined,
        rerunBy: await rerunRoleOf(services, id),
      };
    },
  }),
  route({
    name: 'followScan',
    on: 'GET scans/{id}/events',
    summary: 'Server-sent events, each an item as in the list of scans, until the scan ends',
    role: 'viewer',
    answer: ['text/event-stream'],
    async handle({ id, signal }, services) {
      await scanIn(services, id);
      return streamed(progressEvents(services, id, signal), 'text/event-stream', services);
    },
  }),
  route({
    name: 'getReport',
    on: 'GET scans/{id}/report',
    summary: 'A report. The format "text" is what the CLI prints after a scan',
    role: 'viewer',
    query: z.strictObject({ format: format.default('html') }),
    answer: Object.values(MEDIA),
    async handle({ id, query: { format } }, services) {
      const { store } = services;
      const summary = await summaryOf(services, await scanIn(services, id));
      if (format === 'text') return new Response(await describeScan(store, summary, (_, text) => text));
      return streamed((await FORMATS[format]())(store, summary), MEDIA[format], services);
    },
  }),
  ...caseRoutes,
  ...trendRoutes,
  ...sweepRoutes,
];
