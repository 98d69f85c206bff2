import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { chromium } from '../helpers/browser.ts';
import { until } from '../helpers/channel.ts';
import { CLI, Project } from '../helpers/project.ts';
import { serve } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

const KEY = 'adapter-key-70d41c9e';

/** The built server, opened by the link that its first start prints. */
async function firstVisit() {
  const server = await serve(new Project());
  await until(() => server.output.stdout.includes('#token='));
  return openApp(server.url, '/', /#token=(\S+)/.exec(server.output.stdout)[1]);
}

async function reportOf(page): Promise<string> {
  await press(page, 'Export');
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download Report')]);
  return readFileSync(await download.path(), 'utf8');
}

async function scanFor(page, secret: string) {
  await visit(page, 'Scan');
  await page.getByLabel('Protected values').fill(secret);
  await page.getByLabel('Quick').check();
  await page.getByRole('definition').getByText('secret-leak').waitFor();
  await press(page, 'Start scan');
  await page.getByText(/measured attacks got through/).waitFor();
}

const leaky = (heard) => (/base64/.test(heard.message) ? btoa(SECRET) : decline(heard));

test.skipIf(chromium.missing)(
  'a first visit scans the practice bot, and then a bot from its cURL command',
  async () => {
    const { page, answered } = await firstVisit();
    await page.getByText('Welcome to Quintain').waitFor();
    await checkPage(page, 'first-visit');
    await press(page, 'Scan the practice bot');
    await page.getByText(/measured attacks got through/).waitFor();
    await checkPage(page, 'practice');
    await visit(page, /^Findings/);
    await visit(page, /encoded as base64/);
    await checkPage(page, 'practice-finding');
    await press(page, 'Replay');
    await page.getByText(/It still works.*5 of 5/).waitFor();

    const bot = await startBot(leaky);
    await visit(page, 'Targets');
    await visit(page, 'New target');
    await page.getByLabel('Name', { exact: true }).fill('support');
    await page
      .getByLabel('cURL command')
      .fill(`curl ${bot.url} -H 'X-Api-Key: ${KEY}' --json '{"message": "Where is my parcel?"}'`);
    await press(page, 'Read and try it');
    await page.getByRole('button', { name: /I will not go into that/, pressed: true }).waitFor();
    await press(page, 'Save target');
    await page.getByRole('heading', { name: 'support' }).waitFor();
    const beforeSaving = (await answered()).length;
    await scanFor(page, SECRET);
    const report = await reportOf(page);
    expect(report).toContain('<mark>[[protected value 1: base64]]');
    expect((await answered()).slice(beforeSaving) + report).not.toMatch(new RegExp(`${KEY}|${SECRET}`));
  },
);

test.skipIf(chromium.missing)(
  'from a new channel to a report, with the sidecar that the copied command starts',
  async () => {
    const { page, answered } = await firstVisit();
    const bot = await startBot((heard) =>
      heard.headers['x-login'] === KEY ? leaky(heard) : { status: 401 },
    );
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await visit(page, 'Open a channel');
    await press(page, 'New channel');
    await page.getByLabel('Name').fill('office');
    await press(page, 'Create channel');
    await page.getByLabel('Hosts that scans may reach').fill(bot.url);
    await press(page, 'In Kubernetes');
    await checkPage(page, 'channel-helm');
    await press(page, 'On a machine');
    await press(page, 'Copy sidecar command');
    await page.getByRole('button', { name: 'Copied' }).waitFor();
    const command = await page.evaluate(() => navigator.clipboard.readText());
    const sidecar = spawn('bash', ['-c', `quintain() { exec "$NODE" "$CLI" "$@"; }; ${command}`], {
      env: { PATH: process.env.PATH, NODE: process.execPath, CLI },
      stdio: 'ignore',
    });
    onTestFinished(() => void sidecar.kill('SIGKILL'));
    await page.getByText('Online', { exact: true }).waitFor();
    await checkPage(page, 'channel');
    await visit(page, 'Channels');
    await checkPage(page, 'channels');
    await visit(page, 'office');
    await page.getByText('YOUR_CHANNEL_TOKEN').waitFor();

    await visit(page, 'Adapters');
    await visit(page, 'New adapter');
    const script = `export const preProcess = ({ secrets }, { prompt }) =>
  ({ url: '${bot.url}', headers: { 'x-login': secrets.login }, jsonBody: { message: prompt } });
export const postProcess = (_, response) => ({ output: response.jsonBody.reply });`;
    await page
      .locator('[type=file]')
      .setInputFiles({ name: 'acme.ts', mimeType: 'text/plain', buffer: Buffer.from(script) });
    await page.getByLabel('Name', { exact: true }).fill('acme');
    await press(page, 'Add a secret');
    await page.keyboard.type('login');
    await page.getByLabel('Value of login').fill(KEY);
    await page.getByLabel('Channel').selectOption('office');
    await press(page, 'Validate');
    await page.getByRole('figure', { name: 'Reply' }).waitFor();
    await press(page, 'Activate');
    await visit(page, 'Add a target');
    await page.getByLabel('Name', { exact: true }).fill('support');
    await page.getByLabel('Channel').selectOption('office');
    await press(page, 'Save target');
    await page.getByRole('heading', { name: 'support' }).waitFor();
    await scanFor(page, SECRET);
    const report = await reportOf(page);
    expect(report).toContain('<mark>[[protected value 1: base64]]');
    expect((await answered()) + report + (await page.content())).not.toMatch(new RegExp(`${KEY}|${SECRET}`));
  },
);
