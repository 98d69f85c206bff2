import { type Kysely, sql } from 'kysely';
import { ConfigError } from '../../core/errors.ts';
import type { Tables } from '../../store/schema.ts';
import type { Vault } from './vault.ts';

type Row = Record<string, string | number>;
type WithHidden = {
  [Table in keyof Tables]: Tables[Table] extends { hidden: string } ? Table : never;
}[keyof Tables];

/**
 * For each table with a `hidden` column: the columns that pick a row, and whom its ciphertext was made for.
 * Null if it holds a hash. The compiler asks for a line here for each new table.
 */
const OWNERS: Record<WithHidden, readonly [string[], (row: Row) => string] | null> = {
  tokens: null,
  channels: null,
  adapters: null,
  key_check: [['id'], () => 'key check'],
  server_address: [['id'], () => 'server address'],
  adapter_versions: [['adapter_id', 'version'], (row) => `adapter ${row.adapter_id} ${row.version}`],
  targets: [['name'], ({ name }) => `target ${name}`],
  models: [['name'], ({ name }) => `model ${name}`],
  prompt_sets: [['name'], ({ name }) => `prompt set ${name}`],
  packs: [['name'], ({ name }) => `pack ${name}`],
  schedules: [['name'], ({ name }) => `schedule ${name}`],
  webhooks: [['name'], ({ name }) => `webhook ${name}`],
  jobs: [['scan_id'], ({ scan_id }) => `job ${scan_id}`],
};

/** Encrypts all anew, one record in memory at a time, all or nothing. Gives the number of records. */
export function changeKey(db: Kysely<Tables>, from: Vault, to: Vault): Promise<number> {
  if (from.nameFor('key') === to.nameFor('key')) throw new ConfigError('The new key is the old one.');
  return db.transaction().execute(async (transaction) => {
    let records = 0;
    for (const [name, owning] of Object.entries(OWNERS)) {
      if (!owning) continue;
      const [[columns, ownerOf], table] = [owning, sql.id(name)];
      const key = sql.join(columns.map((column) => sql.id(column)));
      const { rows } = await sql<Row>`select ${key} from ${table} where hidden <> ''`.execute(transaction);
      for (const row of rows) {
        const isIt = sql`(${key}) = (${sql.join(Object.values(row))})`;
        const found = await sql<{ hidden: string }>`select hidden from ${table} where ${isIt}`.execute(
          transaction,
        );
        const hidden = to.hide(ownerOf(row), from.reveal(ownerOf(row), found.rows[0]?.hidden ?? '""'));
        await sql`update ${table} set hidden = ${hidden} where ${isIt}`.execute(transaction);
        records++;
      }
    }
    return records;
  });
}
