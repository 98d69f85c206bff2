import * as z from 'zod';
import { mayActAs } from '../access/tokens.ts';
import { planOrder } from '../jobs/start-scan.ts';
import { pageOf, pageQuery } from '../paging.ts';
import { Refusal } from '../refusal.ts';
import { progress, progressOf } from '../results/scan-view.ts';
import { type ApiRequest, route } from '../route.ts';
import { name, named } from '../saved/repository.ts';
import { runNow } from '../schedules/scheduler.ts';
import { type Schedule, scheduleRun } from '../schedules/schedules.ts';
import { nextTime } from '../schedules/timetable.ts';
import type { Services } from '../services.ts';
import { scanOrder } from './scans.ts';

const shown = named.extend({
  target: z.string(),
  cron: z.string(),
  timeZone: z.string(),
  owner: z.string().describe('The token whose rights its scans have.'),
  paused: z.boolean(),
  nextAt: z.string().nullable().describe('Null while it is paused.'),
  lastRun: scheduleRun.optional(),
  lastScan: progress.optional().describe("The last run's scan, unless that was deleted."),
});

async function show(schedule: Schedule, services: Services): Promise<z.output<typeof shown>> {
  const id = schedule.lastRun?.scanId;
  const lastScan = id && (await services.store.hasScan(id)) ? await progressOf(services, id) : undefined;
  return { ...schedule, paused: schedule.nextAt === null, lastScan };
}

/** Anyone else would act with its owner's rights and secrets. */
async function ownSchedule({ id, caller }: ApiRequest<unknown, unknown>, { schedules }: Services) {
  const schedule = await schedules.get(id);
  if (schedule.owner === caller.name || mayActAs(caller, 'admin')) return schedule;
  throw new Refusal(403, `Only the token "${schedule.owner}" and admins may change or run this schedule.`);
}

export const scheduleRoutes = [
  route({
    name: 'listSchedules',
    on: 'GET schedules',
    summary: 'List schedules',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(shown),
    async handle({ query }, services) {
      const { items, next } = await services.schedules.page(query);
      return { items: await Promise.all(items.map((item) => show(item, services))), next };
    },
  }),
  route({
    name: 'createSchedule',
    on: 'POST schedules',
    summary: 'Repeat a scan of a saved target. The scan is checked and planned now, and not started',
    role: 'tester',
    body: z.strictObject({
      name,
      cron: z.string().trim().max(200).describe('Minute, hour, day, month and weekday.'),
      timeZone: z.string().trim().max(100).default('UTC'),
      scan: scanOrder.describe('Write-only: the body that starts a scan.'),
    }),
    status: 201,
    answer: shown,
    async handle({ body: { name, scan, ...timetable }, caller, incoming, signal }, services) {
      const nextAt = nextTime(timetable);
      if (scan.target === undefined) throw new Refusal(400, 'scan.target: A schedule needs a saved target.');
      const target = await services.targets.need(scan.target);
      const order = { ...scan, target: target.id };
      const server = services.gatekeeper.originOf(incoming);
      const plan = await planOrder(order, { caller, signal }, services);
      // The target holds on to its own channel and adapter, and may change them.
      const uses = plan.uses.filter((id) => !target.uses.includes(id));
      const kept = { ...timetable, target: target.name, owner: caller.name, server, uses, nextAt };
      return show(await services.schedules.create(name, kept, order), services);
    },
  }),
  route({
    name: 'getSchedule',
    on: 'GET schedules/{id}',
    summary: 'Its next time and last result',
    role: 'viewer',
    answer: shown,
    handle: async ({ id }, services) => show(await services.schedules.get(id), services),
  }),
  route({
    name: 'pauseSchedule',
    on: 'PATCH schedules/{id}',
    summary: 'Pause it, or let it go on from its next time',
    role: 'tester',
    body: z.strictObject({ paused: z.boolean() }),
    answer: shown,
    async handle(call, services) {
      const schedule = await ownSchedule(call, services);
      const { lastRun: run, nextAt } = schedule;
      const change = call.body.paused
        ? { nextAt: null, lastRun: run?.state === 'waiting' ? { ...run, state: 'failed' as const } : run }
        : { nextAt: nextAt ?? nextTime(schedule) };
      return show(await services.schedules.change(schedule, change), services);
    },
  }),
  route({
    name: 'runSchedule',
    on: 'POST schedules/{id}/run',
    summary: 'Run it now, even if it is paused. "lastRun" says how that went',
    role: 'tester',
    answer: shown,
    async handle(call, services) {
      await runNow(await ownSchedule(call, services), services);
      return show(await services.schedules.get(call.id), services);
    },
  }),
  route({
    name: 'deleteSchedule',
    on: 'DELETE schedules/{id}',
    summary: 'Delete it. Its scans stay',
    role: 'tester',
    answer: named,
    async handle(call, services) {
      const schedule = await ownSchedule(call, services);
      await services.schedules.remove(schedule);
      return schedule;
    },
  }),
];
