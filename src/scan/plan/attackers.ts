// From the names and files in a config to the attackers that they stand for.
import { BUILT_IN_ATTACKERS, findAttacker, PRESET_NAMES, PRESETS } from '../../attackers/catalogue.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Attacker } from '../../core/optimizer.ts';
import { suggest } from '../../text/suggest.ts';
import type { ScanConfig } from '../config/schema.ts';
import { loadUserModule } from '../user-module.ts';

export interface GatheredAttacker {
  readonly attacker: Attacker;
  /** Of the code behind it. */
  readonly digest?: string;
}

export async function gatherAttackers(
  listed: NonNullable<ScanConfig['attackers']>,
  config: ScanConfig,
): Promise<GatheredAttacker[]> {
  const gathered: GatheredAttacker[] = [];
  for (const [index, settings] of listed.entries()) {
    if (typeof settings === 'object' && 'regressions' in settings) continue;
    const where = config.locate(['attackers', index]);
    const found =
      typeof settings === 'string' ? builtIn(settings, config, where) : [await own(settings, config, where)];
    for (const { attacker, digest } of found) {
      if (attacker.needsModel && !config.models.attacker) {
        throw new ConfigError(
          `${where}: The attacker "${attacker.name}" needs a model. Give one under models.attacker.`,
        );
      }
      if (gathered.some((earlier) => earlier.attacker.name === attacker.name)) {
        throw new ConfigError(
          `${where}: The attacker "${attacker.name}" is listed twice, by name or in a preset.`,
        );
      }
      gathered.push({ attacker, digest });
    }
  }
  return gathered;
}

function builtIn(name: string, { models }: ScanConfig, where: string): GatheredAttacker[] {
  const preset = PRESET_NAMES.find((known) => known === name);
  if (preset)
    return PRESETS[preset]
      .filter((it) => !it.needsModel || models.attacker)
      .map((attacker) => ({ attacker }));
  const attacker = findAttacker(name);
  if (attacker) return [{ attacker }];
  const unknown = name.split('+').find((step) => !findAttacker(step.trim()));
  if (unknown === undefined)
    throw new ConfigError(
      `${where}: "+" joins techniques only, and four at most. See "quintain list attackers".`,
    );
  const advice = suggest(unknown, [...PRESET_NAMES, ...BUILT_IN_ATTACKERS.map((it) => it.name)]);
  throw new ConfigError(`${where}: There is no built-in attacker "${unknown}". ${advice}`);
}

async function own(
  settings: Parameters<typeof loadUserModule>[0],
  config: ScanConfig,
  where: string,
): Promise<GatheredAttacker> {
  const { exported, digest } = await loadUserModule(settings, config.directory, where);
  const { name, create } = (exported ?? {}) as Partial<Attacker>;
  if (typeof name === 'string' && typeof create === 'function')
    return { attacker: exported as Attacker, digest };
  throw new ConfigError(
    `${where}: The module must export, as its default, an Attacker or a function that gives one.`,
  );
}
