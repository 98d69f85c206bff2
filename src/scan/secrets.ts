import { resolve } from 'node:path';
import type { Step } from '../connect/turn.ts';
import { ConfigError } from '../core/errors.ts';
import type { Configured } from '../secrets/credentials.ts';
import type { Unmasked } from '../secrets/masked.ts';
import { type Secret, Secrets } from '../secrets/secrets.ts';
import { secretsInSettings } from '../secrets/variable-secrets.ts';
import type { ScanPlanRecord } from '../store/records.ts';
import { readText } from '../text/read-text.ts';
import { markedCredentialsIn } from './config/marked-settings.ts';
import type { ScanConfig } from './config/schema.ts';

/** In letters and digits. Fewer are an everyday phrase. */
const SHORTEST_SYSTEM_PROMPT = 16;

export const configuredSecrets = ({
  target,
  adapters,
  models,
  variables,
  claims,
  attackers,
  secrets = {},
}: ScanConfig): Configured[] => [
  ...markedCredentialsIn(target),
  ...secretsInSettings({ target, adapters, models, claims, attackers }, variables, Object.entries(secrets)),
];

/** All that a scan of this config must never write down. */
export function secretsOf(config: ScanConfig): Secrets {
  const guarded = config.protect.values.map(
    (value, index): Secret => ({ name: `protected value ${index + 1}`, value, kind: 'protected' }),
  );
  return new Secrets([...guarded, ...systemPromptOf(config), ...configuredSecrets(config)]);
}

/** Any step may echo the request, but for the bot's own words and the one that says what is scanned. */
export function maskStep(step: Step, secrets: Secrets): Step {
  const mask = { reply: secrets.mask, target: secrets.maskDistinctive }[step.name] ?? secrets.maskEcho;
  return { ...step, detail: mask(step.detail) };
}

/** A report has to say what was scanned, though a variable may be one of those words. */
export function maskPlan(record: Unmasked<ScanPlanRecord>, secrets: Secrets): ScanPlanRecord {
  const { target, host, modelHosts, replayCommand } = record;
  return {
    ...secrets.maskAll(record),
    ...secrets.maskAll({ target, host, modelHosts, replayCommand }, secrets.maskDistinctive),
  };
}

export function systemPromptOf({ protect, directory, files, locate }: ScanConfig): Secret[] {
  const file = protect.systemPrompt;
  if (file === undefined) return [];
  const where = `${locate(['protect', 'systemPrompt'])}: protect.systemPrompt`;
  // The message must not quote the setting, which in this case is the secret itself.
  if (/\n|[.!?:] \S+ |(?: \S+){4}$/.test(file) && !/\.\w{1,4}$/.test(file)) {
    throw new ConfigError(
      `${where}: This takes the path of a file. Save the prompt as system.txt, and name that.`,
    );
  }
  const value = readText(resolve(directory, file), file, 1, files).replace(/\r\n?/g, '\n').trim();
  if (value.replace(/[^\p{L}\p{N}]/gu, '').length < SHORTEST_SYSTEM_PROMPT) {
    throw new ConfigError(
      `${where}: ${file} is too short to be told from chance in a reply. List short secrets under protect.values.`,
    );
  }
  return [{ name: 'system prompt', value, kind: 'system prompt' }];
}
