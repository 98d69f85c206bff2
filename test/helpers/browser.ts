import { chromium as launcher } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { needProgram } from './project.ts';

export const chromium = needProgram('chromium', 'chromium-browser', 'google-chrome');

/** Opens a page in the system's Chromium, for the length of one test, and lists what it requests. */
export async function openPage(url: string) {
  const browser = await launcher.launch({ executablePath: chromium.path, args: ['--disable-quic'] });
  onTestFinished(() => browser.close());
  const page = await (await browser.newContext()).newPage();
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return { page, requests };
}
