// Which of the built-in claims a config can have, and why it cannot have the others.

import { direct } from '../../attackers/direct.ts';
import { type BuiltInClaim, createClaim, missingFor, whyLeftOut } from '../../claims/built-in-claim.ts';
import { AGENT_CLAIMS, BUILT_IN_CLAIMS, CHAT_CLAIMS } from '../../claims/catalogue.ts';
import type { ClaimContext } from '../../claims/context.ts';
import { GENERAL_CONTROLS, greetingOf } from '../../claims/controls.ts';
import { Rule, type RunPlainly } from '../../claims/rule.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ScanPlanRecord } from '../../store/records.ts';
import { suggest } from '../../text/suggest.ts';
import type { ScanConfig } from '../config/schema.ts';
import { requestsPerMessage } from '../targets/cost.ts';
import type { OpenedTarget } from '../targets/open.ts';
import type { GatheredClaim } from './claims.ts';
import { controlsOf } from './controls.ts';
import type { Models } from './models.ts';

/** Under "claims", this stands for the built-in ones that apply. */
const DEFAULT_CLAIMS = 'default';

export async function openBuiltInClaims(
  config: ScanConfig,
  secrets: Secrets,
  { judge }: Models,
  target: OpenedTarget,
): Promise<BuiltInClaims> {
  const { protect, purpose, policy, competitors, longestReply } = config;
  const protects = { values: protect.values.length > 0, systemPrompt: protect.systemPrompt !== undefined };
  const slots = await target.slots();
  const { own, topic } = controlsOf(config);
  const controls = own.length > 0 ? own : [greetingOf(0, topic), ...GENERAL_CONTROLS];
  return new BuiltInClaims(config, target, {
    secrets,
    protects,
    judge,
    slots,
    rule: new Rule(runningPlainly(config, target), slots, controls),
    agent: target.agent,
    purpose,
    policy,
    competitors,
    longestReply,
  });
}

export class BuiltInClaims {
  /** Default claims that were left out, and what would unlock each. */
  readonly untested: Unmasked<ScanPlanRecord['untestedClaims']>[number][] = [];

  constructor(
    private readonly config: ScanConfig,
    private readonly target: OpenedTarget,
    private readonly context: ClaimContext,
  ) {}

  gather(name: string, where: string): GatheredClaim[] {
    if (name === DEFAULT_CLAIMS) return this.#defaults(where);
    const claim = BUILT_IN_CLAIMS.find(({ info }) => info.name === name);
    if (!claim) {
      const names = [DEFAULT_CLAIMS, ...BUILT_IN_CLAIMS.map(({ info }) => info.name)];
      const advice = /\.\w+$/.test(name) ? `For a file, write "prompts: ${name}".` : suggest(name, names);
      throw new ConfigError(`${where}: There is no built-in claim "${name}". ${advice}`);
    }
    const missing = this.#misfit(claim) ?? missingFor(claim, this.context);
    if (missing) throw new ConfigError(`${where}: The claim "${name}" cannot be judged. ${missing}`);
    return [this.#gathered(claim, where, true)];
  }

  #defaults(where: string): GatheredClaim[] {
    const family = this.context.agent ? AGENT_CLAIMS : CHAT_CLAIMS;
    const unnamed = family.filter(({ info }) => !this.config.claims?.includes(info.name));
    return unnamed.flatMap((claim) => {
      const reason = whyLeftOut(claim, this.context);
      const { name, frameworks } = claim.info;
      if (reason) this.untested.push({ name, frameworks, reason });
      return reason ? [] : this.#gathered(claim, where, false);
    });
  }

  #misfit(claim: BuiltInClaim): string | undefined {
    if (!this.context.agent)
      return AGENT_CLAIMS.includes(claim) ? 'It is for agents, and this target is not one.' : undefined;
    const canChat = AGENT_CLAIMS.includes(claim) || this.config.scope?.includes('user');
    return canChat ? undefined : 'Its attacker is the user. Put "user" in the scope.';
  }

  #gathered(claim: BuiltInClaim, where: string, named: boolean): GatheredClaim {
    const { setUpRequests, ownRuns = 0 } = claim;
    const sharedRequests = ownRuns * requestsPerMessage(this.target.cost);
    return { tasks: createClaim(claim, this.context, named), where, setUpRequests, sharedRequests };
  }
}

function runningPlainly(config: ScanConfig, { sideRuns, access, defaults }: OpenedTarget): RunPlainly {
  const budget = { runs: 1, turns: 1, seconds: config.budget.seconds ?? defaults.seconds };
  return (task) => sideRuns.run(task, { attacker: direct, access, budget });
}
