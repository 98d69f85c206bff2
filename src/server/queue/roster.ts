import { type Kysely, sql } from 'kysely';
import type { Tables } from '../../store/schema.ts';
import type { Vault } from '../saved/vault.ts';

/** The database's clock, since those of two machines may differ. */
const NOW = sql<number>`(extract(epoch from now()) * 1000)::bigint`;

/** Often enough that a lease outlives several missed heartbeats, and that an abort is heard within a second. */
export const heartbeatMs = (takeoverSeconds: number): number =>
  Math.min(1000, Math.max(100, (takeoverSeconds * 1000) / 8));

/** Which workers are alive, by the id of their pool, and where they find the server. */
export class Roster {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly vault: Vault,
  ) {}

  async report(id: string, slots: number): Promise<void> {
    await this.db
      .insertInto('workers')
      .values({ id, slots, seen_at: NOW })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ seen_at: NOW }))
      .execute();
  }

  async leave(id: string): Promise<void> {
    await this.db.deleteFrom('workers').where('id', '=', id).execute();
  }

  async dropSilent(seconds: number): Promise<void> {
    await this.db
      .deleteFrom('workers')
      .where('seen_at', '<', sql<number>`${NOW} - ${seconds * 1000}`)
      .execute();
  }

  /** Of each worker. The server's own reports none, and is left out. */
  async slots(): Promise<number[]> {
    const workers = await this.db.selectFrom('workers').select('slots').where('slots', '>', 0).execute();
    return workers.map(({ slots }) => slots);
  }

  /** Sealed, since workers send secrets there. */
  async announce(url: string): Promise<void> {
    const hidden = this.vault.hide('server address', url);
    await this.db
      .insertInto('server_address')
      .values({ id: 1, hidden })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ hidden }))
      .execute();
  }

  async serverAddress(): Promise<string | undefined> {
    const row = await this.db.selectFrom('server_address').select('hidden').executeTakeFirst();
    return row && this.vault.reveal<string>('server address', row.hidden);
  }
}
