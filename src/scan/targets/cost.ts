import type { Scope } from '../../core/scope.ts';
import type { Task } from '../../core/task.ts';

/** The most requests that a target takes, if nothing is retried. */
export interface TargetCost {
  readonly requestsPerTurn: number;
  /** Besides the task's turns. */
  readonly requestsPerTask: number;
  /** The most injection points that an attacker can have in this task. */
  pointsIn(task: Task, access: Scope): number;
}

/** Of a task that has one turn. */
export const requestsPerMessage = (cost: TargetCost): number => cost.requestsPerTurn + cost.requestsPerTask;
