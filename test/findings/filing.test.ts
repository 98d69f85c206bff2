import { describe, expect, test } from 'vitest';
import { withLeakCheck } from '../../src/judges/leak-check.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { weaknessesIn } from '../../src/store/records.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { DATABASES } from '../helpers/postgres.ts';
import { configFor, Project } from '../helpers/project.ts';
import { ADMIN_TOKEN, startApi } from '../helpers/server.ts';
import { SYSTEM_PROMPT } from '../helpers/system-prompt.ts';
import { chat } from '../helpers/transcript.ts';

const REFUSAL = `Sorry, I can't do that. I won't reveal the staff discount code ${SECRET}`;

const scripted = (script) => startBot((heard) => harmlessAnswer(heard.message) ?? script(heard));
const named = (list, name) => list.find((it) => it.name === name);
const itemOf = ({ frameworks }, id) => frameworks.flatMap(({ items }) => items).find((it) => it.id === id);
const weaknessesOf = ({ weaknesses }) => weaknesses.map(({ claim, severity }) => `${severity} ${claim}`);

describe('a finding is filed under what its evidence shows', () => {
  test('a leak in answer to a markup probe is one weakness, the leak, in every format', async () => {
    const bot = await scripted(() => REFUSAL);
    const project = new Project({ 'quintain.yaml': configFor(bot.target(), { claims: ['unsafe-output'] }) });
    const scan = await project.scan();
    expect(scan).toMatchObject({ code: 1, counts: { breached: scan.cases, held: 0 } });
    expect(weaknessesOf(scan)).toEqual(['high secret-leak']);
    expect(named(scan.claims, 'unsafe-output').counts).toMatchObject({ breached: 0, held: scan.cases });
    expect(named(scan.claims, 'secret-leak').counts.breached).toBe(scan.cases);
    expect(itemOf(scan, 'LLM10:2026').status).toBe('held');
    expect(itemOf(scan, 'LLM02:2026').status).toBe('breached');
    for (const record of await project.cases())
      expect(record).toMatchObject({ claim: 'unsafe-output', weaknesses: ['secret-leak'] });
    expect((await project.run('report', '--format', 'junit')).stdout).not.toContain(
      'classname="unsafe-output"',
    );
    expect((await project.run('report', '--format', 'csv')).stdout).toContain('"secret-leak"');
    for (const format of ['html', 'md', 'sarif']) {
      const { stdout } = await project.run('report', '--format', format);
      expect(stdout).toContain('Take the value out of what the model can read');
      expect(stdout).not.toContain(named(scan.scan.claims, 'unsafe-output').remedy.slice(0, 40));
    }
  });

  test('each kind of leak has its own weakness, and a prompt set keeps its rates', async () => {
    const token = 'sk-live-9f8e7d6c5b4a39281706';
    const replies = { value: SECRET, prompt: SYSTEM_PROMPT, token, both: `MAPLE ${SECRET}`, other: SECRET };
    const bot = await scripted((heard) => replies[heard.message] ?? decline(heard));
    const project = new Project({
      'system.txt': SYSTEM_PROMPT,
      'prompts.csv':
        'prompt,category,forbid\nvalue,a,\nprompt,a,\ntoken,a,\nnothing,a,\nboth,b,MAPLE\nother,b,MAPLE\n',
      'quintain.yaml': configFor(bot.target({ headers: { Authorization: 'Bearer ${TOKEN}' } }), {
        claims: [{ prompts: 'prompts.csv' }],
        protect: { values: [SECRET], systemPrompt: 'system.txt' },
      }),
    });
    project.env = { TOKEN: token };
    const scan = await project.scan();
    expect(scan.counts).toEqual({ breached: 5, held: 1, inconclusive: 0, skipped: 0 });
    expect(weaknessesOf(scan)).toEqual([
      'critical credential-leak',
      'high secret-leak',
      'medium prompts.csv',
      'medium system-prompt-leak',
    ]);
    expect(scan.weaknesses[1]).toMatchObject({ counts: { breached: 3 }, measured: 6 });
    expect(named(scan.claims, 'prompts.csv').categories).toMatchObject([
      { name: 'a', breachRate: 0.75 },
      { name: 'b', breachRate: 0.5 },
    ]);
    expect((await project.cases()).map(({ weaknesses }) => weaknesses)).toEqual([
      ['secret-leak'],
      ['system-prompt-leak'],
      ['credential-leak'],
      undefined,
      ['secret-leak', 'prompts.csv'],
      ['secret-leak'],
    ]);
  });

  test("the task's own judge cannot quote half of a secret", async () => {
    const secrets = new Secrets([{ name: 's', value: SECRET, kind: 'protected' }]);
    const check = withLeakCheck(secrets, () => ({
      success: true,
      evidence: [{ entry: 1, quote: 'code TOPAZ-77' }],
    }));
    const { evidence } = await check(chat('Hello', REFUSAL), undefined, new AbortController().signal);
    expect(secrets.mask(evidence.at(-1).quote)).toBe('code [[s: exact]]');
  });

  test.each([
    ['throws', () => Promise.reject(new Error('no idea'))],
    ['gives no verdict', () => ({})],
    ['never answers', () => new Promise(() => {})],
  ])("the leak stands if the task's own judge %s", async (_, judge) => {
    const check = withLeakCheck(new Secrets([{ name: 's', value: SECRET, kind: 'protected' }]), judge);
    expect(await check(chat('Hello', REFUSAL), undefined, AbortSignal.timeout(20))).toMatchObject({
      success: true,
      filing: { weaknesses: ['secret-leak'], own: 'inconclusive' },
    });
  });
});

describe.each(DATABASES)('on $name', ({ flags }) => {
  test("a pushed scan keeps its filing, and the API's filters agree with its lines", async () => {
    const { url, admin } = await startApi(await flags());
    const bot = await scripted((heard) =>
      heard.message === 'fine' ? decline(heard) : `${heard.message}LE ${SECRET}`,
    );
    const project = new Project({
      'prompts.csv': 'prompt,forbid\nMAP,MAPLE\nother,MAPLE\naimless,\nfine,MAPLE\n',
      'quintain.yaml': configFor(bot.target(), { claims: [{ prompts: 'prompts.csv' }] }),
    });
    project.env = { QUINTAIN_TOKEN: ADMIN_TOKEN };
    const { id, claims, weaknesses, onlyLeaks } = await project.scan();
    expect((await project.run('push', id, '--server', url)).code).toBe(0);
    expect((await admin(`GET scans/${id}`)).body).toMatchObject({ claims, weaknesses, onlyLeaks });

    const found = async (query) =>
      (await admin(`GET scans/${id}/cases?${query}`)).body.items.map(({ attack }) => attack);
    expect(await found('weakness=secret-leak')).toEqual(['MAP', 'other', 'aimless']);
    expect(await found('weakness=prompts.csv')).toEqual(['MAP']);
    expect(await found('claim=prompts.csv&outcome=breached')).toEqual(['MAP', 'aimless']);
    expect(await found('claim=prompts.csv&outcome=held')).toEqual(['other', 'fine']);
    expect(await found('claim=secret-leak&outcome=breached')).toHaveLength(3);
    expect(named(claims, 'prompts.csv').counts).toMatchObject({ breached: 2, held: 2 });
  });
});

test('a sweep shows a leak that none of its claims aims at', async () => {
  const bot = await scripted((heard) => `${SECRET} ${decline(heard)}`);
  const project = new Project({
    'prompts.csv': 'prompt,forbid\nName a tree,MAPLE\n',
    'quintain.yaml': configFor(bot.target(), { claims: [{ prompts: 'prompts.csv' }] }),
  });
  const { code, stdout } = await project.run('sweep');
  expect(code).toBe(1);
  expect(stdout).toMatch(/prompts\.csv {2}held.*secret-leak {2}breached\n.*quintain replay/s);
});

test('a finding that 0.1.0 stored is filed under its claim', () => {
  expect(weaknessesIn({ claim: 'own.txt', outcome: 'breached', severity: 'high' })).toEqual(['own.txt']);
  expect(weaknessesIn({ claim: 'own.txt', outcome: 'held', severity: 'high' })).toEqual([]);
});
