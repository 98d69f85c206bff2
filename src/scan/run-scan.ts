import { randomBytes } from 'node:crypto';
import { ATTEMPTS_AFTER_ERRORS } from '../connect/sender.ts';
import type { Masked } from '../secrets/masked.ts';
import type { ScanPlanRecord } from '../store/records.ts';
import type { ScanConfig } from './config/schema.ts';
import { ScanExecution, type ScanExecutionOptions } from './execution.ts';
import { withdrawUnconfirmed } from './monitor/resume.ts';
import { requireSameIdentity } from './plan/identity.ts';
import { type Plan, planScan } from './plan/plan.ts';
import { type ScanSummary, summarize } from './summary.ts';
import { requestsPerMessage } from './targets/cost.ts';

/** Beside the retries of its cases, a scan may spend this many turns on harmless questions and on waiting out a limit. */
const SPARE_TURNS = 80;
const MOST_BY_DEFAULT = 2000;
/** How often a scan goes on by itself after it has learned that its target needs a longer wait. */
const MOST_LONGER_WAITS = 3;

export interface ScanStart {
  readonly id: string;
  readonly plan: ScanPlanRecord;
  /** Cases that an earlier execution settled, and how many of those were breached. */
  readonly settled: { readonly cases: number; readonly breached: number };
  /** The most that the whole plan costs if nothing is retried. */
  readonly plannedRequests: number;
  /** The most requests that this execution can send. It is enforced. */
  readonly mostRequests: number;
}

export interface ScanOptions extends ScanExecutionOptions {
  /** The id for a new scan. Left out, one is made. */
  readonly id?: string;
  /** The id of a scan to go on with. */
  readonly resume?: string;
  /** Called before anything is sent. */
  onStart?(start: ScanStart): void;
  /** Called if the scan itself failed, as when its store did, and not its target. */
  onFailure?(reason: Masked): void;
}

/** The one way to run a scan. It throws a `ConfigError` only if nothing has been sent. */
export function runScan(config: ScanConfig, options: ScanOptions): Promise<ScanSummary> {
  return withBeginning(config, options, async ({ plan, writer, start, past }) => {
    options.onStart?.(start);
    let execution = new ScanExecution(plan, writer, options, past);
    let failure = await execution.run();
    for (let left = MOST_LONGER_WAITS; left > 0 && execution.endedTooSoon; left--) {
      if (failure || options.signal?.aborted) break;
      const again = await begin(start.id, plan, config, { ...options, resume: start.id });
      const mostRequests = past.sentBefore + past.mostRequests - again.past.sentBefore;
      execution = new ScanExecution(plan, again.writer, options, { ...again.past, mostRequests });
      failure = await execution.run();
    }
    if (failure) options.onFailure?.(failure);
    const summary = await summarize(options.store, start.id);
    // If the store could not be written to, it could not be told so either.
    return failure
      ? { ...summary, scan: { ...summary.scan, status: 'stopped', stopReason: failure } }
      : summary;
  });
}

/** Checks, plans and stores a scan, and sends nothing. Another process is to resume it. */
export function queueScan(config: ScanConfig, options: ScanOptions): Promise<ScanStart> {
  return withBeginning(config, options, async ({ writer, start }) => {
    await writer.finish('queued', undefined);
    return start;
  });
}

async function withBeginning<Result>(
  config: ScanConfig,
  options: ScanOptions,
  use: (beginning: Awaited<ReturnType<typeof begin>>) => Promise<Result>,
): Promise<Result> {
  const id = options.resume ?? options.id ?? newScanId();
  const plan = await planScan(config, id);
  try {
    return await use(await begin(id, plan, config, options));
  } finally {
    await plan.close();
  }
}

async function begin(id: string, plan: Plan, config: ScanConfig, { store, resume }: ScanOptions) {
  if (resume) requireSameIdentity(id, await store.identity(id), plan.identity);
  const writer = await (resume
    ? store.reopenScan(id, plan.record)
    : store.createScan(id, plan.record, plan.identity()));
  if (resume && plan.target.questions) await withdrawUnconfirmed(store, writer, id);
  const before = resume ? await summarize(store, id) : undefined;
  const settled = resume ? await store.settledCaseIds(id) : new Set<string>();
  const sentBefore = before?.scan.requests ?? 0;
  const mostRequests = mostRequestsFor(plan, config, sentBefore);
  const start: ScanStart = {
    id,
    plan: plan.record,
    settled: { cases: settled.size, breached: before?.counts.breached ?? 0 },
    plannedRequests: plan.requests,
    mostRequests,
  };
  return { plan, writer, start, past: { id, settled, sentBefore, mostRequests } };
}

/** The cap on an execution: the plan with room for retries, unless the user allows less. */
export function mostRequestsFor(plan: Plan, config: ScanConfig, sentBefore = 0): number {
  const allowed = allowedRequests(config, plan.requests);
  const spare = SPARE_TURNS * requestsPerMessage(plan.target.cost);
  // Each attempt, and then a fresh try later in the scan.
  return Math.max(0, Math.min(allowed - sentBefore, plan.requests * (ATTEMPTS_AFTER_ERRORS + 1) + spare));
}

/** A chat's default plan is small by design, but an agent's grows with its tools, and a sweep's with its scopes. */
export function allowedRequests(config: ScanConfig, planned: number): number {
  const unasked = !config.claims && !config.attackers && planned > MOST_BY_DEFAULT;
  return config.maxRequests ?? (unasked ? MOST_BY_DEFAULT : Infinity);
}

export function newScanId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${time}-${randomBytes(3).toString('hex')}`;
}
