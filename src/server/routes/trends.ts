// Results across scans.
import * as z from 'zod';
import { excerptsOf } from '../../report/transcript.ts';
import { changesByKind, uselessWarning } from '../../report/wording.ts';
import { CHANGES } from '../../scan/findings/change-kinds.ts';
import { type Change, compare } from '../../scan/findings/compare.ts';
import { openAfter, SCANS_REMEMBERED } from '../../scan/findings/history.ts';
import { keyOf } from '../../scan/findings/known.ts';
import { usefulnessOf } from '../../scan/summary.ts';
import { mark, rate, severity, text } from '../../store/record-schemas.ts';
import { isUnderWay, type ScanRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { pageOf, pageQuery } from '../paging.ts';
import { Refusal } from '../refusal.ts';
import { verdict } from '../results/answers.ts';
import { newestFirst, progress, progressOf, scanIn } from '../results/scan-view.ts';
import { sweepBrief } from '../results/sweeps.ts';
import { route } from '../route.ts';
import type { Services } from '../services.ts';

const CHANGES_LISTED = 200;

const overview = z.object({
  target: z.string(),
  scans: z.array(progress).describe(`Its last ${SCANS_REMEMBERED}, newest first, without those of sweeps.`),
  verdict: verdict
    .optional()
    .describe('Of the last scan that has ended, unless a sweep has broken the target since.'),
  warning: z.string().optional().describe('Beside the verdict of the last scan that has ended.'),
  notRetested: z
    .array(z.string())
    .describe('Claims with a finding in one of those scans that none since has found again or shown fixed.'),
  sweep: sweepBrief.optional().describe('Its newest, or the one that has broken it since that scan.'),
});

/** A narrower scan has a lower risk, though nothing was mended. */
async function claimsNotRetested(store: Store, latest: ScanRecord): Promise<string[]> {
  const { findings, inherited } = await openAfter(store, latest);
  return [...new Set(findings.filter((it) => inherited?.has(keyOf(it))).map(({ claim }) => claim))];
}

async function overviewOf(target: string, services: Services): Promise<z.output<typeof overview>> {
  const { store, sweeps } = services;
  // A sweep's scan tries one scope, so by itself it could read as a clean bill of health.
  const records = await store.scans({ target, sweep: null, limit: SCANS_REMEMBERED });
  const scans = await Promise.all(records.map(({ id }) => progressOf(services, id)));
  const latest = scans.find(({ status }) => !isUnderWay(status));
  const record = records.find(({ id }) => id === latest?.id);
  const swept = await store.sweeps({ target, limit: SCANS_REMEMBERED });
  const isNewer = ({ startedAt }: { startedAt: string }) => !latest || startedAt > latest.startedAt;
  const briefs = await Promise.all(
    swept.filter((it, age) => age === 0 || isNewer(it)).map((it) => sweeps.brief(it)),
  );
  const broke = briefs.find((it) => isNewer(it) && it.verdict === 'breached');
  return {
    target,
    scans,
    verdict: (broke ?? latest ?? briefs[0])?.verdict,
    warning:
      latest && uselessWarning({ ...latest, usefulness: usefulnessOf(await store.controls(latest.id)) }),
    notRetested: record ? await claimsNotRetested(store, record) : [],
    sweep: broke ?? briefs[0],
  };
}

const change = z.object({
  change: z.enum(CHANGES),
  target: z.string(),
  claim: text,
  task: text,
  category: z.string().optional(),
  severity,
  listed: z.boolean().describe('Whether it was known. One that was not is unchanged if chance explains it.'),
  was: severity.optional().describe('For a known finding that is now graver.'),
  alsoShows: z
    .array(z.string())
    .readonly()
    .optional()
    .describe('Weaknesses that its evidence did not show before.'),
  trials: rate.optional().describe('How often its attack worked when it was sent again.'),
  trialsBefore: rate.optional(),
  undecided: z.literal(true).optional().describe('It may have got worse, and had too few trials to tell.'),
  proof: z
    .object({ scanId: z.string(), caseId: z.string(), attack: z.string(), mark: mark.shape.kind.optional() })
    .optional()
    .describe('One of its findings, from the later scan if that has any.'),
});

async function proofOf(store: Store, { attacks }: Change, scanIds: readonly string[]) {
  for (const scanId of scanIds) {
    for (const { case: caseId } of attacks) {
      const record = await store.case(scanId, caseId);
      if (record?.outcome === 'breached')
        return { scanId, caseId, attack: excerptsOf(record).attack, mark: record.mark?.kind };
    }
  }
  return undefined;
}

export const trendRoutes = [
  route({
    name: 'getOverview',
    on: 'GET overview',
    summary: 'How each scanned target stands, the one with the newest scan first',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(overview),
    handle: ({ query }, services) =>
      newestFirst(
        query,
        (filter) => services.store.scannedTargets(filter),
        ({ target }) => overviewOf(target, services),
      ),
  }),
  route({
    name: 'listScannedTargets',
    on: 'GET overview/targets',
    summary: 'The same targets, by name alone',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(z.object({ target: z.string() })),
    handle: ({ query }, { store }) =>
      newestFirst(
        query,
        (filter) => store.scannedTargets(filter),
        async (found) => found,
      ),
  }),
  route({
    name: 'compareScans',
    on: 'GET scans/{id}/changes',
    summary: 'What is new, unchanged, fixed and not retested since another scan of the same target',
    role: 'viewer',
    query: z.strictObject({ since: z.string().describe("The earlier scan's id.") }),
    answer: z.object({
      before: progress,
      after: progress,
      counts: z.record(z.enum(CHANGES), z.int()),
      errorRate: z
        .number()
        .optional()
        .describe('For a target that answers at random: how often chance alone shows something new.'),
      rise: z
        .object({ before: rate.optional(), now: rate })
        .optional()
        .describe('The cases that were breached, if more are than chance explains.'),
      changes: z.array(change).describe(`Of each kind, the ${CHANGES_LISTED} gravest.`),
    }),
    async handle({ id, query: { since } }, services) {
      const { store } = services;
      const [before, after] = [await scanIn(services, since), await scanIn(services, id)];
      if (before.target !== after.target)
        throw new Refusal(400, 'These scans are of two targets. Findings are compared within one.');
      const comparison = await compare(store, after, await openAfter(store, before));
      const changes = [];
      for (const it of changesByKind(comparison, CHANGES_LISTED))
        changes.push({ ...it, proof: await proofOf(store, it, [id, since]) });
      return {
        before: await progressOf(services, since),
        after: await progressOf(services, id),
        counts: comparison.counts,
        errorRate: comparison.errorRate,
        rise: comparison.rise,
        changes,
      };
    },
  }),
];
