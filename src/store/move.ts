// The tables and their columns are read from the SQLite file itself, so none can be left out.
import { hash } from 'node:crypto';
import { CompiledQuery, type Kysely, sql } from 'kysely';
import type Database from 'libsql';
import { ConfigError, messageOf } from '../core/errors.ts';
import { bringUpToDate, connectPostgres } from './postgres.ts';
import type { Tables } from './schema.ts';
import { holdSqlite } from './sqlite.ts';

/** PostgreSQL takes 65,535 parameters. */
const BATCH = { rows: 200, characters: 2_000_000 };
const ROWS_PER_FETCH = 50;

type Row = unknown[];

/** The same for the same rows, in any order. */
class Checksum {
  rows = 0;
  sum = 0n;

  add(row: Row): void {
    this.rows++;
    this.sum += BigInt(`0x${hash('sha256', JSON.stringify(row), 'hex')}`);
  }
}

/** Copies a data folder's database into an empty PostgreSQL, all or nothing, and gives each table's rows. */
export async function moveToPostgres(directory: string, url: string): Promise<Map<string, number>> {
  const source = await holdSqlite(directory);
  try {
    const db = await connectPostgres(url, async (db) => {
      // First, so that another program's database is left as it was.
      await requireEmpty(db);
      await bringUpToDate(db);
    });
    return await db
      .transaction()
      .execute((transaction) => copyAll(source.database, transaction))
      .catch((error) => {
        throw new ConfigError(
          `The move failed: ${messageOf(error)}. The folder is as it was, so run it again.`,
        );
      })
      .finally(() => db.destroy());
  } finally {
    source.close();
  }
}

const holdsData = (table: string) => !/^(sqlite_|kysely_migration)/.test(table);

async function requireEmpty(db: Kysely<Tables>): Promise<void> {
  const tables = sql<{
    name: string;
  }>`select tablename as name from pg_tables where schemaname = current_schema()`;
  for (const { name } of (await tables.execute(db)).rows) {
    if (holdsData(name) && (await sql`select 1 from ${sql.id(name)} limit 1`.execute(db)).rows.length > 0) {
      throw new Error(`its table "${name}" has rows. Give an empty database, which no server has started on`);
    }
  }
}

async function copyAll(source: Database.Database, db: Kysely<Tables>): Promise<Map<string, number>> {
  // In the order of their making, in which a table follows those that it refers to.
  const listed = source.prepare("select name from sqlite_master where type = 'table' order by rowid");
  const tables = (listed.raw().all() as string[][]).flat().filter(holdsData);
  // A server that starts meanwhile waits, and then finds all or nothing.
  await sql`lock table ${sql.join(tables.map((it) => sql.id(it)))} in access exclusive mode`.execute(db);
  await requireEmpty(db);
  const moved = new Map<string, number>();
  for (const table of tables) {
    const select = source.prepare(`select * from "${table}"`).raw();
    const columns = select
      .columns()
      .map(({ name }) => `"${name}"`)
      .join();
    const sent = await insertAll(
      db,
      `insert into "${table}" (${columns})`,
      select.iterate([]) as Iterable<Row>,
    );
    const stored = await checksumOf(db, `select ${columns} from "${table}"`);
    const [[rows]] = source.prepare(`select count(*) from "${table}"`).raw().all() as [[number]];
    if (stored.rows !== rows || stored.sum !== sent.sum)
      throw new Error(`the table "${table}" reads back differently`);
    await sql`analyze ${sql.id(table)}`.execute(db);
    moved.set(table, rows);
  }
  return moved;
}

async function insertAll(db: Kysely<Tables>, insert: string, rows: Iterable<Row>): Promise<Checksum> {
  const checksum = new Checksum();
  const batch: Row[] = [];
  let characters = 0;
  const flush = async () => {
    let place = 0;
    const values = batch.map((row) => `(${row.map(() => `$${++place}`)})`);
    characters = 0;
    if (place > 0)
      await db.executeQuery(CompiledQuery.raw(`${insert} values ${values}`, batch.splice(0).flat()));
  };
  for (const row of rows) {
    checksum.add(row);
    for (const value of row) characters += String(value).length;
    if (batch.push(row) >= BATCH.rows || characters >= BATCH.characters) await flush();
  }
  await flush();
  return checksum;
}

async function checksumOf(db: Kysely<Tables>, select: string): Promise<Checksum> {
  const checksum = new Checksum();
  const run = (text: string) => db.executeQuery<object>(CompiledQuery.raw(text));
  await run(`declare stored no scroll cursor for ${select}`);
  for (let fetched = ROWS_PER_FETCH; fetched === ROWS_PER_FETCH; ) {
    const { rows } = await run(`fetch ${ROWS_PER_FETCH} from stored`);
    for (const row of rows) checksum.add(Object.values(row));
    fetched = rows.length;
  }
  await run('close stored');
  return checksum;
}
