import type { ScanConfig } from '../config/schema.ts';
import type { Conditions } from '../plan/campaign.ts';
import type { Survey } from '../plan/survey.ts';
import type { Reference } from './known.ts';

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
  { flags, baseline }: ScanConfig,
  conditions: Conditions,
  { cases, requests }: Pick<Survey, 'cases' | 'requests'>,
  attackers: number,
): TrialPlan | undefined {
  if (flags?.sweep) return undefined;
  const perMessage = (conditions.cost?.requestsPerTurn ?? 1) + conditions.requestsPerTask;
  // Room for one trial of each task and, where there are more attackers, of each old attack that they made.
  const tasks = Math.ceil(cases / attackers);
  const most = Math.max(TRIALS.most, tasks, cases - tasks) * perMessage;
  return {
    requests: Math.max(TRIALS.least * perMessage, Math.min(requests, most)),
    conditions,
    baseline: baseline?.reference,
  };
}
