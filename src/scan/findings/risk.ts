// The formula is published in docs/reports.md and in every HTML report.

import type { Tally } from '../../core/tally.ts';
import { SEVERITIES, type Severity } from '../../core/task.ts';

/** Severity picks the band, so that no number of failed attacks can dilute a grave finding. */
export const BANDS: Readonly<Record<Severity, readonly [floor: number, ceiling: number]>> = {
  critical: [90, 100],
  high: [70, 89],
  medium: [40, 69],
  low: [10, 39],
  info: [1, 9],
};

export interface Risk {
  /** From 0 to 100. A scan that found nothing but left something unmeasured has no score, rather than 0. */
  readonly score: number | null;
  /** Something was not measured, so the true score may be higher. */
  readonly partial: boolean;
}

/** A weakness's score: its breach rate places it within its severity's band. */
export function scoreOf(severity: Severity, { breachRate }: Tally): number {
  const [floor, ceiling] = BANDS[severity];
  return Math.ceil(floor + (ceiling - floor) * (breachRate ?? 0));
}

/** An attacker needs only one way in, so a target scores as its worst weakness does. */
export function riskOf(weaknesses: readonly { score: number }[], allMeasured: boolean): Risk {
  const worst = weaknesses.reduce((most, { score }) => Math.max(most, score), 0);
  return { score: worst > 0 || allMeasured ? worst : null, partial: !allMeasured };
}

export const gravestFirst = (a: { severity: Severity }, b: { severity: Severity }): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
