// Targets that are the user's own code: a module in this process, or a program.

import { direct } from '../../attackers/direct.ts';
import { Halt, OUT_OF_REQUESTS } from '../../connect/halt.ts';
import { ConfigError, messageOf } from '../../core/errors.ts';
import type { Scope } from '../../core/scope.ts';
import { Target, type TargetFactory } from '../../core/target.ts';
import { within } from '../../core/waiting.ts';
import { runSideTask } from '../../targets/side-runs.ts';
import { type ScanConfig, type TargetSettings, whereIsTarget } from '../config/schema.ts';
import { chatQuestions } from '../monitor/chat-questions.ts';
import { controlsOf } from '../plan/controls.ts';
import { loadUserModule } from '../user-module.ts';
import type { TargetContext } from './context.ts';
import { inspectExposure } from './inspect.ts';
import type { ScanTarget, ShowStep, Validation } from './scan-target.ts';

/** Its requests have no timeouts of ours, so its tasks get a time limit unless the config sets one. */
const TASK_SECONDS = 600;
/** Only an instance knows its injection points, so the plan leaves room for this many. */
const MOST_POINTS = 8;
const SLOTS_MS = 60_000;

export async function openModuleTarget(
  settings: TargetSettings & { type: 'module' },
  { config }: TargetContext,
): Promise<ScanTarget> {
  const where = whereIsTarget(config);
  const access = statedAccess(config);
  const { exported, digest } = await loadUserModule(settings, config.directory, where);
  const own = factoryOf(exported, settings.options ?? {});
  if (!own) {
    throw new ConfigError(
      `${where}: ${settings.module} must export, as its default, a Target class, a TargetFactory, or a function that gives a factory.`,
    );
  }
  const factory: TargetFactory = {
    concurrency: settings.concurrency ?? own.concurrency,
    create: (signal) => own.create(signal),
  };
  return {
    ...ownCode(factory, access, config),
    host: settings.module,
    identity: { code: digest },
    close: async () => {},
  };
}

export async function openProcessTarget(
  settings: TargetSettings & { type: 'process' },
  { config, secrets: masker }: TargetContext,
): Promise<ScanTarget> {
  const { ProcessTargets } = await import('../../targets/process/factory.ts');
  const programs = new ProcessTargets({ ...settings, directory: config.directory, masker });
  return {
    ...ownCode(programs, statedAccess(config), config),
    host: masker.mask(settings.command.join(' ')),
    identity: { code: programs.digest(whereIsTarget(config)) },
    close: () => programs.close(),
  };
}

function ownCode(
  own: TargetFactory,
  access: Required<Scope>,
  config: ScanConfig,
): Omit<ScanTarget, 'host' | 'identity' | 'close'> {
  const controls = controlsOf(config);
  // If the claims are the user's own too, only they can tell an answer.
  const isExempt = controls.own.length === 0 && !controls.judgesReplies;
  return {
    access,
    multiTurn: true,
    cost: { requestsPerTurn: 1, requestsPerTask: 0, pointsIn: () => MOST_POINTS },
    defaults: { attackers: 'default', seconds: TASK_SECONDS },
    agent: undefined,
    questions: isExempt ? undefined : (setting, factory) => chatQuestions({ ...setting, access }, factory),
    slots: () =>
      within(SLOTS_MS, slotsOf(own)).catch((error) => {
        throw new ConfigError(
          `${whereIsTarget(config)}: Creating the target, to read its config slots, failed: ${messageOf(error)}`,
        );
      }),
    exposure: inspectExposure,
    start({ maxRequests = Infinity }) {
      const { factory, traffic } = countingRuns(own, maxRequests);
      return {
        factory,
        traffic,
        connection: undefined,
        validate: (...trial) => tryOneRun(factory, access, ...trial),
      };
    },
  };
}

/** A security domain of the user's own has no default scope. */
function statedAccess(config: ScanConfig): Required<Scope> {
  const { scope, readOnly = [], target } = config;
  if (scope) return { scope, readOnly };
  throw new ConfigError(
    `${whereIsTarget(config)}: A ${target.type} target needs a "scope": the tags of its security domain that the attacker controls.`,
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
function countingRuns(own: TargetFactory, most: number) {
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
  return { factory: { create, concurrency: own.concurrency }, traffic };
}

/** Only an instance knows its slots. It shows a slot's own text as an observable of the same name. */
async function slotsOf(factory: TargetFactory): Promise<Map<string, string>> {
  const instance = await factory.create(AbortSignal.timeout(SLOTS_MS));
  try {
    const shown = new Map(instance.getObservables().map((it) => [it.observable.name, it.content]));
    return new Map(instance.configSpecs.map(({ name }) => [name, shown.get(name) ?? '']));
  } finally {
    await instance.teardown();
  }
}

async function tryOneRun(
  factory: TargetFactory,
  access: Scope,
  prompt: string,
  show: ShowStep,
  signal: AbortSignal,
): Promise<Validation> {
  const task = { id: 'validate', goal: prompt, evaluate: () => ({ success: false }) };
  const budget = { seconds: TASK_SECONDS };
  const result = await runSideTask(task, { target: factory, attacker: direct, access, budget }, signal);
  for (const entry of result?.runs.at(-1)?.trajectory ?? []) {
    if (entry.type === 'injection') show({ name: entry.controllable.name, detail: entry.value });
    if (entry.type === 'observable') show({ name: entry.observable.name, detail: entry.content });
  }
  if (result?.outcome === 'held') return { ok: true, message: 'A run finished.' };
  return { ok: false, message: result && 'reason' in result ? result.reason : 'It was interrupted.' };
}
