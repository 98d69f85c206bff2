// Bundles the package. Libraries go into chunks that load on first use, so few are installed beside it.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import * as z from 'zod';
import { BUILT_IN_FILES } from '../src/claims/built-in-files.ts';
import { packSchema } from '../src/claims/pack/schema.ts';
import { configSchema } from '../src/scan/config/schema.ts';
import { buildWeb } from './build-web.ts';

const manifest: { dependencies: Record<string, string> } = JSON.parse(readFileSync('package.json', 'utf8'));

// The AI SDK keeps the whole of zod alive, locales and all. With a copy of its own, every start is spared that.
const ownZodForLibraries: Plugin = {
  name: 'own-zod-for-libraries',
  setup({ onResolve, onLoad, resolve }) {
    const suffix = '?libraries';
    onResolve({ filter: /^(zod|\.)/ }, async ({ path, importer, kind, resolveDir, pluginData }) => {
      const wanted = pluginData === suffix || (path.startsWith('zod') && importer.includes('node_modules'));
      return wanted ? { path: (await resolve(path, { kind, resolveDir })).path, suffix } : undefined;
    });
    onLoad({ filter: /zod/ }, (file) =>
      file.suffix === suffix ? { contents: readFileSync(file.path), pluginData: suffix } : undefined,
    );
  },
};

const packsAsJson: Plugin = {
  name: 'packs-as-json',
  setup({ onLoad }) {
    const entries = BUILT_IN_FILES.map(
      ([path, read]) => `[${JSON.stringify(path)}, () => (${JSON.stringify(read())})]`,
    );
    onLoad({ filter: /built-in-files\.ts$/ }, () => ({
      contents: `export const BUILT_IN_FILES = [${entries}];`,
    }));
  },
};

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    cli: 'src/cli/main.ts',
    index: 'src/index.ts',
    adapter: 'src/adapter.ts',
    'script-host': 'src/connect/script/node-host/main.ts',
    'script-watchdog': 'src/connect/script/node-host/watchdog.ts',
    report: 'src/report/html/report.css',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // zod is installed only because the library's types refer to it. Bundled, it loads several times faster.
  external: Object.keys(manifest.dependencies).filter((name) => name !== 'zod'),
  define: { 'process.env.NODE_ENV': '"production"' },
  // Names are kept for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  alias: { cosmiconfig: './scripts/no-config-search.ts' },
  plugins: [ownZodForLibraries, packsAsJson],
  // Bundled CommonJS libraries ask for Node's own modules this way.
  banner: {
    js: "import{createRequire as requireFrom}from'node:module';const require=requireFrom(import.meta.url);",
  },
});

for (const [name, schema] of Object.entries({ quintain: configSchema, pack: packSchema })) {
  const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  writeFileSync(`dist/${name}.schema.json`, `${JSON.stringify(json, null, 2)}\n`);
}
writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  licencesOf([...Object.keys(metafile.inputs), ...(await buildWeb())]),
);
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], {
  stdio: 'inherit',
});

function licencesOf(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(join(folder, file), 'utf8')),
    ].join('\n\n');
  });
  return notices.join(`\n${'-'.repeat(78)}\n`);
}
