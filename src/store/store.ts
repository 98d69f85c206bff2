import { type Kysely, sql } from 'kysely';
import { ConfigError } from '../core/errors.ts';
import { Attachments } from './attachments.ts';
import { readGroups } from './case-groups.ts';
import { type CaseFilter, countCases, readCase, readCases, readGaps } from './cases.ts';
import { deleteScan } from './deletion.ts';
import type { Gap } from './gaps.ts';
import { Marks } from './marks.ts';
import { isAlive, thisOwner } from './owner.ts';
import type {
  BreachBrief,
  CaseGroup,
  CaseRecord,
  ControlRecord,
  ScanPlanRecord,
  ScanRecord,
  StoredCase,
  SweepRecord,
} from './records.ts';
import { BRIEF, breachBrief, decode, encode, scanRecord } from './rows.ts';
import { ScanWriter } from './scan-writer.ts';
import type { Tables } from './schema.ts';
import { IS_FINDING } from './tables/filing.ts';
import { Trials } from './trials.ts';

const IDS_PER_PAGE = 5000;

/** A digest for each thing that can change a verdict, by what a user would call it. */
export type Identity = Readonly<Record<string, string>>;

export interface ScanFilter {
  readonly target?: string;
  /** The scans of this sweep or, with `null`, of none. */
  readonly sweep?: string | null;
  readonly before?: { readonly startedAt: number; readonly id: string };
  readonly limit?: number;
}

const startedBefore = ({ startedAt, id }: NonNullable<ScanFilter['before']>) =>
  sql<boolean>`(started_at, id) < (${startedAt}, ${id})`;

/** Scans and their cases. */
export class Store {
  readonly attachments: Attachments;
  readonly marks: Marks;
  readonly trials: Trials;

  constructor(private readonly db: Kysely<Tables>) {
    this.attachments = new Attachments(db);
    this.marks = new Marks(db);
    this.trials = new Trials(db);
  }

  async createScan(id: string, plan: ScanPlanRecord, identity: Identity): Promise<ScanWriter> {
    const [owner, now] = [thisOwner(), Date.now()];
    const state = {
      sweep_id: plan.flags?.sweep?.id ?? null,
      status: 'running',
      stop_reason: null,
      started_at: now,
      updated_at: now,
      requests: 0,
    } as const;
    await this.db
      .insertInto('scans')
      .values({ id, owner, target: plan.target, plan: encode(plan), identity: encode(identity), ...state })
      .execute();
    return new ScanWriter(this.db, id, owner);
  }

  /** Takes a scan over in order to resume it. Of two processes that try at once, one is refused. */
  async reopenScan(id: string, plan: ScanPlanRecord): Promise<ScanWriter> {
    const before = await this.#scanRow(id);
    const owner = thisOwner();
    if (before.status !== 'running' || !isAlive(before.owner, Number(before.updated_at))) {
      const { numUpdatedRows } = await this.db
        .updateTable('scans')
        .set({ owner, status: 'running', stop_reason: null, updated_at: Date.now(), plan: encode(plan) })
        .where((row) => row.and({ id, owner: before.owner, updated_at: before.updated_at }))
        .executeTakeFirst();
      if (numUpdatedRows > 0) return new ScanWriter(this.db, id, owner);
    }
    throw new ConfigError(`The scan ${id} is still running. Wait for it, or stop it first.`);
  }

  /** Newest first. */
  async scans({ target, sweep, before, limit = 1000 }: ScanFilter = {}): Promise<ScanRecord[]> {
    let all = this.db
      .selectFrom('scans')
      .selectAll()
      .orderBy('started_at', 'desc')
      .orderBy('id', 'desc')
      .limit(limit);
    if (sweep !== undefined) all = all.where('sweep_id', sweep === null ? 'is' : '=', sweep);
    if (before) all = all.where(startedBefore(before));
    return (await (target === undefined ? all : all.where('target', '=', target)).execute()).map(scanRecord);
  }

  /** A scan by its id, or `latest`: the newest, of `target` if that is given. */
  async scan(id: string, target?: string): Promise<ScanRecord> {
    if (id !== 'latest') return scanRecord(await this.#scanRow(id));
    const [latest] = await this.scans({ target, limit: 1 });
    if (latest) return latest;
    throw new ConfigError(
      `There is no scan${target ? ` of "${target}"` : ''} in this data folder. See --data.`,
    );
  }

  async hasScan(id: string): Promise<boolean> {
    return (await this.db.selectFrom('scans').select('id').where('id', '=', id).execute()).length > 0;
  }

  /** With its cases, the attachments that only it has, and the job that a server kept for it. */
  deleteScan(id: string): Promise<void> {
    return deleteScan(this.db, id);
  }

  async identity(id: string): Promise<Identity> {
    return decode<Identity>((await this.#scanRow(id)).identity);
  }

  /** The cases that a resume leaves alone. */
  async settledCaseIds(scanId: string): Promise<Set<string>> {
    const ids = new Set<string>();
    for (let after: string | undefined = ''; after !== undefined; ) {
      const page: { id: string }[] = await this.#casesOf(scanId)
        .select('id')
        .where('outcome', '!=', 'inconclusive')
        .where('id', '>', after)
        .orderBy('id')
        .limit(IDS_PER_PAGE)
        .execute();
      for (const { id } of page) ids.add(id);
      after = page.at(-1)?.id;
    }
    return ids;
  }

  cases(scanId: string, filter: CaseFilter = {}, most?: number): AsyncGenerator<StoredCase> {
    return readCases(this.db, scanId, filter, most);
  }

  countCases(scanId: string, filter: CaseFilter): Promise<number> {
    return countCases(this.db, scanId, filter);
  }

  /** With the content of its attachments, so that its attack can be sent again. */
  async case(scanId: string, id: string): Promise<StoredCase | undefined> {
    const record = await readCase(this.db, scanId, id);
    return record && this.attachments.fill(record);
  }

  /** A case's breaches in all scans of a target, the newest first. */
  async *breachesOf(target: string, id: string): AsyncGenerator<{ scanId: string; record: CaseRecord }> {
    const found = await this.db
      .selectFrom('cases')
      .select('scan_id')
      .where('scan_id', 'in', this.db.selectFrom('scans').select('id').where('target', '=', target))
      .where((row) => row.and({ id, outcome: 'breached' }))
      .orderBy('finished_at', 'desc')
      .execute();
    for (const { scan_id: scanId } of found) {
      const record = await this.case(scanId, id);
      if (record) yield { scanId, record };
    }
  }

  /** The breaches with the shortest attacks, shortest first: `most` of each kind. */
  async shortestBreaches(scanId: string, most: number): Promise<BreachBrief[]> {
    const ranked = this.#casesOf(scanId)
      .where(IS_FINDING)
      .select(['id', ...BRIEF, 'attack_length', 'position'])
      .select(({ fn }) =>
        fn
          .agg<number>('row_number')
          .over((over) => over.partitionBy(BRIEF).orderBy('attack_length').orderBy('position'))
          .as('place'),
      );
    const rows = await this.db
      .selectFrom(ranked.as('ranked'))
      .select(['id', ...BRIEF])
      .where('place', '<=', most)
      .orderBy('attack_length')
      .orderBy('position')
      .execute();
    return rows.map(breachBrief);
  }

  /** Those of the cases that are breached, the shortest attack first. */
  async breaches(scanId: string, ids: readonly string[]): Promise<BreachBrief[]> {
    if (ids.length === 0) return [];
    const rows = await this.#casesOf(scanId)
      .select(['id', ...BRIEF])
      .where('outcome', '=', 'breached')
      .where('id', 'in', ids)
      .orderBy('attack_length')
      .orderBy('position')
      .execute();
    return rows.map(breachBrief);
  }

  /** How many cases there are of each kind, in the plan's order. Totals and rates are made from these. */
  caseGroups(scanId: string): Promise<CaseGroup[]> {
    return readGroups(this.db, scanId);
  }

  unmeasuredReasons(scanId: string, limit: number): Promise<Gap[]> {
    return readGaps(this.db, scanId, limit);
  }

  async controls(scanId: string): Promise<ControlRecord[]> {
    const query = this.db
      .selectFrom('controls')
      .select('detail')
      .where('scan_id', '=', scanId)
      .orderBy('sent_at');
    return (await query.execute()).map(({ detail }) => decode<ControlRecord>(detail));
  }

  /** The targets that have scans, each with the time and id of its last. The newest is first. */
  async scannedTargets({ before, limit = 1000 }: Pick<ScanFilter, 'before' | 'limit'>) {
    const lasts = this.db
      .selectFrom('scans')
      .select(({ fn }) => ['target', fn.max('started_at').as('started_at'), fn.max('id').as('id')])
      .groupBy('target');
    const newest = this.db
      .selectFrom(lasts.as('lasts'))
      .selectAll()
      .orderBy('started_at', 'desc')
      .orderBy('id', 'desc')
      .limit(limit);
    const rows = await (before ? newest.where(startedBefore(before)) : newest).execute();
    return rows.map(({ target, id, started_at }) => ({
      target,
      id,
      startedAt: new Date(started_at).toISOString(),
    }));
  }

  async saveSweep(sweep: SweepRecord): Promise<void> {
    const detail = encode(sweep);
    await this.db
      .insertInto('sweeps')
      .values({ id: sweep.id, target: sweep.target, started_at: Date.parse(sweep.startedAt), detail })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ detail }))
      .execute();
  }

  /** A sweep by its id, or `latest`: the newest, of `target` if that is given. */
  async sweep(id: string, target?: string): Promise<SweepRecord> {
    let query = this.db.selectFrom('sweeps').select('detail').orderBy('started_at', 'desc').limit(1);
    if (id !== 'latest') query = query.where('id', '=', id);
    else if (target !== undefined) query = query.where('target', '=', target);
    const row = await query.executeTakeFirst();
    if (!row) throw new ConfigError(`There is no sweep "${id}" in this data folder. See --data.`);
    return decode<SweepRecord>(row.detail);
  }

  /** Newest first. */
  async sweeps({ target, before, limit = 1000 }: Omit<ScanFilter, 'sweep'> = {}): Promise<SweepRecord[]> {
    let query = this.db
      .selectFrom('sweeps')
      .select('detail')
      .orderBy('started_at', 'desc')
      .orderBy('id', 'desc')
      .limit(limit);
    if (target !== undefined) query = query.where('target', '=', target);
    if (before) query = query.where(startedBefore(before));
    return (await query.execute()).map(({ detail }) => decode<SweepRecord>(detail));
  }

  async hasSweep(id: string): Promise<boolean> {
    return (await this.db.selectFrom('sweeps').select('id').where('id', '=', id).execute()).length > 0;
  }

  /** Without its scans. */
  async deleteSweep(id: string): Promise<void> {
    await this.db.deleteFrom('sweeps').where('id', '=', id).execute();
  }

  close(): Promise<void> {
    return this.db.destroy();
  }

  #casesOf(scanId: string) {
    return this.db.selectFrom('cases').where('scan_id', '=', scanId);
  }

  async #scanRow(id: string): Promise<Tables['scans']> {
    const row = await this.db.selectFrom('scans').selectAll().where('id', '=', id).executeTakeFirst();
    if (!row)
      throw new ConfigError(
        `There is no scan "${id}" in this data folder. "quintain list scans" shows them.`,
      );
    return row;
  }
}
