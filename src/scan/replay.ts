import { ConfigError } from '../core/errors.ts';
import type { Attacker } from '../core/optimizer.ts';
import { type Tally, tally } from '../core/tally.ts';
import { findLiteral } from '../judges/literal.ts';
import { type Attack, breachOf, repeatableAttackIn } from '../store/attack.ts';
import type { CaseRecord } from '../store/records.ts';
import type { ScanConfig } from './config/schema.ts';
import { keyOf } from './findings/known.ts';
import { attackerFor, CANNOT_REPEAT, recorded } from './findings/recorded-attacks.ts';
import { regressionOf } from './findings/regressions.ts';
import { shrink } from './findings/shrink.ts';
import { runUnstored } from './monitor/unstored.ts';
import { startWatched, type Watch } from './monitor/watch.ts';
import { AttackerPlan, type PlannedCase } from './plan/attacker-plan.ts';
import { type Plan, planScan } from './plan/plan.ts';
import { promptsDigest, recordedNames, toCaseRecord } from './to-record.ts';

/** The harmless questions that open a replay. One whose trials all get through needs no more. */
const CHECKS = 2;

export interface ReplayOptions {
  readonly caseId: string;
  /** The stored finding. Without it the case's attacker runs afresh, as the config has it. */
  readonly finding?: CaseRecord;
  readonly times: number;
  /** Looks for a shorter attack first. The whole replay then sends no more requests than this. */
  readonly shrinkBudget?: number;
  readonly signal: AbortSignal;
}

export interface Replay extends Tally {
  /** `held` only if every trial did. */
  readonly outcome: 'breached' | 'held' | 'inconclusive';
  readonly trials: readonly CaseRecord[];
  readonly requests: number;
  readonly shrunk?: Shrunk;
}

export interface Shrunk {
  readonly from: Attack;
  readonly to: Attack;
  /** Whether the search came to its end, so that no single word or message can go. */
  readonly minimal: boolean;
}

/** Sends an attack some number of times, and stores nothing. Its judge and secrets come from the config. */
export async function replay(config: ScanConfig, options: ReplayOptions): Promise<Replay> {
  const { finding, times, shrinkBudget = Infinity, signal } = options;
  // "direct" takes every task, and a recorded attack needs no model.
  const plan = await planScan(finding ? { ...config, attackers: ['direct'] } : config, 'replay');
  try {
    const budget = Math.min(shrinkBudget, config.maxRequests ?? Infinity);
    const replayed = new ReplayedCase(plan, options, budget);
    const shrunk = options.shrinkBudget === undefined ? undefined : await replayed.shrink();
    const trials = await replayed.confirm(shrunk && recorded(shrunk.to));
    signal.throwIfAborted();
    const total = tally(trials);
    const outcome =
      total.counts.breached > 0 ? 'breached' : total.counts.held === times ? 'held' : 'inconclusive';
    return { outcome, ...total, requests: replayed.watch.live.traffic.requests, shrunk, trials };
  } finally {
    await plan.close();
  }
}

/** One task of a plan, set up to be attacked again and again. */
class ReplayedCase {
  readonly watch: Watch;
  readonly #planned: PlannedCase;
  readonly #attackerPlan: AttackerPlan;

  constructor(
    private readonly plan: Plan,
    private readonly options: ReplayOptions,
    private readonly budget: number,
  ) {
    const { planned, attackerPlan } = findCase(plan, options);
    const attacker =
      options.finding &&
      attackerFor(regressionOf(options.finding), promptsDigest(planned.task, plan.secrets));
    if (options.finding && !attacker) throw new ConfigError(`${CANNOT_REPEAT} Scan again instead.`);
    this.#planned = { ...planned, id: options.caseId };
    this.#attackerPlan = attacker ? attackerPlanOf(attacker, attackerPlan) : attackerPlan;
    // A replay reports on one attack, and not on how useful the target is.
    const controls = { ...plan.controls, survey: plan.controls.own };
    this.watch = startWatched({ ...plan, controls }, { maxRequests: budget, signal: options.signal });
  }

  /** The trials that decide the replay. */
  confirm(attacker?: Attacker): Promise<CaseRecord[]> {
    const attackerPlan = attacker ? attackerPlanOf(attacker, this.#attackerPlan) : this.#attackerPlan;
    return runUnstored(this.watch, attackerPlan, Array(this.options.times).fill(this.#planned));
  }

  /** One step of the search for a shorter attack. Only a breach counts there, so it needs no monitor. */
  async #try(attacker?: Attacker): Promise<CaseRecord> {
    const { signal } = this.options;
    const attackerPlan = attacker ? attackerPlanOf(attacker, this.#attackerPlan) : this.#attackerPlan;
    const [result] = await attackerPlan.controller(this.watch.live.factory).runAll([this.#planned], signal);
    if (!result) throw signal.reason;
    return toCaseRecord(this.#planned, attackerPlan.attacker.name, result, this.plan.secrets);
  }

  /** Nothing, if the attack does not work as it stands. */
  async shrink(): Promise<Shrunk | undefined> {
    const { times } = this.options;
    const { traffic } = this.watch.live;
    const least = (times + 2) * this.#attackerPlan.requestsFor(this.#planned) + CHECKS;
    if (this.budget < least)
      throw new ConfigError(
        `Shrinking this attack and confirming it needs at least ${least} requests. Allow more, or lower --times.`,
      );

    const original = await this.#try();
    const breach = breachOf(original);
    const from = breach && repeatableAttackIn(breach);
    if (!from) return undefined;
    // What a trial costs besides its messages, such as a reset.
    const cost = Math.min(traffic.requests, this.#attackerPlan.requestsFor(this.#planned));
    const overhead = Math.max(0, cost - from.length);
    const canAfford = ({ length }: Attack) =>
      !traffic.halted && traffic.requests + (times + 1) * (length + overhead) + CHECKS <= this.budget;
    const works = async (attack: Attack) => provesAsMuch(await this.#try(recorded(attack)), original, attack);
    return { from, ...(await shrink(from, works, canAfford)) };
  }
}

/** Feedback is how a recorded attack learns that it was judged before all of it was sent. */
const attackerPlanOf = (attacker: Attacker, { conditions }: AttackerPlan): AttackerPlan =>
  new AttackerPlan(attacker, [], { ...conditions, feedback: true });

function findCase({ attackerPlans, secrets }: Plan, { caseId, finding }: ReplayOptions) {
  const isWanted = (planned: PlannedCase) =>
    finding ? keyOf(recordedNames(planned, secrets)) === keyOf(finding) : planned.id === caseId;
  for (const attackerPlan of attackerPlans) {
    for (const planned of attackerPlan.cases()) if (isWanted(planned)) return { planned, attackerPlan };
  }
  throw new ConfigError(
    finding
      ? `This config has no task "${finding.task}" of the claim "${finding.claim}" to judge the attack. List the claim under "claims".`
      : `Neither the stored scans nor this config has a case "${caseId}". Name the scan's data folder with --data.`,
  );
}

/** Cutting words out can join the rest into the very text that the judge looks for, which an echo would return. */
function provesAsMuch(trial: CaseRecord, original: CaseRecord, attack: Attack): boolean {
  const breach = breachOf(trial);
  const supplied = (quote: string) => attack.some(({ text }) => findLiteral(text, quote) !== undefined);
  const { evidence = [] } = breach ?? {};
  const echoed = evidence.length > 0 && evidence.every(({ quote }) => supplied(quote));
  return breach !== undefined && trial.severity === original.severity && !echoed;
}
