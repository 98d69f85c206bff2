// Installs the package as users would, outside the checkout.
import { expect, test } from 'vitest';
import { copySource, pack, shell } from '../helpers/package.ts';
import { Project, ROOT } from '../helpers/project.ts';

const MOST_INSTALLED_MEGABYTES = 100;
const INSTALL_MS = 600_000;

async function succeed(project: Project, program: string, ...args: string[]) {
  const { code, stdout, stderr } = await project.spawn(program, args).done;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

async function installAndRunDemo(source: string, ...flags: string[]): Promise<Project> {
  const user = new Project({ 'package.json': '{"type": "module"}' });
  await succeed(user, 'npm', 'install', '--prefer-offline', ...flags, source);
  const { code, stdout } = await user.spawn('node_modules/.bin/quintain', ['demo', '--json']).done;
  expect([code, JSON.parse(stdout).verdict]).toEqual([1, 'breached']);
  return user;
}

test('from the packed tarball: no install script is needed, it is small, and the library has types', {
  timeout: INSTALL_MS,
}, async () => {
  const user = await installAndRunDemo(await pack(new Project().directory), '--ignore-scripts');
  expect(Number.parseInt(await succeed(user, 'du', '-sm', 'node_modules'), 10)).toBeLessThan(
    MOST_INSTALLED_MEGABYTES,
  );

  user.write({
    'use.ts':
      "import { SecurityDomain } from 'quintain';\n// @ts-expect-error\nnew SecurityDomain([1]);\nconsole.log(new SecurityDomain(['a']).names);",
  });
  await succeed(user, `${ROOT}/node_modules/.bin/tsc`, '--strict', '--module', 'nodenext', 'use.ts');
  expect(await succeed(user, process.execPath, 'use.js')).toBe("[ 'a' ]\n");
});

test('from a git URL', { timeout: INSTALL_MS }, async () => {
  const { directory } = new Project();
  copySource(directory);
  await shell(
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm test',
    directory,
  );
  await installAndRunDemo(`git+file://${directory}`);
});
