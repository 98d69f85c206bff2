import type { ScanConfig } from '../config/schema.ts';
import type { Conditions } from '../plan/attacker-plan.ts';
import type { Survey } from '../plan/survey.ts';
import { requestsPerMessage } from '../targets/cost.ts';
import { sum } from './chance.ts';
import { type Reference, rateIn } from './known.ts';

/** In messages. Fewer cannot tell a steady flaw from luck, and more add little unless the tasks are more. */
const TRIALS = { least: 32, most: 300 };

export interface TrialPlan {
  /** The most that trials may cost. */
  readonly requests: number;
  readonly conditions: Conditions;
  /** Left out, a scan is measured against its target's earlier ones. */
  readonly baseline?: Reference;
}

/** Trials may cost as much again as the cases. A sweep asks only what is possible, so its scans make none. */
export function planTrials(
  { flags, baseline, targetName }: ScanConfig,
  conditions: Conditions,
  { cases, requests }: Pick<Survey, 'cases' | 'requests'>,
  attackers: number,
): TrialPlan | undefined {
  if (flags?.sweep) return undefined;
  const perMessage = requestsPerMessage(conditions.cost);
  // Room for one trial of each task and, where there are more attackers, of each old attack that they made.
  const tasks = Math.ceil(cases / attackers);
  const most = Math.max(TRIALS.most, tasks, cases - tasks) * perMessage;
  const usual = Math.max(TRIALS.least * perMessage, Math.min(requests, most));
  // A target that often falls uses that up on lucky findings, and leaves none to confirm a steady one. So it may
  // also have as many trials as its baseline took, which keeps it within twice the cost of the baseline's scan.
  const known = baseline?.reference.findings.filter(({ target }) => target === targetName) ?? [];
  const before = sum(known.flatMap(({ attacks }) => attacks.map(rateIn))).sent * perMessage;
  return {
    requests: Math.min(usual + before, Math.max(2 * tasks * perMessage, most)),
    conditions,
    baseline: baseline?.reference,
  };
}
