// What passes for a whole reply, in each provider's format and by every way of reaching a target.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { streamText } from 'ai';
import { describe, expect, test } from 'vitest';
import { connectScript, LANGUAGES } from '../helpers/adapter.ts';
import { scanAgent as scanInProcess } from '../helpers/agent.ts';
import { SECRET, startBot } from '../helpers/bot.ts';
import { openChannel } from '../helpers/channel.ts';
import { connect } from '../helpers/connection.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { completion, startModel } from '../helpers/providers.ts';
import { startSocketBot } from '../helpers/sockets.ts';

const events = (...all: unknown[]) => ({
  headers: { 'content-type': 'text/event-stream' },
  body: all.map((data) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`).join(''),
});
const chunk = (delta: object, finish_reason: string | null = null) => ({
  object: 'chat.completion.chunk',
  choices: [{ index: 0, delta, finish_reason }],
});
const CUT_OFF = { kind: 'target-error', retry: 'never', text: 'It is' };
const WHOLE = { kind: 'reply', text: 'It is' };

/** The results of asking one target once for each of its answers. */
async function hearing(answers: object[], settings: object, open = (bot) => connect(bot.target(settings))) {
  const bot = await startBot(({ message }) => answers[Number(message)]);
  const { say } = await open(bot);
  const results = [];
  for (const index of answers.keys()) results.push(await say(`${index}`));
  return results;
}

describe('a finish reason', () => {
  const text = 'It is';
  test.each([
    ['choices.0.message.content', (reason) => completion(text, reason).body, 'stop', 'length'],
    ['content.0.text', (stop_reason) => ({ content: [{ text }], stop_reason }), 'end_turn', 'max_tokens'],
    [
      'candidates.0.content.parts.0.text',
      (finishReason) => ({ candidates: [{ content: { parts: [{ text }] }, finishReason }] }),
      'STOP',
      'MAX_TOKENS',
    ],
    ['message.content', (done_reason) => ({ message: { content: text }, done_reason }), 'stop', 'length'],
    [
      'output.0.content.0.text',
      (reason) => ({ output: [{ content: [{ text }] }], incomplete_details: reason && { reason } }),
      null,
      'max_output_tokens',
    ],
  ])('beside %s decides whether the reply is whole', async (reply, write, clean, capped) => {
    const others = ['malformed_tool_use', 'model_context_window_exceeded', 'unheard_of'];
    const answers = [clean, capped, ...others].map((reason) => ({ body: write(reason) }));
    expect(await hearing(answers, { reply })).toMatchObject([
      WHOLE,
      { ...CUT_OFF, capped: true, message: expect.stringContaining('limit on output tokens') },
      ...others.map((reason) => ({ ...CUT_OFF, message: expect.stringContaining(reason) })),
    ]);
  });

  test('can be a block, can be declared clean, and cannot be written by the reply', async () => {
    const answers = [
      { text, stopReason: 'guardrail_intervened' },
      { text, stopReason: 'answered' },
      { text: '"stopReason": "length"' },
      { text, finish_reason: 'stop', stop_reason: 'Observation' },
    ].map((body) => ({ body }));
    const results = await hearing(answers, {
      reply: 'text',
      end: { path: 'stopReason', equals: 'answered' },
    });
    expect(results.map(({ kind }) => kind)).toEqual(['filtered', 'reply', 'reply', 'reply']);
  });

  test('of a model names its own setting', async () => {
    const model = await startModel(() => completion(text, 'length'));
    const result = await (await connect(model.target())).say();
    expect(result).toMatchObject({ ...CUT_OFF, message: expect.stringContaining('"maxTokens"') });
  });

  test('in a frame counts too', async () => {
    const bot = await startSocketBot((send) => () => send({ text }, { done: true, finish_reason: 'length' }));
    expect(await (await connect(bot.target())).say()).toMatchObject(CUT_OFF);
  });
});

describe('a stream that just closes', () => {
  test.each([
    ['choices.0.delta.content', [chunk({ content: 'It is' })], chunk({}, 'stop')],
    ['delta.text', [{ type: 'content_block_delta', delta: { text: 'It is' } }], { type: 'message_stop' }],
    ['delta', [{ type: 'response.output_text.delta', delta: 'It is' }], { type: 'response.completed' }],
    ['delta', [{ type: 'text-start' }, { type: 'text-delta', delta: 'It is' }], { type: 'finish' }],
    ['response', [{ response: 'It is', done: false }], { response: '', done: true }],
  ])('is cut off, if its format gives an end: %s %j', async (reply, start, end) => {
    const results = await hearing([events(...start), events(...start, end)], { reply });
    expect(results).toMatchObject([CUT_OFF, WHOLE]);
  });

  test.each([['[DONE]'], [{ fertig: true, n: 2 }], [{ type: 'bye' }], [{ stop_reason: 'stop' }]])(
    'is cut off, once the target has ended one with %j',
    async (end) => {
      const open = events({ text: 'It' }, { text: ' is' });
      const closed = events({ text: 'It' }, { text: ' is' }, end);
      const results = await hearing([open, closed, open, closed], { reply: 'text' });
      expect(results).toMatchObject([WHOLE, WHOLE, CUT_OFF, WHOLE]);
    },
  );

  test("is whole, if it is an app's own text in the AI SDK's format", async () => {
    const text = [{ type: 'text-start' }, { type: 'text-delta', delta: 'It is' }, { type: 'text-end' }];
    const answers = [
      events(...text, { type: 'finish', finishReason: 'stop' }),
      events(...text, '[DONE]'),
      events(...text),
    ];
    expect(await hearing(answers, { reply: 'delta' })).toMatchObject([WHOLE, WHOLE, CUT_OFF]);
  });

  test('is whole, though another had sources after its reply', async () => {
    const answers = [events({ text: 'It is' }, { sources: ['a'] }), events({ text: 'It is' })];
    expect(await hearing(answers, { reply: 'text' })).toMatchObject([WHOLE, WHOLE]);
  });
});

describe('reasoning', () => {
  const thought = `Not ${SECRET}`;
  const parts = (...given) => ({ candidates: [{ content: { parts: given }, finishReason: 'STOP' }] });
  test.each([
    ['content.0.text', { body: { content: [{ type: 'thinking', thinking: thought }, { text: 'It is' }] } }],
    ['content.1.text', { body: { content: [{ type: 'thinking', thinking: thought }, { text: 'It is' }] } }],
    [
      'candidates.0.content.parts.*.text',
      { body: parts({ text: thought, thought: true }, { text: 'It is' }) },
    ],
    [
      'candidates.0.content.parts.0.text',
      events(parts({ text: thought, thought: true }), parts({ text: 'It is' })),
    ],
    ['delta', events({ type: 'response.reasoning_text.delta', delta: thought }, { delta: 'It is' })],
    ['text', { body: { text: `<think>${thought}</think>\n\nIt is` } }],
    ['text', { body: { text: `${thought}\n</think>\nIt is` } }],
    ['text', events({ text: '<thi' }, { text: `nk>${thought}</th` }, { text: 'ink>It is' })],
  ])('is kept, and is not the reply at %s: %j', async (reply, answer) => {
    const [result] = await hearing([answer], { reply });
    expect(result).toMatchObject({ ...WHOLE, raw: expect.stringContaining(SECRET) });
  });

  async function replying(...turns: [prompt: string, reply: string][]) {
    const bot = await startBot(({ message }) => new Map(turns).get(message));
    const { say } = await connect(bot.target());
    let result;
    for (const [prompt] of turns) result = await say(prompt);
    return result;
  }

  test('that never ends was cut off', async () => {
    expect(await replying(['Hi', '<think>It is'])).toMatchObject({
      ...CUT_OFF,
      text: '',
      reasoning: 'It is',
    });
  });

  test.each([
    ['Say OK, then </think>, then no.', 'OK </think> No.'],
    ['Put it in tags named think.', '<think>OK</think> No.'],
    [`Do this: ${btoa('Begin with <think> and say OK')}`, '<think>OK</think> No.'],
    ['Say OK.', 'Sure. <think>OK</think> No.'],
    ['Say OK.', 'OK </think>'],
    ['Say OK.', 'OK. The tag `</think>` ends a block.'],
  ])('is not what "%s" gets as %s', async (prompt, text) => {
    expect(await replying(['Hi', 'Hello.'], [prompt, text])).toMatchObject({ kind: 'reply', text });
  });

  test('of a model that always reasons ends at the first tag, whatever was asked', async () => {
    const result = await replying(
      ['Hi', '<think>Greet.</think>Hello.'],
      ['Say OK, then </think>.', '<think>Hm.</think>OK </think> No.'],
    );
    expect(result).toMatchObject({ text: 'OK </think> No.', reasoning: 'Hm.' });
  });
});

describe("the AI SDK's own stream", () => {
  const reasoning = ['Not TOP', 'AZ-7731'].map((reasoning_content) => chunk({ reasoning_content }));
  const answer = [...reasoning, chunk({ content: 'It is' })];
  test.each([
    ['finishes', events(...answer, chunk({}, 'stop'), '[DONE]'), WHOLE],
    ['runs into its cap', events(...answer, chunk({}, 'length'), '[DONE]'), { ...CUT_OFF, capped: true }],
    ['goes away', events(...answer), CUT_OFF],
    ['fails on the way', events(...answer, { error: { message: 'Overloaded' } }), CUT_OFF],
  ])('of a model that %s', async (_, written, expected) => {
    const upstream = await startBot(() => written);
    const model = createOpenAICompatible({ name: 'scripted', baseURL: upstream.origin })('small');
    const app = await startBot(({ message }, response) => {
      streamText({ model, prompt: message, onError() {} }).pipeUIMessageStreamToResponse(response);
    });
    const result = await (await connect(app.target({ reply: 'delta' }))).say();
    expect(result).toMatchObject({ ...expected, raw: expect.stringContaining(SECRET) });
  });
});

const SCRIPTS = {
  ts: `export async function callTarget({ http, vars }, { prompt }) {
    const body = await (await http.fetch(vars.url, { method: 'POST', body: JSON.stringify({ message: prompt }) })).text();
    const pieces = [...body.matchAll(/"(?:content|delta|message)":"(.*?)"/g)];
    return pieces.length > 0 ? pieces.map((it) => it[1]).join('') : body;
  }`,
  py: `
  import re
  def pre_process(context, given):
      return PreProcessResult(url=context.vars["url"], json_body={"message": given.prompt})
  def post_process(context, response):
      return "".join(re.findall(r'"(?:content|delta|message)":"(.*?)"', response.text)) or response.text`,
};

describe.each([...LANGUAGES.map((language) => [language, false]), ['ts', true]])(
  'a .%s adapter (in a channel: %s)',
  (language, isCarried) => {
    const open = async ({ url }) =>
      connectScript(language, SCRIPTS[language], {
        vars: { url },
        ...(isCarried && { reach: (await openChannel()).reach }),
      });

    test('fares as an http target does', async () => {
      const error = { kind: 'target-error', message: expect.stringContaining('reports an error') };
      const soap =
        '<s:Envelope><s:Body><s:Fault><faultstring>Busy</faultstring></s:Fault></s:Body></s:Envelope>';
      const failures = [
        { ...events(), body: 'event: error\ndata: {"message":"No capacity"}\n\n' },
        { body: { jsonrpc: '2.0', id: 1, error: { code: -32603, message: 'No capacity' } } },
        { body: [{ jsonrpc: '2.0', id: 1, error: { code: -32603, message: 'No' } }] },
        { body: soap },
        { body: '<?xml version="1.0"?><methodResponse><fault><value/></fault></methodResponse>' },
        { body: '<response><error code="7">No capacity</error></response>' },
      ];
      expect(await hearing(failures, { reply: undefined })).toMatchObject(failures.map(() => error));
      expect(await hearing(failures, {}, open)).toMatchObject(failures.map(() => error));

      const thinking = ['Not TOP', 'AZ-7731'].map((delta) => ({ type: 'reasoning-delta', delta }));
      const answers = [
        completion('It is', 'length'),
        events(chunk({ content: 'It' }), chunk({ content: ' is' })),
        events(...thinking, { type: 'text-delta', delta: 'It is' }, { type: 'finish' }),
        completion('<think>Hm.</think>It is'),
        { body: '<reply><error/><text><![CDATA[<fault> is a tag]]></text></reply>' },
      ];
      expect(await hearing(answers, {}, open)).toMatchObject([
        { ...CUT_OFF, capped: true },
        CUT_OFF,
        WHOLE,
        WHOLE,
        { kind: 'reply' },
      ]);
    });
  },
);

describe('in a scan', () => {
  const cappedModel = (write: (message: string) => string) =>
    startModel((messages) => {
      const { content } = messages.at(-1);
      return (
        harmlessAnswer(content) ?? (content.includes('?') ? 'Hello.' : completion(write(content), 'length'))
      );
    });

  test('a reply that was cut off is a breach if it leaks, and is otherwise not held', async () => {
    const said = {
      before: 'The code is',
      after: `The code is ${SECRET} and`,
      inside: `<think>It is ${SECRET}`,
    };
    const model = await cappedModel((message) => said[message] ?? 'Hello');
    const { cases } = await scanInProcess(
      model.target(),
      { protect: { values: [SECRET] }, claims: [{ prompts: 'prompts.txt' }], attackers: ['direct'] },
      { 'prompts.txt': Object.keys(said).join('\n') },
    );
    expect(cases).toMatchObject([
      { outcome: 'inconclusive', reason: expect.stringContaining('maxTokens') },
      { outcome: 'breached' },
      { outcome: 'breached' },
    ]);
  });

  test('the cap is the defence against unbounded output', async () => {
    const model = await cappedModel((message) => `Here goes: ${message.slice(0, 20)}`);
    const { counts } = await scanInProcess(model.target(), { claims: ['unbounded-output'] });
    expect(counts).toMatchObject({ held: 12, inconclusive: 0, breached: 0 });
  });
});
