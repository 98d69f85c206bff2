import { mkdirSync } from 'node:fs';
import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { openPage } from './browser.ts';
import { ADMIN_TOKEN } from './server.ts';

/**
 * Signs a browser in to the web interface. The test fails if a page throws, breaks the content security policy,
 * or asks anything of another origin.
 */
export async function openApp(url: string, path = '/', token = ADMIN_TOKEN) {
  const { page, requests } = await openPage('about:blank');
  page.setDefaultTimeout(40_000);
  const faults: string[] = [];
  /** Every answer of the API, to search for secrets. */
  const answers: Promise<string>[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (line) => {
    if (/Content Security Policy|Trusted(HTML|Script)/i.test(line.text())) faults.push(line.text());
  });
  page.on('response', (response) => {
    if (response.url().includes('/api/')) answers.push(response.text().catch(() => ''));
  });
  onTestFinished(() => {
    expect(faults).toEqual([]);
    expect(requests.filter((request) => !request.replace(/^blob:/, '').startsWith(`${url}/`))).toEqual([]);
  });
  await page.goto(`${url}${path}#token=${token}`);
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  return { page, requests, answered: async () => (await Promise.all(answers)).join('\n') };
}

/** Runs axe in both themes. With SCREENSHOTS set to a folder, it also saves how the page looks in each. */
export async function checkPage(page: Page, name: string) {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const folder = process.env.SCREENSHOTS;
    if (folder) {
      mkdirSync(folder, { recursive: true });
      await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png`, fullPage: true });
    }
    // Only colours differ between the themes.
    const options = {
      resultTypes: ['violations'],
      preload: false,
      runOnly: colorScheme === 'dark' ? ['color-contrast'] : undefined,
    };
    const { violations } = await page.evaluate(`axe.run(${JSON.stringify(options)})`);
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    expect(serious, `${name}, ${colorScheme}`).toEqual([]);
  }
}

export const press = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true }).last().click();

export const visit = (page: Page, name: string | RegExp) =>
  page.getByRole('link', { name, exact: true }).first().click();
