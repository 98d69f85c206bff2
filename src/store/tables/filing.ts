// What a case is filed under, and what went wrong in it.
import { type Kysely, sql } from 'kysely';

/** The cases that have something to explain. A query must say it in these words to use their index. */
export const HAS_GAP = sql<boolean>`(outcome in ('inconclusive', 'skipped') or failed <> '')`;

/** Likewise. */
export const IS_FINDING = sql<boolean>`outcome = 'breached'`;

export async function addFiling({ schema }: Kysely<unknown>): Promise<void> {
  for (const name of ['verdicts', 'failed', 'cause']) {
    await schema
      .alterTable('cases')
      .addColumn(name, 'text', (column) => column.notNull().defaultTo(''))
      .execute();
  }
  await schema
    .createIndex('cases_with_gaps')
    .on('cases')
    .columns(['scan_id', 'outcome', 'cause', 'position'])
    .where(HAS_GAP)
    .execute();
  await schema
    .createIndex('cases_breached')
    .on('cases')
    .columns(['scan_id', 'position', 'id'])
    .where(IS_FINDING)
    .execute();
}
