import { findAttacker } from '../../attackers/catalogue.ts';
import type { ClaimedTask } from '../../core/claim.ts';
import type { Controller } from '../../core/controller.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Attacker } from '../../core/optimizer.ts';
import { groupBy } from '../../core/tally.ts';
import type { TargetFactory } from '../../core/target.ts';
import { budgetFor } from '../../core/threat-model.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';
import type { ScanConfig } from '../config/schema.ts';
import { AttackerPlan, type Conditions, type ControllerHooks } from '../plan/attacker-plan.ts';
import type { GatheredClaim } from '../plan/gathered-claim.ts';
import { promptsDigest, recordedNames } from '../to-record.ts';
import { digestOf, type KnownAttack, keyOf, type Reference } from './known.ts';
import { RETESTERS } from './observe.ts';
import { attackerFor, CANNOT_REPEAT, inTurn } from './recorded-attacks.ts';
import { type Regression, readRegressions, regressionOf } from './regressions.ts';

/** Cases that send old attacks, with a run for each. */
export class Retest extends AttackerPlan {
  readonly #attackersOf: (claimed: ClaimedTask) => readonly Attacker[];

  constructor(
    name: string,
    attackersOf: (claimed: ClaimedTask) => readonly Attacker[],
    conditions: Conditions,
    claims: readonly GatheredClaim[] = [],
    /** Of the attacks, so that a scan is not resumed with others. */
    readonly digest?: string,
  ) {
    // No old attack may go unsent. These attackers learn nothing from feedback but that a run was judged.
    const unlimited = { ...conditions, feedback: true, budget: { ...conditions.budget, runs: Infinity } };
    super({ name, create: (briefing) => inTurn([], briefing) }, claims, unlimited);
    this.#attackersOf = attackersOf;
  }

  override takes(claimed: ClaimedTask): boolean {
    return this.#attackersOf(claimed).length > 0;
  }

  override requestsFor(claimed: ClaimedTask, attackers = this.#attackersOf(claimed)): number {
    const budget = budgetFor(this.attacker, this.conditions.budget);
    const costOf = (attacker: Attacker) =>
      this.requestsOf(attacker, claimed.task, attacker.mostTurns ? budget : { ...budget, runs: 1 });
    return attackers.reduce((sum, it) => sum + costOf(it), this.conditions.cost.requestsPerTask);
  }

  override controller(target: TargetFactory, more?: ControllerHooks): Controller {
    return super.controller(target, {
      ...more,
      optimizerFor: (claimed, briefing) => inTurn(this.#attackersOf(claimed), briefing),
    });
  }
}

const namesOf = ({ claim, task }: ClaimedTask) => ({ claim: claim.name, task: task.id });

interface Planned {
  readonly claims: readonly GatheredClaim[];
  readonly conditions: Conditions;
  readonly secrets: Secrets;
  /** The scan's other attackers. */
  readonly attackers: readonly Attacker[];
}

/** The attacker plans for a config's regression sets, and for the attacks of a baseline that nothing else would repeat. */
export function planRetests(config: ScanConfig, planned: Planned): Retest[] {
  const named = (config.attackers ?? []).flatMap((entry) =>
    typeof entry === 'object' && 'regressions' in entry
      ? readRegressions(config.directory, entry.regressions, config.files)
      : [],
  );
  const repeatedAnyway = ({ technique }: Regression) =>
    technique !== undefined && planned.attackers.some(({ name }) => name === findAttacker(technique)?.name);
  const known = (config.baseline?.attacks ?? []).filter((attack) => !repeatedAnyway(attack));
  return [
    ...retestOf(RETESTERS.regressions, named, planned),
    ...retestOf(RETESTERS.baseline, known, planned),
  ];
}

/** A line of a regression set that cannot run is an error. A baseline's attack is then just not retested. */
function retestOf(
  name: string,
  all: readonly Regression[],
  { claims, conditions, secrets }: Planned,
): Retest[] {
  if (all.length === 0) return [];
  const contentOf = ({ where: _, ...content }: Regression) => digest(content);
  const distinct = new Map(all.map((regression) => [contentOf(regression), regression]));
  const unplaced = groupBy(distinct.values(), keyOf);
  const attackersByTask = new Map<string, Attacker[]>();
  for (const { tasks } of claims) {
    for (const claimed of tasks) {
      const key = keyOf(recordedNames(claimed, secrets));
      const attackers = unplaced.get(key)?.flatMap((regression) => {
        const attacker = attackerFor(regression, promptsDigest(claimed.task, secrets));
        if (!attacker && regression.where)
          throw new ConfigError(`${regression.where}: ${CANNOT_REPEAT} Delete the line.`);
        return attacker ?? [];
      });
      if (attackers?.length) attackersByTask.set(keyOf(namesOf(claimed)), attackers);
      unplaced.delete(key);
    }
  }
  for (const [{ where, claim, task }] of unplaced.values()) {
    if (!where) continue;
    throw new ConfigError(
      `${where}: The config has no task "${task}" of the claim "${claim}" to judge this attack. List the claim under "claims", or delete the line.`,
    );
  }
  if (attackersByTask.size === 0) return [];
  // By task alone for a baseline, whose texts come from whichever scans are at hand.
  const content = digest([...distinct.values()].map((it) => (it.where ? contentOf(it) : keyOf(it))).sort());
  const attackersOf = (claimed: ClaimedTask) => attackersByTask.get(keyOf(namesOf(claimed))) ?? [];
  return [new Retest(name, attackersOf, conditions, claims, content)];
}

/** A reference's attacks on one target. */
export async function knownAttacks(
  { findings }: Reference,
  target: string,
  store?: Store,
): Promise<Regression[]> {
  const attacks: Regression[] = [];
  for (const { claim, task, attacks: known } of findings.filter((finding) => finding.target === target))
    for (const attack of known) attacks.push(await knownAttack({ ...attack, claim, task }, target, store));
  return attacks;
}

/** With its text, where a stored scan still has it. */
export async function knownAttack(
  { case: id, claim, task, technique, digest: wanted }: KnownAttack & Pick<Regression, 'claim' | 'task'>,
  target: string,
  store?: Store,
): Promise<Regression> {
  for await (const { record } of store?.breachesOf(target, id) ?? []) {
    const stored = regressionOf(record);
    if (stored.attack && digestOf(stored.attack) === wanted) return stored;
  }
  return { claim, task, technique };
}
