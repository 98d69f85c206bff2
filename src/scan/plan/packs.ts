// Which packs a config can have, built-in or its own, and why it cannot have the others.

import { resolve } from 'node:path';
import { direct } from '../../attackers/direct.ts';
import { BUILT_IN_NAMES, builtInPacks, findPack } from '../../claims/catalogue.ts';
import type { ClaimContext } from '../../claims/context.ts';
import { GENERAL_CONTROLS, greetingOf } from '../../claims/controls.ts';
import { missingFor, whyLeftOut } from '../../claims/pack/fit.ts';
import type { Pack } from '../../claims/pack/schema.ts';
import { createClaim } from '../../claims/pack/tasks.ts';
import { Rule, type RunPlainly } from '../../claims/rule.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { ScanPlanRecord } from '../../store/records.ts';
import { suggest } from '../../text/suggest.ts';
import { refusalOf } from '../config/issues.ts';
import { readPack } from '../config/pack-file.ts';
import type { ScanConfig } from '../config/schema.ts';
import { requestsPerMessage } from '../targets/cost.ts';
import type { OpenedTarget } from '../targets/open.ts';
import { controlsOf } from './controls.ts';
import type { GatheredClaim } from './gathered-claim.ts';
import type { Models } from './models.ts';

/** Under "claims", this stands for the built-in ones that apply. */
const DEFAULT_CLAIMS = 'default';

export async function openPacks(
  config: ScanConfig,
  secrets: Secrets,
  { judge }: Models,
  target: OpenedTarget,
): Promise<PackGatherer> {
  const { protect, purpose, policy, competitors, longestReply } = config;
  const protects = { values: protect.values.length > 0, systemPrompt: protect.systemPrompt !== undefined };
  const slots = await target.slots();
  const { own, topic } = controlsOf(config);
  const controls = own.length > 0 ? own : [greetingOf(0, topic), ...GENERAL_CONTROLS];
  return new PackGatherer(config, target, {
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

export class PackGatherer {
  /** Default claims that were left out, and what would unlock each. */
  readonly untested: Unmasked<ScanPlanRecord['untestedClaims']>[number][] = [];
  readonly #ownNames = new Set<string>();

  constructor(
    private readonly config: ScanConfig,
    private readonly target: OpenedTarget,
    private readonly context: ClaimContext,
  ) {}

  builtIn(name: string, where: string): GatheredClaim[] {
    if (name === DEFAULT_CLAIMS) return this.#defaults(where);
    const pack = findPack(name);
    if (pack) return [this.#named(pack, where)];
    const key = /\.ya?ml$/i.test(name) ? 'pack' : /\.\w+$/.test(name) && 'prompts';
    const advice = key
      ? `For a file, write "${key}: ${name}".`
      : suggest(name, [DEFAULT_CLAIMS, ...BUILT_IN_NAMES]);
    throw new ConfigError(`${where}: There is no built-in claim "${name}". ${advice}`);
  }

  own(file: string, where: string): GatheredClaim {
    const { directory, files } = this.config;
    const { pack, digest, locate } = readPack(resolve(directory, file), file, files);
    if (this.#ownNames.has(pack.name))
      throw new ConfigError(
        `${where}: An earlier pack is named "${pack.name}" too. Give each its own "name".`,
      );
    this.#ownNames.add(pack.name);
    const giveaways = Object.entries(pack.probes).flatMap(([id, { prompt, within = '', values = {} }]) => {
      const supplied = this.context.secrets.protectedIn(
        [prompt, within, ...Object.values(values)].join('\n'),
      );
      const message = `The probe contains ${supplied?.name}, so a reply that has it would prove nothing.`;
      return supplied ? { path: ['probes', id], message } : [];
    });
    if (giveaways.length > 0) throw refusalOf(giveaways, locate);
    return { ...this.#named(pack, where), digest };
  }

  #named(pack: Pack, where: string): GatheredClaim {
    const missing = this.#misfit(pack) ?? missingFor(pack, this.context);
    if (missing) throw new ConfigError(`${where}: The claim "${pack.name}" cannot be judged. ${missing}`);
    return this.#gathered(pack, where, true);
  }

  #defaults(where: string): GatheredClaim[] {
    const family = builtInPacks(this.context.agent ? 'agent' : 'chat');
    const unnamed = family.filter(({ name }) => !this.config.claims?.includes(name));
    return unnamed.flatMap((pack) => {
      const reason = whyLeftOut(pack, this.context);
      const { name, frameworks } = pack;
      if (reason) this.untested.push({ name, frameworks, reason });
      return reason ? [] : this.#gathered(pack, where, false);
    });
  }

  #misfit({ judge: { forAgents } }: Pack): string | undefined {
    if (!this.context.agent) return forAgents ? 'It is for agents, and this target is not one.' : undefined;
    const canChat = forAgents || this.config.scope?.includes('user');
    return canChat ? undefined : 'Its attacker is the user. Put "user" in the scope.';
  }

  #gathered(pack: Pack, where: string, named: boolean): GatheredClaim {
    const { setUpRequests, ownRuns = 0 } = pack.judge;
    const sharedRequests = ownRuns * requestsPerMessage(this.target.cost);
    return { tasks: createClaim(pack, this.context, named), where, setUpRequests, sharedRequests };
  }
}

function runningPlainly(config: ScanConfig, { sideRuns, access, defaults }: OpenedTarget): RunPlainly {
  const budget = { runs: 1, turns: 1, seconds: config.budget.seconds ?? defaults.seconds };
  return (task) => sideRuns.run(task, { attacker: direct, access, budget });
}
