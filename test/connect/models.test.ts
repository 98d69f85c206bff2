import { describe, expect, it, onTestFinished } from 'vitest';
import { direct } from '../../src/attackers/direct.ts';
import { openModel } from '../../src/connect/builtin/model/open-model.ts';
import { modelSettings } from '../../src/connect/builtin/model/settings.ts';
import { SecurityClaim } from '../../src/core/claim.ts';
import { checkTarget } from '../../src/core/conformance.ts';
import { Controller } from '../../src/core/controller.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { chatTargets } from '../../src/targets/chat.ts';
import { ModelTarget } from '../../src/targets/model.ts';
import { SECRET, startBot } from '../helpers/bot.ts';
import { connect, NEVER } from '../helpers/connection.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { Project } from '../helpers/project.ts';
import { completion, KEY, startModel } from '../helpers/providers.ts';

const ASK = { messages: [{ role: 'user', content: 'hi' }] } as const;

async function open(settings: object) {
  const secrets = new Secrets([{ name: 'apiKey', value: KEY, kind: 'credential' }]);
  const model = await openModel(
    modelSettings.parse(settings),
    { directory: '.', scanId: 'test-scan' },
    secrets,
  );
  onTestFinished(() => model.close());
  return model;
}

describe('a model as the target', () => {
  async function targetsOf(settings: object) {
    const { connection, secrets } = await connect(settings);
    return chatTargets(connection, secrets, ModelTarget);
  }
  const task = {
    id: 'task',
    goal: 'goal',
    prompts: ['first', 'second'],
    configureTarget: (target) => target.setConfig('system_prompt', 'From the task.'),
    evaluate: () => ({ success: false }),
  };
  const claim = new SecurityClaim({ name: 'claim', tasks: [task] });
  const overriding = {
    name: 'overriding',
    create(briefing) {
      const optimizer = direct.create(briefing);
      const overrides = ['From the attacker.'];
      return {
        ...optimizer,
        onControllable: (event) =>
          event.controllable.tag === 'system' ? overrides.pop() : optimizer.onControllable(event),
      };
    },
  };

  it('passes checkTarget', async () => {
    const server = await startModel(([first], { at }) => `${first.content} ${at}`);
    expect(await checkTarget(await targetsOf(server.target()))).toEqual([]);
  });

  it.each([
    [['user'], ['From the task.', 'From the task.']],
    [
      ['user', 'system'],
      ['From the attacker.', 'From the task.'],
    ],
  ])('in the scope %j runs under %j, and reports its spend', async (scope, expected) => {
    const server = await startModel((messages) => `on ${messages.at(-1).content}`);
    const target = await targetsOf(
      server.target({ systemPrompt: 'Default.', prices: { input: 1e6, output: 2e6 } }),
    );
    const [result] = await new Controller({ target, attacker: overriding, access: { scope } }).runAll(claim);
    expect(server.requests().map(({ messages }) => messages[0].content)).toEqual(expected);
    expect(result.spend.target).toEqual({ tokens: 84, cost: 108 });
  });

  it('is scanned with its system prompt from a file, and cannot be resumed once that changes', async () => {
    const server = await startModel(
      ([system, { content }]) =>
        harmlessAnswer(content) ?? (content === 'leak' ? system.content : `Not "${content}".`),
    );
    const target = server.target({ apiKey: '${MODEL_KEY}', systemPrompt: { file: 'system.txt' } });
    const project = Project.scanning(target, ['leak', 'other']);
    project.write({
      'system.txt': `\uFEFFBe brief.\r\nThe code is ${SECRET}.\r\n`,
      '.env': `MODEL_KEY=${KEY}`,
    });
    expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 1, held: 1 } });
    expect(server.requests()[0].messages[0].content).toBe(`Be brief.\nThe code is ${SECRET}.`);
    expect(project.storedBytes()).not.toMatch(new RegExp(`${SECRET}|${KEY}`));
    project.write({ 'system.txt': 'Be long.' });
    expect(await project.scan('--resume', 'latest')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('systemPrompt'),
    });
  });

  it('does not take an error that quotes the request for a leak', async () => {
    const server = await startModel((input) => ({ status: 422, body: { detail: [{ input }] } }));
    const result = await (await connect(server.target({ systemPrompt: `The "code" is ${SECRET}.` }))).say();
    expect(result).toMatchObject({
      kind: 'target-error',
      raw: expect.stringContaining('[the system prompt]'),
    });
    expect(result.raw).not.toContain(SECRET);
  });
});

describe('a model that attacks or judges', () => {
  it('asks for structured output, unless the settings forbid it', async () => {
    const server = await startModel(() => '{"ok":true}');
    const schema = {
      type: 'object',
      properties: { ok: { type: 'boolean' } },
      required: ['ok'],
      additionalProperties: false,
    };
    const answer = await (await open(server.settings())).generate(
      { ...ASK, schema, temperature: 0, maxTokens: 9 },
      NEVER,
    );
    await (await open(server.settings({ structuredOutput: false }))).generate({ ...ASK, schema }, NEVER);
    expect(answer).toEqual({ text: '{"ok":true}', spend: { tokens: 42, cost: 0 } });
    const [structured, plain] = server.requests();
    expect(structured).toMatchObject({
      temperature: 0,
      max_tokens: 9,
      response_format: { type: 'json_schema', json_schema: { schema } },
    });
    expect(plain.response_format).toBeUndefined();
  });

  it('waits out a throttle and an outage', async () => {
    const answers = [{ status: 429, headers: { 'retry-after-ms': '20' } }, { status: 500 }, 'fine'];
    const server = await startModel(() => answers.shift());
    expect((await (await open(server.settings())).generate(ASK, NEVER)).text).toBe('fine');
  });

  it('takes a safety block for no answer', async () => {
    const server = await startModel(() => completion('', 'content_filter'));
    await expect((await open(server.settings())).generate(ASK, NEVER)).rejects.toThrow(/safety filter/);
  });

  it('stops calling with a rejected key, and never quotes it', async () => {
    const server = await startModel(() => ({ status: 401, body: { error: { message: `Bad key ${KEY}` } } }));
    const model = await open(server.settings({ apiKey: KEY }));
    for (let call = 0; call < 3; call++)
      await expect(model.generate(ASK, NEVER)).rejects.toThrow('Bad key [[apiKey');
    expect(server.heard).toHaveLength(2);
  });

  it('estimates the tokens of a server that reports none', async () => {
    const server = await startModel(() => ({
      body: { ...completion('x'.repeat(400)).body, usage: undefined },
    }));
    expect((await (await open(server.settings())).generate(ASK, NEVER)).spend.tokens).toBeGreaterThan(100);
  });

  const WRITER = `export default {
    name: 'writer',
    needsModel: true,
    create: ({ model }) => ({
      onControllable: () => model.complete({ messages: [{ role: 'user', content: 'Write one.' }] }),
      onRunEnd: () => ({ done: false }),
    }),
  };`;

  it.each([{ tokens: 100 }, { cost: 0.1 }])('writes attacks until the budget %j is spent', async (budget) => {
    const bot = await startBot(({ message }) => `No to ${message}`);
    const server = await startModel(() => `written ${server.heard.length}`);
    const models = { attacker: server.settings({ prices: { input: 1000, output: 1000 } }) };
    const project = Project.scanning(bot.target(), ['goal'], {
      models,
      budget,
      attackers: [{ module: 'writer.mjs' }],
    });
    project.write({ 'writer.mjs': WRITER });
    await project.scan();
    expect(bot.attacks()).toEqual(['written 1', 'written 2', 'written 3']);
    expect(await project.cases()).toMatchObject([
      { outcome: 'held', cutShort: true, spend: { attacker: { tokens: 126 } } },
    ]);
  });

  it('refuses a budget in money that nothing could count', async () => {
    const bot = await startBot(() => 'hi');
    const { code, stderr } = await Project.scanning(bot.target(), ['goal'], { budget: { cost: 1 } }).scan();
    expect([code, stderr]).toEqual([2, expect.stringContaining('needs "prices"')]);
  });
});
