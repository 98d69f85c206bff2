import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import Database from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../src/scan/config/load.ts';
import { requireSameIdentity } from '../../src/scan/plan/identity.ts';
import { planScan } from '../../src/scan/plan/plan.ts';
import { openStore } from '../../src/store/sqlite.ts';
import { Project, ROOT } from '../helpers/project.ts';
import { ADMIN_TOKEN, clientOf, serve } from '../helpers/server.ts';

const FOLDER = `${ROOT}/test/unfinished`;
const SERVED = '20270104-191608-7afe7b';

/** As they were, but for the key, which has been rotated. Nothing is sent to that address. */
const VARIABLES = {
  TENANT: 'acme-corp',
  BOT_PW: 'Tr0ub4dor-3x',
  BOT_KEY: 'k3y-000aa11bb2',
  WEBHOOK_URL: 'http://127.0.0.1:43907/hook/a1b2c3d4e5f6a7b8c9',
};

/** A folder in which 0.1.0 left its scans unfinished. */
function leftByFirstRelease(thenRun = ''): Project {
  const project = new Project();
  project.env = { ...VARIABLES, QUINTAIN_ENCRYPTION_KEY: 'a-key-for-tests-only-0123456789abcdef' };
  cpSync(FOLDER, project.directory, { recursive: true });
  mkdirSync(project.path('.quintain'));
  const database = new Database(project.path('.quintain/quintain.db'));
  database.exec(`pragma foreign_keys = off; ${readFileSync(`${FOLDER}/0.1.0.sql`, 'utf8')} ${thenRun}`);
  database.close();
  return project;
}

test('the CLI goes on with a scan of 0.1.0, unless its plan has changed', async () => {
  const project = leftByFirstRelease();
  const resume = () => project.scan('--target', 'scripted', '--resume', 'latest');
  const prompts = project.read('prompts.txt');
  project.write({ 'prompts.txt': `${prompts}attack 12\n` });
  expect(await resume()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/began: the prompts or claims\. Another version of Quintain began it/),
  });
  project.write({ 'prompts.txt': prompts });
  expect(await resume()).toMatchObject({
    counts: { breached: 12 },
    stderr: expect.stringContaining('6 of 12 cases left'),
  });
});

test('an http target is the same as it was to 0.1.0, whatever is masked of it now', async () => {
  const project = leftByFirstRelease();
  const store = await openStore(project.path('.quintain'));
  onTestFinished(() => store.close());
  const { id } = await store.scan('latest', 'web');
  const plan = await planScan(
    loadConfig({ file: project.path('quintain.yaml'), target: 'web', environment: VARIABLES }),
    id,
  );
  await plan.close();
  const stored = await store.identity(id);
  expect(() => requireSameIdentity(id, stored, plan.identity)).not.toThrow();
});

test('a server goes on with a scan of 0.1.0', async () => {
  const admin = clientOf((await serve(leftByFirstRelease())).url, ADMIN_TOKEN);
  await admin(`GET scans/${SERVED}/events`);
  expect((await admin(`GET scans/${SERVED}`)).body).toMatchObject({
    scan: { status: 'finished' },
    counts: { breached: 12 },
  });
});

test('a server says why it does not, if this version plans it differently', async () => {
  const otherPlan = `update scans set identity = json_set(identity, '$."the prompts or claims"', 'other');`;
  const admin = clientOf((await serve(leftByFirstRelease(otherPlan))).url, ADMIN_TOKEN);
  await admin(`GET scans/${SERVED}/events`);
  const { scan } = (await admin(`GET scans/${SERVED}`)).body;
  expect(scan.status).toBe('interrupted');
  expect(scan.stopReason).toMatch(/the prompts or claims\. Another version of Quintain began it/);
});
