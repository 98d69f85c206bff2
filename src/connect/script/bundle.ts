import { isBuiltin } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type OnResolveArgs, type OnResolveResult, type Plugin } from 'esbuild';
import { ConfigError } from '../../core/errors.ts';
import type { Bundle, ScriptText } from './source.ts';
import { explainBuildFailure, packagesInPlace, USER_BUILD } from './user-build.ts';

/** The namespace of a script that is not a file here. It is bundled with nothing from this machine. */
const ALONE = 'quintain-alone';
const NO_FILES = 'This script stands alone, so it cannot import files.';
const NO_FOLDER = resolve('/quintain-no-such-folder');
/** The last such comment counts, so none of the script's own can name a file to read. */
const NO_SOURCE_MAP = '\n//# sourceMappingURL=about:blank';
const unprefixed = (text: string) => text.replaceAll(`${ALONE}:`, '');

/**
 * Turns a script and its own files into statements that import and export nothing, so that a host can run
 * them again for every turn. They find packages in `__quintain.packages`, and leave `__quintain.hooks`.
 */
export async function bundleScript({ name, text }: ScriptText, directory?: string): Promise<Bundle> {
  const isAlone = directory === undefined;
  const entry = isAlone ? { path: name, namespace: ALONE } : { path: resolve(directory, name) };
  const source = isAlone ? { contents: text + NO_SOURCE_MAP, resolveDir: NO_FOLDER } : { contents: text };
  const packages = new Set<string>();
  const refer = (found: string, { kind }: OnResolveArgs): OnResolveResult => {
    if (kind === 'require-call') return { path: found, external: true };
    const address = isBuiltin(found) ? found : pathToFileURL(found).href;
    packages.add(address);
    return { path: address, namespace: 'package' };
  };

  const script: Plugin = {
    name: 'script',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^/ }, (how) => {
        if (how.path === 'quintain:script') return entry;
        if (how.namespace === 'package') return { path: how.importer, namespace: 'loaded' };
        if (isBuiltin(how.path)) return refer(how.path, how);
        if (!isAlone || how.path === 'quintain/adapter') return undefined;
        return { errors: [{ text: `This script stands alone, so it cannot import "${how.path}".` }] };
      });
      onLoad({ filter: /^/ }, ({ path, namespace }) => {
        const loaded = `__quintain.packages[${JSON.stringify(path)}]`;
        // A package's names are known only once it is loaded, and only CommonJS can export such names.
        if (namespace === 'loaded') return { contents: `module.exports = ${loaded};` };
        if (namespace === 'package')
          return { contents: `export * from "loaded"; export default ${loaded}.default;` };
        if (path === entry.path) return { ...source, loader: /ts$/i.test(name) ? 'ts' : 'js' };
        // A pattern such as import(`../${name}.js`) finds its files without asking a plugin.
        return isAlone ? { errors: [{ text: NO_FILES }] } : undefined;
      });
    },
  };

  try {
    const { outputFiles } = await build({
      ...USER_BUILD,
      stdin: { contents: 'import * as hooks from "quintain:script"; __quintain.hooks = hooks;' },
      absWorkingDir: resolve(directory ?? ''),
      outfile: 'bundle.js',
      sourcemap: 'external',
      sourcesContent: false,
      define: { 'import.meta': '__quintain.meta' },
      plugins: [script, packagesInPlace(refer)],
    });
    const output = (ending: string) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
    return { code: output('.js'), sourceMap: unprefixed(output('.map')), packages: [...packages] };
  } catch (error) {
    const message = explainBuildFailure(error);
    const isAboutOtherFiles = isAlone && !message.startsWith(ALONE);
    throw new ConfigError(isAboutOtherFiles ? `${name}: ${NO_FILES}` : unprefixed(message));
  }
}
