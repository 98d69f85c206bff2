import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isMapping } from '../connect/settings.ts';
import { fillIn } from '../scan/config/fill-in.ts';
import { type ConfigChoice, checkConfig, readConfigFile } from '../scan/config/load.ts';
import { filesIn } from '../scan/config/marked-settings.ts';
import { systemPromptOf } from '../scan/secrets.ts';
import { variablesIn } from '../server/saved/saved-settings.ts';
import { inert } from '../text/display.ts';
import { readText } from '../text/read-text.ts';
import { remark } from './output.ts';

const LARGEST_FILE_MB = 256;

/** A local config as a server takes it: with the variables and files that it names, and without its scripts. */
export function readScanOrder(choice: ConfigChoice) {
  const { document, environment, ...source } = readConfigFile(choice);
  const { directory, targetName, locate } = source;
  const { adapters: _, ...config } = document;

  // Checked here too, where a mistake has a file and a line. Only the server knows the models that are named.
  const ownModels = isMapping(config.models)
    ? Object.fromEntries(Object.entries(config.models).filter(([, model]) => typeof model !== 'string'))
    : config.models;
  const { value, variables } = fillIn({ ...config, models: ownModels }, environment, locate);
  const checked = checkConfig(value, targetName, locate);
  systemPromptOf({ ...checked, ...source, variables });

  const { target, models, protect, claims = [], attackers = [] } = checked;
  const prompts = claims.flatMap((it) => (typeof it === 'object' && 'prompts' in it ? it.prompts : []));
  const packs = claims.flatMap((it) => (typeof it === 'object' && 'pack' in it ? it.pack : []));
  const names = [
    ...[target, models.attacker, models.judge].flatMap(filesIn),
    ...attackers.flatMap((it) => (typeof it === 'object' && 'regressions' in it ? it.regressions : [])),
    ...(protect.systemPrompt ? [protect.systemPrompt] : []),
    // One that is not here may have been uploaded.
    ...[...prompts, ...packs].filter((name) => existsSync(resolve(directory, name))),
  ];
  if (target.type === 'adapter' && document.adapters)
    remark(inert(`Using the server's adapter "${target.adapter}", not this config's script and defaults.`));
  const order = {
    config,
    variables: Object.fromEntries([...variablesIn(config)].map((name) => [name, environment[name]])),
    files: Object.fromEntries(
      names.map((name) => [name, readText(resolve(directory, name), name, LARGEST_FILE_MB)]),
    ),
    definedAt: locate(['targets', targetName]),
  };
  return { order, targetName, maxRequests: checked.maxRequests };
}
