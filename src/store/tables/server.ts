// The tables that only a server uses, under the same rules as the rest of the schema.
import type { Kysely } from 'kysely';

const REPOSITORIES = ['tokens', 'channels', 'adapters', 'targets', 'models', 'prompt_sets'] as const;
export type RepositoryName = (typeof REPOSITORIES)[number] | 'schedules' | 'webhooks' | 'packs';

export interface RepositoryRow {
  id: string;
  name: string;
  created_at: number;
  /** Counts its edits, so that of two made at once, one is refused. */
  revision: number;
  /** JSON: what may be shown. */
  detail: string;
  /** What may not: a token's hash, or ciphertext. */
  hidden: string;
}

export interface ServerTables extends Record<(typeof REPOSITORIES)[number], RepositoryRow> {
  adapter_versions: { adapter_id: string; version: number; detail: string; hidden: string };
  /** A scan that the server runs. The row comes before the scan's own. */
  jobs: {
    scan_id: string;
    /** 1 until the scan ends or is aborted. A restart leaves it so. */
    wanted: number;
    detail: string;
    /** Ciphertext: all that it takes to run the scan. Empty once nothing is left to resume. */
    hidden: string;
  };
  /** Ids sort by time. */
  audit: { id: string; detail: string };
  /** One row of ciphertext, by which a wrong key is noticed at the start. */
  key_check: { id: number; hidden: string };
}

const withContent = ({ schema }: Kysely<unknown>, table: string) =>
  schema
    .createTable(table)
    .addColumn('detail', 'text', (column) => column.notNull())
    .addColumn('hidden', 'text', (column) => column.notNull());

export const createRepository = (db: Kysely<unknown>, table: string): Promise<void> =>
  withContent(db, table)
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('name', 'text', (column) => column.notNull().unique())
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('revision', 'integer', (column) => column.notNull())
    .execute();

export async function createServerTables(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  for (const table of REPOSITORIES) await createRepository(db, table);
  for (const table of ['tokens', 'channels'])
    await schema.createIndex(`${table}_by_hash`).on(table).column('hidden').execute();
  await withContent(db, 'adapter_versions')
    .addColumn('adapter_id', 'text', (column) =>
      column.notNull().references('adapters.id').onDelete('cascade'),
    )
    .addColumn('version', 'integer', (column) => column.notNull())
    .addPrimaryKeyConstraint('adapter_versions_key', ['adapter_id', 'version'])
    .execute();
  await withContent(db, 'jobs')
    .addColumn('scan_id', 'text', (column) => column.primaryKey())
    .addColumn('wanted', 'integer', (column) => column.notNull())
    .execute();
  await schema
    .createTable('audit')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('detail', 'text', (column) => column.notNull())
    .execute();
  await schema
    .createTable('key_check')
    .addColumn('id', 'integer', (column) => column.primaryKey())
    .addColumn('hidden', 'text', (column) => column.notNull())
    .execute();
}
