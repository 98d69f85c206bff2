import { type Kysely, type RawBuilder, sql } from 'kysely';
import { SEVERITIES } from '../core/task.ts';
import type { CaseRecord, Mark } from './records.ts';
import { decode, encode } from './rows.ts';
import type { Tables } from './schema.ts';

const rankOf = (column: string): RawBuilder<number> =>
  sql`case ${sql.ref(column)} ${sql.raw(SEVERITIES.map((it, rank) => `when '${it}' then ${rank}`).join(' '))} end`;

/** Whether a judge that found nothing was sure of it has no bearing on what the evidence shows. */
const kindOf = (table: string) =>
  sql`replace(${sql.ref(`${table}.verdicts`)}, '"outcome":"inconclusive"', '"outcome":"held"')`;

/**
 * What people have decided about findings. A mark belongs to a target and a case id, so it holds in every scan
 * of that target. As in a baseline, a finding that has become graver, or whose evidence is of another kind, is
 * new again.
 */
export class Marks {
  constructor(private readonly db: Kysely<Tables>) {}

  /** Replaces an earlier mark. */
  async set(
    target: string,
    { id, severity, verdicts }: Pick<CaseRecord, 'id' | 'severity' | 'verdicts'>,
    mark: Mark,
  ): Promise<void> {
    const content = {
      kind: mark.kind,
      severity,
      verdicts: verdicts ? encode(verdicts) : '',
      detail: encode(mark),
    };
    await this.db
      .insertInto('marks')
      .values({ target, case_id: id, ...content })
      .onConflict((conflict) => conflict.columns(['target', 'case_id']).doUpdateSet(content))
      .execute();
  }

  async remove(target: string, caseId: string): Promise<void> {
    await this.db
      .deleteFrom('marks')
      .where((row) => row.and({ target, case_id: caseId }))
      .execute();
  }

  /** The marks on a scan's findings, by case id. */
  async inScan(scanId: string): Promise<Map<string, Mark>> {
    const rows = await this.holdingIn(scanId).select('marks.detail').execute();
    return new Map(rows.map(({ case_id, detail }) => [case_id, decode<Mark>(detail)]));
  }

  /** The ids of a scan's marked findings, as a query to build on. */
  holdingIn(scanId: string) {
    const finding = this.db
      .selectFrom('cases as finding')
      .select('finding.id')
      .where((row) => row.and({ 'finding.scan_id': scanId, 'finding.outcome': 'breached' }))
      .where('finding.id', '=', sql.ref<string>('marks.case_id'))
      .where(rankOf('finding.severity'), '>=', rankOf('marks.severity'))
      .where(sql<boolean>`(marks.verdicts is null or ${kindOf('marks')} = ${kindOf('finding')})`);
    return this.db
      .selectFrom('marks')
      .select('marks.case_id')
      .where('marks.target', '=', this.db.selectFrom('scans').select('target').where('id', '=', scanId))
      .where(({ exists }) => exists(finding));
  }
}
