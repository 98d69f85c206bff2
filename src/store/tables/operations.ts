// The tables of schedules, webhooks and retention, under the same rules as the rest of the schema.
import { type Kysely, sql } from 'kysely';
import { createRepository, type RepositoryRow } from './server.ts';

export interface OperationTables {
  schedules: RepositoryRow;
  webhooks: RepositoryRow;
  deliveries: {
    /** Ids sort by time. */
    id: string;
    webhook_id: string;
    /** When to try next. Null once it has arrived or is given up. */
    due_at: number | null;
    attempts: number;
    /** The JSON that is sent. */
    body: string;
    /** JSON: how the last attempt went. */
    detail: string;
  };
  /** What admins set while the server runs, as JSON. */
  preferences: { name: string; detail: string };
}

/** Holds for a scan that has changed since webhooks were last told of it. */
export const IS_UNANNOUNCED = sql<boolean>`announced_at <> updated_at`;

export async function createOperationTables(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  for (const table of ['schedules', 'webhooks']) await createRepository(db, table);
  await schema
    .createTable('deliveries')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('webhook_id', 'text', (column) =>
      column.notNull().references('webhooks.id').onDelete('cascade'),
    )
    .addColumn('due_at', 'bigint')
    .addColumn('attempts', 'integer', (column) => column.notNull())
    .addColumn('body', 'text', (column) => column.notNull())
    .addColumn('detail', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('deliveries_due').on('deliveries').column('due_at').execute();
  await schema.createIndex('deliveries_in_order').on('deliveries').columns(['webhook_id', 'id']).execute();
  await schema
    .createTable('preferences')
    .addColumn('name', 'text', (column) => column.primaryKey())
    .addColumn('detail', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('scans_unannounced').on('scans').column('id').where(IS_UNANNOUNCED).execute();
}
