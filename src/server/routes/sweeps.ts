import * as z from 'zod';
import { proofsOf, type SweepProof } from '../../report/sweep/proofs.ts';
import { sweepRecord } from '../../store/record-schemas.ts';
import { inertJson } from '../../text/display.ts';
import { pageOf } from '../paging.ts';
import { partOf } from '../results/answers.ts';
import { byTime, newestFirst } from '../results/scan-view.ts';
import { type SweepView, sweepBrief } from '../results/sweeps.ts';
import { route } from '../route.ts';
import { streamed } from '../streaming.ts';

export const sweepRoutes = [
  route({
    name: 'listSweeps',
    on: 'GET sweeps',
    summary: 'List sweeps, newest first',
    role: 'viewer',
    query: byTime,
    answer: pageOf(sweepBrief),
    handle: ({ query }, { store, sweeps }) =>
      newestFirst(
        query,
        (filter) => store.sweeps(filter),
        (record) => sweeps.brief(record),
      ),
  }),
  route({
    name: 'pushSweep',
    on: 'POST sweeps/push',
    summary: 'Upload a sweep, after its scans, as "quintain push" sends it',
    role: 'tester',
    body: sweepRecord,
    status: 201,
    answer: sweepBrief,
    async handle({ body }, { sweeps }) {
      const record = { ...body, identity: {} };
      await sweeps.receive(record);
      return sweeps.brief(record);
    },
  }),
  route({
    name: 'getSweep',
    on: 'GET sweeps/{id}',
    summary: 'All that "quintain sweep --json" prints, and the best finding at each minimal scope',
    role: 'viewer',
    answer: partOf<SweepView & { proofs: SweepProof[] }>(
      sweepBrief.pick({ id: true, running: true, verdict: true, counts: true }),
    ),
    async handle({ id }, { store, sweeps }) {
      const view = await sweeps.view(await sweeps.need(id));
      return { ...view, proofs: await proofsOf(store, view) };
    },
  }),
  route({
    name: 'getSweepReport',
    on: 'GET sweeps/{id}/report',
    summary: "A sweep's report",
    role: 'viewer',
    query: z.strictObject({ format: z.enum(['html', 'json']).default('html') }),
    answer: ['text/html', 'application/json'],
    async handle({ id, query: { format } }, services) {
      const { store, sweeps } = services;
      const view = await sweeps.view(await sweeps.need(id));
      if (format === 'json') return streamed([`${inertJson(view)}\n`], 'application/json', services);
      const { renderSweep } = await import('../../report/sweep/document.tsx');
      return streamed(renderSweep(store, view), 'text/html', services);
    },
  }),
  route({
    name: 'deleteSweep',
    on: 'DELETE sweeps/{id}',
    summary: 'Delete a sweep that is not running, with its scans',
    role: 'admin',
    answer: z.object({ id: z.string() }),
    async handle({ id }, { sweeps }) {
      await sweeps.delete(await sweeps.need(id));
      return { id };
    },
  }),
];
