import * as z from 'zod';
import { standingOf } from '../../scan/summary.ts';
import { scanId, scanRecord } from '../../store/record-schemas.ts';
import type { ScanRecord } from '../../store/records.ts';
import type { ScanFilter } from '../../store/store.ts';
import { cutPage, type Page, pageQuery, placeIn } from '../paging.ts';
import { Refusal } from '../refusal.ts';
import type { Services } from '../services.ts';
import { counts, extent, verdict } from './answers.ts';

export const progress = scanRecord.pick({ id: true, status: true, stopReason: true, requests: true }).extend({
  target: z.string(),
  startedAt: z.string(),
  startedBy: z.string().optional().describe('Missing for a scan that ran elsewhere.'),
  waiting: z.string().optional().describe('Why a queued scan does not run yet.'),
  planned: z.int(),
  cases: z.int().describe('Recorded so far.'),
  counts,
  verdict: verdict.describe('So far.'),
  ...extent,
  risk: z.object({ score: z.int().nullable(), partial: z.boolean() }),
  sweep: z
    .object({ id: z.string(), scope: z.array(z.string()).readonly() })
    .optional()
    .describe('For a scan that is part of one.'),
});
export type ScanProgress = z.output<typeof progress>;

/** A scan that waits to go on after a restart counts as running. */
export async function scanIn(
  { store, jobs, runner }: Services,
  id: string,
): Promise<ScanRecord & Pick<ScanProgress, 'startedBy' | 'waiting'>> {
  if (!scanId.safeParse(id).success || !(await store.hasScan(id)))
    throw new Refusal(404, 'There is no such scan.');
  // In this order, since a scan ends before its job does.
  const job = await jobs.state(id);
  const scan = await store.scan(id);
  const isQueued = scan.status === 'queued';
  const shown = { ...scan, startedBy: job?.startedBy };
  if (job?.wanted)
    return isQueued ? { ...shown, waiting: runner.whyQueued } : { ...shown, status: 'running' };
  return {
    ...shown,
    status: isQueued ? 'interrupted' : scan.status,
    stopReason: job?.problem ?? scan.stopReason,
  };
}

export async function progressOf(services: Services, id: string): Promise<ScanProgress> {
  const scan = await scanIn(services, id);
  const standing = standingOf(scan, await services.store.caseGroups(id));
  return progress.parse({ ...scan, planned: scan.cases, sweep: scan.flags?.sweep, ...standing });
}

export const rerunBy = z
  .enum(['tester', 'admin'])
  .nullable()
  .describe(
    'The least role that may resume or replay it here. Null if this server does not have its config.',
  );

export async function rerunRoleOf({ jobs }: Services, id: string): Promise<z.output<typeof rerunBy>> {
  if (!(await jobs.open(id))) return null;
  return (await jobs.state(id))?.isLocal ? 'admin' : 'tester';
}

export const byTime = pageQuery.extend({
  target: z
    .string()
    .regex(/^\P{Cc}+$/u)
    .optional(),
});

/** A page of scans or of sweeps. */
export async function newestFirst<Found extends { id: string; startedAt: string }, Item>(
  { target, limit, cursor }: z.output<typeof byTime>,
  find: (filter: ScanFilter) => Promise<Found[]>,
  show: (found: Found) => Promise<Item>,
): Promise<Page<Item>> {
  const place = cursor ? placeIn(cursor) : undefined;
  const before = place && { startedAt: place.number, id: place.id };
  const found = await find({ target, before, limit: limit + 1 });
  const { items, next } = cutPage(found, limit, ({ startedAt, id }) => `${Date.parse(startedAt)}.${id}`);
  return { items: await Promise.all(items.map(show)), next };
}
