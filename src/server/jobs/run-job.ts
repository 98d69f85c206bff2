import { runScan, type ScanOptions } from '../../scan/run-scan.ts';
import { isResumable } from '../../scan/summary.ts';
import type { Store } from '../../store/store.ts';
import type { Log } from '../log.ts';
import type { Metrics } from '../metrics.ts';
import { type ChannelAccess, configOf, type Job } from './job.ts';
import type { Jobs } from './jobs.ts';

export interface JobContext extends ChannelAccess {
  readonly store: Store;
  readonly jobs: Jobs;
  readonly metrics: Metrics;
  readonly log: Log;
}

/** Starts or resumes a job's scan, in the server or in a worker. */
export async function runJob(
  job: Job,
  context: JobContext,
  options: Omit<ScanOptions, 'store'> & { signal: AbortSignal },
): Promise<void> {
  const { store, jobs, metrics, log } = context;
  // A counter cannot go down, so a case that may yet be tried afresh is counted only at the end.
  let inconclusive = 0;
  const summary = await runScan(configOf(job, context, options.signal), {
    ...options,
    store,
    onCases(cases, replaced) {
      for (const { outcome } of cases) {
        if (outcome === 'inconclusive') inconclusive++;
        else metrics.add('quintain_cases_total', { outcome });
      }
      inconclusive -= replaced.filter((outcome) => outcome === 'inconclusive').length;
      options.onCases?.(cases, replaced);
    },
  });
  if (inconclusive > 0) metrics.add('quintain_cases_total', { outcome: 'inconclusive' }, inconclusive);
  log('scan ended', { scan: summary.id, status: summary.scan.status, ...summary.counts });
  if (!isResumable(summary) && summary.counts.breached === 0) await jobs.forget(summary.id);
}
