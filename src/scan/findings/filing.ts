// A case is the task of one claim, but its evidence may show another. This says what counts towards each.

import { SHOWN_BY_ANY_CASE } from '../../claims/leaks.ts';
import type { ClaimInfo } from '../../core/claim.ts';
import type { Outcome } from '../../core/result.ts';
import { compose, type Masked } from '../../secrets/masked.ts';
import { type CaseGroup, type ScanRecord, weaknessesIn } from '../../store/records.ts';

/** A group of cases as one claim counts it, with that claim's name, outcome and severity. */
export interface Entry extends CaseGroup {
  readonly source: CaseGroup;
  /** False for a prompt with no goal: it counts in its set's rate, but its weakness is the leak. */
  readonly isFinding: boolean;
}

export const isMeasured = ({ outcome }: { outcome: Outcome }): boolean =>
  outcome === 'breached' || outcome === 'held';

/**
 * Each group once for its own claim, and once for each leak that turned up outside the claim that aims at it.
 * Every case is checked for leaks, so the rate of such a leak is out of all that were measured.
 */
export function entriesOf(groups: readonly CaseGroup[]): Entry[] {
  const strays = new Set(groups.flatMap((it) => weaknessesIn(it).filter((name) => name !== it.claim)));
  const own = groups.map((group) => entryFor(group.claim, group, group));
  const measured = groups.filter(isMeasured);
  const others = [...strays].flatMap((name) =>
    measured
      .filter(({ claim }) => claim !== name)
      .map((group) => entryFor(name, group, { ...group, claim: name, category: compose``, outcome: 'held' })),
  );
  return [...own, ...others];
}

const entryFor = (name: Masked, source: CaseGroup, otherwise: CaseGroup): Entry => ({
  ...otherwise,
  ...source.verdicts?.find(({ claim }) => claim === name),
  source,
  isFinding: weaknessesIn(source).includes(name),
});

/** What a claim or weakness means, whether or not it was in the plan. */
export function aboutClaim({ claims }: Pick<ScanRecord, 'claims'>, name: string): ClaimInfo {
  return [...claims, ...SHOWN_BY_ANY_CASE].find((it) => it.name === name) ?? { name };
}
