import { type Kysely, sql, type Updateable } from 'kysely';
import type { Masked } from '../secrets/masked.ts';
import { Attachments, splitContent } from './attachments.ts';
import { BulkInsert } from './bulk-insert.ts';
import { type GroupChange, groupCounter, KIND } from './case-groups.ts';
import type { CaseRecord, ControlRecord, ScanStatus } from './records.ts';
import { caseRow, encode } from './rows.ts';
import type { Tables } from './schema.ts';

export interface Batch {
  readonly cases: readonly CaseRecord[];
  readonly controls: readonly ControlRecord[];
  /** Sent so far, in all executions of the scan. */
  readonly requests: number;
}

/** Writes to one scan, for as long as no other process has taken it over. */
export class ScanWriter {
  readonly #insert;
  readonly #count;

  constructor(
    private readonly db: Kysely<Tables>,
    private readonly id: string,
    private readonly owner: string,
  ) {
    this.#count = groupCounter(db, id);
    this.#insert = new BulkInsert((rows: Tables['cases'][]) =>
      db
        .insertInto('cases')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .returning('id'),
    );
  }

  /** All or nothing. A case replaces an earlier record of itself if that was inconclusive, or held and now is not. */
  write({ cases: whole, controls, requests }: Batch): Promise<void> {
    return this.#asOwner({ requests }, async (db) => {
      const { cases, contents } = splitContent(whole);
      await new Attachments(db).save(this.id, contents);
      const rows = cases.map((record) => caseRow(this.id, record));
      const added = new Set((await this.#insert.run(db, rows)).map(({ id }) => id));
      const changes: GroupChange[] = [];
      for (const row of rows) {
        if (added.delete(row.id)) changes.push(row);
        else changes.push(...(await this.#replace(db, row)));
      }
      await this.#count(db, changes);
      for (const control of controls) {
        await db
          .insertInto('controls')
          .values({ scan_id: this.id, sent_at: Date.now(), detail: encode(control) })
          .execute();
      }
    });
  }

  /** Keeps the content of an attachment that comes apart from its cases. */
  attach(base64: string): Promise<void> {
    return this.#asOwner({}, (db) => new Attachments(db).save(this.id, [base64]));
  }

  finish(status: ScanStatus, reason: Masked | undefined): Promise<void> {
    return this.#asOwner(
      { status, stop_reason: reason === undefined ? null : encode(reason) },
      async () => {},
    );
  }

  #asOwner(change: Updateable<Tables['scans']>, work: (db: Kysely<Tables>) => Promise<unknown>) {
    return this.db.connection().execute(async (db) => {
      await sql`begin`.execute(db);
      try {
        const { numUpdatedRows } = await db
          .updateTable('scans')
          .set({ ...change, updated_at: Date.now() })
          .where((row) => row.and({ id: this.id, owner: this.owner }))
          .executeTakeFirst();
        if (numUpdatedRows === 0n) throw new Error('another process has resumed this scan');
        await work(db);
        await sql`commit`.execute(db);
      } catch (error) {
        // A full disk or a lost connection has rolled back already. Kysely's own transactions would report only that.
        await sql`rollback`.execute(db).catch(() => {});
        throw error;
      }
    });
  }

  async #replace(db: Kysely<Tables>, row: Tables['cases']): Promise<GroupChange[]> {
    const earlier = await db
      .deleteFrom('cases')
      .where((it) => it.and({ scan_id: this.id, id: row.id }))
      .where('outcome', 'in', row.outcome === 'held' ? ['inconclusive'] : ['inconclusive', 'held'])
      .returning([...KIND, 'position'])
      .executeTakeFirst();
    if (!earlier) return [];
    await this.#insert.run(db, [row]);
    return [{ ...earlier, cases: -1 }, row];
  }
}
