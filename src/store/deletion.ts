import type { Kysely } from 'kysely';
import { Attachments } from './attachments.ts';
import { caseRanges } from './case-ranges.ts';
import { isAlive } from './owner.ts';
import { encode } from './rows.ts';
import type { Tables } from './schema.ts';

/** In place of a process. Whoever owned the scan can write no more. */
const BEING_DELETED = 'deletion';
/** Of a scan that cannot be resumed here, which one that is running can be only while it is pushed. */
const NO_IDENTITY = encode({});
/** Node ends any request after five minutes. */
const LONGEST_PUSH_MS = 10 * 60_000;

/** Deletes a scan in short steps, so that others can write meanwhile. Until it is gone, it says why it is partial. */
export async function deleteScan(db: Kysely<Tables>, id: string, signal?: AbortSignal): Promise<void> {
  await db
    .updateTable('scans')
    .set(({ ref }) => ({
      owner: BEING_DELETED,
      status: 'interrupted',
      stop_reason: encode('It is being deleted.'),
      identity: NO_IDENTITY,
      announced_at: ref('updated_at'),
    }))
    .where('id', '=', id)
    .execute();
  await db.deleteFrom('jobs').where('scan_id', '=', id).execute();
  const cases = db.deleteFrom('cases').where('scan_id', '=', id);
  for await (const range of caseRanges(db, id)) {
    if (signal?.aborted) return;
    await cases.where(range).execute();
  }
  await new Attachments(db).release(id);
  await db.deleteFrom('scans').where('id', '=', id).execute();
}

/** The scans whose deletion was cut off, or whose push was. */
export async function halfScans(db: Kysely<Tables>): Promise<string[]> {
  const rows = await db
    .selectFrom('scans')
    .select(['id', 'owner', 'updated_at'])
    .where((row) =>
      row('owner', '=', BEING_DELETED).or(row.and({ status: 'running', identity: NO_IDENTITY })),
    )
    .execute();
  // A push has no heartbeat, so a short silence may be only a slow sender.
  const isLeft = ({ owner, updated_at }: (typeof rows)[number]) =>
    owner === BEING_DELETED || !isAlive(owner, Date.now()) || Date.now() - updated_at > LONGEST_PUSH_MS;
  return rows.filter(isLeft).map(({ id }) => id);
}
