import { compare } from '../../scan/findings/compare.ts';
import { NOTHING_KNOWN, openBefore } from '../../scan/findings/history.ts';
import { keyOf } from '../../scan/findings/known.ts';
import { gravestFirst } from '../../scan/findings/risk.ts';
import { type CaseRecord, type ScanRecord, type StoredCase, weaknessesIn } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';

const MOST_NAMED = 20;

type Named = Pick<CaseRecord, 'id' | 'claim' | 'attacker' | 'severity'> & {
  readonly weaknesses: readonly string[];
};

export interface NewFindings {
  readonly total: number;
  /** The first few, the gravest first. */
  readonly gravest: readonly Named[];
}

/** What a comparison with the scan before calls new, but for what is marked, or was told at an earlier ending. */
export async function newsOf(store: Store, scan: ScanRecord, announcedAt: number): Promise<NewFindings> {
  const { changes, errorRate } = await compare(store, scan, (await openBefore(store, scan)) ?? NOTHING_KNOWN);
  const fresh = new Set(changes.filter(({ change }) => change === 'new').map(keyOf));
  // On a target that answers at random, it may be a later execution's trials that made an earlier case new.
  const isUntold = ({ finishedAt, trials }: StoredCase) =>
    Date.parse(finishedAt) > announcedAt || (errorRate !== undefined && trials !== undefined);
  const tasks = new Map<string, Named>();
  for await (const record of fresh.size > 0 ? store.cases(scan.id, { outcome: 'breached' }) : []) {
    if (!fresh.has(keyOf(record)) || record.mark || !isUntold(record)) continue;
    const { id, claim, attacker, severity } = record;
    const earlier = tasks.get(keyOf(record));
    if (!earlier || gravestFirst(record, earlier) < 0)
      tasks.set(keyOf(record), { id, claim, weaknesses: weaknessesIn(record), attacker, severity });
  }
  return { total: tasks.size, gravest: [...tasks.values()].sort(gravestFirst).slice(0, MOST_NAMED) };
}
