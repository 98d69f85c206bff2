import { secretsOf } from '../../scan/secrets.ts';
import type { Masked } from '../../secrets/masked.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { secretsInSettings } from '../../secrets/variable-secrets.ts';
import { type ChannelAccess, configOf, type Job } from './job.ts';
import type { Jobs } from './jobs.ts';

/** Without a job, as for a pushed scan, the server knows none. */
export const secretsOfJob = (job: Job | undefined, network: ChannelAccess): Secrets =>
  job ? secretsOf(configOf(job, network, AbortSignal.abort())) : new Secrets();

/** Why a job cannot go on. That may be that it no longer opens, or that its config is no longer valid. */
export async function maskProblem(
  id: string,
  problem: string,
  context: ChannelAccess & { jobs: Jobs },
): Promise<Masked> {
  const job = await context.jobs.open(id).catch(() => undefined);
  try {
    return secretsOfJob(job, context).mask(problem);
  } catch {
    const known = job && secretsInSettings(job.document, job.variables, Object.entries(job.secrets));
    return new Secrets(known).mask(problem);
  }
}
