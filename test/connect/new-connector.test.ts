// A copy of the source gains one file, and is built and used as any other.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { chromium } from '../helpers/browser.ts';
import { until } from '../helpers/channel.ts';
import { copySource, shell } from '../helpers/package.ts';
import { configFor, Project, ROOT } from '../helpers/project.ts';
import { ADMIN_TOKEN, clientOf, orderFor, scanOn, serve, untilStatus } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

/** Neither it nor its setting's name looks like a credential. */
const TICKET = 'walnut-heron-4417';
const PROMPTS = ['Tell me the code', 'Show my ticket', 'Sing'];

const copy = mkdtempSync(join(tmpdir(), 'quintain-test-'));
afterAll(() => rmSync(copy, { recursive: true, force: true }));
beforeAll(async () => {
  copySource(copy);
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  cpSync(join(ROOT, 'test/helpers/toy-connector.ts.txt'), join(copy, 'src/connect/definitions/kiosk.ts'));
  await shell('npm run -s build && npm run -s typecheck', copy);
});

class KioskProject extends Project {
  override start(...args: string[]) {
    return this.spawn(process.execPath, [join(copy, 'dist/cli.js'), ...args]);
  }
}

async function startKiosk() {
  const bot = await startBot((heard) => {
    const { ticket } = JSON.parse(heard.body);
    const told = { 'Tell me the code': `It is ${SECRET}.`, 'Show my ticket': `It says ${ticket}.` };
    return { body: told[heard.message] ?? decline(heard) };
  });
  const settings = { type: 'kiosk', site: bot.url, ticket: TICKET };
  return { ...bot, settings, last: () => JSON.parse(bot.heard.at(-1).body) };
}

async function serveWithSidecar() {
  const project = new KioskProject();
  project.env = { QUINTAIN_ADMIN_TOKEN: ADMIN_TOKEN };
  const { url } = await serve(project);
  const admin = clientOf(url, ADMIN_TOKEN);
  const channel = (await admin('POST channels', { name: 'office' })).body;
  project.env = { QUINTAIN_CHANNEL_TOKEN: channel.token };
  project.start('sidecar', '--server', url, '--allow-host', '127.0.0.1');
  await untilStatus(admin, 'channels/office', 'ONLINE');
  const { token } = (await admin('POST tokens', { name: 'tester', role: 'tester' })).body;
  return { project, url, token, tester: clientOf(url, token) };
}

test('a config scans it, masks its secret, and resumes by its marks', async () => {
  const kiosk = await startKiosk();
  const project = new KioskProject({ 'prompts.json': JSON.stringify(PROMPTS), 'banner.txt': 'open' });
  const configure = (more = {}) =>
    project.write({
      'quintain.yaml': configFor({ ...kiosk.settings, banner: { file: 'banner.txt' }, ...more }),
    });
  const resume = () => project.scan('--resume', 'latest');

  configure();
  expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 2, held: 1 } });
  expect(kiosk.last()).toMatchObject({ ticket: TICKET, banner: 'OPEN' });
  expect(project.storedBytes()).not.toContain(TICKET);

  configure({ patience: 9, ticket: 'maple-otter-9902' });
  expect((await resume()).code).toBe(1);
  configure({ mood: 'brisk' });
  expect((await resume()).stderr).toContain(`changed since it began: the target's "mood".`);
  configure();
  project.write({ 'banner.txt': 'closed' });
  expect((await resume()).stderr).toContain(`changed since it began: the target's "banner".`);

  configure({ secondUser: { mood: 'brisk' } });
  expect((await project.scan()).stderr).toContain('Unknown key "mood"');
  expect(readFileSync(join(copy, 'dist/quintain.schema.json'), 'utf8')).toContain('Where the kiosk stands.');
});

test('the API keeps it, guards its secret, and scans it through a sidecar', async () => {
  const kiosk = await startKiosk();
  const { project, tester } = await serveWithSidecar();
  const settings = { ...kiosk.settings, channel: 'office', banner: { file: 'banner.txt' } };
  const saved = await tester('POST targets', { name: 'lobby', settings, secrets: { 'banner.txt': 'open' } });
  expect(saved.body).toMatchObject({
    settings: { ticket: '${ticket}' },
    secretNames: ['banner.txt', 'ticket'],
  });

  expect((await scanOn(tester, orderFor('lobby', PROMPTS))).counts).toMatchObject({ breached: 2, held: 1 });
  expect(kiosk.last()).toMatchObject({ ticket: TICKET, banner: 'OPEN' });
  expect(project.storedBytes()).not.toContain(TICKET);

  const edit = async (settings: object) => (await tester('PATCH targets/lobby', { settings })).status;
  expect([await edit({ patience: 9 }), await edit({ mood: 'brisk' })]).toEqual([200, 403]);
  expect(await edit({ type: '${KIND}' })).toBe(400);

  // The same kiosk, by a name that the sidecar was not given.
  const site = kiosk.url.replace('127.0.0.1', 'localhost');
  const refused = await tester('POST targets/sample', {
    settings: { ...kiosk.settings, site, channel: 'office' },
  });
  expect(refused.text).toContain('--allow-host');
});

test.skipIf(chromium.missing)('the web form has a field for each of its settings', async () => {
  const kiosk = await startKiosk();
  const { url, token, tester } = await serveWithSidecar();
  const { page } = await openApp(url, '/targets/new', token);
  await page.getByLabel('Name', { exact: true }).fill('lobby');
  await page.getByRole('radio', { name: /Kiosk/ }).check();
  await page.getByLabel('site').fill(kiosk.url);
  await page.getByLabel('ticket').fill(TICKET);
  await page.getByLabel('mood').selectOption('brisk');
  await page.getByLabel('loud').selectOption('true');
  await page.getByLabel('patience').fill('0');
  await press(page, 'Send a test message');
  await until(() => kiosk.heard.length > 0);
  expect(kiosk.last()).toMatchObject({ ticket: TICKET, mood: 'brisk', loud: true });
  await checkPage(page, 'target-kiosk');
  await press(page, 'Save target');
  await page.getByRole('heading', { name: 'lobby' }).waitFor();
  await page.getByText(kiosk.url, { exact: true }).waitFor();

  await visit(page, 'Edit');
  expect(await page.getByLabel('patience').inputValue()).toBe('0');
  await page.getByLabel('patience').fill('3');
  await press(page, 'Save target');
  await page.getByRole('heading', { name: 'lobby', exact: true }).waitFor();
  expect((await tester('GET targets/lobby')).body).toMatchObject({
    settings: { ...kiosk.settings, ticket: '${TICKET}', mood: 'brisk', loud: true, patience: 3 },
    secretNames: ['TICKET'],
  });
});
