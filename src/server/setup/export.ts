import * as z from 'zod';
import { isMapping } from '../../connect/settings.ts';
import { yamlText } from '../../init/project/config-text.ts';
import { Variables } from '../../init/target/credentials.ts';
import { filesIn } from '../../scan/config/marked-settings.ts';
import { ENDINGS } from '../jobs/admission.ts';
import type { Adapters } from '../saved/adapters.ts';
import { mapTexts, type Settings } from '../saved/leaves.ts';
import { variablesIn } from '../saved/saved-settings.ts';

export const exported = z.object({
  files: z.array(z.object({ name: z.string(), text: z.string() })).describe('They go into one folder.'),
  variables: z.array(z.string()).describe('The secrets, to be set in the environment or a .env.'),
  missingFiles: z.array(z.string()).describe('Files that are kept as secrets, and so are not given.'),
});

/** A saved target as a project for the CLI. It is made from what every role may see, so it holds no secret. */
export async function exportTarget(
  name: string,
  { channel: _, ...settings }: Settings,
  adapters: Adapters,
): Promise<z.output<typeof exported>> {
  const adapter = settings.type === 'adapter' ? await adapterFor(settings, adapters) : undefined;
  const config = {
    adapters: adapter && { [`${settings.adapter}`]: adapter.entry },
    targets: { [name]: settings },
  };
  const variables = [...variablesIn(config)];
  const lead =
    variables.length > 0
      ? `# Set these, or put them in a .env beside this file: ${variables.join(', ')}\n`
      : '';
  return {
    files: [{ name: 'quintain.yaml', text: lead + yamlText(config) }, ...(adapter ? [adapter.file] : [])],
    variables,
    missingFiles: filesIn(settings),
  };
}

async function adapterFor(target: Settings, adapters: Adapters) {
  const item = await adapters.need(`${target.adapter}`);
  const { language, script, vars, secretNames, timeout } = await adapters.version(
    item,
    item.activeVersion ?? item.version,
  );
  const overrides = isMapping(target.secrets) ? target.secrets : {};
  const names = new Variables(Object.fromEntries(Array.from(variablesIn(target), (taken) => [taken, ''])));
  const secrets = secretNames
    .filter((name) => !Object.hasOwn(overrides, name))
    .map((name) => [name, `\${${names.add(`adapter_${name}`, name)}}`]);
  const file = { name: `${item.name}.${ENDINGS[language]}`, text: script };
  const entry = {
    script: file.name,
    vars: mapTexts(vars, (text) => text.replaceAll('${', () => '$${')),
    secrets: Object.fromEntries(secrets),
    timeout,
  };
  return { entry, file };
}
