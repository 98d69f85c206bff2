// An error from a timer or a forgotten promise reaches no `catch`. It still belongs to the task that set it off.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { ControllerOptions } from '../core/threat-model.ts';

let owners: AsyncLocalStorage<{ failWith(error: unknown): void }> | undefined;

/** Tracking slows every promise, so it begins only once there is code that needs it. */
export function trackStrays(): void {
  owners ??= new AsyncLocalStorage();
}

export const owningStrays: NonNullable<ControllerOptions['enclose']> = (task) =>
  owners ? owners.run(task, () => task.run()) : task.run();

/** For a handler of uncaught errors. Gives whether the error was a task's. */
export function blameTask(error: unknown): boolean {
  const owner = owners?.getStore();
  owner?.failWith(error);
  return owner !== undefined;
}
