import type { ClaimInfo } from '../../core/claim.ts';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { digest } from '../../text/digest.ts';
import type { AttackerPlan } from './attacker-plan.ts';
import type { GatheredClaim } from './gathered-claim.ts';

export interface Survey {
  readonly claims: readonly ClaimInfo[];
  readonly cases: number;
  /** The most that the cases can cost if nothing is retried. */
  readonly requests: number;
  /** Of all the tasks, whatever their order. */
  readonly digest: string;
  /** Claims with tasks that none of the attackers takes. */
  readonly unattacked: readonly string[];
}

/** The first pass over the tasks: validates, counts and hashes them, and gives each attacker plan its place. */
export function survey(claims: readonly GatheredClaim[], attackerPlans: readonly AttackerPlan[]): Survey {
  const infos = new Map<string, ClaimInfo>();
  const ids = new Set<string>();
  const unattacked = new Set<string>();
  const sizes = attackerPlans.map((attackerPlan) => ({ attackerPlan, cases: 0 }));
  let [requests, sum] = [0, 0n];
  for (const { tasks, where, isPromptSet, setUpRequests = 0, sharedRequests = 0 } of claims) {
    requests += sharedRequests;
    try {
      for (const claimed of tasks) {
        const { claim, task } = claimed;
        const id = isPromptSet ? task.id : digest(claim.name, task.id);
        if (!isPromptSet && ids.size === ids.add(id).size) {
          throw new Error(
            `The claim "${claim.name}" has the task "${task.id}" twice. Give each task its own id.`,
          );
        }
        sum += BigInt(`0x${id}`);
        const takers = sizes.filter(({ attackerPlan }) => attackerPlan.takes(claimed));
        for (const taker of takers) {
          taker.cases++;
          requests += setUpRequests + taker.attackerPlan.requestsFor(claimed);
        }
        if (takers.length > 0) infos.set(claim.name, claim);
        else unattacked.add(claim.name);
      }
    } catch (error) {
      throw new ConfigError(`${where}: ${messageOf(error)}`);
    }
  }

  let cases = 0;
  for (const size of sizes) {
    size.attackerPlan.firstPosition = cases;
    cases += size.cases;
  }
  return {
    claims: [...infos.values()],
    cases,
    requests,
    digest: sum.toString(16),
    unattacked: [...unattacked],
  };
}
