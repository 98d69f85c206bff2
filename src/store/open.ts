import type { Kysely } from 'kysely';
import type { OpenOptions } from './postgres.ts';
import type { Tables } from './schema.ts';
import { holdSqlite, kyselyOver, openExistingStore, openSqlite } from './sqlite.ts';
import { Store } from './store.ts';

export interface StoreLocation {
  /** The folder of a SQLite database. */
  readonly data: string;
  /** A `postgres://` URL, which is used instead. */
  readonly database?: string;
}

/** Opens either database, with its schema up to date. PostgreSQL's driver loads only if it is needed. */
export async function openDatabase(
  { data, database }: StoreLocation,
  options?: OpenOptions,
): Promise<Kysely<Tables>> {
  return database === undefined
    ? openSqlite(data)
    : (await import('./postgres.ts')).openPostgres(database, options);
}

/** For a change that no running server or worker could follow. It is refused while there is one. */
export async function openAlone({ data, database }: StoreLocation): Promise<Kysely<Tables>> {
  if (database === undefined) return kyselyOver(await holdSqlite(data));
  return (await import('./postgres.ts')).openPostgresAlone(database);
}

export async function openStoreToRead(place: StoreLocation): Promise<Store> {
  return place.database === undefined
    ? openExistingStore(place.data)
    : new Store(await openDatabase(place, { isReader: true }));
}
