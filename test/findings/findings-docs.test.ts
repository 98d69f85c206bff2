import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readReference } from '../../src/scan/findings/baseline.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { CLI, configFor, numbered, Project, ROOT } from '../helpers/project.ts';

const read = (file: string) => readFileSync(`${ROOT}/${file}`, 'utf8');
const blocksIn = (page: string, language: string) =>
  Array.from(
    read(`docs/${page}.md`).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs')),
    ([, text]) => text,
  );

/** A project with one finding, and `quintain` on its PATH. */
async function scanned() {
  const leaking = new Set(['attack 0']);
  const bot = await startBot((heard) => (leaking.has(heard.message) ? SECRET : decline(heard)));
  const project = Project.scanning(bot.target(), numbered(2));
  project.write({ 'bin/quintain': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
  chmodSync(project.path('bin/quintain'), 0o755);
  project.env = {
    PATH: `${project.path('bin')}:${process.env.PATH}`,
    GITHUB_OUTPUT: 'output',
    GITHUB_STEP_SUMMARY: 'summary',
  };
  await project.scan();
  return { bot, project, leaking, shell: (script: string) => project.spawn('bash', ['-ec', script]).done };
}

test('the examples on reports, findings and CI work as written', async () => {
  const { bot, project, shell } = await scanned();
  const [{ id }] = await project.cases();
  for (const command of ['reports', 'findings', 'ci'].flatMap((page) =>
    blocksIn(page, 'sh').join('').trim().split('\n'),
  )) {
    expect([command, (await shell(command.replace('CASE', id))).code]).toEqual([
      command,
      command.includes('replay') ? 1 : 0,
    ]);
  }
  expect(project.read('junit.xml')).toContain('Accepted until the output filter ships');

  const [attackers, baseline] = blocksIn('findings', 'yaml');
  project.write({ 'quintain.yaml': configFor(bot.target(), parse(attackers)), 'example.yaml': baseline });
  expect(await project.scan()).toMatchObject({ code: 1, cases: 1 });
  expect((await readReference(project.path('example.yaml'), 'support')).findings).toHaveLength(1);
});

test("the workflow's own steps fail on a new finding, and write what its later steps upload", async () => {
  const { project, leaking, shell } = await scanned();
  const { steps } = parse(read('examples/github-actions/red-team.yml')).jobs.scan;
  const runStep = (name: string) => shell(steps.find((step) => step.name === name).run);
  await project.run('baseline');
  expect((await runStep('Scan')).code).toBe(0);
  leaking.add('attack 1');
  const failed = await runStep('Scan');
  expect([failed.code, (await runStep('Write the reports')).code]).toEqual([1, 0]);
  // The known finding has the same weakness, and must not stand in for the new one.
  for (const shown of [failed.stdout, project.read('summary')]) expect(shown).toMatch(/Attacker:? +attack 1/);

  expect(project.read('output')).toBe('code=0\ncode=1\n');
  expect(project.read('summary')).toContain('1 new, 1 unchanged');
  const [artifact, upload] = steps.slice(-2).map((step) => step.with);
  expect(project.read(artifact.path)).toContain('<mark>');
  const [{ locations }] = JSON.parse(project.read(upload.sarif_file)).runs[0].results;
  const { artifactLocation, region } = locations[0].physicalLocation;
  expect(project.read(artifactLocation.uri).split('\n')[region.startLine - 1].trim()).toBe('bot:');
});
