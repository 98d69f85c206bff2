import type { ClaimInfo } from '../../core/claim.ts';
import type { Outcome } from '../../core/result.ts';
import { type Counts, groupBy, tally } from '../../core/tally.ts';
import { causeIn } from '../../store/gaps.ts';
import type { SweepRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { type Extent, extentOf } from '../findings/extent.ts';
import { aboutClaim, isMeasured } from '../findings/filing.ts';
import { type ScanSummary, sumByTechnique } from '../summary.ts';
import { SweepResults } from './evidence.ts';
import { narrowestFirst } from './scopes.ts';
import type { ClaimSearch, MinimalScope, ScopeStatus } from './search.ts';

/** Tells a sweep's id from a scan's. */
export const SWEEP_PREFIX = 'sweep-';
/** Of a forest with more scopes than this, only those that were tried are listed. */
const MOST_LISTED = 255;

export interface SweptClaim extends ClaimInfo {
  /** `held` only if every scope that could differ was measured. */
  readonly verdict: Outcome;
  readonly minimal: readonly MinimalScope[];
  /** Whether no other scope could be minimal: none is `inconclusive`, and none is left to try. */
  readonly complete: boolean;
  readonly inconclusive: readonly (readonly string[])[];
  readonly hasUntried: boolean;
  /** The number of scopes at which it was run. */
  readonly tried: number;
  /** It is a leak that turned up while other claims were tried, and was not swept itself. */
  readonly incidental?: true;
}

export interface SweepSummary
  extends Omit<SweepRecord, 'identity' | 'claims' | 'ownRequests'>,
    Extent,
    Pick<ScanSummary, 'failedRuns' | 'failedTechniques'> {
  readonly verdict: 'breached' | 'held' | 'inconclusive';
  /** By claim, the breached scopes that contain no other. */
  readonly minimalScopes: Readonly<Record<string, readonly (readonly string[])[]>>;
  readonly complete: boolean;
  readonly claims: readonly SweptClaim[];
  readonly scopes: readonly {
    readonly scope: readonly string[];
    readonly claims: Readonly<Record<string, ScopeStatus>>;
  }[];
  /** A trial is one claim at one scope. `possible` is what trying them all would take. */
  readonly trials: { readonly run: number; readonly possible: number };
  readonly possibleScopes: number;
  /** Of the cases of all its scans. */
  readonly counts: Counts;
  /** Why cases were inconclusive. */
  readonly reasons: readonly string[];
  readonly requests: number;
}

/**
 * The sweep that an id stands for, if any. Right after a sweep, "latest" means the sweep: its last scan alone
 * could read as a clean bill of health.
 */
export async function sweepNamed(store: Store, id: string, target?: string): Promise<string | undefined> {
  const sweepId = id === 'latest' ? (await store.scan(id, target)).flags?.sweep?.id : id;
  return sweepId?.startsWith(SWEEP_PREFIX) ? sweepId : undefined;
}

export async function readSweep(store: Store, record: SweepRecord): Promise<SweepSummary> {
  return summarizeSweep(record, await SweepResults.of(store, record));
}

export function summarizeSweep(record: SweepRecord, evidence: SweepResults): SweepSummary {
  const { identity: _, claims: infos, ownRequests, ...sweep } = record;
  const { scopes, searches } = evidence;
  const scans = [...evidence.scans.values()];
  const swept = searches.map((search, index) => ({ ...infos[index], ...summarizeClaim(search) }));
  const claims = [...swept, ...evidence.incidental.map((search) => summarizeIncidental(record, search))];
  const tested = searches.filter(({ outcomes }) => outcomes.some((outcome) => isMeasured({ outcome })));
  const verdicts = claims.map(({ verdict }) => verdict);
  const verdict = gravestOf(verdicts);
  const tried = new Map(sweep.steps.map(({ scope }) => scopes.reach(scope)).map((it) => [it.key, it]));
  const listed = scopes.count <= MOST_LISTED ? scopes.all() : [...tried.values()];
  const unmeasured = scans.flatMap((scan) => scan.unmeasured.filter((it) => it.outcome === 'inconclusive'));
  return {
    ...sweep,
    verdict: verdict === 'skipped' ? 'inconclusive' : verdict,
    ...extentOf(record, new Set(tested.map(({ claim }) => claim))),
    minimalScopes: Object.fromEntries(
      claims.map(({ name, minimal }) => [name, minimal.map((it) => it.scope)]),
    ),
    complete: claims.every(({ complete }) => complete),
    claims,
    scopes: listed.sort(narrowestFirst).map((reach) => ({
      scope: reach.scope,
      claims: Object.fromEntries(searches.map((search) => [search.claim, search.standingAt(reach)])),
    })),
    trials: { run: swept.reduce((sum, it) => sum + it.tried, 0), possible: scopes.count * swept.length },
    possibleScopes: scopes.count,
    counts: tally(scans.flatMap(({ counts }) => GRAVITY.map((it) => ({ outcome: it, cases: counts[it] }))))
      .counts,
    reasons: Array.from(
      groupBy(unmeasured, ({ reason }) => causeIn(reason)).values(),
      ([{ reason }]) => reason,
    ),
    failedRuns: scans.reduce((sum, { failedRuns }) => sum + failedRuns, 0),
    failedTechniques: sumByTechnique(scans.flatMap(({ failedTechniques }) => failedTechniques)),
    requests: ownRequests + evidence.requests,
  };
}

const GRAVITY = ['breached', 'inconclusive', 'held', 'skipped'] as const;

const gravestOf = (outcomes: readonly Outcome[]): Outcome =>
  GRAVITY.find((outcome) => outcomes.includes(outcome)) ?? 'inconclusive';

function summarizeClaim(search: ClaimSearch): SweptClaim {
  const { claim: name, outcomes, minimal } = search;
  const inconclusive = search.inconclusive.map(({ scope }) => scope);
  const [untried] = search.untried();
  return {
    name,
    verdict: gravestOf(untried ? [...outcomes, 'inconclusive'] : outcomes),
    minimal,
    complete: !untried && inconclusive.length === 0,
    inconclusive,
    hasUntried: untried !== undefined,
    tried: outcomes.length,
  };
}

const summarizeIncidental = (record: SweepRecord, search: ClaimSearch): SweptClaim => ({
  ...aboutClaim(record, search.claim),
  ...summarizeClaim(search),
  minimal: search.minimal.map((it) => ({ ...it, established: false })),
  incidental: true,
});
