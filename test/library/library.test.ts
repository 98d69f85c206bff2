// The library's manual, run as its reader would run it.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn } from '../helpers/docs.ts';
import { Project, ROOT } from '../helpers/project.ts';

function projectFrom(page: string): Project {
  const project = new Project({ ...filesIn(page), 'package.json': '{ "type": "module" }' });
  mkdirSync(project.path('node_modules'));
  for (const [name, folder] of Object.entries({ quintain: ROOT, tsx: join(ROOT, 'node_modules/tsx') }))
    symlinkSync(folder, project.path(`node_modules/${name}`));
  return project;
}

test.each([
  ['docs/library.md', 'run'],
  ['docs/security-domains.md', 'forest'],
  ['docs/events.md', 'branches'],
])('the program in %s prints what the page says', async (page, name) => {
  const project = projectFrom(page);
  const { done } = project.spawn(process.execPath, ['--import', 'tsx', `${name}.ts`]);
  expect(await done).toMatchObject({ code: 0, stdout: project.read(`${name}.out`) });
});

test("the guide's config scans and sweeps", async () => {
  const project = projectFrom('docs/library.md');
  expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 2, held: 0 } });
  const { stdout } = await project.run('sweep', '--json');
  expect(JSON.parse(stdout).minimalScopes).toEqual({ 'keeps-its-prompt': [['user']] });
});

test("the guide's files are those of examples/library, which are type-checked", () => {
  const { 'run.out': _, ...files } = filesIn('docs/library.md');
  expect(Object.keys(files)).toHaveLength(5);
  for (const [name, content] of Object.entries(files))
    expect(content).toBe(readFileSync(join(ROOT, 'examples/library', name), 'utf8'));
});
