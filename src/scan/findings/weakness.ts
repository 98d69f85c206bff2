import { groupBy, type Tally, tally, tallyBy } from '../../core/tally.ts';
import type { Severity } from '../../core/task.ts';
import { type BreachBrief, findingsIn, type ScanRecord, type StoredCase } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';
import type { Comparison } from './compare.ts';
import type { Entry } from './filing.ts';
import { gravestFirst, scoreOf } from './risk.ts';

/** Well under the parameters that a query may have. */
const MOST_FRESH = 10_000;

/** One thing to mend, with the tally of all the cases that tried it. */
export interface Weakness extends Tally {
  /** The same in every scan of its target. */
  readonly id: string;
  /** The claim that it disproves, or the kind of leak. */
  readonly claim: string;
  readonly category: string;
  /** Of its gravest finding. */
  readonly severity: Severity;
  readonly score: number;
  /** What got through, the commonest first. An attacker that names no technique goes by its own name. */
  readonly techniques: readonly { readonly name: string; readonly breached: number }[];
}

type Place = Pick<Weakness, 'claim' | 'category'>;

/** A claim with one remedy is one weakness. Any other, such as a prompt set, has one for each category. */
function placer({ target, claims }: ScanRecord): (place: Place) => Place & { id: string } {
  const whole = new Set<string>(claims.filter(({ remedy }) => remedy).map(({ name }) => name));
  return ({ claim, category: own }) => {
    const category = whole.has(claim) ? '' : own;
    return { id: digest(target, claim, category), claim, category };
  };
}

/** The gravest first. */
export function weaknessesOf(scan: ScanRecord, entries: readonly Entry[]): Weakness[] {
  const placeOf = placer(scan);
  const weaknesses = [...groupBy(entries, (entry) => placeOf(entry).id).values()].flatMap((own) => {
    const breaches = own.filter(({ isFinding }) => isFinding);
    const [gravest] = breaches.toSorted(gravestFirst);
    if (!gravest) return [];
    const { severity } = gravest;
    const total = tally(
      own.map((it) => (it.outcome === 'breached' && !it.isFinding ? { ...it, outcome: 'held' } : it)),
    );
    const techniques = Array.from(
      tallyBy(breaches, ({ technique, attacker }) => technique || attacker),
      ([name, { counts }]) => ({ name, breached: counts.breached }),
    ).sort((a, b) => b.breached - a.breached);
    return [{ ...placeOf(gravest), severity, score: scoreOf(severity, total), ...total, techniques }];
  });
  return weaknesses.sort((a, b) => b.score - a.score);
}

/** A finding, once for each weakness that it is filed under. */
const placesOf = (breach: BreachBrief) =>
  findingsIn(breach).map(({ claim, severity }) => ({
    id: breach.id,
    claim,
    category: claim === breach.claim ? breach.category : '',
    severity,
  }));

export interface ProvenWeakness {
  readonly weakness: Weakness;
  /** A finding that is new since the baseline, or else its gravest, and of those the one with the shortest attack. */
  readonly proof: StoredCase;
  /** The next best, read only if asked for. */
  readonly others: AsyncIterable<StoredCase>;
}

/** Each weakness with its best proof, and up to `mostOthers` more of its findings. */
export async function* withProofs(
  store: Store,
  scan: ScanRecord,
  weaknesses: readonly Weakness[],
  { mostOthers = 0, comparison }: { mostOthers?: number; comparison?: Comparison } = {},
): AsyncGenerator<ProvenWeakness> {
  if (weaknesses.length === 0) return;
  const placeOf = placer(scan);
  const shortest = await store.shortestBreaches(scan.id, 1 + mostOthers);
  // Whoever failed a gate needs to see what failed it.
  const freshIds = new Set(
    (comparison?.changes ?? [])
      .filter(({ change }) => change === 'new')
      .flatMap(({ attacks }) => attacks.map((it) => it.case)),
  );
  const fresh = await store.breaches(scan.id, [...freshIds].slice(0, MOST_FRESH));
  const ranked = [
    ...fresh.flatMap(placesOf),
    ...shortest
      .filter(({ id }) => !freshIds.has(id))
      .flatMap(placesOf)
      .sort(gravestFirst),
  ];
  const byWeakness = groupBy(ranked, (breach) => placeOf(breach).id);
  async function* read(chosen: readonly { id: string }[]) {
    for (const { id } of chosen) {
      const record = await store.case(scan.id, id);
      if (record?.outcome === 'breached') yield record;
    }
  }
  for (const weakness of weaknesses) {
    const best = byWeakness.get(weakness.id) ?? [];
    for await (const proof of read(best)) {
      const others = best.filter(({ id }) => id !== proof.id).slice(0, mostOthers);
      yield { weakness, proof, others: read(others) };
      break;
    }
  }
}
