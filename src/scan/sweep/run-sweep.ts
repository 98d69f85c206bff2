import { ConfigError } from '../../core/errors.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ScanPlanRecord, SweepFlags, SweepRecord, SweepStep } from '../../store/records.ts';
import { digest } from '../../text/digest.ts';
import { count } from '../../text/display.ts';
import { withFlags } from '../config/load.ts';
import type { ScanConfig } from '../config/schema.ts';
import { type Identify, requireSameIdentity } from '../plan/identity.ts';
import { planScan } from '../plan/plan.ts';
import { allowedRequests, newScanId, runScan, type ScanOptions } from '../run-scan.ts';
import type { ScanSummary } from '../summary.ts';
import { withDefaultScope } from '../targets/open.ts';
import { SweepResults } from './evidence.ts';
import { readLayout } from './layout.ts';
import { lastTrial, nextTrial } from './search.ts';
import { SWEEP_PREFIX, type SweepSummary, summarizeSweep } from './summary.ts';

const DEFAULT_MOST_SCOPES = 128;
const OUT_OF_REQUESTS = 'The sweep has sent the most requests that it may. See "maxRequests".';

export interface SweepStart {
  readonly sweep: SweepRecord;
  readonly mostScopes: number;
  /** If nothing is retried. */
  readonly mostRequests: number;
}

export interface SweepOptions extends Pick<ScanOptions, 'store' | 'signal'> {
  readonly flags?: SweepFlags;
  /** The sweep to go on with. */
  readonly resume?: SweepRecord;
  /** Called before anything is sent. */
  onOpen?(plan: ScanPlanRecord): void;
  /** Called before the first scan. */
  onStart?(start: SweepStart): void;
  onScanned?(scan: ScanSummary): void;
}

/** Runs one ordinary scan for each scope that is worth trying. It throws a `ConfigError` only before the first. */
export async function runSweep(stated: ScanConfig, options: SweepOptions): Promise<SweepSummary> {
  const { store, resume } = options;
  const flags = { ...resume?.flags, ...options.flags };
  const { sweep, secrets, requestsPerScan } = await openSweep(stated, flags, options);
  await store.saveSweep(sweep);
  const evidence = await SweepResults.of(store, sweep);
  const mostScopes = flags.maxScopes ?? DEFAULT_MOST_SCOPES;
  const possible = Math.min(mostScopes, evidence.scopes.count);
  const maxRequests = allowedRequests(stated, possible * requestsPerScan);
  const mostRequests = Math.min(possible * requestsPerScan, maxRequests);
  options.onStart?.({ sweep, mostScopes: possible, mostRequests });

  const sweeper = new Sweeper({ ...stated, maxRequests }, sweep, evidence, secrets, options);
  const stopReason = secrets.maskAll(await sweeper.run(mostScopes)) ?? null;
  const ended = { ...sweeper.record, stopReason };
  await store.saveSweep(ended);
  return summarizeSweep(ended, evidence);
}

async function openSweep(stated: ScanConfig, flags: SweepFlags, { resume, signal, onOpen }: SweepOptions) {
  const id = resume?.id ?? SWEEP_PREFIX + newScanId();
  // The config's own scope plays no part, but a plan needs one.
  const plan = await planScan(
    withDefaultScope(withFlags(stated, { preset: flags.preset, seed: flags.seed })),
    id,
  );
  try {
    const identity: Identify = (stored) => ({
      ...plan.identity(stored),
      'the tags that are swept': digest(id, flags.within?.toSorted() ?? []),
    });
    if (resume) requireSameIdentity(id, resume.identity, identity);
    onOpen?.(plan.record);
    const { factory, traffic } = plan.target.start({ maxRequests: stated.maxRequests });
    const layout =
      resume?.layout ?? plan.secrets.maskAll(await readLayout(plan, factory, flags.within, signal));
    const { target, host, claims, untestedClaims } = plan.record;
    const sweep: SweepRecord = {
      id,
      target,
      host,
      startedAt: resume?.startedAt ?? new Date().toISOString(),
      flags: plan.secrets.maskAll(flags, plan.secrets.maskDistinctive),
      identity: identity(),
      layout,
      claims,
      untestedClaims,
      steps: resume?.steps ?? [],
      ownRequests: (resume?.ownRequests ?? 0) + traffic.requests,
      stopReason: null,
    };
    return { sweep, secrets: plan.secrets, requestsPerScan: plan.requests };
  } finally {
    await plan.close();
  }
}

/** One process's share of a sweep. Its methods give the reason to stop, if there is one. */
class Sweeper {
  #scansRun = 0;

  constructor(
    private readonly config: ScanConfig,
    public record: SweepRecord,
    private readonly evidence: SweepResults,
    private readonly secrets: Secrets,
    private readonly options: SweepOptions,
  ) {}

  async run(mostScopes: number): Promise<string | undefined> {
    const { searches, scopes } = this.evidence;
    for (const step of this.record.steps) {
      const stop = this.evidence.isOpen(step) && (await this.#scan(step));
      if (stop) return stop;
    }
    for (;;) {
      const left = mostScopes - this.record.steps.length;
      const trial = left === 1 ? lastTrial(searches, scopes) : nextTrial(searches);
      if (!trial) return undefined;
      if (left <= 0)
        return `It has tried ${count(mostScopes, 'scope')}, the most that it may. See --max-scopes.`;
      const stop = await this.#scan({ scope: trial.reach.scope, claims: trial.claims });
      if (stop) return stop;
    }
  }

  async #scan({ scanId: resume, scope, claims }: Omit<SweepStep, 'scanId'> & { scanId?: string }) {
    const { store, signal, onScanned } = this.options;
    const { id, flags, ownRequests } = this.record;
    const left = (this.config.maxRequests ?? Infinity) - ownRequests - this.evidence.requests;
    if (signal?.aborted) return 'It was interrupted.';
    if (left <= 0) return OUT_OF_REQUESTS;

    // A resumed scan counts what it sent before against its own cap.
    const maxRequests = left + (this.evidence.scans.get(resume ?? '')?.scan.requests ?? 0);
    const config = withFlags(this.config, {
      preset: flags.preset,
      seed: flags.seed,
      sweep: { id, scope, claims },
    });
    let saving: Promise<void> | undefined;
    const onStart = ({ id: scanId }: { id: string }) => {
      if (resume) return;
      // Saved before the scan sends anything, so that a killed sweep finds it again.
      const step = { scanId, ...this.secrets.maskAll({ scope, claims }) };
      this.record = { ...this.record, steps: [...this.record.steps, step] };
      saving = store.saveSweep(this.record);
      saving.catch(() => {});
    };
    try {
      const summary = await runScan({ ...config, maxRequests }, { store, resume, signal, onStart });
      await saving;
      this.#scansRun++;
      await this.evidence.read({ scanId: summary.id, scope, claims });
      onScanned?.(summary);
      return signal?.aborted ? 'It was interrupted.' : (summary.scan.stopReason ?? undefined);
    } catch (error) {
      if (error instanceof ConfigError && this.#scansRun > 0) return error.message;
      throw error;
    }
  }
}
