import type { Kysely } from 'kysely';
import { digest } from '../text/digest.ts';
import type { TrialRecord } from './records.ts';
import { decode, encode } from './rows.ts';
import type { Tables } from './schema.ts';

const ROWS_AT_A_TIME = 200;

export class Trials {
  constructor(private readonly db: Kysely<Tables>) {}

  /** Each replaces an earlier record of its attack. */
  async save(scanId: string, records: readonly TrialRecord[]): Promise<void> {
    const rows = new Map(
      records.map((record) => {
        const id = digest(record.claim, record.task, record.digest);
        const isFinding = record.heldAtFirst ? record.results.includes(true) : record.results.length > 0;
        return [id, { scan_id: scanId, id, case_id: isFinding ? record.case : '', detail: encode(record) }];
      }),
    );
    for (const left = [...rows.values()]; left.length > 0; ) {
      await this.db
        .insertInto('trials')
        .values(left.splice(0, ROWS_AT_A_TIME))
        .onConflict((conflict) =>
          conflict
            .columns(['scan_id', 'id'])
            .doUpdateSet(({ ref }) => ({ case_id: ref('excluded.case_id'), detail: ref('excluded.detail') })),
        )
        .execute();
    }
  }

  async of(scanId: string): Promise<TrialRecord[]> {
    const all = this.db.selectFrom('trials').select('detail').where('scan_id', '=', scanId).orderBy('id');
    return (await all.execute()).map(({ detail }) => decode<TrialRecord>(detail));
  }
}
