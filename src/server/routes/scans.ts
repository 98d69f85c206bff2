import * as z from 'zod';
import { PRESET_NAMES } from '../../attackers/catalogue.ts';
import type { Replay } from '../../scan/replay.ts';
import { isResumable, summarize } from '../../scan/summary.ts';
import { caseRecord } from '../../store/record-schemas.ts';
import { isUnderWay } from '../../store/records.ts';
import { type Caller, mayActAs } from '../access/tokens.ts';
import type { Job } from '../jobs/job.ts';
import { replayOnPracticeBot } from '../jobs/practice.ts';
import { orderToRepeat, startScan } from '../jobs/start-scan.ts';
import { Refusal } from '../refusal.ts';
import { partOf, verdict } from '../results/answers.ts';
import { receiveScan } from '../results/push.ts';
import { progress, progressOf, scanIn } from '../results/scan-view.ts';
import { mapping, route, textOf } from '../route.ts';
import { name } from '../saved/repository.ts';
import type { Services } from '../services.ts';

const texts = z.record(z.string(), z.string()).optional();

export const scanOrder = z.strictObject({
  target: name.optional().describe("A saved target. Left out, the config's one target."),
  config: mapping
    .optional()
    .describe('As quintain.yaml, without "adapters". A model may be the name of a saved one.'),
  variables: texts.describe('What "${NAME}" in the config stands for.'),
  files: texts.describe(
    'The files that the config names. A prompt file that is not here is an uploaded set.',
  ),
  flags: z
    .strictObject({ preset: z.enum(PRESET_NAMES).optional(), seed: z.int().min(0).optional() })
    .optional(),
  definedAt: z.string().max(1000).optional().describe('The file and line of the target, for reports.'),
});

const started = z.object({
  id: z.string(),
  plan: z.looseObject({ target: z.string(), host: z.string(), cases: z.int() }),
  settled: z.object({ cases: z.int(), breached: z.int() }).describe('By earlier executions.'),
  plannedRequests: z.number(),
  mostRequests: z.number(),
});

async function jobFor(caller: Caller, id: string, services: Services): Promise<Job | undefined> {
  const { jobs } = services;
  const job = await jobs.open((await scanIn(services, id)).id);
  if (job && (await jobs.state(id))?.isLocal && !mayActAs(caller, 'admin'))
    throw new Refusal(403, "Only admins may use the server's own sidecar.");
  return job;
}

export const scanRoutes = [
  route({
    name: 'startScan',
    on: 'POST scans',
    summary: 'Start a scan',
    role: 'tester',
    body: scanOrder,
    status: 201,
    answer: started,
    async handle({ body, caller, incoming }, services) {
      const start = await startScan(
        body,
        { caller, server: services.gatekeeper.originOf(incoming) },
        services,
      );
      return { ...start, plan: { ...start.plan } };
    },
  }),
  route({
    name: 'repeatScan',
    on: 'POST scans/{id}/repeat',
    summary: 'Start a new scan with the config of this one, on its saved target as that is now',
    role: 'tester',
    status: 201,
    answer: started,
    async handle({ id, caller, incoming }, services) {
      const order = await orderToRepeat((await scanIn(services, id)).id, caller, services);
      if (!order) {
        throw new Refusal(
          409,
          'Only its own token or an admin can repeat a scan of a saved target, while it has a finding or cases left. Start a new one.',
        );
      }
      const server = services.gatekeeper.originOf(incoming);
      const start = await startScan(order, { caller, server }, services);
      return { ...start, plan: { ...start.plan } };
    },
  }),
  route({
    name: 'pushScan',
    on: 'POST scans/push',
    summary: 'Upload a scan that ran elsewhere, as "quintain push" sends it',
    role: 'tester',
    upload: 'application/x-ndjson',
    status: 201,
    answer: progress,
    handle: async ({ incoming }, services) =>
      progressOf(
        services,
        await receiveScan(textOf(incoming, services.settings.maxPush, '--max-push'), services),
      ),
  }),
  route({
    name: 'abortScan',
    on: 'POST scans/{id}/abort',
    summary: 'Interrupt a scan, ready to resume',
    role: 'tester',
    answer: progress,
    async handle({ id }, services) {
      await services.runner.abort((await scanIn(services, id)).id);
      return progressOf(services, id);
    },
  }),
  route({
    name: 'resumeScan',
    on: 'POST scans/{id}/resume',
    summary:
      'Run the cases that are left or inconclusive, with the config and adapter that the scan began with',
    role: 'tester',
    body: z.strictObject({ maxRequests: z.int().min(1).optional().describe("Replaces the config's.") }),
    answer: started,
    async handle({ id, body, caller }, services) {
      const { runner, store } = services;
      const job = await jobFor(caller, id, services);
      if (!job || !isResumable(await summarize(store, id)))
        throw new Refusal(409, 'The scan has nothing left to run, or did not run on this server.');
      const start = await runner.resume(id, { ...job, document: { ...job.document, ...body } });
      return { ...start, plan: { ...start.plan } };
    },
  }),
  route({
    name: 'replayFinding',
    on: 'POST scans/{id}/cases/{part}/replay',
    summary: "Send a finding's attack again, with the config that its scan began with. Nothing is stored",
    role: 'tester',
    body: z.strictObject({
      times: z.int().min(1).max(1000).default(5),
      shrink: z
        .int()
        .min(1)
        .max(100_000)
        .optional()
        .describe('Requests to spend on finding a shorter attack.'),
    }),
    answer: partOf<Replay>(z.object({ outcome: verdict, requests: z.int() })),
    async handle({ id, part, body: { times, shrink }, caller, signal }, services) {
      const job = await jobFor(caller, id, services);
      const finding = caseRecord.shape.id.safeParse(part).success
        ? await services.store.case(id, part)
        : undefined;
      if (finding?.outcome !== 'breached') throw new Refusal(404, 'The scan has no such finding.');
      const options = { caseId: part, finding, times, shrinkBudget: shrink, signal };
      if (job) return services.runner.replay(job, options);
      if ((await services.jobs.state(id))?.isPractice) return replayOnPracticeBot(options);
      throw new Refusal(409, 'The scan did not run on this server. Replay it where it ran.');
    },
  }),
  route({
    name: 'deleteScan',
    on: 'DELETE scans/{id}',
    summary: 'Delete a scan that is not running, with its cases',
    role: 'admin',
    answer: z.object({ id: z.string() }),
    async handle({ id }, services) {
      if (isUnderWay((await scanIn(services, id)).status))
        throw new Refusal(409, 'The scan is running or queued. Abort it first.');
      await services.store.deleteScan(id);
      return { id };
    },
  }),
];
