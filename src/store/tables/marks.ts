// The table of marks on findings, under the same rules as the rest of the schema.
import type { Kysely } from 'kysely';
import type { Severity } from '../../core/task.ts';
import type { Mark } from '../records.ts';

export interface MarkTables {
  marks: {
    target: string;
    case_id: string;
    kind: Mark['kind'];
    /** Of the finding, when it was marked. */
    severity: Severity;
    /** As in the finding's row, when it was marked. Null holds for any. */
    verdicts: string | null;
    /** JSON: a `Mark`. */
    detail: string;
  };
}

export async function createMarks({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable('marks')
    .addColumn('target', 'text', (column) => column.notNull())
    .addColumn('case_id', 'text', (column) => column.notNull())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('severity', 'text', (column) => column.notNull())
    .addColumn('detail', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('marks_key', ['target', 'case_id'])
    .execute();
}
