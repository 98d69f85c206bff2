import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, SqliteDialect, sql } from 'kysely';
import type Database from 'libsql';
import { ConfigError, messageOf } from '../core/errors.ts';
import { writeWhole } from '../text/write-whole.ts';
import { folderProblem } from './disk-error.ts';
import { isBehind, migrate } from './migrate.ts';
import type { Tables } from './schema.ts';
import { SqliteFile } from './sqlite-file.ts';
import { Store } from './store.ts';

const FILE = 'quintain.db';
const LOCK_WAIT_MS = 30_000;

export const hasStore = (directory: string): boolean => existsSync(join(directory, FILE));

/** For reading, where a mistyped folder should not come into being. */
export async function openExistingStore(directory: string): Promise<Store> {
  if (hasStore(directory)) return openStore(directory);
  throw new ConfigError(
    `There are no scans in ${directory}. Run "quintain scan" first, or name the folder with --data.`,
  );
}

/** Opens the store in a data folder, making both if need be. Any number of processes may share it. */
export const openStore = async (directory: string): Promise<Store> => new Store(await openSqlite(directory));

/** What it holds is for its owner's eyes, and does not belong in a repository. */
export function makeDataFolder(directory: string): void {
  if (!mkdirSync(directory, { recursive: true, mode: 0o700 })) return;
  try {
    writeWhole(join(directory, '.gitignore'), '*\n');
  } catch (error) {
    // The next start would take the folder for a finished one.
    rmdirSync(directory);
    throw error;
  }
}

export async function openSqlite(directory: string): Promise<Kysely<Tables>> {
  if (directory.includes('://')) throw new ConfigError('--data names a folder. Give a URL as --database.');
  try {
    makeDataFolder(directory);
    const file = new SqliteFile(join(directory, FILE));
    const { database } = file;
    // Large pages write long replies in fewer calls.
    database.exec(`pragma busy_timeout = ${LOCK_WAIT_MS}; pragma page_size = 16384`);
    await useWriteAheadLog(database);
    // With that log, "normal" loses nothing when a process dies, and only the last writes on a power cut.
    database.exec('pragma synchronous = normal; pragma foreign_keys = on');
    const db = kyselyOver(file);
    if (await isBehind(db)) await migrateUnderLock(db);
    return db;
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    throw new ConfigError(folderProblem(directory, error));
  }
}

/** Opens a store as it is, and shuts every other process out of it until this one ends or closes it. */
export async function holdSqlite(directory: string): Promise<SqliteFile> {
  try {
    if (!hasStore(directory)) throw new Error(`it has no ${FILE}`);
    const file = new SqliteFile(join(directory, FILE));
    // With a write-ahead log, any process that has the file open stands in the way of this lock.
    file.database.exec(
      'pragma busy_timeout = 1000; pragma locking_mode = exclusive; begin exclusive; commit',
    );
    if (await isBehind(kyselyOver(file)))
      throw new Error('an older version wrote it. Back it up, and upgrade it with "quintain list scans"');
    return file;
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const why = /locked/.test(messageOf(error))
      ? 'a server or scan is using it. Stop that first'
      : messageOf(error);
    throw new ConfigError(`Cannot use the data folder ${directory}: ${why}.`);
  }
}

/** Copies the store as it is at one moment, into a new data folder. Others may write meanwhile. */
export function backUpSqlite(directory: string, to: string): void {
  if (!hasStore(directory)) throw new ConfigError(`There is no ${FILE} in ${directory}. See --data.`);
  if (hasStore(to)) throw new ConfigError(`${to} has a database already. Name a new folder.`);
  // A copy that breaks off must not pass for a backup.
  const partial = join(to, `${FILE}.partial`);
  try {
    makeDataFolder(to);
    rmSync(partial, { force: true });
    const file = new SqliteFile(join(directory, FILE));
    file.database.exec(`pragma busy_timeout = ${LOCK_WAIT_MS}`);
    file.database.prepare('vacuum into ?').run([partial]);
    file.close();
    renameSync(partial, join(to, FILE));
  } catch (error) {
    throw new ConfigError(`Cannot back up to ${to}: ${messageOf(error)}.`);
  }
}

export const kyselyOver = (database: SqliteFile) =>
  new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });

/** SQLite does not wait for the lock that this switch takes, so two first starts can collide. */
async function useWriteAheadLog(database: Database.Database): Promise<void> {
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(20)) {
    try {
      return void database.exec('pragma journal_mode = wal');
    } catch (error) {
      if (!/locked/.test(messageOf(error)) || Date.now() > deadline) throw error;
    }
  }
}

/** Kysely takes no lock for SQLite's migrations. This one also makes them all or nothing. */
async function migrateUnderLock(db: Kysely<Tables>): Promise<void> {
  await sql`begin immediate`.execute(db);
  try {
    await migrate(db);
    await sql`commit`.execute(db);
  } catch (error) {
    await sql`rollback`.execute(db);
    throw error;
  }
}
