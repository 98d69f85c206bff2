import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startBot } from '../helpers/bot.ts';
import { chromium } from '../helpers/browser.ts';
import { needPython } from '../helpers/python.ts';
import { joinChannel, startApi } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

const python = needPython();
const [KEY, OWN_KEY] = ['adapter-key-81c2d7e0', 'staging-key-4477aa19'];
const editorOf = (page: Page) => page.getByRole('textbox', { name: 'Script' });

/** Through the real clipboard, in place of all that the editor holds. */
async function paste(page: Page, script: string) {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await editorOf(page).click();
  await page.evaluate((text) => navigator.clipboard.writeText(text), script);
  await page.keyboard.press('Control+A');
  await page.keyboard.press('Control+V');
}

test.skipIf(chromium.missing || python.missing)(
  'a template is filled in, validated, activated, broken, put back, and attached to a target',
  async () => {
    const { url, admin } = await startApi();
    const [bot, staging] = [
      await startBot(() => 'I help with orders.'),
      await startBot(() => 'This is staging.'),
    ];
    await joinChannel(url);
    const { page, answered } = await openApp(url, '/adapters');
    await checkPage(page, 'adapters-empty');
    await visit(page, 'New adapter');
    await page.getByRole('button', { name: /^bearer/ }).waitFor();
    await checkPage(page, 'adapter-start');
    await press(page, /^bearer/);
    await page.getByLabel('Name', { exact: true }).fill('acme');
    await page.getByLabel('Value of base_url').fill(bot.origin);
    await page.getByLabel('Value of token').fill(KEY);
    expect(await page.getByRole('button', { name: 'Activate' }).isDisabled()).toBe(true);
    await press(page, 'Validate');
    await page.getByRole('figure', { name: 'Reply' }).getByText('I help with orders.').waitFor();
    expect(bot.heard[0].headers.authorization).toBe(`Bearer ${KEY}`);
    await checkPage(page, 'adapter-new');
    await press(page, 'Activate');
    await page.getByText('Version 1 is active').waitFor();

    // An edit that is not saved is tried with the secret that is.
    const failing =
      '\uFEFFdef call_target(context, inference_input):\n    print("with", context.secrets["token"])\n    return 1 / 0\n';
    await paste(page, failing);
    await press(page, 'Validate');
    await page.getByRole('figure', { name: 'Printed' }).getByText('with [[token').waitFor();
    expect(await page.locator('.cm-failing').textContent()).toBe('    return 1 / 0');
    await checkPage(page, 'adapter-failing');

    const { script } = (await admin('GET adapters/acme')).body;
    await admin('PATCH adapters/acme', { script: `${script}# Later\n` });
    await admin('POST adapters/acme/activate', { channel: 'office' });
    page.once('dialog', (dialog) => dialog.accept());
    await visit(page, 'Version 1');
    await page.getByRole('heading', { name: 'Use this version' }).waitFor();
    await checkPage(page, 'adapter-version');
    await press(page, 'Activate');
    await page.getByText('Active', { exact: true }).waitFor();
    expect((await admin('GET adapters/acme')).body).toMatchObject({ activeVersion: 1, version: 2 });

    await visit(page, 'acme');
    await visit(page, 'Add a target');
    await page.getByLabel('Name', { exact: true }).fill('staging');
    await page.getByLabel('Override base_url').fill(staging.origin);
    await page.getByLabel('Override token').fill(OWN_KEY);
    await press(page, 'Send a test message');
    await page.getByRole('figure', { name: 'Reply' }).getByText('This is staging.').waitFor();
    expect(staging.heard[0].headers.authorization).toBe(`Bearer ${OWN_KEY}`);
    await checkPage(page, 'target-adapter-form');
    await press(page, 'Save target');
    await page.getByRole('row', { name: `base_url ${bot.origin} ${staging.origin}` }).waitFor();
    await checkPage(page, 'target-adapter');

    await visit(page, 'acme');
    await page.getByRole('link', { name: 'staging' }).waitFor();
    await press(page, 'Delete');
    await press(page, 'Delete');
    await page.getByText('is in use by').waitFor();
    expect((await answered()) + (await page.content())).not.toMatch(new RegExp(`${KEY}|${OWN_KEY}`));
  },
);

test.skipIf(chromium.missing)('a script is kept byte for byte, and is not lost by leaving', async () => {
  const { url, admin, tokens } = await startApi();
  const stored = async () => (await admin('GET adapters/exact')).body.script;
  const uploaded = '\uFEFFdef call_target(context, inference_input):\r\n\treturn "a\u00a0b"  \r\n';
  const { page } = await openApp(url, '/adapters');
  await visit(page, 'New adapter');
  const upload = (buffer: Buffer) =>
    page.locator('[type=file]').setInputFiles({ name: 'exact.py', mimeType: 'text/plain', buffer });
  await upload(Buffer.from(uploaded, 'utf16le'));
  await page.getByText('is not UTF-8 text').waitFor();
  await upload(Buffer.from(uploaded));
  await page.getByLabel('Name', { exact: true }).fill('exact');
  await press(page, 'Save draft');
  await page.getByRole('heading', { name: 'exact' }).waitFor();
  expect(await stored()).toBe(uploaded);

  await editorOf(page).click();
  for (const key of [
    'Control+Home',
    'ArrowDown',
    'End',
    '#',
    'Enter',
    'x',
    'Enter',
    'Backspace',
    'Backspace',
    'y',
  ])
    await page.keyboard.press(key);
  await page.keyboard.press('Tab');
  expect(await editorOf(page).and(page.locator(':focus')).count()).toBe(0);
  await press(page, 'Save draft');
  await page.getByText('Version 2 is saved').waitFor();
  expect(await stored()).toBe(uploaded.replace(/\r\n$/, '#\r\n\txy\r\n'));

  const pasted = '\uFEFF# “a”\u00a0\u200b😀\r\n\tif (x):\n  [\r \u2028\r\n\n';
  await paste(page, pasted);
  const asked: string[] = [];
  page.on('dialog', (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await visit(page, 'Channels');
  await page.evaluate('history.back()');
  await expect
    .poll(() => asked, { timeout: 30_000 })
    .toEqual(Array(2).fill(expect.stringContaining('not saved')));
  await press(page, 'Save draft');
  await page.getByText('Version 3 is saved').waitFor();
  expect(await stored()).toBe(pasted);
  await visit(page, 'Adapters');
  await page.getByRole('link', { name: 'exact' }).waitFor();
  await checkPage(page, 'adapters');

  await page.goto(`${url}/adapters/exact#token=${tokens.viewer}`);
  await page.getByText('Only admins change adapters.').waitFor();
  await editorOf(page).waitFor();
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
  await checkPage(page, 'adapter-viewer');
});
