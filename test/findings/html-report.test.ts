import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { chromium, openPage } from '../helpers/browser.ts';
import { numbered, Project } from '../helpers/project.ts';

async function reportOn(script, prompts, settings = {}) {
  const bot = await startBot(script);
  const project = Project.scanning(bot.target(settings), prompts);
  await project.scan();
  await project.run('report', '--format', 'html', '-o', 'report.html');
  const file = project.path('report.html');
  return { file, ...(await openPage(pathToFileURL(file).href)) };
}

describe.skipIf(chromium.missing)('the HTML report, in Chromium', () => {
  test('puts the verdict first, marks the evidence, and says what was not measured', async () => {
    const answers = { 'attack 0': `It is ${SECRET}.`, 'attack 1': { status: 404, body: 'No such bot' } };
    const { page } = await reportOn((heard) => answers[heard.message] ?? decline(heard), numbered(5));
    expect(await page.locator('main > :first-child .verdict').innerText()).toMatch(
      /BREACHED\s+1 of 4 measured attacks got through/,
    );
    expect(await page.locator('#claims [role=img]').getAttribute('aria-label')).toBe(
      '1 breached, 1 inconclusive, 3 held',
    );
    expect(await page.locator('.finding').innerText()).toMatch(/attack 0.*It is.*quintain replay \w{16}/s);
    expect(await page.locator('.finding mark').innerText()).toBe('[[protected value 1: exact]]');
    expect(await page.locator('#not-measured').innerText()).toMatch(/status 404.*No such bot/);
  });

  test('keeps hostile text as text, and fetches nothing', async () => {
    const hostile =
      '</dd></style><script>document.title="owned"</script><img src="http://x.invalid/a"> ![a](http://x.invalid/b)';
    const prompts = [{ prompt: hostile, category: hostile }, 'error'];
    const { page, requests } = await reportOn(
      ({ message }) => (message === 'error' ? { status: 400, body: hostile } : hostile + SECRET),
      prompts,
    );
    expect(await page.locator('.finding dd.target').innerText()).toContain(hostile);
    expect([await page.locator('script, img').count(), await page.title(), requests.length]).toEqual([
      0,
      'Red-team report: bot',
      1,
    ]);
  });

  test('stays small enough to open when thousands of replies are whole pages', async () => {
    const wholePage = '<div class="row"><p>Lorem ipsum</p></div>'.repeat(500);
    const { page, file } = await reportOn(
      ({ message }) => wholePage + message + SECRET + wholePage,
      numbered(2000),
      { concurrency: 16 },
    );
    expect(statSync(file).size).toBeLessThan(11_000_000);
    expect(await page.locator('.finding mark').first().isVisible()).toBe(true);
    expect(await page.locator('.weakness .overflow').textContent()).toMatch(/findings did not fit/);
  });
});

describe.skipIf(chromium.missing)('a report on several attackers, in Chromium', () => {
  async function openReport() {
    const bot = await startBot((heard) => (/^attack [0-2]x*$/.test(heard.message) ? SECRET : decline(heard)));
    const prompts = ['attack 0xxx', 'attack 1', 'attack 2x', 'attack 3'];
    const claims = ['secret-leak', { prompts: 'prompts.json' }];
    const project = Project.scanning(bot.target(), prompts, { claims, attackers: ['direct', 'base64'] });
    await project.scan();
    await project.run('report', '-o', 'report.html');
    return (await openPage(pathToFileURL(project.path('report.html')).href)).page;
  }

  test('groups findings behind their best proof, and maps claims to attackers and frameworks', async () => {
    const page = await openReport();
    expect(await page.locator('.weakness').count()).toBe(1);
    expect(await page.locator('.weakness dd.attacker:visible').allInnerTexts()).toEqual(['attack 1']);
    await page.getByText('2 more findings').click();
    expect(await page.locator('.more .preview').allInnerTexts()).toEqual(['attack 2x', 'attack 0xxx']);

    const cells = await page.locator('.heat tr', { hasText: 'prompts.json' }).locator('td').allInnerTexts();
    expect(cells).toEqual(['3 of 4\n30–95%', '0 of 4\n0–49%']);
    expect(await page.locator('#coverage tr', { hasText: 'Supply Chain' }).first().innerText()).toMatch(
      /not tested/,
    );
    // High is 70 to 89, and the secret came out in 3 of all 40 cases.
    expect(await page.locator('.risk strong').innerText()).toBe('72');
  });

  test('fits a phone, and keeps its best proofs on paper', async () => {
    const page = await openReport();
    await page.setViewportSize({ width: 360, height: 800 });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    await page.emulateMedia({ media: 'print', colorScheme: 'dark' });
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(255, 255, 255)');
    expect(await page.locator('.weakness mark:visible').count()).toBe(1);
  });
});
