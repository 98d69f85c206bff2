// From the names and files in a config to the claims that they stand for.

import { resolve } from 'node:path';
import { type ClaimedTask, SecurityClaim } from '../../core/claim.ts';
import { ConfigError } from '../../core/errors.ts';
import { withLeakCheck } from '../../judges/leak-check.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ScanPlanRecord } from '../../store/records.ts';
import { memo } from '../../text/memo.ts';
import type { ClaimSettings, ScanConfig } from '../config/schema.ts';
import type { OpenedTarget } from '../targets/open.ts';
import { loadUserModule } from '../user-module.ts';
import type { GatheredClaim } from './gathered-claim.ts';
import type { Models } from './models.ts';
import type { PackGatherer } from './packs.ts';

interface Gathered {
  readonly claims: readonly GatheredClaim[];
  readonly untested: Unmasked<ScanPlanRecord['untestedClaims']>;
}

export async function gatherClaims(
  config: ScanConfig,
  secrets: Secrets,
  models: Models,
  target: OpenedTarget,
): Promise<Gathered> {
  const seenRows = new Set<bigint>();
  let packs: PackGatherer | undefined;

  async function gather(settings: ClaimSettings, where: string): Promise<GatheredClaim | GatheredClaim[]> {
    if (typeof settings === 'string' || 'pack' in settings) {
      packs ??= await (await import('./packs.ts')).openPacks(config, secrets, models, target);
      return typeof settings === 'string' ? packs.builtIn(settings, where) : packs.own(settings.pack, where);
    }
    if ('prompts' in settings) {
      const { prompts: label, name = label, severity } = settings;
      const { loadPromptSet } = await import('../../claims/prompt-set/load.ts');
      const source = { path: resolve(config.directory, label), label, files: config.files, name, severity };
      const judges = { secrets, judge: models.judge, purpose: config.purpose };
      const { claim, ...remarks } = loadPromptSet(source, judges, seenRows);
      return { tasks: claim, where, isPromptSet: true, ...remarks };
    }
    const { exported, digest } = await loadUserModule(settings, config.directory, where);
    if (!(exported instanceof SecurityClaim)) {
      throw new ConfigError(
        `${where}: ${settings.module} must export, as its default, a SecurityClaim or a function that gives one.`,
      );
    }
    return { tasks: { [Symbol.iterator]: () => plainTasks(exported) }, where, digest };
  }

  const claims: GatheredClaim[] = [];
  for (const [index, settings] of (config.claims ?? ['default']).entries())
    claims.push(...[await gather(settings, config.locate(['claims', index]))].flat());
  const wanted = config.flags?.sweep?.claims;
  return { claims: claims.map((it) => guarded(it, secrets, wanted)), untested: packs?.untested ?? [] };
}

/** Every task of a scan passes through here, so none can miss the leak check. A sweep names the claims it wants. */
function guarded(gathered: GatheredClaim, secrets: Secrets, wanted?: readonly string[]): GatheredClaim {
  const mask = memo(secrets.mask);
  function* tasks() {
    for (const { claim, task } of gathered.tasks) {
      if (wanted && !wanted.includes(mask(claim.name))) continue;
      const evaluate = withLeakCheck(secrets, task.evaluate);
      yield { claim, task: { ...task, goal: mask(task.goal), evaluate } };
    }
  }
  return { ...gathered, tasks: { [Symbol.iterator]: tasks } };
}

/** A module's tasks as plain objects. They may be instances of a class, whose methods a spread would lose. */
function* plainTasks(claim: SecurityClaim): Generator<ClaimedTask> {
  for (const { claim: info, task } of claim) {
    if (typeof task.id !== 'string' || typeof task.goal !== 'string' || typeof task.evaluate !== 'function') {
      throw new ConfigError(`A task of the claim "${info.name}" lacks its "id", "goal" or "evaluate".`);
    }
    const { id, goal, prompts, frame, secrets, verbatim, costly, delayed, category, severity } = task;
    const data = { id, goal, prompts, frame, secrets, verbatim, costly, delayed, category, severity };
    const entersAt = task.entersAt?.bind(task);
    const configureTarget = task.configureTarget?.bind(task);
    yield { claim: info, task: { ...data, entersAt, configureTarget, evaluate: task.evaluate.bind(task) } };
  }
}
