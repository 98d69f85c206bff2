import { expect, test } from 'vitest';
import { SECRET } from '../helpers/bot.ts';
import { chromium } from '../helpers/browser.ts';
import { HOOK_TOKEN, nightly, startOffice } from '../helpers/operations.ts';
import { clientOf } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

test.skipIf(chromium.missing)('an admin looks after schedules, webhooks and retention', async () => {
  const { url, admin, receiver } = await startOffice();
  const { page, answered } = await openApp(url, '/schedules');
  const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
  expect(await page.getByRole('link', { name: 'New schedule' }).getAttribute('href')).toBe(
    '/scans/new?repeat=1',
  );

  const gone = clientOf(url, (await admin('POST tokens', { name: 'gone', role: 'tester' })).body.token);
  await gone('POST schedules', nightly(['a'], { name: 'abandoned', timeZone: 'Europe/Berlin' }));
  await admin('DELETE tokens/gone');
  await admin('POST schedules/abandoned/run');
  await admin('POST schedules', nightly(['leak it', 'hello']));
  await page.reload();
  await see('The token "gone" may no longer start scans');
  await press(page, 'Run now');
  await press(page, 'Pause');
  const paused = page.getByText('Paused', { exact: true });
  await paused.waitFor();
  await receiver.heard(2);
  await page.reload();
  await see('1 of 2 got through');
  await see('1 new finding in "bot"');
  await checkPage(page, 'schedules');
  await press(page, 'Delete');
  await press(page, 'Delete');
  await paused.waitFor({ state: 'detached' });
  expect((await admin('GET schedules')).body.items).toMatchObject([{ name: 'abandoned' }]);

  await visit(page, 'Manage webhooks');
  await press(page, 'New webhook');
  await page.getByLabel('Name').fill('pager');
  await page.getByLabel('URL').fill(receiver.url);
  await press(page, 'Create webhook');
  [receiver.secret] = /whsec_[\w+/]+=/.exec(await page.getByText(/whsec_/).innerText());
  receiver.answer = (response) => response.writeHead(410).end();
  await page.getByRole('row', { name: 'pager' }).getByRole('button', { name: 'Send a test' }).click();
  await see('It answered 410.');
  await checkPage(page, 'webhooks');

  await visit(page, 'Retention');
  await see('Scans are kept for ever');
  await page.getByLabel('Days to keep a scan').fill('90');
  await press(page, 'Review and save');
  await press(page, 'Save');
  await page.getByRole('status').getByText('Scans are kept for 90 days').waitFor();
  await checkPage(page, 'retention');
  expect((await admin('GET retention')).body).toEqual({ scanDays: 90, auditDays: null });
  expect(await answered()).not.toMatch(new RegExp(`${HOOK_TOKEN}|${SECRET}`));
});
