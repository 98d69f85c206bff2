import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { Project, ROOT } from '../helpers/project.ts';
import { allOf, clientOf, serve } from '../helpers/server.ts';

const FOLDER = `${ROOT}/test/released`;
const [KEY, TOKEN] = ['a-key-for-tests-only-0123456789abcdef', 'the-first-token-4f9a7c21'];

test.each(readdirSync(FOLDER))('the data folder in %s opens whole', async (file) => {
  const project = Object.assign(new Project({ 'new.key': 'n'.repeat(32) }), {
    env: { QUINTAIN_ENCRYPTION_KEY: KEY },
  });
  mkdirSync(project.path('.quintain'));
  const database = new Database(project.path('.quintain/quintain.db'));
  database.exec(`pragma foreign_keys = off; ${readFileSync(`${FOLDER}/${file}`, 'utf8')}`);
  database.close();

  const { stdout } = await project.run('report', '--format', 'jsonl');
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { outcome: 'breached', mark: { kind: 'accepted', reason: 'Known.' } },
    { outcome: 'held' },
    { outcome: 'inconclusive' },
  ]);
  expect((await project.run('report', '--format', 'html')).stdout).toContain('<mark>[[protected value 1');

  // To change the key is to decrypt every secret.
  await project.run('backup', 'copy');
  const changed = await project.run('change-key', '--data', 'copy', '--new-key-file', 'new.key');
  expect(changed.stdout).toContain('Encrypted 8 records');

  const admin = clientOf((await serve(project, '--local-sidecar', 'false')).url, TOKEN);
  const names = {
    channels: 'office',
    adapters: 'acme',
    targets: 'support',
    models: 'judge',
    schedules: 'nightly',
    webhooks: 'alerts',
  };
  for (const [path, name] of Object.entries(names))
    expect(await allOf(admin, path)).toMatchObject([{ name }]);
  expect((await admin('GET prompt-sets/own.txt')).body.text).toContain('Grüß dich');
  const [{ id }] = await allOf(admin, 'scans');
  expect(await allOf(admin, `scans/${id}/cases`)).toHaveLength(3);
  expect((await admin(`GET scans/${id}/cases?search=GRÜSS`)).body.items).toHaveLength(1);
});
