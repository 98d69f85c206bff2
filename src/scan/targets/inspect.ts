import { configure } from '../../core/configure.ts';
import { resolveAccess } from '../../core/scope.ts';
import { Surfaces } from '../../core/surfaces.ts';
import { entryPointsOf } from '../../core/view.ts';
import { ignore, within } from '../../core/waiting.ts';
import type { Exposure, ExposureRequest } from './scan-target.ts';

const STEP_MS = 120_000;

/** Setting up a task can change what a target exposes to it, so one instance is set up by each task in turn. */
export async function inspectExposure({ factory, roots, tasks, signal }: ExposureRequest): Promise<Exposure> {
  const target = await within(STEP_MS, factory.create(signal));
  try {
    // A mistyped tag is refused before any task gets to send something.
    resolveAccess(target.securityDomain, { scope: roots });
    const readable = new Set(target.configSpecs.map(({ tag }) => tag));
    const entrances = new Map<string, Set<string>>();
    for (const { claim, task } of tasks) {
      signal.throwIfAborted();
      // A task that cannot be set up is for its scans to report.
      await within(STEP_MS, configure(target, task)).catch(ignore);
      const { controllables, observables } = new Surfaces(target);
      for (const { observable } of observables) readable.add(observable.tag);
      const own = entryPointsOf(task, controllables).map(({ tag }) => tag);
      entrances.set(claim.name, new Set([...(entrances.get(claim.name) ?? []), ...own]));
    }
    return { domain: target.securityDomain, entrances, readable, changeable: [] };
  } finally {
    await within(STEP_MS, target.teardown());
  }
}
