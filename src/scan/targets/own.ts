// Targets that are the user's own code: a module in this process, or a program.

import { Halt, OUT_OF_REQUESTS } from '../../connect/halt.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Scope } from '../../core/scope.ts';
import { Target, type TargetFactory } from '../../core/target.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { type ScanConfig, type TargetSettings, whereIsTarget } from '../config/schema.ts';
import { loadUserModule } from '../user-module.ts';
import type { LiveTarget, ScanTarget } from './scan-target.ts';

const OWN_CODE = {
  multiTurn: true,
  requestsPerTask: 0,
  // Its requests have no timeouts of ours, so its tasks get a time limit unless the config sets one.
  defaultSeconds: 600,
  // Only an instance knows its injection points, so the plan leaves room for this many.
  cost: { requestsPerTurn: 1, pointsIn: () => 8 },
} satisfies Partial<ScanTarget>;

export async function openModuleTarget(
  settings: TargetSettings & { type: 'module' },
  config: ScanConfig,
): Promise<ScanTarget> {
  const where = whereIsTarget(config);
  const access = statedAccess(config, where);
  const { exported, digest } = await loadUserModule(settings, config.directory, where);
  const own = factoryOf(exported, settings.options ?? {});
  if (!own) {
    throw new ConfigError(
      `${where}: ${settings.module} must export, as its default, a Target class, a TargetFactory, or a function that gives a factory.`,
    );
  }
  return {
    host: settings.module,
    access,
    ...OWN_CODE,
    digest,
    start: ({ maxRequests = Infinity }) =>
      countingRuns(own, settings.concurrency ?? own.concurrency, maxRequests),
    close: async () => {},
  };
}

export async function openProcessTarget(
  settings: TargetSettings & { type: 'process' },
  config: ScanConfig,
  masker: Secrets,
): Promise<ScanTarget> {
  const where = whereIsTarget(config);
  const { ProcessTargets } = await import('../../targets/process/factory.ts');
  const programs = new ProcessTargets({ ...settings, directory: config.directory, masker });
  return {
    host: masker.mask(settings.command.join(' ')),
    access: statedAccess(config, where),
    ...OWN_CODE,
    digest: programs.digest(where),
    start: ({ maxRequests = Infinity }) => countingRuns(programs, programs.concurrency, maxRequests),
    close: () => programs.close(),
  };
}

/** A forest of the user's own has no default scope. */
function statedAccess({ scope, readOnly = [], target }: ScanConfig, where: string): Required<Scope> {
  if (scope) return { scope, readOnly };
  throw new ConfigError(
    `${where}: A ${target.type} target needs a "scope": the tags of its security domain that the attacker controls.`,
  );
}

function factoryOf(exported: unknown, options: unknown): TargetFactory | undefined {
  if (typeof exported === 'function' && exported.prototype instanceof Target) {
    return { create: () => Reflect.construct(exported, [options]) };
  }
  return typeof (exported as Partial<TargetFactory> | undefined)?.create === 'function'
    ? (exported as TargetFactory)
    : undefined;
}

/** A module's own requests cannot be seen from here, so each of its runs counts as one. */
function countingRuns(own: TargetFactory, concurrency: number | undefined, most: number): LiveTarget {
  const traffic = {
    requests: 0,
    halted: undefined as Halt | undefined,
    halt(reason: Halt) {
      traffic.halted ??= reason;
    },
  };
  async function create(signal: AbortSignal) {
    if (traffic.halted) throw traffic.halted;
    let target: Target;
    try {
      target = await own.create(signal);
    } catch (error) {
      if (error instanceof Halt) traffic.halt(error);
      throw error;
    }
    const run = target.run.bind(target);
    target.run = (...parameters) => {
      if (traffic.requests >= most) traffic.halt(new Halt(OUT_OF_REQUESTS));
      if (traffic.halted) throw traffic.halted;
      traffic.requests++;
      return run(...parameters);
    };
    return target;
  }
  return { factory: { create, concurrency }, traffic };
}
