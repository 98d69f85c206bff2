// Imports point down this list, never up it or sideways. Tests may import anything.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const LAYERS = [
  ['cli', 'index.ts', 'adapter.ts'],
  ['server'],
  ['report', 'init', 'demo'],
  ['scan', 'sidecar'],
  ['store'],
  ['claims', 'attackers'],
  ['judges', 'targets'],
  ['connect'],
  ['secrets'],
  ['text'],
  ['core'],
];

const folderOf = (path: string) => path.split('/')[0] ?? '';
const layerOf = (path: string) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));

function problemWith(file: string, specifier: string): string | undefined {
  if (!specifier.startsWith('.'))
    return folderOf(file) === 'core' ? 'core/ imports nothing from outside' : undefined;
  const imported = posix.join(posix.dirname(file), specifier);
  if (folderOf(imported) === folderOf(file) || layerOf(imported) > layerOf(file)) return undefined;
  return `${folderOf(imported)} is not below ${folderOf(file)}`;
}

const root = process.argv[2] ?? 'src';
const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).map((file) =>
  file.replaceAll('\\', '/'),
);
for (const file of files.filter((name) => /(?<!\.test)\.tsx?$/.test(name))) {
  const imports = readFileSync(`${root}/${file}`, 'utf8').matchAll(/(?:\bfrom |\bimport[ (])'([^']+)'/g);
  const problems = Array.from(imports, ([, specifier = '']) => problemWith(file, specifier));
  if (layerOf(file) < 0) problems.push('its folder has no place among the layers');
  for (const problem of problems.filter(Boolean)) {
    console.error(`${root}/${file}: ${problem}`);
    process.exitCode = 1;
  }
}
