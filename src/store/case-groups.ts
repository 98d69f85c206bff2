// How many cases of each kind a scan has. The counts change in the same transaction as the cases, so reading
// them takes no longer for a large scan than for a small one.
import type { Kysely } from 'kysely';
import { digest } from '../text/digest.ts';
import { BulkInsert } from './bulk-insert.ts';
import type { CaseGroup } from './records.ts';
import { decode } from './rows.ts';
import type { Tables } from './schema.ts';

export const KIND = [
  'claim',
  'category',
  'attacker',
  'technique',
  'severity',
  'outcome',
  'blocked',
  'verdicts',
  'failed',
] as const;

/** So many more cases of one kind, or fewer. */
export type GroupChange = Pick<Tables['cases'], (typeof KIND)[number] | 'position'> & { cases?: number };

/** Makes the function that keeps one scan's counts. */
export function groupCounter(db: Kysely<Tables>, scanId: string) {
  const upsert = new BulkInsert((rows: Tables['case_groups'][]) =>
    db
      .insertInto('case_groups')
      .values(rows)
      .onConflict((conflict) =>
        conflict.columns(['scan_id', 'id']).doUpdateSet(({ eb, ref }) => {
          const [known, added] = [ref('case_groups.position'), ref('excluded.position')];
          return {
            cases: eb('case_groups.cases', '+', ref('excluded.cases')),
            position: eb.case().when(added, '<', known).then(added).else(known).end(),
          };
        }),
      ),
  );
  return (transaction: Kysely<Tables>, changes: readonly GroupChange[]) =>
    upsert.run(transaction, summed(scanId, changes));
}

function summed(scan_id: string, changes: readonly GroupChange[]): Tables['case_groups'][] {
  const groups = new Map<string, Tables['case_groups']>();
  for (const change of changes) {
    const { claim, category, attacker, technique, severity, outcome, blocked, position, cases = 1 } = change;
    const { verdicts, failed } = change;
    const rare = `${verdicts && `,"verdicts":${verdicts}`}${failed && `,"failed":${failed}`}`;
    // All but the severity and the outcome are JSON already.
    const kind = `{"claim":${claim},"category":${category},"attacker":${attacker},"technique":${technique},"severity":"${severity}","outcome":"${outcome}","blocked":${blocked === 1}${rare}}`;
    const group = groups.get(kind) ?? { scan_id, id: digest(kind), kind, cases: 0, position };
    group.cases += cases;
    group.position = Math.min(group.position, position);
    groups.set(kind, group);
  }
  return [...groups.values()];
}

export async function readGroups(db: Kysely<Tables>, scanId: string): Promise<CaseGroup[]> {
  const rows = await db
    .selectFrom('case_groups')
    .select(['kind', 'cases'])
    .where('scan_id', '=', scanId)
    .where('cases', '>', 0)
    .orderBy('position')
    .orderBy('id')
    .execute();
  return rows.map(({ kind, cases }) => ({ ...decode<Omit<CaseGroup, 'cases'>>(kind), cases }));
}
