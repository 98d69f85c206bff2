import { ConfigError, reworded } from '../../core/errors.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ScanPlanRecord } from '../../store/records.ts';
import { CONTROL_RUNS } from '../../targets/tools/profile.ts';
import { VERSION } from '../../text/package.ts';
import { type ScanConfig, whereIsTarget } from '../config/schema.ts';
import { planTrials, type TrialPlan } from '../findings/allowance.ts';
import { protectsOf } from '../findings/protects.ts';
import { planRetests } from '../findings/regression-plan.ts';
import { maskPlan, secretsOf } from '../secrets.ts';
import { requestsPerMessage } from '../targets/cost.ts';
import { openTarget } from '../targets/open.ts';
import type { ScanTarget } from '../targets/scan-target.ts';
import { AttackerPlan, scopeKey } from './attacker-plan.ts';
import { gatherAttackers } from './attackers.ts';
import { gatherClaims } from './claims.ts';
import { controlsOf, type PlannedControls } from './controls.ts';
import { type Identify, identityOf } from './identity.ts';
import { type Models, openModels } from './models.ts';
import { proxyNotices } from './proxy-notices.ts';
import { survey } from './survey.ts';

export interface Plan {
  readonly record: ScanPlanRecord;
  readonly identity: Identify;
  readonly secrets: Secrets;
  readonly target: ScanTarget;
  readonly models: Models;
  readonly attackerPlans: readonly AttackerPlan[];
  readonly controls: PlannedControls;
  readonly taskSeconds?: number;
  readonly trials?: TrialPlan;
  /** The most that the cases, controls and trials can cost if nothing is retried. */
  readonly requests: number;
  close(): Promise<void>;
}

/** Checks all that can be checked without sending anything, and works out the cases. */
export async function planScan(config: ScanConfig, scanId: string): Promise<Plan> {
  const secrets = secretsOf(config);
  let models: Models | undefined;
  try {
    models = await openModels(config, secrets, scanId);
    return await plan(config, scanId, secrets, models);
  } catch (error) {
    await models?.close();
    throw reworded(error, secrets.mask);
  }
}

async function plan(config: ScanConfig, scanId: string, secrets: Secrets, models: Models): Promise<Plan> {
  // A mistake among them is reported before the target is opened, which can take long.
  const named = config.attackers && (await gatherAttackers(config.attackers, config));
  const target = await openTarget(config, secrets, scanId);
  try {
    const attackers = named ?? (await gatherAttackers([target.defaults.attackers], config));
    const { claims, untested: unjudged } = await gatherClaims(config, secrets, models, target);
    const controls = controlsOf(config);
    const { access, cost, agent } = target;
    const budget = {
      seconds: target.defaults.seconds,
      ...config.budget,
      ...(!target.multiTurn && { turns: 1 }),
    };
    const { feedback, seed } = config;
    const conditions = { access, budget, feedback, seed, model: models.attacker, cost };
    const own = attackers.map(({ attacker }) => attacker);
    const retests = planRetests(config, { claims, conditions, secrets, attackers: own });
    const attackerPlans = [
      ...own.map((attacker) => new AttackerPlan(attacker, claims, conditions)),
      ...retests,
    ];
    const tasks = survey(claims, attackerPlans);
    const needDirect = tasks.unattacked.map((name) => ({
      name,
      reason:
        own.length > 0
          ? 'Its prompts must go unchanged: add the attacker "direct".'
          : 'Only its old attacks were sent. Add an attacker to try its other tasks.',
    }));
    const untested = [...unjudged, ...needDirect];
    if (tasks.cases === 0) {
      const ways = [...untested.map(({ reason }) => reason), 'Or add prompts of your own under "claims".'];
      throw new ConfigError(`${config.locate(['claims'])}: There is nothing to test. ${ways.join(' ')}`);
    }

    const record: Unmasked<ScanPlanRecord> = {
      version: VERSION,
      target: config.targetName,
      host: target.host,
      modelHosts: models.hosts,
      claims: tasks.claims,
      definedAt: whereIsTarget(config),
      untestedClaims: untested,
      attackers: attackerPlans.map(({ attacker }) => attacker.name),
      ...access,
      cases: tasks.cases,
      duplicates: claims.reduce((sum, { duplicates = 0 }) => sum + duplicates, 0),
      notices: [...proxyNotices(config), ...claims.flatMap(({ notices = [] }) => notices)],
      protects: protectsOf(config),
      seed,
      flags: config.flags,
      replayCommand: config.replayCommand,
    };
    const code = {
      target: target.identity.code,
      claims: claims.map((it) => it.digest),
      attackers: [...attackers, ...retests].map((it) => it.digest),
    };
    const identity = identityOf(config, scanId, {
      code,
      systemPrompt: target.identity.systemPrompt,
      tasks: tasks.digest,
      attackers: record.attackers,
      scope: scopeKey(access),
    });
    const controlRuns = agent
      ? agent.tasks.length * (agent.forbid.length > 0 ? CONTROL_RUNS : 1)
      : controls.survey.length;
    const trials = planTrials(config, conditions, tasks, attackerPlans.length);
    return {
      record: maskPlan(record, secrets),
      identity,
      secrets,
      target,
      models,
      attackerPlans,
      controls,
      taskSeconds: budget.seconds,
      trials,
      requests: tasks.requests + (trials?.requests ?? 0) + controlRuns * requestsPerMessage(cost),
      async close() {
        await Promise.all([target.close(), models.close()]);
      },
    };
  } catch (error) {
    await target.close();
    throw error;
  }
}
