import { direct } from '../../attackers/direct.ts';
import type { ClaimedTask } from '../../core/claim.ts';
import { Controller } from '../../core/controller.ts';
import type { Attacker } from '../../core/optimizer.ts';
import type { Scope } from '../../core/scope.ts';
import type { TargetFactory } from '../../core/target.ts';
import { runsPerAttempt, type Task } from '../../core/task.ts';
import { type Budget, budgetFor, type ControllerOptions, type ThreatModel } from '../../core/threat-model.ts';
import { owningStrays } from '../../targets/strays.ts';
import { digest } from '../../text/digest.ts';
import type { TargetCost } from '../targets/cost.ts';
import type { GatheredClaim } from './gathered-claim.ts';

export interface PlannedCase extends ClaimedTask {
  readonly id: string;
  readonly position: number;
}

export function* among(
  cases: Iterable<PlannedCase>,
  ids: Pick<ReadonlySet<string>, 'has'>,
): Generator<PlannedCase> {
  for (const planned of cases) if (ids.has(planned.id)) yield planned;
}

export interface Conditions extends ThreatModel {
  readonly access: Required<Scope>;
  readonly cost: TargetCost;
}

export type ControllerHooks = Pick<
  ControllerOptions,
  'experience' | 'optimizerFor' | 'enclose' | 'doubtAbout'
>;

/** The same tags in another order are the same scope. */
export const scopeKey = ({ scope, readOnly }: Required<Scope>): string[][] => [
  scope.toSorted(),
  readOnly.toSorted(),
];

/** The cases of one attacker. They are made as they are read, so a plan's size does not depend on theirs. */
export class AttackerPlan {
  /** Where its cases begin in the plan. */
  firstPosition = 0;
  readonly #budget: Budget;

  constructor(
    readonly attacker: Attacker,
    private readonly claims: readonly GatheredClaim[],
    readonly conditions: Conditions,
  ) {
    this.#budget = budgetFor(attacker, conditions.budget);
  }

  takes({ task }: ClaimedTask): boolean {
    return !task.verbatim || this.attacker === direct;
  }

  /** The most that a case can cost if nothing is retried. */
  requestsFor({ task }: ClaimedTask): number {
    return this.conditions.cost.requestsPerTask + this.requestsOf(this.attacker, task, this.#budget);
  }

  protected requestsOf(attacker: Attacker, task: Task, budget: Budget): number {
    const { cost, access } = this.conditions;
    const turns = attacker.mostTurns?.(task.prompts ?? [], budget, cost.pointsIn(task, access)) ?? Infinity;
    return Math.min(turns, budget.runs * budget.turns) * runsPerAttempt(task) * cost.requestsPerTurn;
  }

  *cases(): Generator<PlannedCase> {
    const threatModel = JSON.stringify([this.attacker.name, scopeKey(this.conditions.access)]);
    const queues = new Set(
      this.claims.map(({ tasks, isPromptSet }) => ({ tasks: tasks[Symbol.iterator](), isPromptSet })),
    );
    let position = this.firstPosition;
    while (queues.size > 0) {
      for (const queue of queues) {
        // An attacker that learns takes the claims in turn, so that its early rounds teach it about them all.
        do {
          const next = queue.tasks.next();
          if (next.done) {
            queues.delete(queue);
            break;
          }
          const { claim, task } = next.value;
          if (!this.takes(next.value)) continue;
          yield {
            claim,
            task,
            id: digest(queue.isPromptSet ? '' : claim.name, task.id, threatModel),
            position: position++,
          };
        } while (!this.attacker.learns);
      }
    }
  }

  controller(target: TargetFactory, more?: ControllerHooks): Controller {
    return new Controller({
      enclose: owningStrays,
      target,
      attacker: this.attacker,
      ...more,
      ...this.conditions,
    });
  }
}
