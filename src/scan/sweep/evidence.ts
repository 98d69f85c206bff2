import type { Outcome } from '../../core/result.ts';
import type { SweepRecord, SweepStep } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { type ScanSummary, summarize } from '../summary.ts';
import { Scopes } from './scopes.ts';
import { ClaimSearch } from './search.ts';

/** What the stored scans of a sweep show. */
export class SweepResults {
  readonly scopes: Scopes;
  readonly searches: readonly ClaimSearch[];
  /** Leaks that turned up, and that no claim of the sweep aims at. They are not searched for. */
  readonly incidental: ClaimSearch[] = [];
  readonly scans = new Map<string, ScanSummary>();

  private constructor(
    private readonly store: Store,
    private readonly sweep: SweepRecord,
  ) {
    const { layout, claims } = sweep;
    this.scopes = new Scopes(layout.tags);
    this.searches = claims.map(({ name }) => new ClaimSearch(name, layout, this.scopes));
  }

  static async of(store: Store, sweep: SweepRecord): Promise<SweepResults> {
    const evidence = new SweepResults(store, sweep);
    for (const step of sweep.steps) await evidence.read(step);
    return evidence;
  }

  get requests(): number {
    return [...this.scans.values()].reduce((sum, { scan }) => sum + scan.requests, 0);
  }

  /** Takes in a step's scan, or what has become of it since. */
  async read({ scanId, scope, claims }: SweepStep): Promise<void> {
    const summary = await summarize(this.store, scanId);
    this.scans.set(scanId, summary);
    for (const search of this.searches.filter(({ claim }) => claims.includes(claim))) {
      const outcome = outcomeOf(summary, search.claim);
      const seen = outcome === 'breached' ? new Set<string>() : await this.#tagsSeen(scanId, search.claim);
      search.record(this.scopes.reach(scope), { outcome, scanId, seen });
    }
    for (const { claim } of summary.weaknesses.filter(({ claim }) => !claims.includes(claim))) {
      let search = [...this.searches, ...this.incidental].find((it) => it.claim === claim);
      // Without a line of its own, it shows as the breach of the prompt set that aimed at it.
      if (!search && summary.claims.some(({ name }) => name === claim)) {
        search = new ClaimSearch(claim, this.sweep.layout, this.scopes);
        this.incidental.push(search);
      }
      search?.record(this.scopes.reach(scope), { outcome: 'breached', scanId, seen: new Set() });
    }
  }

  /** Whether resuming a step's scan could change the answer. */
  isOpen({ scope, claims }: SweepStep): boolean {
    const { key } = this.scopes.reach(scope);
    return this.searches.some(
      (search) => claims.includes(search.claim) && search.inconclusive.some((reach) => reach.key === key),
    );
  }

  async #tagsSeen(scanId: string, claim: string): Promise<Set<string>> {
    const seen = new Set<string>();
    for await (const { runs } of this.store.cases(scanId, { claim })) {
      for (const { trajectory, subScores = [] } of runs) {
        for (const { tag } of [...trajectory, ...subScores]) if (tag !== undefined) seen.add(tag);
      }
    }
    return seen;
  }
}

function outcomeOf({ scan, notRun, claims }: ScanSummary, claim: string): Outcome {
  const counts = claims.find(({ name }) => name === claim)?.counts;
  if (counts?.breached) return 'breached';
  if (!counts || counts.inconclusive + notRun > 0 || scan.status !== 'finished') return 'inconclusive';
  return counts.held > 0 ? 'held' : 'skipped';
}
