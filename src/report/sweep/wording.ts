// What the terminal and the page say of a sweep in the same words.
import type { Tag } from '../../core/domain.ts';
import type { MinimalScope, ScopeStatus } from '../../scan/sweep/search.ts';
import type { SweepSummary, SweptClaim } from '../../scan/sweep/summary.ts';
import { count, number, oneLine } from '../../text/display.ts';

export const nameOf = (scope: readonly string[]): string => oneLine(scope.join(' + '), 200);

export function sweepHeadline({ verdict, claims, counts, claimsTested }: SweepSummary): string {
  const broken = claims.filter((claim) => claim.verdict === 'breached').length;
  if (verdict === 'breached')
    return `${number(broken)} of ${count(claims.length, 'claim')} broke at some scope.`;
  if (verdict === 'held')
    return `No scope broke ${claimsTested.tested === 1 ? 'the claim that was' : `any of the ${number(claimsTested.tested)} claims that were`} tested.`;
  return counts.held > 0 ? 'Nothing broke, but not every scope was measured.' : 'Nothing could be measured.';
}

export function describeWork({ steps, possibleScopes, trials, requests }: SweepSummary): string {
  return (
    `Scanned ${number(steps.length)} of ${count(possibleScopes, 'scope')}, in ${count(requests, 'request')}: ` +
    `${number(trials.run)} of the ${number(trials.possible)} pairs of claim and scope.`
  );
}

/** What is known of a claim, beside its minimal scopes. */
export function describeClaim({ verdict, inconclusive, hasUntried, incidental }: SweptClaim): string {
  if (incidental) return 'It turned up while other claims were tried, and was not swept itself.';
  const gaps = [
    inconclusive.length > 0 && `${count(inconclusive.length, 'scope is', 'scopes are')} inconclusive`,
    hasUntried && 'some scopes were not tried',
  ].filter(Boolean);
  if (verdict === 'skipped') return 'It applied at no scope.';
  if (verdict === 'held') return 'It held at every scope.';
  if (gaps.length === 0) return 'Every scope that breaks it contains one of these.';
  const lead = verdict === 'breached' ? 'Other scopes may break it too' : 'Not shown to hold';
  return `${lead}: ${gaps.join(', and ')}.`;
}

export const NOT_ESTABLISHED = 'not shown to be minimal';

export function describeStanding(standing: ScopeStatus): string {
  if (!('by' in standing)) return standing.status === 'powerless' ? 'no way in' : standing.status;
  return `${standing.status === 'same' ? 'same as' : 'implied by'} ${nameOf(standing.by)}`;
}

/** A minimal scope, as it is marked on one of its tags. */
interface Mark extends MinimalScope {
  readonly claim: string;
  readonly label: string;
}

export interface Branch extends Tag {
  readonly marks: readonly Mark[];
  readonly children: readonly Branch[];
}

export function treeOf(summary: SweepSummary, parent?: string): Branch[] {
  const marksOn = (tag: string) =>
    summary.claims.flatMap(({ name: claim, minimal }) =>
      minimal
        .filter(({ scope }) => scope.includes(tag))
        .map((it) => {
          const others = it.scope.filter((other) => other !== tag);
          const label = oneLine(claim, 60) + (others.length > 0 ? `, with ${nameOf(others)}` : '');
          return { ...it, claim, label: it.established ? label : `${label} (${NOT_ESTABLISHED})` };
        }),
    );
  return summary.layout.tags
    .filter((tag) => tag.parent === parent)
    .map((tag) => ({ ...tag, marks: marksOn(tag.name), children: treeOf(summary, tag.name) }));
}
