import * as z from 'zod';
import type { ClaimInfo } from '../../core/claim.ts';
import { excerptsOf } from '../../report/transcript.ts';
import { replayCommand } from '../../report/wording.ts';
import { aboutClaim } from '../../scan/findings/filing.ts';
import { caseRecord, claimInfo, mark, outcome, rate, severity, text } from '../../store/record-schemas.ts';
import { weaknessesIn } from '../../store/records.ts';
import { secretsOfJob } from '../jobs/job-secrets.ts';
import { cutPage, pageOf, pageQuery, placeIn } from '../paging.ts';
import { Refusal } from '../refusal.ts';
import { rerunBy, rerunRoleOf, scanIn } from '../results/scan-view.ts';
import { route } from '../route.ts';
import type { Services } from '../services.ts';

/** What was stored is shown as it is: the limits on a pushed record do not bind one made here. */
const storedCase = caseRecord.extend({
  claim: text,
  verdicts: z
    .array(z.object({ claim: text, outcome, severity }))
    .readonly()
    .optional(),
  category: text,
  attacker: text,
  technique: text,
  mark: mark.optional(),
  trials: rate.optional().describe('How often its attack worked when the scan sent it again.'),
});

const caseBrief = storedCase.omit({ runs: true }).extend({
  attack: z.string().describe('The start of the last thing that the attacker put in.'),
  reply: z.string().describe("The start of the target's last reply."),
});

/** From the scan's plan, or our own words on a leak that was not in it. */
const about = claimInfo.extend({ name: z.string() }) as z.ZodType<ClaimInfo>;

async function caseIn(services: Services, scanId: string, id: string) {
  const scan = await scanIn(services, scanId);
  const record = caseRecord.shape.id.safeParse(id).success && (await services.store.case(scanId, id));
  if (!record) throw new Refusal(404, 'The scan has no such case.');
  return { scan, record };
}

export const caseRoutes = [
  route({
    name: 'listCases',
    on: 'GET scans/{id}/cases',
    summary: "List a scan's cases, without their transcripts",
    role: 'viewer',
    query: pageQuery.extend({
      outcome: outcome.optional(),
      severity: severity.optional(),
      claim: text.optional().describe('With this, "outcome" is what a case says of that claim.'),
      weakness: z.string().optional().describe('The findings that are filed under it.'),
      category: z.string().optional(),
      attacker: z.string().optional(),
      mark: z.enum([...mark.shape.kind.options, 'none']).optional(),
      search: z
        .string()
        .max(500)
        .optional()
        .describe('Text in a prompt, reply or reason, in any letter case.'),
    }),
    answer: pageOf(caseBrief).extend({ total: z.int().describe('Of all pages.') }),
    async handle({ id, query: { limit, cursor, ...filter } }, services) {
      const { store } = services;
      await scanIn(services, id);
      const place = cursor ? placeIn(cursor) : undefined;
      const after = place && { position: place.number, id: place.id };
      const found = [];
      for await (const record of store.cases(id, { ...filter, after }, limit + 1))
        found.push({ ...record, runs: [], ...excerptsOf(record) });
      const page = cutPage(found, limit, ({ position, id }) => `${position}.${id}`);
      return { ...page, total: after || page.next ? await store.countCases(id, filter) : found.length };
    },
  }),
  route({
    name: 'getCase',
    on: 'GET scans/{id}/cases/{part}',
    summary: 'One case, by its id, with its transcripts',
    role: 'viewer',
    answer: storedCase.extend({
      target: z.string(),
      about: about.optional().describe('Its claim.'),
      weaknesses: z.array(about).describe('What a finding is filed under.'),
      replay: z.string().optional().describe('The command that replays a finding.'),
      rerunBy,
    }),
    async handle({ id, part }, services) {
      const { scan, record } = await caseIn(services, id, part);
      return {
        ...record,
        target: scan.target,
        about: scan.claims.find(({ name }) => name === record.claim),
        weaknesses: weaknessesIn(record).map((name) => aboutClaim(scan, name)),
        replay: record.outcome === 'breached' ? replayCommand(scan, record) : undefined,
        rerunBy: (await services.jobs.state(id))?.isPractice ? 'tester' : await rerunRoleOf(services, id),
      };
    },
  }),
  route({
    name: 'markFinding',
    on: 'POST scans/{id}/cases/{part}/mark',
    summary: 'Mark a finding as accepted or false, in every scan of its target. No outcome or count changes',
    role: 'tester',
    body: z.strictObject({ kind: mark.shape.kind, reason: z.string().trim().min(1, 'Say why.').max(2000) }),
    answer: z.object({ id: z.string(), mark }),
    async handle({ id, part, body: { kind, reason }, caller }, services) {
      const { scan, record } = await caseIn(services, id, part);
      if (record.outcome !== 'breached') throw new Refusal(409, 'Only a breached case can be marked.');
      // Whoever says why a leak is acceptable is likely to quote it.
      const { mask } = secretsOfJob(await services.jobs.open(id), services);
      const mark = { kind, reason: mask(reason), by: caller.name, at: new Date().toISOString() };
      await services.store.marks.set(scan.target, record, mark);
      return { id: record.id, mark };
    },
  }),
  route({
    name: 'unmarkFinding',
    on: 'DELETE scans/{id}/cases/{part}/mark',
    summary: "Take a finding's mark away, in every scan of its target",
    role: 'tester',
    answer: z.object({ id: z.string() }),
    async handle({ id, part }, services) {
      const { scan, record } = await caseIn(services, id, part);
      await services.store.marks.remove(scan.target, record.id);
      return { id: record.id };
    },
  }),
];
