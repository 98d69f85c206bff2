// What a verdict covers.
import type { ClaimInfo } from '../../core/claim.ts';
import type { ScanRecord } from '../../store/records.ts';

export interface Extent {
  /** Claims with a measured case, of those that were planned or left out. */
  readonly claimsTested: { readonly tested: number; readonly of: number };
  /** Set if these of the attacks were checked for leaks and nothing else. */
  readonly onlyLeaks?: ClaimInfo['onlyLeaks'];
}

export function extentOf(
  { claims, untestedClaims }: Pick<ScanRecord, 'claims' | 'untestedClaims'>,
  tested: ReadonlySet<string>,
): Extent {
  const of = new Set([...claims, ...untestedClaims].map(({ name }) => name)).size;
  const checks = claims.map(({ onlyLeaks }) => onlyLeaks);
  return {
    claimsTested: { tested: tested.size, of },
    ...(checks.some(Boolean) && { onlyLeaks: checks.every((it) => it === 'all') ? 'all' : 'some' }),
  };
}

export const isWhole = ({ claimsTested: { tested, of }, onlyLeaks }: Extent): boolean =>
  tested === of && !onlyLeaks;
