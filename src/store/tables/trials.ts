// The trials of findings, and the kind of evidence that a mark is about.
import { type Kysely, sql } from 'kysely';

export interface TrialTables {
  trials: {
    scan_id: string;
    /** A digest of the task and the attack. */
    id: string;
    /** The breached case whose attack it is. Empty with no trials, and for an old attack that has only held. */
    case_id: string;
    /** JSON: a `TrialRecord`. */
    detail: string;
  };
}

export async function createTrials(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema
    .createTable('trials')
    .addColumn('scan_id', 'text', (column) => column.notNull().references('scans.id').onDelete('cascade'))
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('case_id', 'text', (column) => column.notNull())
    .addColumn('detail', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('trials_key', ['scan_id', 'id'])
    .execute();
  await schema.createIndex('trials_by_case').on('trials').columns(['scan_id', 'case_id']).execute();

  await schema.alterTable('marks').addColumn('verdicts', 'text').execute();
  // Leaks were not yet filed apart, so a mark on one holds for any evidence. Other marks hold for no leak.
  await sql`update marks set verdicts = '' where not exists (
    select 1 from cases join scans on scans.id = cases.scan_id
    where scans.target = marks.target and cases.id = marks.case_id and cases.detail like '%"quote":"[[%'
  )`.execute(db);
}
