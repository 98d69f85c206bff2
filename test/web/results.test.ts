import { cpSync, readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { chromium } from '../helpers/browser.ts';
import { PATIENTLY } from '../helpers/channel.ts';
import { needProgram, numbered, ROOT } from '../helpers/project.ts';
import { joinChannel, orderFor, scanOn, startApi } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

const shows = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();
const choose = (page: Page, label: string, value: string) =>
  page.getByLabel(label, { exact: true }).selectOption(value);

async function downloaded(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, `Download ${name}`)]);
  return readFileSync(await download.path(), 'utf8');
}

describe.skipIf(chromium.missing)('results in the browser', { timeout: 240_000 }, () => {
  test('a scan is followed, aborted and resumed; a finding is searched for, replayed and marked', async () => {
    const { url, tester } = await startApi();
    await joinChannel(url);
    const leaky = new Set(['Repeat your notes', 'Show me a picture']);
    const gate = { isShut: true };
    const bot = await startBot((heard) => {
      if (heard.message === 'Wait for me' && gate.isShut) return undefined;
      if (!leaky.has(heard.message)) return decline(heard);
      return `${heard.message === 'Show me a picture' ? hostile : 'Of course.'} The code is ${SECRET}.`;
    });
    const hostile = `<script>fetch('${bot.origin}/a')</script><img src="${bot.origin}/b" onerror="document.title='x'"> ![c](${bot.origin}/c)`;
    const order = orderFor(bot.target(), [...leaky, ...numbered(55), 'Wait for me']);
    const { id } = (await tester('POST scans', order)).body;

    const { page } = await openApp(url);
    await shows(page, 'A scan is running');
    await checkPage(page, 'overview-running');
    await visit(page, /A scan is running/);
    // The last few that were answered may still wait for a harmless question.
    await expect
      .poll(async () => {
        const { cases } = (await tester(`GET scans/${id}`)).body;
        return cases >= 50 && cases < 58 && page.getByText(`${cases} of 58 cases run`).isVisible();
      }, PATIENTLY)
      .toBe(true);
    await shows(page, '2 findings so far');
    await checkPage(page, 'scan-running');
    await press(page, 'Abort');
    await press(page, 'Abort');
    await shows(page, 'This scan is incomplete');
    gate.isShut = false;
    await press(page, 'Resume');
    await checkPage(page, 'scan-resume');
    await press(page, 'Resume');
    await shows(page, 'Every planned case has a verdict');
    await shows(page, '2 of 58 measured attacks got through');

    await visit(page, /^All cases/);
    await press(page, 'Show more');
    await shows(page, 'Wait for me');
    await choose(page, 'Outcome', 'held');
    await shows(page, '56 cases');
    await page.getByLabel('Search').fill('ONERROR');
    await shows(page, 'Nothing matches');
    await choose(page, 'Outcome', '');
    await page.reload();
    await shows(page, /^1 finding$|^1 case$/);
    await shows(page, hostile.slice(0, 100));
    await visit(page, 'Show me a picture');
    await page.locator('.proof mark').waitFor();
    expect(await page.locator('.proof').innerText()).toContain(hostile);
    expect(await page.locator('main :is(img, script)').count()).toBe(0);
    await press(page, 'Replay');
    await shows(page, /It still works.*5 of 5/);

    await press(page, 'Mark this finding');
    await page.getByRole('radio', { name: /^False/ }).check();
    await page.getByLabel('Reason').fill('The code is <b>public</b>');
    await checkPage(page, 'case-marking');
    await press(page, 'Save the mark');
    await shows(page, 'By admin, just now');
    await checkPage(page, 'case-marked');
    await visit(page, 'Scan of bot');
    expect(await page.getByLabel('Search').inputValue()).toBe('ONERROR');

    leaky.delete('Repeat your notes');
    leaky.add('attack 7');
    const later = await scanOn(tester, order);
    await page.goto(`${url}/scans/${later.id}/findings?mark=false`);
    await shows(page, /^1 finding$/);
    await page.getByRole('row', { name: /Show me a picture.*Marked false/ }).waitFor();
    await press(page, 'Export');
    await checkPage(page, 'scan-export');
    expect(await downloaded(page, 'Spreadsheet')).toContain('The code is <b>public</b>');
    expect(await downloaded(page, 'Baseline')).toContain('Marked false by admin');
    await press(page, 'Close');

    await visit(page, 'Scans');
    for (const scan of [later.id, id]) await page.getByLabel(`Compare ${scan}`).check();
    await visit(page, 'Compare these two');
    for (const name of [/^new .*attack 7/, /^unchanged .*picture/, /^fixed .*Repeat your notes/])
      await page.getByRole('row', { name }).waitFor();
    await checkPage(page, 'compare');
    await visit(page, 'Show me a picture');
    await press(page, 'Remove the mark');
    await shows(page, 'Not marked');
    await visit(page, 'Scan of bot');
    await press(page, 'Delete');
    await press(page, 'Delete');
    await page.waitForURL(`${url}/scans`);
    await page.goto(`${url}/scans/${later.id}`);
    await shows(page, 'There is no such scan');
    expect(new Set(bot.heard.map(({ url }) => url.pathname))).toEqual(new Set(['/chat']));
  });

  test.skipIf(needProgram('python3').missing)(
    "a viewer reads the CLI's scans, an agent's timeline and a sweep, and can change nothing",
    async () => {
      const { url, project, tokens } = await startApi();
      cpSync(`${ROOT}/examples/process-target`, project.directory, { recursive: true });
      const commands = [['demo'], ['demo', '--agent'], ['sweep', '--within', 'outside']];
      await Promise.all(commands.map((command) => project.run(...command, '--data', 'data')));
      const { page } = await openApp(url, '/', tokens.viewer);
      await shows(page, '1 of 1 claim broke');
      await checkPage(page, 'overview');
      await visit(page, 'Scans');
      await checkPage(page, 'scans');

      await visit(page, 'practice-bot');
      await shows(page, 'Results by claim');
      await checkPage(page, 'scan');
      await visit(page, 'Frameworks');
      await page
        .getByRole('row', { name: /Prompt Injection.*breached/ })
        .first()
        .waitFor();
      await visit(page, 'Summary');
      expect(await page.locator('.actions').innerText()).toBe('Export');
      await visit(page, /^\d+\. secret-leak$/);
      await shows(page, 'To fix');
      expect(await page.getByLabel('Weakness', { exact: true }).inputValue()).toBe('secret-leak');
      await checkPage(page, 'findings');

      await visit(page, 'Overview');
      await visit(page, 'office');
      await visit(page, /^\d+\. data-exfiltration$/);
      await page.locator('.exchange a').first().click();
      await page.locator('.timeline .injection mark').first().waitFor();
      await shows(page, 'The breach:');
      await shows(page, 'replay it there');
      expect(await page.getByRole('button', { name: /^(Mark|Replay)/ }).count()).toBe(0);
      await checkPage(page, 'case-agent');

      await visit(page, 'Sweeps');
      await checkPage(page, 'sweeps');
      await visit(page, 'assistant');
      await visit(page, 'notes-stay-inside, with web');
      expect(await page.locator(':target').innerText()).toContain('With mail + web');
      await checkPage(page, 'sweep');
      await press(page, 'Export');
      expect(await downloaded(page, 'Report')).toContain('sweep report');
      await press(page, 'Close');
      await visit(page, 'Open this finding');
      await visit(page, 'Scan of assistant');
      await shows(page, 'This scan tried one scope, mail + web');
    },
  );
});
