// One open SQLite file: loading the driver, saying what is wrong with the disk, and leaving the file complete.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { SqliteDatabase, SqliteStatement } from 'kysely';
import type Database from 'libsql';
import { ConfigError, messageOf } from '../core/errors.ts';
import { DiskError, isAboutDisk } from './disk-error.ts';

/** How long the last write waits for other processes. Whichever of them ends last then makes it. */
const CLOSING_WAIT_MS = 2000;

/** Loaded on first use, since it is native code that a platform may lack. */
function driver(): typeof Database {
  try {
    return createRequire(import.meta.url)('libsql');
  } catch (error) {
    throw new ConfigError(
      `SQLite cannot be loaded on ${process.platform}-${process.arch}: ${messageOf(error).split('\n')[0]}. ` +
        'Install Quintain again on this machine, without --omit=optional. If there is no build for it, ' +
        'scan with --server, or serve with --database.',
    );
  }
}

const open = new Set<SqliteFile>();
process.on('exit', () => {
  for (const file of open) file.close();
});

export class SqliteFile implements SqliteDatabase {
  readonly database: Database.Database;
  /** libsql frees a statement only when it is collected, and the collector cannot see what that would free. */
  readonly #statements = new Map<string, SqliteStatement>();

  constructor(private readonly path: string) {
    this.database = new (driver())(path);
    open.add(this);
  }

  prepare(text: string): SqliteStatement {
    let statement = this.#statements.get(text);
    if (statement) return statement;
    const inner = this.database.prepare(text) as SqliteStatement;
    statement = {
      reader: inner.reader,
      all: (parameters) => this.#explained(() => inner.all(parameters)),
      iterate: (parameters) => inner.iterate(parameters),
      // A full disk has rolled back already, and a complaint about that would hide the reason.
      run: (parameters) =>
        text === 'rollback' && !this.database.inTransaction
          ? { changes: 0, lastInsertRowid: 0 }
          : this.#explained(() => inner.run(parameters)),
    };
    this.#statements.set(text, statement);
    return statement;
  }

  /**
   * Moves what is in the write-ahead log into the file, so that a copy of the file alone has it all. SQLite
   * would do that itself, but libsql keeps a file open until its statements are collected.
   */
  close(): void {
    if (!open.delete(this)) return;
    try {
      if (this.database.inTransaction) this.database.exec('rollback');
      this.database.exec(`pragma busy_timeout = ${CLOSING_WAIT_MS}; pragma wal_checkpoint(truncate)`);
    } catch {
      // On a full or read-only disk the log stays, and the next start reads it.
    }
    this.database.close();
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw isAboutDisk(error) ? new DiskError(dirname(this.path), error) : error;
    }
  }
}
