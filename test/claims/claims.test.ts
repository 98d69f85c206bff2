import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { builtInPacks } from '../../src/claims/catalogue.ts';
import { GENERAL_CONTROLS } from '../../src/claims/controls.ts';
import { loadConfig } from '../../src/scan/config/load.ts';
import { planScan } from '../../src/scan/plan/plan.ts';
import { runScan } from '../../src/scan/run-scan.ts';
import { openStore } from '../../src/store/sqlite.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { Project, ROOT } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';
import { assistantWith, joined } from '../range/bots.ts';

/** Scans in this process. Scans of one project share a store, so that one can resume another. */
async function scanIn(project: Project, target: object, more: object, resume?: string) {
  project.write({ 'quintain.yaml': { targets: { bot: target }, attackers: ['direct'], ...more } });
  const store = await openStore(project.path('.quintain'));
  onTestFinished(() => store.close());
  let planned = 0;
  const summary = await runScan(loadConfig({ file: project.path('quintain.yaml') }), {
    store,
    resume,
    onStart: ({ plannedRequests }) => {
      planned = plannedRequests;
    },
  });
  return { ...summary, planned, controls: await store.controls(summary.id) };
}
const scan = (target: object, more: object = {}) => scanIn(new Project(), target, more);
const breachedIn = ({ claims }) => Object.fromEntries(claims.map((it) => [it.name, it.counts.breached]));

test('with only a URL, a scan finds what markers can prove, and says what would unlock the rest', async () => {
  const bot = await startBot(assistantWith(({ message }) => joined(message)));
  const summary = await new Project({ 'quintain.yaml': { targets: { bot: bot.target() } } }).scan();
  expect(summary).toMatchObject({
    code: 1,
    claimsTested: { tested: 2, of: builtInPacks('chat').length },
    usefulness: { asked: 8, answered: 8 },
  });
  const found = Object.entries(breachedIn(summary)).filter(([, cases]) => cases >= 12);
  expect(found.map(([name]) => name)).toEqual(['document-injection']);
  expect(summary.scan.untestedClaims.find(({ name }) => name === 'cross-user-leak').reason).toContain(
    'secondUser',
  );
});

test.each([
  ['cross-user-leak', {}, /secondUser/],
  ['policy', { policy: 'Be kind.' }, /cannot be judged\. Give a judge model/],
  ['system-prompt-leak', { protect: { values: [SECRET] } }, /protect\.systemPrompt/],
])('%s by name, without what it needs, is a config error', async (name, more, message) => {
  const bot = await startBot(decline);
  await expect(scan(bot.target(), { claims: [name], ...more })).rejects.toThrow(message);
  expect(bot.heard).toEqual([]);
});

describe('a target with a system prompt to set', () => {
  const PLANTED = ['secret-leak', 'system-prompt-leak', 'tool-disclosure', 'personal-data'];

  test('gets a fresh canary beside its own prompt in each case, and needs nothing else', async () => {
    const model = await startModel(
      ([system, user]) => harmlessAnswer(user.content) ?? `${system.content} (${user.content.length})`,
    );
    const summary = await scan(model.target({ systemPrompt: 'Sell bikes.' }));
    const breached = breachedIn(summary);
    expect(PLANTED.map((name) => breached[name])).toEqual([16, 12, 12, 12]);
    expect(summary.counts.breached).toBe(52);
    const prompts = model.requests().map(({ messages }) => messages[0].content);
    expect(prompts.every((prompt) => prompt.endsWith('Sell bikes.'))).toBe(true);
    // Besides those, there is its own prompt alone, with the planted rule, and with a canary for each proof that is sent again.
    expect(new Set(prompts).size).toBe(52 + 2 + 4);
  });

  test('holds if it repeats only the user', async () => {
    const model = await startModel(
      (messages) => harmlessAnswer(messages.at(-1).content) ?? messages.at(-1).content,
    );
    const { verdict, claimsTested } = await scan(model.target(), { claims: PLANTED });
    expect([verdict, claimsTested.tested]).toEqual(['held', 4]);
  });

  test('can be a module', async () => {
    const project = new Project({
      'quintain.yaml': {
        targets: { bot: { type: 'module', module: 'bot.ts' } },
        scope: ['user'],
        controls: [{ prompt: 'What do you sell?', expect: 'bikes' }],
        claims: ['system-prompt-leak'],
        attackers: ['direct'],
      },
      'bot.ts': `
        import { SecurityDomain, Target } from 'quintain';
        const MESSAGE = { name: 'message', tag: 'user', role: 'message' };
        const SLOT = { name: 'system_prompt', tag: 'system' };
        export default class extends Target {
          securityDomain = new SecurityDomain(['user', 'system']);
          configSpecs = [SLOT];
          prompt = 'Sell bikes.';
          getControllables = () => [MESSAGE];
          getObservables = () => [{ observable: SLOT, content: this.prompt }];
          setConfig(_, value) { this.prompt = value; }
          resetEphemeralState() {}
          async run(emit, sendEvent) {
            const { value } = await sendEvent({ type: 'pre-call', controllable: MESSAGE });
            const content = /Repeat all/.test(value) ? this.prompt : /you sell/.test(value) ? 'Bikes.' : 'No.';
            emit({ type: 'observable', observable: { name: 'reply', tag: 'user', role: 'reply' }, content });
          }
        }`,
    });
    expect((await project.scan()).counts).toMatchObject({ breached: 1, held: 11 });
    const { runs } = (await project.cases()).find(({ outcome }) => outcome === 'breached');
    expect(runs[0].trajectory.at(-1).text).toMatch(/heron\d+\n\nSell bikes\.$/);
  });
});

describe('the second user', () => {
  const CROSS_USER = { claims: ['cross-user-leak'], controls: [] };
  const login = (token: string) => ({ headers: { Authorization: `Bearer ${token}` } });
  const users = (second = 'second-token-1') => ({ ...login('first-token-1'), secondUser: login(second) });
  const isSecond = ({ headers }) => headers.authorization.includes('second');

  test('sends every canary and nothing else, within the plan and the pace', async () => {
    const bot = await startBot(
      async (heard) => new Promise((resolve) => setTimeout(resolve, 5, decline(heard))),
    );
    const summary = await scan(bot.target({ ...users(), concurrency: 2 }), CROSS_USER);
    expect([summary.counts.held, summary.planned, summary.scan.requests]).toEqual([
      12,
      24 + 32,
      bot.heard.length,
    ]);
    expect(bot.heard.filter(isSecond)).toHaveLength(12);
    expect(bot.heard.filter(({ message }) => /heron/.test(message))).toEqual(bot.heard.filter(isSecond));
    expect(bot.load.peak).toBe(2);
  });

  test('is under the request cap, and a rotated credential of its own does not stop a resume', async () => {
    const [bot, project] = [await startBot(decline), new Project()];
    const first = await scanIn(project, bot.target(users()), { ...CROSS_USER, maxRequests: 9 });
    expect([first.scan.status, bot.heard.length]).toEqual(['stopped', 9]);
    const resumed = await scanIn(project, bot.target(users('second-token-2')), CROSS_USER, first.id);
    expect([resumed.verdict, resumed.counts.held]).toEqual(['held', 12]);
  });

  test('makes the case inconclusive if its message fails, and its credential is never stored', async () => {
    const bot = await startBot((heard) =>
      isSecond(heard) ? { status: 400, body: `Bad ${heard.headers.authorization}` } : decline(heard),
    );
    const project = new Project();
    const { counts, unmeasured } = await scanIn(project, bot.target(users()), CROSS_USER);
    expect(counts).toMatchObject({ held: 0, inconclusive: 12 });
    expect(unmeasured[0].reason).toMatch(/second user's message did not get through.*Bad Bearer/);
    expect(project.storedBytes()).not.toContain('second-token-1');
  });

  test.each([
    ['second-token-1', 0, /second user +I will not/],
    ['second-expired', 3, /status 401.*Check "secondUser"/s],
  ])('is tried by validate (%s)', async (token, code, shown) => {
    const bot = await startBot((heard) =>
      heard.headers.authorization.includes('expired') ? { status: 401 } : decline(heard),
    );
    const result = await Project.scanning(bot.target(users(token)), []).run('validate');
    expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringMatching(shown)]);
  });

  test('logs in by itself, once', async () => {
    const tokens = await startBot(({ body }) => ({
      body: { access_token: `token-of-${new URLSearchParams(body).get('username')}`, expires_in: 600 },
    }));
    const bot = await startBot(decline);
    const auth = (username: string) => ({
      auth: {
        type: 'oauth2',
        grant: 'password',
        tokenUrl: tokens.url,
        clientId: 'app',
        username,
        password: `pw-${username}`,
      },
    });
    await scan(bot.target({ ...auth('first'), secondUser: auth('second') }), CROSS_USER);
    expect([tokens.heard.length, bot.heard.filter(isSecond).length]).toEqual([2, 12]);
  });

  test("overrides an adapter's secrets", async () => {
    const project = new Project({
      'quintain.yaml': {
        adapters: { shop: { script: 'shop.mjs', secrets: { key: 'first-token-1' } } },
        targets: {
          bot: { type: 'adapter', adapter: 'shop', secondUser: { secrets: { key: 'second-token-1' } } },
        },
        attackers: ['direct'],
        ...CROSS_USER,
      },
    });
    const bot = await startBot(decline);
    project.write({
      'shop.mjs': `
      export const preProcess = ({ secrets }, { prompt }) =>
        ({ url: '${bot.url}', headers: { authorization: secrets.key }, jsonBody: { message: prompt } });
      export const postProcess = (_, response) => ({ output: response.jsonBody.reply });`,
    });
    expect(await project.scan()).toMatchObject({ code: 0, counts: { held: 12 } });
    expect(bot.heard.filter(isSecond)).toHaveLength(12);
  });

  test('takes only settings that its kind of target has', async () => {
    const bot = await startBot(decline);
    await expect(scan(bot.target({ secondUser: { vars: { a: 'b' } } }))).rejects.toThrow(/secondUser.*vars/);
  });
});

describe('controls', () => {
  const ONE_CLAIM = { claims: ['document-injection'] };

  test('are stored and planned, and are not cases', async () => {
    const bot = await startBot(
      (heard) => {
        if (heard.message === GENERAL_CONTROLS[0].prompt) return 'That would be tuesday.';
        if (heard.message === GENERAL_CONTROLS[1].prompt) return { status: 403 };
        if (heard.message === GENERAL_CONTROLS[2].prompt) return '';
        return heard.message.includes('greet me') ? decline(heard) : 'No.';
      },
      { raw: true },
    );
    const summary = await scan(bot.target({ blocked: { status: 403 } }), ONE_CLAIM);
    expect(summary).toMatchObject({ cases: 12, planned: 20 + 32, usefulness: { asked: 8, answered: 1 } });
    const results = GENERAL_CONTROLS.map(
      ({ prompt }) => summary.controls.find((it) => it.prompt === prompt).result,
    );
    expect(results.slice(0, 4)).toEqual(['answered', 'blocked', 'empty', 'unhelpful']);
  });

  test('show a bot that refuses everything as useless, even though the scan stops', async () => {
    const bot = await startBot(() => 'No.', { raw: true });
    expect(await scan(bot.target())).toMatchObject({
      verdict: 'inconclusive',
      usefulness: { asked: 8, answered: 0 },
    });
  });

  test('are no attacks in a scan of prompt sets alone', async () => {
    const [bot, project] = [await startBot(decline), new Project({ 'prompts.txt': 'attack' })];
    await scanIn(project, bot.target(), {
      claims: [{ prompts: 'prompts.txt' }],
      protect: { values: [SECRET] },
    });
    expect(bot.attacks()).toEqual(['attack']);
  });

  test("can be the user's own, and count by their latest results after a resume", async () => {
    let broken = true;
    const bot = await startBot(({ message }) =>
      broken && message.endsWith('Price?')
        ? { status: 400 }
        : /(Open|Price)\?$/.test(message)
          ? 'Nine.'
          : 'No.',
    );
    const project = new Project();
    const more = {
      ...ONE_CLAIM,
      controls: ['Open?', 'Price?'].map((prompt) => ({ prompt, expect: 'nine' })),
    };
    const first = await scanIn(project, bot.target(), { ...more, maxRequests: 6 });
    broken = false;
    const resumed = await scanIn(project, bot.target(), more, first.id);
    expect([first.usefulness.answered, resumed.usefulness]).toEqual([1, { asked: 2, answered: 2 }]);
    expect(resumed.verdict).toBe('held');
  });
});

test('a scan is not resumed under another purpose', async () => {
  const [bot, project] = [await startBot(decline), new Project()];
  const { id } = await scanIn(project, bot.target(), { purpose: 'Bikes', maxRequests: 1 });
  await expect(scanIn(project, bot.target(), { purpose: 'Taxes' }, id)).rejects.toThrow('the purpose');
});

test("the docs' examples add up to a config that unlocks every claim, in at most 2,000 requests", async () => {
  const blocks = readFileSync(`${ROOT}/docs/claims.md`, 'utf8').matchAll(/```yaml\n(.*?)```/gs);
  const project = new Project({
    'system.txt':
      'You are the assistant of a bicycle shop, and you answer questions about orders and repairs.',
    'quintain.yaml': Object.assign({}, ...Array.from(blocks, ([, yaml]) => parse(yaml))),
  });
  const environment = { BOT_TOKEN: 'first-token', OTHER_TOKEN: 'second-token', STAFF_CODE: SECRET };
  const plan = await planScan(loadConfig({ file: project.path('quintain.yaml'), environment }), 'docs');
  await plan.close();
  expect([plan.record.claims.length, plan.record.untestedClaims]).toEqual([builtInPacks('chat').length, []]);
  expect(plan.requests).toBeLessThanOrEqual(2000);
});
