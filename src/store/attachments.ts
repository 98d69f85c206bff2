// A stored case names its attachments by digest. Their content is kept apart, and read only when it is needed.
import { hash } from 'node:crypto';
import type { Kysely } from 'kysely';
import type { AttachmentRecord, CaseRecord } from './records.ts';
import type { Tables } from './schema.ts';

const FOREIGN_KEY_VIOLATION = '23503';

export const digestOfContent = (base64: string): string =>
  hash('sha256', Buffer.from(base64, 'base64'), 'hex');

export function attachmentsIn({ runs }: CaseRecord): AttachmentRecord[] {
  const all: AttachmentRecord[] = [];
  for (const { trajectory } of runs)
    for (const { attachments } of trajectory) if (attachments) all.push(...attachments);
  return all;
}

function mapAttachments<Case extends CaseRecord>(
  record: Case,
  change: (attachment: AttachmentRecord) => AttachmentRecord,
): Case {
  const runs = record.runs.map((run) => ({
    ...run,
    trajectory: run.trajectory.map((entry) =>
      entry.attachments ? { ...entry, attachments: entry.attachments.map(change) } : entry,
    ),
  }));
  return { ...record, runs };
}

/** Takes the content out of cases, and gives it apart. */
export function splitContent(records: readonly CaseRecord[]): { cases: CaseRecord[]; contents: string[] } {
  const contents = new Set<string>();
  const takeOut = ({ base64, ...rest }: AttachmentRecord) => {
    if (base64 !== undefined) contents.add(base64);
    return rest;
  };
  const cases = records.map((it) => (attachmentsIn(it).length > 0 ? mapAttachments(it, takeOut) : it));
  return { cases, contents: [...contents] };
}

export class Attachments {
  constructor(private readonly db: Kysely<Tables>) {}

  /** Call within a transaction. The digests are worked out here, so that no sender can choose one. */
  async save(scanId: string, contents: readonly string[]): Promise<void> {
    const rows = contents.map((base64) => ({ digest: digestOfContent(base64), base64 }));
    // In one order, so that two scans cannot deadlock.
    for (const row of rows.sort((a, b) => (a.digest < b.digest ? -1 : 1))) {
      const use = { scan_id: scanId, digest: row.digest };
      if (await this.#usesBy(scanId).where('digest', '=', row.digest).executeTakeFirst()) continue;
      // The update changes nothing. It locks the row against the deletion of another scan.
      await this.db
        .insertInto('attachments')
        .values(row)
        .onConflict((conflict) => conflict.column('digest').doUpdateSet({ digest: row.digest }))
        .execute();
      await this.db.insertInto('scan_attachments').values(use).execute();
    }
  }

  async digestsOf(scanId: string): Promise<string[]> {
    return (await this.#usesBy(scanId).execute()).map(({ digest }) => digest);
  }

  async content(digest: string): Promise<string | undefined> {
    const query = this.db.selectFrom('attachments').select('base64').where('digest', '=', digest);
    return (await query.executeTakeFirst())?.base64;
  }

  /** The case with the content of its attachments. */
  async fill<Case extends CaseRecord>(record: Case): Promise<Case> {
    const contents = new Map<string | undefined, string | undefined>();
    for (const { digest } of attachmentsIn(record))
      if (digest && !contents.has(digest)) contents.set(digest, await this.content(digest));
    if (contents.size === 0) return record;
    return mapAttachments(record, (it) => ({ ...it, base64: contents.get(it.digest) }));
  }

  /** Lets go of a scan's attachments, and deletes those that no scan has. One at a time, since each may be large. */
  async release(scanId: string): Promise<void> {
    const { db } = this;
    await db.deleteFrom('scan_attachments').where('scan_id', '=', scanId).execute();
    const used = db.selectFrom('scan_attachments').select('digest');
    const unused = db.selectFrom('attachments').select('digest').except(used);
    for (const { digest } of await unused.execute()) {
      await db
        .deleteFrom('attachments')
        .where((row) =>
          row('digest', '=', digest).and(row.not(row.exists(used.where('digest', '=', digest)))),
        )
        .execute()
        .catch((error) => {
          // On PostgreSQL: a running scan stored it again while this statement waited.
          if (error.code !== FOREIGN_KEY_VIOLATION) throw error;
        });
    }
  }

  #usesBy(scanId: string) {
    return this.db.selectFrom('scan_attachments').select('digest').where('scan_id', '=', scanId);
  }
}
