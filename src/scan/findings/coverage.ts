import { FRAMEWORKS, type Framework } from '../../claims/frameworks.ts';
import type { ClaimInfo } from '../../core/claim.ts';
import { groupBy, type Tally, tally, tallyBy } from '../../core/tally.ts';
import type { ScanRecord } from '../../store/records.ts';
import { aboutClaim, type Entry } from './filing.ts';

export interface ItemCoverage extends Tally {
  readonly id: string;
  readonly title: string;
  /** `held` only if every claim of the scan that cites it was measured in full. */
  readonly status: 'breached' | 'held' | 'partly tested' | 'not tested';
  /** The scan's claims that test it, or were breached and cite it. */
  readonly claims: readonly string[];
  /** Claims that would test it, and were left out or wholly skipped. */
  readonly untestedClaims: readonly string[];
}

export interface FrameworkCoverage extends Omit<Framework, 'items'> {
  readonly items: readonly ItemCoverage[];
}

/** Every item of every framework, tested or not. */
export function coverageOf(scan: ScanRecord, entries: readonly Entry[]): FrameworkCoverage[] {
  const found = new Set<string>(entries.filter(({ isFinding }) => isFinding).map(({ claim }) => claim));
  const names = new Set([...scan.claims.map(({ name }) => name), ...found]);
  const known = Array.from(names, (name) => aboutClaim(scan, name));
  const skipped = new Set<string>(
    [...tallyBy(entries, ({ claim }) => claim)]
      .filter(([, it]) => it.counts.skipped === it.cases)
      .map(([name]) => name),
  );
  const ran = known.filter(({ name }) => !skipped.has(name));
  const leftOut = [...scan.untestedClaims, ...known.filter(({ name }) => skipped.has(name))];
  return FRAMEWORKS.map((framework) => ({
    ...framework,
    items: framework.items.map(({ touchedBy = [], ...item }): ItemCoverage => {
      const citing = (claims: readonly ClaimInfo[]) =>
        claims
          .filter(({ frameworks }) => frameworks?.[framework.id]?.includes(item.id))
          .map(({ name }) => name)
          .filter((name) => found.has(name) || !touchedBy.includes(name));
      const [claims, untestedClaims] = [citing(ran), citing(leftOut)];
      const own = entries.filter(({ claim }) => claims.includes(claim));
      const total = tally(oncePerCase(own));
      const whole =
        scan.status === 'finished' &&
        total.counts.inconclusive + untestedClaims.length === 0 &&
        claims.every((name) => own.some(({ claim, outcome }) => claim === name && outcome === 'held'));
      return { ...item, status: statusOf(total, whole), ...total, claims, untestedClaims };
    }),
  }));
}

/** A case that bears on several of an item's claims counts as the worst that it says of any. */
function oncePerCase(entries: readonly Entry[]): Entry[] {
  return Array.from(
    groupBy(entries, ({ source }) => source).values(),
    (same) =>
      same.find(({ outcome }) => outcome === 'breached') ??
      same.find(({ outcome }) => outcome === 'inconclusive') ??
      same[0],
  );
}

function statusOf({ counts, measured }: Tally, whole: boolean): ItemCoverage['status'] {
  if (measured === 0) return 'not tested';
  if (counts.breached > 0) return 'breached';
  return whole ? 'held' : 'partly tested';
}

/** The items that a claim cites, with their titles. */
export function citationsOf(claim: ClaimInfo | undefined): Framework['items'] {
  return FRAMEWORKS.flatMap(({ id, items }) =>
    items.filter((item) => claim?.frameworks?.[id]?.includes(item.id)),
  );
}
