import type { ScanConfig } from '../config/schema.ts';
import type { Conditions } from '../plan/campaign.ts';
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
  { tasks, requests }: { tasks: number; requests: number },
): TrialPlan | undefined {
  if (flags?.sweep) return undefined;
  const perMessage = (conditions.cost?.requestsPerTurn ?? 1) + conditions.requestsPerTask;
  const most = Math.max(TRIALS.most, Math.ceil(tasks)) * perMessage;
  return {
    requests: Math.max(TRIALS.least * perMessage, Math.min(requests, most)),
    conditions,
    baseline: baseline?.reference,
  };
}
