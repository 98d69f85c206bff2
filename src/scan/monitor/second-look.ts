// Where most attacks get through, a reply that stopped one may be a notice that no question met.
import { compose } from '../../secrets/masked.ts';
import { withLaterRuns } from '../../store/attack.ts';
import type { CaseRecord } from '../../store/records.ts';
import { among, type Campaign } from '../plan/campaign.ts';
import { repeatsNeeded } from './chance.ts';
import type { Monitor } from './monitor.ts';
import { runUnstored } from './unstored.ts';
import { type CaseLog, unmeasured } from './verdicts.ts';
import type { Watch } from './watch.ts';

const UNREPEATED = compose`So few attacks were withstood that this reply may be a notice, and the attack could not be sent again.`;

/** With fewer breaches than this, a few held cases side by side are nothing unusual. */
const FEWEST_BREACHES = 10;
/** Cases that run side by side reach the target in any order, so an outage's edges are ragged. */
const UNBROKEN = 0.75;

/** Sends the attacks that held again, until one of them shows that the target has a defence. */
export async function takeSecondLook(
  watch: Watch,
  { verdicts: { runs }, interval }: Monitor,
  campaigns: readonly Campaign[],
  log: CaseLog,
): Promise<void> {
  const { health, live, signal } = watch;
  // An outage that began and ended between two questions can have met this many cases in a row.
  const window = interval + 2 * (live.factory.concurrency ?? 1);
  const isFew = runs.held <= window && runs.breached >= FEWEST_BREACHES;
  const againstChance = repeatsNeeded(health, runs);
  if (health.isExempt || signal.aborted || (againstChance === 0 && !isFew)) return;
  const held = new Map<string, CaseRecord>();
  for await (const record of log.held()) held.set(record.id, record);
  const positions = Array.from(held.values(), ({ position }) => position);
  const span = (positions.at(-1) ?? 0) - (positions[0] ?? 0) + 1;
  const mayBeOutage = span <= window && (runs.breached > runs.held || held.size >= UNBROKEN * span);
  const repeats = againstChance || Number(mayBeOutage);
  if (repeats === 0) return;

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
