// The table of packs that were uploaded to a server, under the same rules as the rest of the schema.
import type { Kysely } from 'kysely';
import { createRepository, type RepositoryRow } from './server.ts';

export interface PackTables {
  packs: RepositoryRow;
}

export const createPacks = (db: Kysely<unknown>): Promise<void> => createRepository(db, 'packs');
