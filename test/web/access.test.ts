import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startBot } from '../helpers/bot.ts';
import { chromium, openPage } from '../helpers/browser.ts';
import { ADMIN_TOKEN, startApi } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

/** `fetch` would not send another Host. */
const ask = (url: string, headers: object, method = 'GET') =>
  new Promise((resolve, reject) =>
    request(url, { method, headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    )
      .on('error', reject)
      .end(),
  );

async function sessionAt(url: string, token: string, more = {}) {
  const { headers, text } = await ask(
    `${url}/api/v1/session`,
    { authorization: `Bearer ${token}`, ...more },
    'POST',
  );
  const [set] = headers['set-cookie'];
  return { set, halves: { cookie: set.split(';')[0], 'x-quintain-session': JSON.parse(text).key } };
}

test('a session needs both of its halves, and ends with its token or after 12 hours', async () => {
  const { url, tokens, admin } = await startApi();
  const status = async (headers) => (await ask(`${url}/api/v1/me`, headers)).status;
  const [{ set, halves }, other] = [await sessionAt(url, tokens.tester), await sessionAt(url, tokens.viewer)];
  expect(set).toMatch(/HttpOnly; SameSite=Strict/);
  expect(set).not.toContain(tokens.tester);
  expect(await status(halves)).toBe(200);
  for (const [name, value] of Object.entries(halves)) {
    expect(await status({ [name]: value })).toBe(401);
    expect(await status({ ...other.halves, [name]: value })).toBe(401);
  }
  expect(await status({ ...halves, cookie: `${halves.cookie}x` })).toBe(401);
  expect((await ask(`${url}/api/v1/session`, halves, 'POST')).status).toBe(401);

  await admin('DELETE tokens/tester');
  expect([await status(halves), await status(other.halves)]).toEqual([401, 200]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 12 * 3600_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await status(other.halves)).toBe(401);
});

test('a name that was pointed at the server gets nothing', async () => {
  const { url } = await startApi();
  for (const path of ['/', '/healthz', '/api/v1/me'])
    expect(
      await ask(url + path, { host: 'rebound.example', authorization: `Bearer ${ADMIN_TOKEN}` }),
    ).toMatchObject({
      status: 403,
      text: expect.stringContaining('--behind-proxy'),
    });

  const proxied = (await startApi({ behindProxy: true })).url;
  const { set, halves } = await sessionAt(proxied, ADMIN_TOKEN, { host: 'quintain.example' });
  expect(set).toContain('Secure');
  const under = async (host) => (await ask(`${proxied}/api/v1/me`, { ...halves, host })).status;
  expect([await under('quintain.example'), await under('rebound.example')]).toEqual([200, 401]);
});

test('every address gives the page under a strict policy, and no file outside the bundle is served', async () => {
  const { url } = await startApi();
  for (const path of ['/', '/scans/any.thing', '/index.html']) {
    const { status, headers } = await ask(url + path, {});
    expect([status, headers['cache-control']]).toEqual([200, 'no-store']);
    expect(headers['content-security-policy']).toMatch(
      /^default-src 'none'; script-src 'self'; style-src 'self';/,
    );
  }
  for (const path of ['/api/v1/nothing', '/assets/missing.js', '/assets/..%2f..%2fcli.js', '/assets/%00'])
    expect((await ask(url + path, {})).status, path).toBe(404);
});

test.skipIf(chromium.missing)('a page of another origin cannot act as the signed-in user', async () => {
  const { url, admin, said } = await startApi();
  const { page } = await openApp(url);
  const other = await page.context().newPage();
  // Another port of the same host is the same site, so the browser does send the cookie.
  await other.goto((await startBot(() => 'Hello.')).target().url);
  said.length = 0;
  await other.evaluate(async (address) => {
    const sent = { method: 'POST', credentials: 'include', body: '{"name":"planted","role":"admin"}' };
    await fetch(address, { ...sent, mode: 'no-cors' }).catch(() => {});
    await fetch(address, { ...sent, headers: { 'x-quintain-session': 'guess' } }).catch(() => {});
  }, `${url}/api/v1/tokens`);
  expect(said.join()).toContain('"operation":"createToken","status":401');
  expect((await admin('GET tokens')).text).not.toContain('planted');
});

test.skipIf(chromium.missing)('the sign-in link leaves its token in no address and no storage', async () => {
  const { url } = await startApi();
  const { page, requests } = await openApp(url, '/settings/audit');
  await page.getByRole('cell', { name: 'Sign in' }).waitFor();
  await checkPage(page, 'audit');
  expect(page.url()).toBe(`${url}/settings/audit`);
  const kept = [requests.map((it) => it.split('#')[0]), await page.context().storageState()];
  expect(JSON.stringify(kept)).not.toContain(ADMIN_TOKEN);
  expect(await page.evaluate('document.cookie')).toBe('');

  await press(page, 'Sign out');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  expect(await page.context().cookies()).toEqual([]);
});

test.skipIf(chromium.missing)(
  'a token made in the settings signs in by keyboard, until it is revoked',
  async () => {
    const { url } = await startApi();
    const { page } = await openApp(url, '/settings');
    await press(page, 'New token');
    await page.getByLabel('Name').fill('auditor');
    await page.getByLabel('Viewer').check();
    await checkPage(page, 'new-token');
    await press(page, 'Create token');
    const token = await page.getByRole('figure', { name: 'token', exact: true }).innerText();
    await checkPage(page, 'tokens');

    const guest = (await openPage(`${url}/channels`)).page;
    await guest.getByLabel('Token').waitFor();
    await guest.keyboard.type('wrong\n');
    await guest.getByRole('alert').getByText('unknown or revoked').waitFor();
    await checkPage(guest, 'sign-in');
    await guest.getByLabel('Token').fill(` ${token} `);
    await guest.keyboard.press('Enter');
    await guest.getByText('Ask an admin to make one.').waitFor();

    await page
      .getByRole('row', { name: /auditor/ })
      .getByRole('button', { name: 'Revoke' })
      .click();
    await press(page, 'Revoke');
    await guest.getByRole('dialog', { name: 'Sign in again' }).waitFor();
    await visit(page, 'Audit log');
    await visit(page, 'Tokens');
    expect(await page.content()).not.toContain(token);
  },
);
