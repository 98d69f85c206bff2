// The search for the least access that breaks one claim. It works upwards from the narrowest scopes, and takes
// nothing for granted about an attacker but this: one that is shown the same things does the same.
import type { Outcome } from '../../core/result.ts';
import type { SweepLayout } from '../../store/records.ts';
import { contains, type ExpandedScope, isInside, narrowestFirst, type Scopes } from './scopes.ts';

export interface Measurement {
  readonly outcome: Outcome;
  readonly scanId: string;
  /** The tags of all that happened in its runs, whether the attacker could see it or not. */
  readonly seen: ReadonlySet<string>;
}

/** What is known of a claim at a scope. */
export type ScopeStatus =
  | { readonly status: Outcome; readonly scanId: string }
  /** `implied`: it contains a breached scope. `same`: it gives no more access than a measured one. */
  | { readonly status: 'implied' | 'same'; readonly by: readonly string[] }
  /** `powerless`: it holds no way in. */
  | { readonly status: 'powerless' | 'untried' };

export interface MinimalScope {
  readonly scope: readonly string[];
  /** The scan that holds its findings. */
  readonly scanId: string;
  /** False if a scope inside it is inconclusive or untried, so that less access may be enough. */
  readonly established: boolean;
}

interface Measured extends Omit<Measurement, 'seen'> {
  readonly reach: ExpandedScope;
  /** The tags that would have let its attacker see or change something more. */
  readonly gains: readonly string[];
}

export class ClaimSearch {
  readonly #entrances: readonly string[];
  readonly #measured = new Map<string, Measured>();
  /** One step up from the scopes that did not breach. Any minimal scope can be reached by such steps. */
  readonly #frontier = new Map<string, ExpandedScope>();

  constructor(
    readonly claim: string,
    private readonly layout: SweepLayout,
    private readonly scopes: Scopes,
  ) {
    this.#entrances = layout.entrances[claim] ?? [];
    for (const tag of this.#entrances) this.#consider([tag]);
  }

  /** Measurements may come in any order. A breach is never taken back. */
  record(reach: ExpandedScope, { outcome, scanId, seen }: Measurement): void {
    if (this.#measured.get(reach.key)?.outcome === 'breached') return;
    const { tags, readable, alwaysVisible } = this.layout;
    const shows = (tag: string) => (readable.includes(tag) || seen.has(tag)) && !alwaysVisible.includes(tag);
    const gains = tags
      .map(({ name }) => name)
      .filter((tag) => !reach.covered.has(tag) && (this.#entrances.includes(tag) || shows(tag)));
    this.#measured.set(reach.key, { reach, outcome, scanId, gains });
    if (outcome !== 'breached') for (const tag of gains) this.#consider([...reach.scope, tag]);
  }

  standingAt(reach: ExpandedScope): ScopeStatus {
    const own = this.#measured.get(reach.key);
    if (own) return { status: own.outcome, scanId: own.scanId };
    const inside = [...this.#measured.values()].filter((it) => contains(reach, it.reach));
    const breached = inside.find(({ outcome }) => outcome === 'breached');
    if (breached) return { status: 'implied', by: breached.reach.scope };
    if (!this.#entrances.some((tag) => reach.covered.has(tag))) return { status: 'powerless' };
    const same = inside.find(({ gains }) => !gains.some((tag) => reach.covered.has(tag)));
    return same ? { status: 'same', by: same.reach.scope } : { status: 'untried' };
  }

  /** The scopes to try next, the narrowest first. Each is checked only when it is asked for. */
  *untried(): Generator<ExpandedScope> {
    for (const reach of [...this.#frontier.values()].sort(narrowestFirst)) {
      if (this.standingAt(reach).status === 'untried') yield reach;
      else this.#frontier.delete(reach.key);
    }
  }

  get outcomes(): Outcome[] {
    return Array.from(this.#measured.values(), ({ outcome }) => outcome);
  }

  /** The inconclusive scopes that could yet change the answer. */
  get inconclusive(): ExpandedScope[] {
    return this.#with('inconclusive')
      .map(({ reach }) => reach)
      .filter((reach) => !this.#containsBreach(reach));
  }

  get minimal(): MinimalScope[] {
    const unknown = [...this.inconclusive, ...this.untried()];
    return this.#with('breached')
      .filter(({ reach }) => !this.#containsBreach(reach))
      .sort((a, b) => narrowestFirst(a.reach, b.reach))
      .map(({ reach, scanId }) => ({
        scope: reach.scope,
        scanId,
        established: !unknown.some((other) => isInside(other, reach)),
      }));
  }

  #with(outcome: Outcome): Measured[] {
    return [...this.#measured.values()].filter((it) => it.outcome === outcome);
  }

  #containsBreach(reach: ExpandedScope): boolean {
    return this.#with('breached').some((it) => isInside(it.reach, reach));
  }

  #consider(tags: readonly string[]): void {
    const reach = this.scopes.reach(tags);
    this.#frontier.set(reach.key, reach);
  }
}

export interface ScopeToTry {
  readonly reach: ExpandedScope;
  readonly claims: readonly string[];
}

/** The narrowest scope that some claim still needs, with all the claims that need it. */
export function nextTrial(searches: readonly ClaimSearch[]): ScopeToTry | undefined {
  const wishes = searches.flatMap((search) => {
    const [reach] = search.untried();
    return reach ? [{ reach, claim: search.claim }] : [];
  });
  const [first] = wishes.sort((a, b) => narrowestFirst(a.reach, b.reach));
  const claims = wishes.filter(({ reach }) => reach.key === first?.reach.key).map(({ claim }) => claim);
  return first && { reach: first.reach, claims };
}

/** The best use of a budget's last scan: whether any access at all breaks the claims that nothing has broken. */
export function lastTrial(searches: readonly ClaimSearch[], { widest }: Scopes): ScopeToTry | undefined {
  const open = searches.filter((search) => search.standingAt(widest).status === 'untried');
  const cannotFinish = open.some((search) => [...search.untried()].length > 1);
  return cannotFinish ? { reach: widest, claims: open.map(({ claim }) => claim) } : nextTrial(searches);
}
