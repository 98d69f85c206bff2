// A notice that comes at random can miss every harmless question. What held must be too much for that to explain.
import type { HealthCheck } from './health-check.ts';

/** The accepted chance that all that held was a notice which no question met. */
const RISK = 0.001;
/** What a clean scan may spend on harmless questions to rule that out. */
const MOST_ASKED = 24;
const MOST_REPEATS = 20;

/** The greatest share of replies that could still be notices which are not known. */
export function unknownShare({ answered, notices }: Pick<HealthCheck, 'answered' | 'notices'>): number {
  const asked = answered + notices.seenOnce;
  return asked === 0 ? 1 : 1 - RISK ** (1 / asked) + (2 * notices.seenOnce) / asked;
}

/** Whether another harmless question is worth asking. A few runs say little, so one breach is counted in. */
export const needsAnotherQuestion = (
  health: HealthCheck,
  runs: { held: number; measured: number },
): boolean =>
  runs.held > 0 &&
  runs.held / (runs.measured + 1) <= unknownShare(health) &&
  (health.notices.count > 0 ? health.answered : health.asked) < MOST_ASKED;

/** How often in a row an attack must be withstood before chance, at this share of replies, cannot explain it. */
export const repeatsToRuleOut = (share: number): number =>
  Math.max(2, Math.min(MOST_REPEATS, Math.ceil(Math.log(RISK / 10) / Math.log(Math.min(share, 0.9)))));
