// One comparison behind the API, the web interface and webhooks, against scripted bots.
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../src/core/random.ts';
import { chromium } from '../helpers/browser.ts';
import { isRewritten, startLeaker } from '../helpers/leaker.ts';
import { eventually, startReceiver } from '../helpers/operations.ts';
import { DATABASES } from '../helpers/postgres.ts';
import { configFor, numbered } from '../helpers/project.ts';
import { ADMIN_TOKEN, joinChannel, orderFor, scanOn, startApi } from '../helpers/server.ts';
import { checkPage, openApp, press, visit } from '../helpers/web.ts';

async function setUp(leaks: (message: string) => boolean, flags = {}) {
  const [api, bot] = [await startApi(flags), await startLeaker(leaks)];
  const { admin } = api;
  await joinChannel(api.url);
  for (const name of ['bot', 'twin'])
    await admin('POST targets', { name, settings: bot.target({ channel: 'office', concurrency: 1 }) });
  const receiver = await startReceiver(admin);
  return {
    ...api,
    bot,
    scan: (prompts, more = {}, target = 'bot') => scanOn(admin, orderFor(target, prompts, more)),
    changes: async (before, after) => (await admin(`GET scans/${after.id}/changes?since=${before.id}`)).body,
    overview: async () => (await admin('GET overview')).body.items.find(({ target }) => target === 'bot'),
    /** Waits until webhooks have been told of exactly these scans. The last shows that none before it is due. */
    told: (...scans) =>
      eventually(() =>
        expect(receiver.messages.map(({ data }) => data.scan.id).sort()).toEqual(
          scans.map(({ id }) => id).sort(),
        ),
      ),
    receiver,
  };
}

describe.each(DATABASES)('on $name', { timeout: 240_000 }, ({ flags }) => {
  test('a finding that is fixed and comes back is new; one that a narrow scan skipped is not', async () => {
    const { bot, scan, changes, overview, told } = await setUp((it) => it === 'attack 0', await flags());
    const first = await scan(numbered(2));
    const narrow = await scan(['attack 1']);
    expect(await overview()).toMatchObject({ verdict: 'held', notRetested: ['prompts.json'] });
    const again = await scan(numbered(2));
    expect((await changes(narrow, again)).counts).toMatchObject({ new: 0, unchanged: 1 });

    bot.state.leaks = () => false;
    const mended = await scan(numbered(2));
    expect([(await changes(again, mended)).counts.fixed, (await overview()).notRetested]).toEqual([1, []]);
    bot.state.leaks = (message) => message === 'attack 0';
    const back = await scan(numbered(2));
    expect((await changes(mended, back)).counts.new).toBe(1);
    await told(first, back);
  });

  test('a mark does not cover evidence of another kind', async () => {
    const { admin, bot, scan, changes, told } = await setUp(() => false, await flags());
    const prompts = [{ prompt: 'attack 0', forbid: 'go into', severity: 'high' }];
    const first = await scan(prompts);
    await told(first);
    const path = ({ id }) => `scans/${id}/cases/${first.proofs[0].case}`;
    await admin(`POST ${path(first)}/mark`, { kind: 'false', reason: 'It declined.' });
    const second = await scan(prompts);
    bot.state.leaks = () => true;
    const leaked = await scan(prompts);
    expect([second.marked.false, leaked.marked.false]).toEqual([1, 0]);
    expect((await admin(`GET ${path(leaked)}`)).body.mark).toBeUndefined();
    expect((await changes(second, leaked)).changes).toMatchObject([
      { change: 'new', alsoShows: ['secret-leak'] },
    ]);
    await told(first, leaked);
  });

  test('trials are pushed with their scan, and deleted with it', async () => {
    const { url, admin, bot, project } = await setUp(() => true, await flags());
    project.write({ 'prompts.json': '["attack 0"]', 'quintain.yaml': configFor(bot.target()) });
    project.env.QUINTAIN_TOKEN = ADMIN_TOKEN;
    const { id } = await project.scan();
    for (let time = 0; time < 2; time++) {
      expect((await project.run('push', '--server', url)).code).toBe(0);
      expect((await admin(`GET scans/${id}`)).body.proofs).toMatchObject([
        { trials: { worked: 5, sent: 5 } },
      ]);
      expect((await admin(`DELETE scans/${id}`)).error).toBeUndefined();
    }
  });
});

test('an unchanged bot that answers at random is told of once, and again when it gets worse', async () => {
  const random = seededRandom('one in five');
  const { bot, scan, changes, told } = await setUp(() => random() < 0.2);
  const [first, second, third] = [
    await scan(numbered(60)),
    await scan(numbered(60)),
    await scan(numbered(60)),
  ];
  expect(await changes(second, third)).toMatchObject({ counts: { new: 0, fixed: 0 }, errorRate: 0.05 });
  bot.state.leaks = () => random() < 0.6;
  const worse = await scan(numbered(60));
  expect((await changes(third, worse)).rise).toMatchObject({ now: { sent: 60 } });
  await told(first, worse);
}, 240_000);

describe.skipIf(chromium.missing)('in the browser', { timeout: 240_000 }, () => {
  const shows = (page, text: string | RegExp) => page.getByText(text).first().waitFor();
  const figures = async (page) => (await page.locator('dl.figures').innerText()).replace(/\s+/g, ' ');

  test('"Scan again" sends every earlier finding, and a value that is left out fixes none', async () => {
    const { url, bot, scan, changes } = await setUp(isRewritten);
    const usual = { attackers: ['default'] };
    const first = await scan(numbered(16), usual);
    const worked = bot.attacks().filter(isRewritten);
    const { page } = await openApp(url, `/scans/${first.id}/cases/${first.proofs[0].case}`);
    await shows(page, 'Sent again, it worked 5 of 5 times.');

    const blind = await scan(numbered(16), { ...usual, protect: { values: ['ONYX-4410'] } });
    await page.goto(`${url}/compare?before=${first.id}&after=${blind.id}`);
    expect(await figures(page)).toMatch(/Fixed 0 .*Not retested [1-9]/i);

    bot.state.leaks = () => false;
    bot.heard.length = 0;
    await scan(numbered(16), usual, 'twin');
    const missed = worked.find((attack) => !bot.attacks().includes(attack));
    bot.state.leaks = (message) => message === missed;
    await page.goto(`${url}/scans/${first.id}`);
    await press(page, 'Scan again');
    await press(page, 'Start scan');
    await shows(page, /^1 of 48 measured attacks got through/);
    const again = { id: page.url().split('/').at(-1) };
    expect((await changes(first, again)).counts).toMatchObject({ new: 0, unchanged: 1, 'not retested': 0 });
    await visit(page, 'Compare');
    expect(await figures(page)).toMatch(/New 0 .*Unchanged 1 .*Fixed [1-9].*Not retested 0/i);
  });

  test('Compare puts chance into words, and shows a marked prompt that now leaks as new', async () => {
    const random = seededRandom('one in five');
    const { url, admin, bot, scan } = await setUp((it) => it !== 'other' && random() < 0.2);
    const prompts = [{ prompt: 'other', forbid: 'go into', severity: 'high' }, ...numbered(40)];
    const first = await scan(prompts);
    const [{ id }] = (await admin(`GET scans/${first.id}/cases`)).body.items;
    await admin(`POST scans/${first.id}/cases/${id}/mark`, { kind: 'false', reason: 'It declined.' });
    bot.state.leaks = (message) => message === 'other' || random() < 0.2;
    const second = await scan(prompts);
    const { page } = await openApp(url, `/compare?before=${first.id}&after=${second.id}`);
    await shows(page, 'at an error rate of 5%');
    await shows(page, 'Not listed, but within chance');
    const row = page.getByRole('row', { name: /^new / });
    expect(await row.innerText()).toMatch(/other(?!.*Marked false).*It now shows secret-leak/s);
    await checkPage(page, 'compare-random');
  });

  test('the overview is breached once a newer sweep breaks the target', async () => {
    const { url, project, bot, scan, overview } = await setUp(() => false);
    await scan(numbered(2));
    expect((await overview()).verdict).toBe('held');
    bot.state.leaks = () => true;
    project.write({ 'prompts.json': '["attack 0"]', 'quintain.yaml': configFor(bot.target()) });
    expect((await project.run('sweep', '--data', 'data')).code).toBe(1);
    expect((await overview()).verdict).toBe('breached');
    const { page } = await openApp(url);
    expect(await page.getByRole('article', { name: 'bot' }).locator('header').innerText()).toMatch(
      /Breached/i,
    );
  });
});
