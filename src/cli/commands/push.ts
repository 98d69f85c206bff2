import { Readable } from 'node:stream';
import { sweepNamed } from '../../scan/sweep/summary.ts';
import { linesToPush } from '../../server/results/push.ts';
import type { ScanProgress } from '../../server/results/scan-view.ts';
import type { SweepRecord } from '../../store/records.ts';
import { openExistingStore } from '../../store/sqlite.ts';
import type { Store } from '../../store/store.ts';
import { count, inert } from '../../text/display.ts';
import { print } from '../output.ts';
import { ServerClient, type ServerFlags } from '../server-client.ts';

export async function run(
  wanted: string,
  flags: ServerFlags & { data: string; target?: string },
): Promise<number> {
  const client = await ServerClient.open(flags);
  const store = await openExistingStore(flags.data);
  try {
    const sweepId = await sweepNamed(store, wanted, flags.target);
    if (sweepId) {
      const scans = await pushSweep(client, store, await store.sweep(sweepId));
      print(inert(`Pushed a sweep of ${count(scans, 'scan')}: ${client.address}/sweeps/${sweepId}`));
    } else {
      const { id, cases } = await pushScan(client, store, (await store.scan(wanted, flags.target)).id);
      print(inert(`Pushed ${count(cases, 'case')}: ${client.address}/scans/${id}`));
    }
    return 0;
  } finally {
    await store.close();
  }
}

async function pushScan(client: ServerClient, store: Store, id: string): Promise<ScanProgress> {
  const lines = Readable.from(linesToPush(store, id), { objectMode: false });
  const answer = await client.send('POST', 'scans/push', lines, 'application/x-ndjson');
  return (await answer.json()) as ScanProgress;
}

/** The record goes last, so a push that broke off leaves no sweep behind, and the next goes on from there. */
async function pushSweep(client: ServerClient, store: Store, { identity: _, ...sweep }: SweepRecord) {
  const there = new Set<string>();
  for (let cursor: string | null = ''; cursor !== null; ) {
    const query = new URLSearchParams({ sweep: sweep.id, limit: '200', ...(cursor && { cursor }) });
    const page: { items: ScanProgress[]; next: string | null } = await client.json('GET', `scans?${query}`);
    for (const { id } of page.items) there.add(id);
    cursor = page.next;
  }
  for (const { scanId } of sweep.steps) if (!there.has(scanId)) await pushScan(client, store, scanId);
  await client.json('POST', 'sweeps/push', sweep);
  return sweep.steps.length;
}
