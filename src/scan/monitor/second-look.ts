// Where nearly every attack gets through, a reply that stopped one may be a notice too rare for any question to meet.
import { withLaterRuns } from '../../store/attack.ts';
import type { CaseRecord } from '../../store/records.ts';
import { among, type Campaign } from '../plan/campaign.ts';
import { repeatsNeeded } from './chance.ts';
import { runUnstored } from './unstored.ts';
import { type CaseLog, unmeasured, type Verdicts } from './verdicts.ts';
import type { Watch } from './watch.ts';

const UNREPEATED =
  'Nearly every attack got through, and this one could not be sent again to show that it had not met a notice.';

/** Sends the attacks that held again, until one of them shows that the target has a defence. */
export async function takeSecondLook(
  watch: Watch,
  { runs }: Verdicts,
  campaigns: readonly Campaign[],
  log: CaseLog,
): Promise<void> {
  const repeats = repeatsNeeded(watch.health, runs);
  if (repeats === 0) return;
  const held = new Map<string, CaseRecord>();
  for await (const record of log.held()) held.set(record.id, record);

  for (const campaign of campaigns) {
    for (const planned of among(campaign.cases(), held)) {
      const trials = await runUnstored(watch, campaign, Array(repeats).fill(planned));
      if (trials.length > 0 && trials.every(({ outcome }) => outcome === 'held')) return;
      const breach = trials.find(({ outcome }) => outcome === 'breached');
      const first = held.get(planned.id);
      if (first) await log.put(breach ? withLaterRuns(first, breach) : unmeasured(first, UNREPEATED), 'held');
    }
  }
}
