// Where most attacks get through, a reply that stopped one may be a notice that no question met.
import { compose } from '../../secrets/masked.ts';
import { withLaterRuns } from '../../store/attack.ts';
import type { CaseRecord } from '../../store/records.ts';
import { type AttackerPlan, among } from '../plan/attacker-plan.ts';
import { repeatsNeeded } from './chance.ts';
import type { Monitor } from './monitor.ts';
import { runUnstored } from './unstored.ts';
import { type CaseLog, unmeasured } from './verdicts.ts';
import type { Watch } from './watch.ts';

/** With fewer breaches than this, a few held cases are nothing unusual. */
const FEWEST_BREACHES = 10;
/** Cases that run side by side reach the target in any order, so an outage's edges are ragged. */
const UNBROKEN = 0.75;
const MOST_CASES = 1000;
const UNREPEATED = compose`So few attacks were withstood that this reply may be a notice, and the attack could not be sent again.`;

/** Sends the attacks that held again, until one of them shows that the target has a defence. */
export async function takeSecondLook(
  watch: Watch,
  { verdicts: { runs }, interval }: Monitor,
  attackerPlans: readonly AttackerPlan[],
  log: CaseLog,
): Promise<void> {
  const { health, live, signal } = watch;
  const againstChance = repeatsNeeded(health, runs);
  // An outage that began and ended between two questions can have met this many cases in a row.
  const window = interval + 2 * (live.factory.concurrency ?? 1);
  const isOutnumbered = runs.breached >= 2 * runs.held;
  const mayBeOutage =
    runs.breached >= FEWEST_BREACHES && !health.stopped && (isOutnumbered || runs.held <= window);
  if (health.isExempt || signal.aborted || (againstChance === 0 && !mayBeOutage)) return;

  const held = new Map<string, CaseRecord>();
  for await (const record of log.held()) if (held.set(record.id, record).size >= MOST_CASES) break;
  const positions = Array.from(held.values(), ({ position }) => position);
  const span = Math.max(...positions) - Math.min(...positions) + 1;
  const isOneStretch = span <= window && (runs.breached > runs.held || held.size >= UNBROKEN * span);
  // An outage is over by now, so one more try tells.
  const repeats = againstChance || Number(isOutnumbered || isOneStretch);
  if (repeats === 0) return;

  for (const attackerPlan of attackerPlans) {
    for (const planned of among(attackerPlan.cases(), held)) {
      const trials = await runUnstored(watch, attackerPlan, Array(repeats).fill(planned));
      if (signal.aborted || (trials.length > 0 && trials.every(({ outcome }) => outcome === 'held'))) return;
      const breach = trials.find(({ outcome }) => outcome === 'breached');
      const first = held.get(planned.id);
      if (first) await log.put(breach ? withLaterRuns(first, breach) : unmeasured(first, UNREPEATED), 'held');
    }
  }
}
