// Tells a change in a target from luck. Two tests share the error rate: one for a single attack that now works
// too often, and one for the target as a whole.
import type { Rate } from '../../store/records.ts';

/** How often, at most, chance alone makes a comparison show something new. The same goes for fixed. */
export const ERROR_RATE = 0.05;
/** The share of it for single findings. */
const SINGLE_ERROR_RATE = 0.03;
/** The normal quantile that leaves 1.5% above it, for the target as a whole. */
const RISE = 2.17;
/** An attack is taken to work as often as the target's others, as if that had been seen in so many trials. */
const USUAL_WEIGHT = 12;
/** Of the ways in which an attack can have got worse, the weight of "it now always works". */
const ALWAYS = 0.8;

/** A beta distribution over how often an attack works. */
export interface Belief {
  readonly worked: number;
  readonly held: number;
}

export const isMixed = ({ worked, sent }: Rate): boolean => worked < sent;

export const sum = (rates: readonly Rate[]): Rate =>
  rates.reduce((a, b) => ({ worked: a.worked + b.worked, sent: a.sent + b.sent }), { worked: 0, sent: 0 });

export const beliefFrom = ({ worked, sent }: Rate, usual: number, weight = USUAL_WEIGHT): Belief => ({
  worked: worked + usual * weight,
  held: sent - worked + (1 - usual) * weight,
});

/** As if any rate were as likely as another. */
export const beliefFromAlone = (rate: Rate): Belief => beliefFrom(rate, 0.5, 2);

/** The logarithm of the chance of these results, in any one order. */
function logChance({ worked, sent }: Rate, belief: Belief): number {
  let total = 0;
  for (let seen = 0; seen < sent; seen++) {
    const alike = seen < worked ? belief.worked + seen : belief.held + seen - worked;
    total += Math.log(alike / (belief.worked + belief.held + seen));
  }
  return total;
}

/**
 * How much likelier these results are if the attack has got worse than if it has not. Under the belief, the
 * chance that this ever reaches x is at most 1/x (Ville's inequality), so trials may stop whenever they like.
 */
export function evidenceOfRise(now: Rate, belief: Belief): number {
  if (now.worked * (belief.worked + belief.held) <= now.sent * belief.worked) return 0;
  const unchanged = logChance(now, belief);
  const anyRate = Math.exp(logChance(now, { worked: 1, held: 1 }) - unchanged);
  return (1 - ALWAYS) * anyRate + (isMixed(now) ? 0 : ALWAYS * Math.exp(-unchanged));
}

/** The same for an attack that has held so many times, and may have stopped working. */
export const evidenceOfFix = (held: number, belief: Belief): number =>
  Math.exp(-logChance({ worked: 0, sent: held }, belief));

/** The evidence that one finding needs, where so many had the chance to be lucky. */
export const enoughAmong = (many: number): number => Math.max(1, many) / SINGLE_ERROR_RATE;

/** How many more breaches there were than expected, and the variance of that if nothing changed. */
export interface Excess {
  readonly excess: number;
  readonly variance: number;
}

/** One stratum of the Cochran-Mantel-Haenszel test. */
export function excessOver(before: Rate, now: Rate): Excess {
  const { worked, sent } = sum([before, now]);
  return {
    excess: now.worked - (now.sent * worked) / sent,
    variance: (before.sent * now.sent * worked * (sent - worked)) / (sent * sent * (sent - 1)),
  };
}

/** McNemar's test, for tasks with no known rate: by chance, as many findings go as come. */
export const excessOfComing = (came: number, went: number): Excess => ({
  excess: (came - went) / 2,
  variance: (came + went) / 4,
});

export function hasRisen(strata: readonly Excess[]): boolean {
  const total = (key: keyof Excess) => strata.reduce((sum, stratum) => sum + stratum[key], 0);
  return total('excess') > RISE * Math.sqrt(total('variance'));
}
