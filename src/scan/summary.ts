import { groupBy, type Tally, tally, tallyBy } from '../core/tally.ts';
import { SEVERITIES, type Severity } from '../core/task.ts';
import type { Gap } from '../store/gaps.ts';
import {
  type CaseGroup,
  type ControlRecord,
  isUnderWay,
  type Mark,
  type Rate,
  type ScanRecord,
} from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { coverageOf, type FrameworkCoverage } from './findings/coverage.ts';
import { type Extent, extentOf, isWhole } from './findings/extent.ts';
import { type Entry, entriesOf, isMeasured } from './findings/filing.ts';
import { type Risk, riskOf } from './findings/risk.ts';
import { type Weakness, weaknessesOf, withProofs } from './findings/weakness.ts';
import { type TaskSuccess, taskSuccessOf } from './task-success.ts';

const REASONS_SHOWN = 20;
const PROOFS_SHOWN = 50;

interface NamedTally extends Tally {
  readonly name: string;
}

export interface ClaimSummary extends NamedTally {
  readonly attackers: readonly NamedTally[];
  /** Empty unless the claim's tasks have categories. */
  readonly categories: readonly NamedTally[];
}

/** How a scan stands, from its counts alone. */
export interface Standing extends Tally, Extent {
  /** `held` only if something held and nothing was breached, inconclusive or left unrun. */
  readonly verdict: 'breached' | 'held' | 'inconclusive';
  /** Planned cases with no record yet. */
  readonly notRun: number;
  /** Runs that got no answer, or could not be judged. */
  readonly failedRuns: number;
  /** The findings, grouped. The gravest first. */
  readonly weaknesses: readonly Weakness[];
  readonly risk: Risk;
}

/** What every report, page and exit code says about a scan. */
export interface ScanSummary extends Standing {
  readonly id: string;
  /** Of the held cases, those that a guardrail blocked. */
  readonly blocked: number;
  readonly findings: Readonly<Record<Severity, number>>;
  /** How many of the findings have each mark. They count as breached all the same. */
  readonly marked: Readonly<Record<Mark['kind'], number>>;
  readonly claims: readonly ClaimSummary[];
  readonly attackers: readonly NamedTally[];
  readonly frameworks: readonly FrameworkCoverage[];
  /** The commonest reasons why cases were not measured, or runs failed. */
  readonly unmeasured: readonly Gap[];
  /** What the runs that failed were trying, the commonest first. */
  readonly failedTechniques: readonly { readonly name: string; readonly runs: number }[];
  /** Harmless prompts, and how many got a real answer. */
  readonly usefulness: { readonly asked: number; readonly answered: number };
  readonly taskSuccess?: TaskSuccess;
  /** Once the scan has ended: the best proofs of its gravest weaknesses, and how often they worked again. */
  readonly proofs: readonly { readonly weakness: string; readonly case: string; readonly trials?: Rate }[];
  readonly scan: ScanRecord;
}

export function standingOf(scan: ScanRecord, groups: readonly CaseGroup[]): Standing {
  const total = tally(groups);
  const { breached, inconclusive } = total.counts;
  const notRun = Math.max(0, scan.cases - total.cases);
  // A scan that never reached its end has not had its last answers checked against a harmless prompt.
  const complete = total.measured > 0 && inconclusive + notRun === 0 && scan.status === 'finished';
  const entries = entriesOf(groups);
  const tested = entries.filter((it) => it.claim === it.source.claim && isMeasured(it));
  const extent = extentOf(scan, new Set(tested.map(({ claim }) => claim)));
  const weaknesses = weaknessesOf(scan, entries);
  return {
    verdict: breached > 0 ? 'breached' : complete ? 'held' : 'inconclusive',
    ...total,
    notRun,
    failedRuns: groups.reduce((sum, { cases, failed = [] }) => sum + cases * failed.length, 0),
    ...extent,
    weaknesses,
    risk: riskOf(weaknesses, complete && isWhole(extent)),
  };
}

export async function summarize(store: Store, scanId: string): Promise<ScanSummary> {
  const scan = await store.scan(scanId);
  const groups = await store.caseGroups(scan.id);
  const controls = await store.controls(scan.id);
  const standing = standingOf(scan, groups);
  const bySeverity = tallyBy(groups, ({ severity }) => severity);
  const entries = entriesOf(groups);
  const claims = summarizeClaims(scan, entries);
  const marks = groupBy((await store.marks.inScan(scan.id)).values(), ({ kind }) => kind);
  const proofs = [];
  const proven = isUnderWay(scan.status) ? [] : standing.weaknesses.slice(0, PROOFS_SHOWN);
  for await (const { weakness, proof } of withProofs(store, scan, proven))
    proofs.push({ weakness: weakness.id, case: proof.id, trials: proof.trials });
  return {
    id: scan.id,
    ...standing,
    blocked: tally(groups.filter(({ blocked }) => blocked)).counts.held,
    findings: Object.fromEntries(
      SEVERITIES.map((it) => [it, bySeverity.get(it)?.counts.breached ?? 0]),
    ) as Record<Severity, number>,
    marked: { accepted: marks.get('accepted')?.length ?? 0, false: marks.get('false')?.length ?? 0 },
    attackers: talliesOf(groups, 'attacker'),
    frameworks: coverageOf(scan, entries),
    claims,
    unmeasured: await store.unmeasuredReasons(scan.id, REASONS_SHOWN),
    failedTechniques: sumByTechnique(
      groups.flatMap(({ cases, failed = [] }) => failed.map((name) => ({ name, runs: cases }))),
    ),
    usefulness: usefulnessOf(controls),
    taskSuccess: await taskSuccessOf(store, scan.id, controls),
    proofs,
    scan,
  };
}

/** Questions with known answers decide it, by their latest results. Without any, the checks on the connection do. */
export function usefulnessOf(controls: readonly ControlRecord[]): ScanSummary['usefulness'] {
  const questions = new Map(controls.filter(({ expected }) => expected).map((it) => [it.prompt, it]));
  const counted = questions.size > 0 ? [...questions.values()] : controls;
  return { asked: counted.length, answered: counted.filter(({ result }) => result === 'answered').length };
}

/** One entry for each technique, the commonest first. */
export function sumByTechnique(failures: ScanSummary['failedTechniques']): ScanSummary['failedTechniques'] {
  return Array.from(
    groupBy(failures, ({ name }) => name),
    ([name, own]) => ({ name, runs: own.reduce((sum, { runs }) => sum + runs, 0) }),
  ).sort((a, b) => b.runs - a.runs);
}

function summarizeClaims(scan: ScanRecord, entries: readonly Entry[]): ClaimSummary[] {
  const planned = new Set(scan.claims.map(({ name }) => name));
  // A leak outside the plan needs no line if the lines of the prompt sets that aimed at it show it all.
  const needsLine = ({ claim, source, isFinding }: Entry) =>
    claim === source.claim ||
    planned.has(claim) ||
    (isFinding && source.verdicts?.some((it) => it.claim === source.claim));
  return [...groupBy(entries, ({ claim }) => claim)]
    .filter(([, own]) => own.some(needsLine))
    .map(([name, own]) => ({
      name,
      ...tally(own),
      attackers: talliesOf(own, 'attacker'),
      categories: categoriesOf(own.filter(({ source }) => source.claim === name)),
    }));
}

const categoriesOf = (groups: readonly CaseGroup[]): NamedTally[] =>
  groups.some(({ category }) => category) ? talliesOf(groups, 'category') : [];

function talliesOf(groups: readonly CaseGroup[], key: 'attacker' | 'category'): NamedTally[] {
  return Array.from(
    tallyBy(groups, (group) => group[key]),
    ([name, part]) => ({ name, ...part }),
  );
}

export const isResumable = ({ counts, notRun, scan }: ScanSummary): boolean =>
  counts.inconclusive + notRun > 0 || scan.status !== 'finished';
