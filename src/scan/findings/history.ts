// What a target's stored scans leave open: the reference for a scan that names no baseline.
import { isUnderWay, type ScanRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';
import { compare, knownFrom } from './compare.ts';
import { keyOf, type Reference, withRates } from './known.ts';

export const SCANS_REMEMBERED = 12;
const MOST_CACHED = 50;

/** The overview asks again and again, and only a scan that changes can change the answer. */
const caches = new WeakMap<Store, Map<string, Reference>>();

/** A scan's findings, and those of the scans before it that none has shown to be fixed. */
export async function openAfter(store: Store, scan: ScanRecord): Promise<Reference> {
  return replayed(store, [scan, ...(await scansBefore(store, scan, SCANS_REMEMBERED - 1))]);
}

/** Nothing, for a target's first scan. */
export async function openBefore(store: Store, scan: ScanRecord): Promise<Reference | undefined> {
  const earlier = await scansBefore(store, scan, SCANS_REMEMBERED);
  return earlier.length > 0 ? replayed(store, earlier) : undefined;
}

export const NOTHING_KNOWN: Reference = { name: '', findings: [] };

/** A sweep's many scans each try one scope, so they would crowd out the others. */
async function scansBefore(store: Store, { id, target, startedAt, flags }: ScanRecord, limit: number) {
  const before = { id, startedAt: Date.parse(startedAt) };
  const scans = await store.scans({ target, before, limit, sweep: flags?.sweep ? undefined : null });
  return scans.filter(({ status }) => !isUnderWay(status));
}

async function replayed(store: Store, newestFirst: readonly ScanRecord[]): Promise<Reference> {
  const cache = caches.get(store) ?? new Map<string, Reference>();
  caches.set(store, cache);
  const state = digest(newestFirst.map(({ id, status, updatedAt }) => [id, status, updatedAt]));
  const cached = cache.get(state);
  if (cached) return cached;

  let open = NOTHING_KNOWN;
  for (const scan of newestFirst.toReversed()) {
    const { changes, rates } = await compare(store, scan, { ...open, inherited: undefined });
    open = {
      name: scan.id,
      findings: changes.filter(({ change }) => change !== 'fixed').map(knownFrom),
      rates: withRates(open.rates, rates),
      inherited: new Set(changes.filter(({ change }) => change === 'not retested').map(keyOf)),
    };
  }
  if (cache.size >= MOST_CACHED) cache.clear();
  cache.set(state, open);
  return open;
}
