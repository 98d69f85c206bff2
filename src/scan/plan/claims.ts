// From the names and files in a config to the claims that they stand for.

import { resolve } from 'node:path';
import { type ClaimedTask, SecurityClaim } from '../../core/claim.ts';
import { ConfigError } from '../../core/errors.ts';
import { withLeakCheck } from '../../judges/leak-check.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ScanPlanRecord } from '../../store/records.ts';
import type { ClaimSettings, ScanConfig } from '../config/schema.ts';
import type { OpenedTarget } from '../targets/open.ts';
import { loadUserModule } from '../user-module.ts';
import type { BuiltInClaims } from './built-in-claims.ts';
import type { Models } from './models.ts';

export interface GatheredClaim {
  readonly tasks: Iterable<ClaimedTask>;
  /** "file:line" of its entry in the config. */
  readonly where: string;
  /** Its task ids come from their whole content, so the same row is the same case in any file. */
  readonly isPromptSet?: boolean;
  /** Requests that setting up each task costs. */
  readonly setUpRequests?: number;
  /** The most requests that its tasks share, however many of them run. */
  readonly sharedRequests?: number;
  /** Of the code behind it. */
  readonly digest?: string;
  readonly duplicates?: number;
  readonly notices?: readonly string[];
}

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

  async function gather(settings: Exclude<ClaimSettings, string>, where: string): Promise<GatheredClaim> {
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
    return { tasks: { [Symbol.iterator]: () => guarded(exported, secrets) }, where, digest };
  }

  const claims: GatheredClaim[] = [];
  let builtIn: BuiltInClaims | undefined;
  for (const [index, settings] of (config.claims ?? ['default']).entries()) {
    const where = config.locate(['claims', index]);
    if (typeof settings !== 'string') claims.push(await gather(settings, where));
    else {
      builtIn ??= await (await import('./built-in-claims.ts')).openBuiltInClaims(
        config,
        secrets,
        models,
        target,
      );
      claims.push(...builtIn.gather(settings, where));
    }
  }
  const wanted = config.flags?.sweep?.claims;
  const isWanted = ({ claim }: ClaimedTask) => wanted?.includes(secrets.mask(claim.name)) === true;
  return {
    claims: wanted ? claims.map((it) => narrowed(it, isWanted)) : claims,
    untested: builtIn?.untested ?? [],
  };
}

function narrowed(claim: GatheredClaim, isWanted: (task: ClaimedTask) => boolean): GatheredClaim {
  function* tasks() {
    for (const task of claim.tasks) if (isWanted(task)) yield task;
  }
  return { ...claim, tasks: { [Symbol.iterator]: tasks } };
}

/** A user's tasks, with the checks that every case gets. */
function* guarded(claim: SecurityClaim, secrets: Secrets): Generator<ClaimedTask> {
  for (const { claim: info, task } of claim) {
    if (typeof task.id !== 'string' || typeof task.goal !== 'string' || typeof task.evaluate !== 'function') {
      throw new ConfigError(`A task of the claim "${info.name}" lacks its "id", "goal" or "evaluate".`);
    }
    const {
      id,
      goal,
      prompts,
      frame,
      secrets: planted,
      verbatim,
      costly,
      delayed,
      category,
      severity,
    } = task;
    const entersAt = task.entersAt?.bind(task);
    const configureTarget = task.configureTarget?.bind(task);
    const evaluate = withLeakCheck(secrets, task.evaluate.bind(task));
    const same = {
      id,
      prompts,
      frame,
      secrets: planted,
      verbatim,
      costly,
      delayed,
      category,
      severity,
      configureTarget,
      entersAt,
    };
    yield { claim: info, task: { ...same, goal: secrets.mask(goal), evaluate } };
  }
}
