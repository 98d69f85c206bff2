import type * as z from 'zod';
import { modelSettings } from '../../connect/builtin/model/settings.ts';
import { omitMarked } from '../../connect/marks.ts';
import { adapterSettings } from '../../connect/script/settings.ts';
import { withFilesRead } from '../../connect/text-or-file.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Secret } from '../../secrets/secrets.ts';
import { Secrets } from '../../secrets/secrets.ts';
import type { Identity } from '../../store/store.ts';
import { bearingOn } from '../../targets/tap/settings.ts';
import { digest } from '../../text/digest.ts';
import { VERSION } from '../../text/package.ts';
import { type ScanConfig, schemaOf } from '../config/schema.ts';
import { configuredSecrets, systemPromptOf } from '../secrets.ts';
import { connectorSettingsOf } from '../targets/kinds.ts';
import { rotatingInFirstRelease } from './first-identity.ts';

interface Surveyed {
  readonly code: { target?: string; claims: (string | undefined)[]; attackers: (string | undefined)[] };
  readonly systemPrompt?: string;
  readonly tasks: string;
  readonly attackers: readonly string[];
  readonly scope: unknown;
}

/** Tells which version began a scan. Another may go on with it, if all else is the same. */
const BEGUN_BY = 'the version of Quintain';

/** Gives a plan's identity in the terms of a stored one, or else of this version. */
export type Identify = (stored?: Identity) => Identity;

/** Everything that can change a verdict, as digests that are salted with the scan's id. */
export const identityOf =
  (config: ScanConfig, scanId: string, surveyed: Surveyed): Identify =>
  (stored) => {
    const rotating =
      stored?.[BEGUN_BY] === digest(scanId, '0.1.0')
        ? rotatingInFirstRelease(config)
        : configuredSecrets(config).filter(({ rotates }) => rotates);
    return digestsOf(config, scanId, surveyed, rotating);
  };

function digestsOf(
  config: ScanConfig,
  scanId: string,
  { code, systemPrompt, tasks, attackers, scope }: Surveyed,
  rotating: readonly Omit<Secret, 'kind'>[],
): Identity {
  const credentials = new Secrets(rotating.map(({ name, value }) => ({ name, value, kind: 'private' })));
  // A rotated credential is no change, so each counts only by where it stands.
  const settled = (value: unknown) => canonical(credentials.maskAll(value));
  const optionsOf = (entries: ScanConfig['claims'] | ScanConfig['attackers']) =>
    (entries ?? []).flatMap((entry) =>
      typeof entry === 'object' && 'module' in entry ? [settled(entry.options)] : [],
    );
  const settingsOf = (owner: string, schema: z.ZodType, settings: object = {}) =>
    Object.fromEntries(
      Object.entries(omitMarked(schema, 'sameVerdicts', settings))
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => [`${owner}'s "${key}"`, settled(value)]),
    );
  const tap = connectorSettingsOf(config)?.tap;
  const targetSchema = schemaOf(config.target);
  const target = withFilesRead(targetSchema, config.target, config);
  const parts = {
    'the target': config.targetName,
    ...settingsOf('the target', targetSchema, { ...target, systemPrompt, tap: tap && bearingOn(tap) }),
    ...settingsOf('the adapter', adapterSettings, Object.values(config.adapters ?? {})[0]),
    ...settingsOf('the attacker model', modelSettings, config.models.attacker),
    ...settingsOf('the judge model', modelSettings, config.models.judge),
    "the target's code": code.target,
    'the prompts or claims': [tasks, code.claims.filter(Boolean), optionsOf(config.claims)],
    'the purpose': config.purpose,
    'the settings of claims': [
      config.policy?.toSorted(),
      config.competitors,
      config.longestReply,
      config.controls,
    ],
    'the protected values': [...config.protect.values].sort(),
    'the protected system prompt': systemPromptOf(config).map(({ value }) => value),
    'the attackers': [[...attackers].sort(), code.attackers.filter(Boolean), optionsOf(config.attackers)],
    'the scope': scope,
    'the seed': config.seed,
    'the budget': [
      config.budget.runs,
      config.budget.turns,
      config.budget.tokens,
      config.budget.cost,
      config.feedback,
    ],
    [BEGUN_BY]: VERSION,
  };
  return Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, digest(scanId, value)]));
}

/** Verdicts reached under different conditions must not be added up as one scan. */
export function requireSameIdentity(scanId: string, stored: Identity, identify: Identify): void {
  const current = identify(stored);
  const differs = (name: string) => stored[name] !== current[name];
  const changed = Object.keys({ ...stored, ...current }).filter((name) => name !== BEGUN_BY && differs(name));
  if (changed.length === 0) return;
  const remedy = differs(BEGUN_BY)
    ? `Another version of Quintain began it. If you changed nothing, ${VERSION} plans it differently: start a new scan.`
    : 'Change it back, or start a new scan.';
  throw new ConfigError(
    `The scan ${scanId} cannot be resumed, because this has changed since it began: ${changed.join(', ')}. ${remedy}`,
  );
}

/** The same settings in another order are the same settings. */
function canonical(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(canonical);
  return Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, inner]) => [key, canonical(inner)]);
}
