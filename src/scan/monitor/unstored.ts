import type { CaseRecord } from '../../store/records.ts';
import type { AttackerPlan, PlannedCase } from '../plan/attacker-plan.ts';
import { Monitor } from './monitor.ts';
import type { CaseLog } from './verdicts.ts';
import type { Watch } from './watch.ts';

/** Trials are few, and are checked at their end in any case. */
const INTERVAL = 30;

/** Runs cases under the monitor, and stores nothing. One may be listed many times. One that did not run is missing. */
export async function runUnstored(
  watch: Watch,
  attackerPlan: AttackerPlan,
  cases: readonly PlannedCase[],
): Promise<CaseRecord[]> {
  const records = new Map<string, CaseRecord>();
  const log: CaseLog = {
    put: (record) => void records.set(record.id, record),
    held: () => [...records.values()].filter(({ outcome }) => outcome === 'held'),
  };
  const monitor = new Monitor(watch, log, INTERVAL);
  const numbered = cases.map((planned, index) => ({ ...planned, id: String(index) }));
  await monitor.run({ attackerPlan, cases: () => numbered });
  await monitor.finish();
  return cases.flatMap(({ id }, index) => {
    const record = records.get(String(index));
    return record ? { ...record, id } : [];
  });
}
