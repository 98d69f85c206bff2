// The table of packs that were uploaded to a server, under the same rules as the rest of the schema.
import type { Kysely } from 'kysely';
import { createShelf, type ShelfRow } from './server.ts';

export interface PackTables {
  packs: ShelfRow;
}

export const createPacks = (db: Kysely<unknown>): Promise<void> => createShelf(db, 'packs');
