import { planScan } from '../../scan/plan/plan.ts';
import { mostRequestsFor, type ScanStart } from '../../scan/run-scan.ts';
import { type Caller, mayActAs } from '../access/tokens.ts';
import type { Services } from '../services.ts';
import type { Requester } from '../setup/trial.ts';
import { Admission } from './admission.ts';
import { configOf, type Job, type ScanOrder } from './job.ts';
import type { JobDetail } from './jobs.ts';

export interface Starter extends Pick<Job, 'server'>, Pick<JobDetail, 'schedule'> {
  readonly caller: Caller;
}

/** The job for an order that its caller may have, and that can be sent now. */
async function admitScan(
  { target, flags, definedAt, ...order }: ScanOrder,
  { caller, server, schedule }: Starter,
  services: Services,
): Promise<{ job: Job; detail: JobDetail }> {
  const { targets } = services;
  const item = target === undefined ? undefined : await targets.need(target);
  const admission = new Admission(services, caller);
  const job = await admission.admit({ ...order, target: item && (await targets.open(item)) });
  admission.requireOnline();
  const uses = [...admission.uses, ...(item ? [item.id] : [])];
  return {
    job: { ...job, flags, definedAt, server },
    detail: { startedBy: caller.name, uses, isLocal: admission.isLocal, schedule },
  };
}

/** What an order would do, and the ids of all that it draws on. Nothing is sent to the target. */
export async function planOrder(order: ScanOrder, { caller, signal }: Requester, services: Services) {
  const { job, detail } = await admitScan(order, { caller }, services);
  const config = configOf(job, services, signal);
  const plan = await planScan(config, 'plan');
  await plan.close();
  return {
    ...plan.record,
    plannedRequests: plan.requests,
    mostRequests: mostRequestsFor(plan, config),
    uses: detail.uses,
  };
}

/** The one way in which a server starts a scan, for a request or for a schedule. */
export async function startScan(order: ScanOrder, starter: Starter, services: Services): Promise<ScanStart> {
  const { job, detail } = await admitScan(order, starter, services);
  return services.runner.start({ ...job, order: order.target === undefined ? undefined : order }, detail);
}

/** A scan's order, for its owner and admins. Another tester could have pointed the target elsewhere since. */
export async function orderToRepeat(id: string, caller: Caller, { jobs }: Services) {
  const may = mayActAs(caller, (await jobs.state(id))?.startedBy === caller.name ? 'tester' : 'admin');
  return may ? (await jobs.open(id))?.order : undefined;
}
