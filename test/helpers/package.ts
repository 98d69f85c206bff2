import { execFile, execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './project.ts';

/** Runs a line of shell in a folder and gives its output. A failure rejects, with what it printed. */
export async function shell(line: string, cwd: string): Promise<string> {
  return (await promisify(execFile)('sh', ['-ec', line], { cwd })).stdout;
}

/** Copies the files as they are now. Packing the checkout itself would rebuild it under other tests. */
export function copySource(folder: string): void {
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  for (const file of listed.split('\0').filter(Boolean)) cpSync(join(ROOT, file), join(folder, file));
}

/** Builds and packs the package in an empty folder, and gives the tarball's path. */
export async function pack(folder: string): Promise<string> {
  copySource(folder);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  const printed = await shell('npm pack --silent', folder);
  return join(folder, printed.trim().split('\n').at(-1));
}
