import { mayActAs } from '../access/tokens.ts';
import { startScan } from '../jobs/start-scan.ts';
import { logFault } from '../log.ts';
import { Refusal, refusalFor } from '../refusal.ts';
import type { Services } from '../services.ts';
import { runMissed } from '../webhooks/messages.ts';
import { isConflict, type Schedule, type ScheduledScan } from './schedules.ts';
import { nextTime } from './timetable.ts';

const RETRY_MS = 15_000;
/** For a channel to come back, or for room among the scans that run at once. */
const PATIENCE_MS = 60 * 60_000;
const LONGEST_START_MS = 5 * 60_000;

const now = () => new Date().toISOString();
const since = (time: string) => Date.now() - Date.parse(time);

/** Starts what is due. Of the times that passed while no server ran, one is made up for. */
export async function runSchedules(services: Services, signal: AbortSignal): Promise<void> {
  for (const schedule of await services.schedules.all()) {
    if (signal.aborted) return;
    await advance(schedule, services).catch((error) => {
      if (!isConflict(error)) logFault(services.log, error, { schedule: schedule.name });
    });
  }
}

export async function runNow(schedule: Schedule, services: Services): Promise<void> {
  if (schedule.lastRun?.state === 'starting' || (await scanUnderWay(schedule, services)))
    throw new Refusal(409, "The schedule's last scan has not ended. Wait for it, or abort it.");
  await attempt(schedule, { nextAt: schedule.nextAt, at: now() }, services);
}

async function advance(schedule: Schedule, services: Services): Promise<unknown> {
  const { lastRun: run, nextAt } = schedule;
  const isDue = nextAt !== null && since(nextAt) >= 0;

  if (run?.state === 'starting') {
    // Another process is at it, or died at it.
    const scanId = await scanUnderWay(schedule, services);
    if (scanId && (await services.store.hasScan(scanId)))
      return services.schedules.change(schedule, { lastRun: { ...run, state: 'started', scanId } });
    if (since(run.triedAt) < LONGEST_START_MS) return;
    return giveUp(schedule, { ...run, problem: 'The server stopped while starting it.' }, services);
  }
  if (run?.state === 'waiting') {
    if (isDue || since(run.at) > PATIENCE_MS) return giveUp(schedule, run, services);
    return since(run.triedAt) >= RETRY_MS && attempt(schedule, { nextAt, at: run.at }, services);
  }
  if (!isDue) return;
  if (!run || !(await scanUnderWay(schedule, services)))
    return attempt(schedule, { nextAt: nextTime(schedule), at: now() }, services);

  const lastRun = { ...run, skipped: (run.skipped ?? 0) + 1 };
  const change = { nextAt: nextTime(schedule), lastRun };
  if (run.skipped) return services.schedules.change(schedule, change);
  return changeAndTell(schedule, change, services);
}

interface Turn {
  readonly at: string;
  readonly nextAt: string | null;
}

async function attempt(schedule: Schedule, { at, nextAt }: Turn, services: Services) {
  const { schedules, tokens, audit, log } = services;
  const { id, name, owner, server } = schedule;
  const run: ScheduledScan = { at, triedAt: now(), state: 'starting' };
  const order = await schedules.order(schedule);
  await schedules.change(schedule, { nextAt, lastRun: run });
  let scanId: string;
  try {
    const caller = await tokens.findBy('name', owner);
    if (!caller || caller.revokedAt || !mayActAs(caller, 'tester'))
      throw new Refusal(403, `The token "${owner}" may no longer start scans. Make the schedule again.`);
    scanId = (await startScan(order, { caller, server, schedule: { id, name } }, services)).id;
  } catch (error) {
    const { status, message: problem } = refusalFor(error, log, { schedule: name });
    const mayPass = [409, 429, 503].includes(status);
    const lastRun: ScheduledScan = { ...run, state: 'waiting', problem };
    const waiting = await schedules.amend(id, { lastRun });
    if (waiting && !mayPass) await giveUp(waiting, lastRun, services);
    return;
  }
  await schedules.amend(id, { lastRun: { ...run, state: 'started', scanId } });
  await audit.record({
    actor: owner,
    address: `schedule ${name}`,
    action: 'startScan',
    subject: scanId,
    status: 201,
  });
}

const giveUp = (schedule: Schedule, run: ScheduledScan, services: Services) =>
  changeAndTell(schedule, { lastRun: { ...run, state: 'failed' } }, services);

/** Both or neither, so that a missed run is told once. */
async function changeAndTell(schedule: Schedule, change: Partial<Schedule>, services: Services) {
  const { db, schedules, outbox, log } = services;
  await db.transaction().execute(async (transaction) => {
    await schedules.within(transaction).change(schedule, change);
    await outbox.post(transaction, runMissed(schedule));
  });
  log('scheduled run missed', { level: 'warn', schedule: schedule.name });
}

async function scanUnderWay({ id }: Schedule, { jobs }: Services): Promise<string | undefined> {
  return (await jobs.wanted()).find(({ schedule }) => schedule?.id === id)?.id;
}
