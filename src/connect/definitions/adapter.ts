import { resolve } from 'node:path';
import { ConfigError } from '../../core/errors.ts';
import { readText } from '../../text/read-text.ts';
import { defineConnector } from '../definition.ts';
import { adapterTargetSettings } from '../script/settings.ts';

const LARGEST_SCRIPT_MB = 4;

export default defineConnector({
  settings: adapterTargetSettings,
  label: 'Custom adapter',
  hint: 'A script, for logins and signing.',
  address: ['adapter', 'vars'],
  sticky: false,
  prepare(target, { directory, files, adapters = {} }) {
    const adapter = Object.hasOwn(adapters, target.adapter) ? adapters[target.adapter] : undefined;
    if (!adapter) throw new ConfigError(`There is no adapter "${target.adapter}" under "adapters".`);
    const name = adapter.script;
    // A server keeps a script byte for byte, and Python does not compile text that has a byte order mark.
    const text =
      adapter.text?.replace(/^\uFEFF/, '') ??
      readText(resolve(directory, name), name, LARGEST_SCRIPT_MB, files);
    return {
      script: { name, text, timeoutSeconds: adapter.timeout },
      settings: {
        ...target,
        vars: { ...adapter.vars, ...target.vars },
        secrets: { ...adapter.secrets, ...target.secrets },
      },
    };
  },
  open: async (settings, context) => (await import('../script/open.ts')).openAdapter(settings, context),
});
