import { resolve } from 'node:path';
import type { Configured } from '../connect/credentials.ts';
import { type Secret, Secrets } from '../connect/secrets.ts';
import type { Step } from '../connect/turn.ts';
import { secretsInSettings } from '../connect/variable-secrets.ts';
import { ConfigError } from '../core/errors.ts';
import { readText } from '../text/read-text.ts';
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
}: ScanConfig): Configured[] =>
  secretsInSettings({ target, adapters, models, claims, attackers }, variables, Object.entries(secrets));

/** All that a scan of this config must never write down. */
export function secretsOf(config: ScanConfig): Secrets {
  const guarded = config.protect.values.map(
    (value, index): Secret => ({ name: `protected value ${index + 1}`, value, kind: 'protected' }),
  );
  // The target's own name is in every report, so a variable that is the same word is only that word.
  const configured = configuredSecrets(config).map(
    (it): Secret =>
      it.kind === 'readable' && it.value === config.targetName ? { ...it, kind: 'everyday' } : it,
  );
  return new Secrets([...guarded, ...systemPromptOf(config), ...configured]);
}

/** Only the bot's own words, and the name of the target, cannot be an echo of the request. */
export function maskStep(step: Step, secrets: Secrets): Step {
  const mask = /^(?:reply|target)$/.test(step.name) ? secrets.mask : secrets.maskEcho;
  return { ...step, detail: mask(step.detail) };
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
