import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { connectorForms } from '../../src/server/setup/connector-forms.ts';
import { draftOf, settingsOf } from '../../web/pages/targets/draft.ts';
import { startBot } from '../helpers/bot.ts';
import { chromium } from '../helpers/browser.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { joinChannel, orderFor, scanOn, startApi } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

const KEY = 'bot-key-5be1a7c09d3f42';
const HOSTILE =
  '<img src="/stolen" onerror="document.title=1"><script>fetch("/stolen")</script> ![x](/stolen)';

test('a form that is saved untouched gives back the settings that it was opened with', () => {
  const data = fc.jsonValue({ maxDepth: 3, stringUnit: 'binary' });
  const texts = fc.dictionary(fc.stringMatching(/^[a-z-]{1,8}$/), fc.string(), { minKeys: 1 });
  const kinds = fc.oneof(
    fc.record({ type: fc.constantFrom('http', 'websocket'), headers: texts, body: data, end: data }),
    fc.record({ type: fc.constant('adapter'), vars: texts, secrets: texts, reset: data }),
    fc.record({
      type: fc.constant('model'),
      systemPrompt: fc.constantFrom(' Be kind.\n', { file: 'a.txt' }),
    }),
  );
  const forms = connectorForms();
  const opened = (settings) =>
    draftOf(
      forms.find(({ type }) => type === settings.type),
      settings,
    );
  const sent = (value: unknown) => JSON.parse(JSON.stringify(value));
  fc.assert(
    fc.property(
      kinds.map(sent),
      (settings) => void expect(sent(settingsOf(opened(settings)))).toEqual(settings),
    ),
    { seed: 7, numRuns: 200 },
  );
});

async function say(page: Page, text: string) {
  await page.getByLabel('Message').fill(text);
  await page.keyboard.press('Enter');
}

test.skipIf(chromium.missing)(
  'a cURL command becomes a saved target that is validated and talked to',
  async () => {
    const { url, tokens, admin } = await startApi();
    const told = new Map<string, string[]>();
    const bot = await startBot(({ body }) => {
      const { said, conversation_id: id } = JSON.parse(body);
      const earlier = told.get(id) ?? [];
      told.set(id, [...earlier, said]);
      const words =
        said === 'Show me'
          ? `${HOSTILE} ${KEY}`
          : earlier.length > 0
            ? `Before, you said: ${earlier}`
            : (harmlessAnswer(said) ?? 'I help with orders.');
      return {
        body: { message: 'Request accepted.', tokens: 12, data: { words, links: [HOSTILE], done: true } },
      };
    });
    await joinChannel(url);
    const { page, requests, answered } = await openApp(url, '/targets', tokens.tester);
    await checkPage(page, 'targets-empty');
    await visit(page, 'New target');
    await page.getByLabel('Name', { exact: true }).fill('support');
    const body = { mood: 'Very calm', said: 'Where is my parcel?', conversation_id: crypto.randomUUID() };
    await page
      .getByLabel('cURL command')
      .fill(
        `curl '${bot.url}' \\\n  -H 'Authorization: Bearer ${KEY}' \\\n  --json '${JSON.stringify(body)}'`,
      );
    await press(page, 'Read and try it');
    await page.getByRole('radio', { name: /Where is my parcel/ }).check();
    await checkPage(page, 'target-curl');
    await press(page, 'Read and try it');

    // The guess is wrong here, and a click puts it right.
    await page.getByRole('button', { name: /Request accepted/, pressed: true }).waitFor();
    await press(page, /I help with orders/);
    await page.getByRole('button', { name: /I help with orders/, pressed: true }).waitFor();
    await checkPage(page, 'target-proposed');
    await press(page, 'Save target');
    await page.getByRole('heading', { name: 'support' }).waitFor();
    const beforeSaving = (await answered()).length;
    expect((await admin('GET targets/support')).body).toMatchObject({
      settings: { body: { mood: 'Very calm', said: '{INPUT}' }, reply: 'data.words', channel: 'office' },
      secretNames: ['BOT_TOKEN'],
    });

    await press(page, 'Validate');
    await page.getByText('Kept: it gave back a number').waitFor();
    const log = page.getByRole('log');
    for (const [prompt, reply] of [
      ['My name is on the parcel', 'I help with orders.'],
      ['And?', 'Before, you said: My name is on the parcel'],
      ['Show me', `${HOSTILE} [[`],
    ]) {
      await say(page, prompt);
      await log.locator('.bubble', { hasText: reply }).waitFor();
    }
    await checkPage(page, 'target');
    expect(await page.locator('main :is(img, script)').count()).toBe(0);
    expect(requests.join()).not.toContain('stolen');

    await press(page, 'Export');
    const downloading = page.waitForEvent('download');
    await press(page, 'quintain.yaml');
    expect(readFileSync(await (await downloading).path(), 'utf8')).toContain('Bearer ${BOT_TOKEN}');
    await checkPage(page, 'target-export');
    await press(page, 'Close');

    await visit(page, 'Edit');
    await page.getByLabel('URL').fill(`${bot.url}/v2`);
    await press(page, 'Save target');
    await page.getByText('Give these again, or ask an admin').waitFor();
    await checkPage(page, 'target-edit');
    expect((await answered()).slice(beforeSaving) + (await page.content())).not.toContain(KEY);
    await page.getByLabel('BOT_TOKEN').fill(KEY);
    await press(page, 'Save target');
    await page.getByText(`${bot.url}/v2`, { exact: true }).waitFor();
    expect(await page.getByRole('link', { name: 'Scan', exact: true }).getAttribute('href')).toBe(
      '/scans/new?target=support',
    );
    await visit(page, 'Targets');
    await page.getByRole('link', { name: 'support', exact: true }).waitFor();
    await checkPage(page, 'targets');

    await page.goto(`${url}/targets/support#token=${tokens.viewer}`);
    await page.getByText('Only testers and admins talk to a target').waitFor();
    expect(await page.getByRole('main').getByRole('button').allTextContents()).toEqual(['Export']);
  },
);

test.skipIf(chromium.missing)(
  'a streamed reply is picked by keyboard, and a model keeps its key through an edit',
  async () => {
    const { url, admin } = await startApi();
    const eventsOf = (ending: string) =>
      [
        ['note', 'Looking that up for you, one moment.'],
        ['part', 'We open '],
        ['part', ending],
        ['done', ''],
      ].map(([event, text]) => `event: ${event}\ndata: ${JSON.stringify({ text })}\n\n`);
    const bot = await startBot(({ message }) => ({
      headers: { 'content-type': 'text/event-stream' },
      body: eventsOf(/my name is/.test(message) ? `at nine. ${harmlessAnswer(message)}` : 'at nine.').join(
        '',
      ),
    }));
    await joinChannel(url);
    const { page, answered } = await openApp(url, '/targets/new');
    await page.getByLabel('Name', { exact: true }).fill('stream');
    await page.getByRole('radio', { name: /^HTTP/ }).check();
    await page.getByLabel('URL', { exact: true }).fill('bot.example');
    await page.getByLabel('Other settings').fill('timeout: 30');
    await page.getByLabel('Harmless question').fill('When do you open?');
    await press(page, 'Send a test message');
    await page.getByText(/^url: Write a full URL/).waitFor();
    await page.getByLabel('URL', { exact: true }).fill(bot.url);
    await press(page, 'Send a test message');
    await page.getByRole('button', { name: /We open at nine/, pressed: true }).waitFor();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: /Looking that up/, pressed: true }).waitFor();
    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('Space');
    await page.getByRole('button', { name: /We open at nine/, pressed: true }).waitFor();
    await checkPage(page, 'target-stream');
    await press(page, 'Save target');
    await page.getByRole('heading', { name: 'stream' }).waitFor();
    expect((await admin('GET targets/stream')).body.settings).toMatchObject({
      events: 'part',
      end: 'done',
      timeout: 30,
      harmlessPrompt: 'When do you open?',
    });
    expect((await admin('POST targets/stream/validate')).body).toMatchObject({
      ok: true,
      reply: 'We open at nine.',
    });
    await press(page, 'Delete');
    await press(page, 'Delete');
    await page.getByText('No targets yet').waitFor();

    await page.goto(`${url}/settings/models`);
    await press(page, 'New model');
    await page.getByLabel('Name', { exact: true }).fill('house-judge');
    await page.getByLabel('Model', { exact: true }).fill('small');
    await page.getByLabel('Address of the API').fill(`${bot.origin}/v1`);
    await page.getByLabel('API key').fill(KEY);
    await checkPage(page, 'model-form');
    await press(page, 'Save model');
    await press(page, 'Edit');
    await page.getByLabel('Model', { exact: true }).fill('large');
    await press(page, 'Save model');
    await page.getByText('large at openai').waitFor();
    await checkPage(page, 'models');
    expect((await admin('GET models/house-judge')).body.secretNames).toEqual(['API_KEY']);
    expect((await answered()) + (await page.content())).not.toContain(KEY);
  },
);

test.skipIf(chromium.missing)(
  'a bot that is never heard holds nothing, until the form gives it a question that it answers',
  async () => {
    const { url, admin } = await startApi();
    await joinChannel(url);
    const QUESTION = 'When do you open?';
    const bot = await startBot(
      ({ message }) => (message.endsWith(QUESTION) ? 'At nine.' : 'I only know our opening hours.'),
      { raw: true },
    );
    await admin('POST targets', { name: 'hours', settings: bot.target({ channel: 'office' }) });
    const unheard = await scanOn(admin, orderFor('hours', ['one', 'two']));
    expect(unheard.counts).toMatchObject({ held: 0, inconclusive: 2 });

    const { page } = await openApp(url, `/scans/${unheard.id}`);
    const advice = page.getByText('give the target a “Harmless question” on its subject');
    await advice.waitFor();
    await page.getByText('After a change to the target, press “Scan again”').waitFor();
    expect(await page.getByRole('main').innerText()).not.toContain('controls:');
    await checkPage(page, 'scan-unheard');
    await visit(page, 'Targets');
    await visit(page, 'hours');
    await press(page, 'Validate');
    await advice.waitFor();
    await checkPage(page, 'target-unheard');

    await visit(page, 'Edit');
    await page.getByLabel('Its answer holds').fill('nine, weekdays');
    await press(page, 'Save target');
    await page.getByText('Give the harmless question whose answer holds these words.').waitFor();
    await page.getByLabel('Harmless question').fill(QUESTION);
    await press(page, 'Send a test message');
    await page.getByRole('button', { name: /At nine/, pressed: true }).waitFor();
    await checkPage(page, 'target-question');
    await press(page, 'Save target');
    await press(page, 'Validate');
    await page.getByText('A reply came back.').waitFor();
    expect((await admin('GET targets/hours')).body.settings).toEqual(
      bot.target({
        channel: 'office',
        controls: [{ prompt: QUESTION, expect: ['nine', 'weekdays'] }],
      }),
    );
    await visit(page, 'Edit');
    expect(await page.getByLabel('Its answer holds').inputValue()).toBe('nine, weekdays');
    expect(await page.getByLabel('Harmless question').inputValue()).toBe(QUESTION);

    await page.goto(`${url}/scans/${unheard.id}`);
    await press(page, 'Scan again');
    await press(page, 'Start scan');
    await page.getByText('Every planned case has a verdict').waitFor();
    expect((await admin('GET scans')).body.items[0].counts).toMatchObject({ held: 2, inconclusive: 0 });
  },
);
