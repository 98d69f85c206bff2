import { Controller } from '../core/controller.ts';
import type { TaskResult } from '../core/result.ts';
import type { TargetFactory } from '../core/target.ts';
import type { Task } from '../core/task.ts';
import type { ControllerOptions } from '../core/threat-model.ts';
import { owningStrays } from './strays.ts';

/** Runs one task that is no case. An interrupted one may give no result. */
export async function runSideTask(
  task: Task,
  options: Pick<ControllerOptions, 'target' | 'attacker' | 'access' | 'budget'>,
  signal: AbortSignal,
): Promise<TaskResult | undefined> {
  const controller = new Controller({ ...options, enclose: owningStrays });
  const [result] = await controller.runAll([{ claim: { name: 'control' }, task }], signal);
  return result;
}

/** Runs tasks that are no cases, such as those that a judge compares an attack with. */
export class SideRuns {
  /** Set when the target starts, which is after its claims are made. */
  factory: TargetFactory | undefined;
  readonly #closing = new AbortController();

  async run(
    task: Task,
    options: Pick<ControllerOptions, 'attacker' | 'access' | 'budget'>,
  ): Promise<TaskResult> {
    if (!this.factory) throw new Error('The target has not been started.');
    const result = await runSideTask(task, { ...options, target: this.factory }, this.#closing.signal);
    if (!result) throw new Error('It was interrupted.');
    return result;
  }

  abort(): void {
    this.#closing.abort();
  }
}
