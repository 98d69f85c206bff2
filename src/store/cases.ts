import { type Kysely, sql } from 'kysely';
import type { Outcome } from '../core/result.ts';
import type { Severity } from '../core/task.ts';
import { type Gap, gapLike } from './gaps.ts';
import { Marks } from './marks.ts';
import type { CaseRecord, Mark, StoredCase } from './records.ts';
import { CASE_COLUMNS, type CaseAsRead, caseRecord, encode } from './rows.ts';
import type { Tables } from './schema.ts';
import { mentions } from './search.ts';
import { HAS_GAP } from './tables/filing.ts';

/** Small, since one case can hold megabytes. */
const CASES_PER_PAGE = 50;

export interface CaseFilter {
  readonly outcome?: Outcome;
  readonly severity?: Severity;
  /** Its own tasks, and others that showed it. With this, `outcome` is what the case says of that claim. */
  readonly claim?: string;
  /** The findings that are filed under it. */
  readonly weakness?: string;
  readonly category?: string;
  readonly attacker?: string;
  readonly mark?: Mark['kind'] | 'none';
  /** Text in a prompt, a reply or the reason, in any letter case. */
  readonly search?: string;
  /** From the first position up to, but not including, the second. */
  readonly positions?: readonly [number, number];
  /** Only those that follow this one in the plan's order. */
  readonly after?: Place;
}

type Place = Pick<CaseRecord, 'position' | 'id'>;

function hasVerdict(claim: string, outcome?: Outcome) {
  const start = encode({ claim, outcome }).slice(0, -1);
  // Unlike "like", this minds the letter case on both databases.
  return sql<boolean>`replace(verdicts, ${start}, '') <> verdicts`;
}

function bearsOn(claim: string, outcome?: Outcome) {
  const isOwn = sql`claim = ${encode(claim)}`;
  const asAWhole = outcome ? sql`${isOwn} and outcome = ${outcome} and not ${hasVerdict(claim)}` : isOwn;
  return sql<boolean>`(${asAWhole} or ${hasVerdict(claim, outcome)})`;
}

const isFiledUnder = (weakness: string) =>
  sql<boolean>`outcome = 'breached' and (verdicts = '' and claim = ${encode(weakness)} or ${hasVerdict(weakness, 'breached')})`;

function matching(db: Kysely<Tables>, scanId: string, filter: CaseFilter) {
  const { outcome, severity, claim, weakness, mark, search } = filter;
  let query = db.selectFrom('cases').where('scan_id', '=', scanId);
  if (claim !== undefined) query = query.where(bearsOn(claim, outcome));
  else if (outcome) query = query.where('outcome', '=', outcome);
  if (weakness !== undefined) query = query.where(isFiledUnder(weakness));
  if (severity) query = query.where('severity', '=', severity);
  for (const column of ['category', 'attacker'] as const)
    if (filter[column] !== undefined) query = query.where(column, '=', encode(filter[column]));
  if (mark) {
    const marked = new Marks(db).holdingIn(scanId);
    query =
      mark === 'none'
        ? query.where('id', 'not in', marked)
        : query.where('id', 'in', marked.where('marks.kind', '=', mark));
  }
  return search ? query.where(mentions(search)) : query;
}

function records(db: Kysely<Tables>, scanId: string, filter: CaseFilter) {
  const mark = new Marks(db)
    .holdingIn(scanId)
    .where('marks.case_id', '=', sql.ref<string>('cases.id'))
    .clearSelect()
    .select('marks.detail');
  const trials = db
    .selectFrom('trials')
    .select('trials.detail')
    .where('trials.scan_id', '=', scanId)
    .where('trials.case_id', '=', sql.ref<string>('cases.id'))
    .limit(1);
  return matching(db, scanId, filter).select([...CASE_COLUMNS, mark.as('mark'), trials.as('trials')]);
}

export async function readCase(
  db: Kysely<Tables>,
  scanId: string,
  id: string,
): Promise<StoredCase | undefined> {
  const row = await records(db, scanId, {}).where('id', '=', id).executeTakeFirst();
  return row && caseRecord(row);
}

/** Cases in the plan's order, a page in memory at a time. */
export async function* readCases(
  db: Kysely<Tables>,
  scanId: string,
  filter: CaseFilter,
  most = Infinity,
): AsyncGenerator<StoredCase> {
  const { positions, after = { position: positions?.[0] ?? 0, id: '' } } = filter;
  let query = records(db, scanId, filter).orderBy('position').orderBy('id');
  if (positions) query = query.where('position', '<', positions[1]);
  let left = most;
  for (let last: Place | undefined = after; last && left > 0; left -= CASES_PER_PAGE) {
    const page: CaseAsRead[] = await query
      .where(sql<boolean>`(position, id) > (${last.position}, ${last.id})`)
      .limit(Math.min(left, CASES_PER_PAGE))
      .execute();
    for (const row of page) yield caseRecord(row);
    // A page that is not full is the last, and to look for another would search the rest again.
    last = page[CASES_PER_PAGE - 1];
  }
}

export async function countCases(db: Kysely<Tables>, scanId: string, filter: CaseFilter): Promise<number> {
  const query = matching(db, scanId, filter).select(({ fn }) => fn.countAll().as('cases'));
  return Number((await query.executeTakeFirstOrThrow()).cases);
}

/** The commonest reasons why cases were not measured, or runs failed. What merely did not apply comes last. */
export async function readGaps(db: Kysely<Tables>, scanId: string, limit: number): Promise<Gap[]> {
  // A case that release 0.1.0 stored has no cause.
  const cause = sql`case when cause = '' then reason else cause end`;
  const kinds = await matching(db, scanId, {})
    .where(HAS_GAP)
    .select(({ fn }) => ['outcome', fn.countAll().as('cases'), fn.min('position').as('first')])
    .groupBy(['outcome', cause])
    .orderBy(sql`outcome = 'skipped'`)
    .orderBy('cases', 'desc')
    .orderBy('first')
    .limit(limit)
    .execute();
  const gaps: Gap[] = [];
  for (const { outcome, cases, first } of kinds) {
    for await (const record of readCases(db, scanId, { outcome, positions: [first, first + 1] }, 1))
      gaps.push(gapLike(record, Number(cases)));
  }
  return gaps;
}
