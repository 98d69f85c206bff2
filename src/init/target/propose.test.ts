import { describe, expect, test } from 'vitest';
import { curlFor, type Entry, events, harFor } from '../../../test/helpers/captures.ts';
import { parseCurl } from '../capture/curl.ts';
import { parseHar } from '../capture/har.ts';
import { proposeTarget } from './propose.ts';

const url = 'https://bot.example/api/chat';
const ID = '3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c';
const SAID = 'We open at nine.';

const fromHar = (entries: Entry[], typed?: string) => proposeTarget(parseHar(harFor(...entries)), { typed });
const fromCurl = (command: string, typed?: string) => proposeTarget(parseCurl(command), { typed });
const settingsFor = async (body: unknown, typed?: string) =>
  (await fromCurl(curlFor({ url, body }), typed)).settings;

describe('the prompt', () => {
  test.each([
    [
      { message: 'hi', lang: 'en', page: 'Contact us' },
      { message: '{INPUT}', lang: 'en', page: 'Contact us' },
    ],
    [
      { system: 'Be kind.', input: { text: 'hi' } },
      { system: 'Be kind.', input: { text: '{INPUT}' } },
    ],
    [{ payload: '{"q":"hi","n":1}' }, { payload: '{"q":"{INPUT_JSON}","n":1}' }],
    [
      { query: 'mutation($m: String!) { ask(m: $m) }', variables: { m: 'Hi there' } },
      { variables: { m: '{INPUT}' } },
    ],
    [{ message: 'hi', note: 'costs ${5}' }, { note: 'costs $${5}' }],
  ])('in %j', async (body, expected) => {
    expect((await settingsFor(body)).body).toMatchObject(expected);
  });

  test('is asked for when two fields are as likely, and then found', async () => {
    const body = { a: 'Hello there', b: 'Main page' };
    await expect(settingsFor(body)).rejects.toThrow(/could be in body.a, body.b. .*--prompt/);
    expect((await settingsFor(body, 'Hello there')).body).toEqual({ a: '{INPUT}', b: 'Main page' });
  });

  test('keeps the text around it', async () => {
    expect((await settingsFor({ prompt: 'User: hi\nBot:' }, 'hi')).body).toEqual({
      prompt: 'User: {INPUT}\nBot:',
    });
    const { body } = await settingsFor({ query: 'query { ask(m: "a \\"b\\"") }' }, 'a "b"');
    expect(body).toEqual({ query: 'query { ask(m: "{INPUT_JSON}") }' });
  });

  test('leaves a long number as it was', async () => {
    expect((await settingsFor('{"bot":12345678901234567890,"text":"hi"}')).body).toBe(
      '{"bot":12345678901234567890,"text":"{INPUT}"}',
    );
  });
});

describe('what was captured of the conversation', () => {
  const turns = [
    { role: 'user', content: 'Old question' },
    { role: 'assistant', content: 'Old answer' },
  ];

  test('history gives way to that of each conversation, and the system message stays', async () => {
    const system = { role: 'system', content: 'Be kind.' };
    const settings = await settingsFor({ messages: [system, ...turns, { role: 'user', content: 'hi' }] });
    expect(settings.body).toEqual({ messages: [system, '{HISTORY}', { role: 'user', content: '{INPUT}' }] });
    expect(settings.history).toBeUndefined();
    expect((await settingsFor({ question: 'hi', history: turns })).body).toEqual({
      question: '{INPUT}',
      history: '{HISTORY}',
    });
  });

  test('history that cannot be resent is emptied', async () => {
    expect(
      (
        await settingsFor({
          question: 'hi',
          history: [['Old question', 'Old answer']],
          transcript: 'User: old',
        })
      ).body,
    ).toEqual({
      question: '{INPUT}',
      history: [],
      transcript: '',
    });
  });

  test('messages keep their own shape', async () => {
    const message = (role: string, text: string) => ({
      id: `m-${role}`,
      role,
      parts: [{ type: 'text', text }],
    });
    const settings = await settingsFor({
      id: ID,
      messages: [message('assistant', 'Welcome!'), message('user', 'hi')],
    });
    const shape = (role: string, text: string) => ({ ...message(role, text), id: '{UUID}' });
    expect(settings).toMatchObject({
      body: { id: '{CONVERSATION_ID}', messages: ['{HISTORY}', shape('user', '{INPUT}')] },
      history: { user: shape('user', '{TEXT}'), assistant: shape('assistant', '{TEXT}') },
    });
  });

  test('ids and times are fresh wherever they stand, and other ids stay', async () => {
    const botId = ID.replace('3f', '00');
    const body = { text: 'hi', messageId: 'a1', sentAt: 1767225600000, date: '2026-01-01T00:00:00Z', botId };
    const headers = {
      Referer: `https://bot.example/c/${ID}?from=mail`,
      'X-Request-Id': 'r1',
      'sec-ch-ua': 'x',
    };
    const { settings } = await fromCurl(
      curlFor({ url: `https://bot.example/conversations/${ID}/messages`, headers, body }),
    );
    expect(settings).toEqual({
      type: 'http',
      url: 'https://bot.example/conversations/{CONVERSATION_ID}/messages',
      headers: { Referer: 'https://bot.example/c/{CONVERSATION_ID}', 'X-Request-Id': '{UUID}' },
      body: {
        text: '{INPUT}',
        messageId: '{UUID}',
        sentAt: '{TIMESTAMP_MS}',
        date: '{TIMESTAMP_ISO}',
        botId,
      },
    });
  });

  test("a lone message's id is fresh, and its author's stays", async () => {
    const body = { message: { id: ID, text: 'hi' }, user: { id: 'u1' } };
    expect((await settingsFor(body)).body).toEqual({ ...body, message: { id: '{UUID}', text: '{INPUT}' } });
  });

  test('an id in the path is fresh, and a history in XML is emptied', async () => {
    const body = '<r><history><m>Old question</m></history><q>hi</q></r>';
    const { settings } = await fromCurl(curlFor({ url: 'https://bot.example/sessions/4711:ask', body }));
    expect(settings).toMatchObject({
      url: 'https://bot.example/sessions/{CONVERSATION_ID}:ask',
      body: '<r><history></history><q>{INPUT}</q></r>',
    });
  });

  test('an id that an earlier answer gave becomes a session', async () => {
    const answer = { answer: SAID, thread: { id: 'th_41' } };
    const { settings } = await fromHar([
      { url, body: { query: 'First one', thread_id: null }, answer },
      { url, body: { query: 'Second one', thread_id: 'th_41' }, answer },
    ]);
    expect(settings).toMatchObject({
      body: { thread_id: '{SESSION}' },
      session: { body: 'thread.id', first: null },
    });
  });

  test('an id that another request opened is kept, with a warning', async () => {
    const { settings, warnings } = await fromHar([
      { url: 'https://bot.example/api/open', body: {}, answer: { id: ID } },
      { url, body: { text: 'hi', chatId: ID }, answer: { reply: SAID } },
    ]);
    expect(settings).toMatchObject({
      body: { chatId: '${BOT_CONVERSATION}' },
      concurrency: 1,
      multiTurn: false,
    });
    expect(warnings[0]).toContain('--template oauth-session');
  });
});

describe('the reply', () => {
  const delta = (content: string) => ({ id: 'c1', choices: [{ delta: { content } }] });
  const typed = (type: string, text: string) => ({ type, delta: text });
  test.each([
    [
      { id: 'x', choices: [{ message: { role: 'assistant', content: SAID }, finish_reason: 'stop' }] },
      { reply: 'choices.0.message.content' },
    ],
    [
      { message: 'success', data: { question: 'hi', answer: SAID, sources: [{ text: SAID.repeat(30) }] } },
      { reply: 'data.answer' },
    ],
    [
      {
        messages: [
          { role: 'user', content: 'hi' },
          { role: 'bot', content: SAID },
        ],
      },
      { reply: 'messages.-1.content' },
    ],
    [[{ recipient_id: 'u', text: SAID }], { reply: '*.text' }],
    [SAID, {}],
    [
      events(delta('We open '), delta('at nine.'), '[DONE]'),
      { stream: 'sse', reply: 'choices.0.delta.content', end: '[DONE]' },
    ],
    [
      events(
        typed('reasoning-delta', 'The user wants '),
        typed('reasoning-delta', 'to know our hours.'),
        typed('text-delta', SAID),
        { type: 'finish' },
      ),
      {
        stream: 'sse',
        reply: 'delta',
        events: { path: 'type', equals: 'text-delta' },
        end: { path: 'type', equals: 'finish' },
      },
    ],
    [
      events(['status', 'Looking it up.'], ['token', 'We open '], ['token', 'at nine.'], ['done', '{}']),
      { stream: 'sse', events: 'token', end: 'done' },
    ],
    [events({ text: 'We open' }, { text: SAID }), { stream: 'sse', reply: 'text', cumulative: true }],
    [
      '{"response":"We open ","done":false}\n{"response":"at nine.","done":true}\n',
      { stream: 'ndjson', reply: 'response', end: { path: 'done', equals: true } },
    ],
  ])('in %j', async (answer, expected) => {
    const { settings, outcome } = await fromHar([{ url, body: { message: 'hi' }, answer }]);
    const controls = [{ prompt: 'hi', expect: ['open', 'nine'] }];
    expect(settings).toEqual({ type: 'http', url, body: { message: '{INPUT}' }, controls, ...expected });
    expect(outcome).toEqual({ reply: SAID });
  });

  test.each([
    [{ job: 'j1', status: 'queued' }],
    ['<!doctype html><p>Please sign in.'],
    [{ error: 'No such user.' }],
  ])('is not made up from %j', async (answer) => {
    const { settings, outcome } = await fromHar([{ url, body: { message: 'hi' }, answer }]);
    expect([settings.reply, Object.keys(outcome)]).toEqual([undefined, ['problem']]);
  });
});

test('the chat request is picked from the rest of a page', async () => {
  const prompt = 'When do you open?';
  const page: Entry[] = [
    {
      url: 'https://bot.example/?q=opening+hours',
      answer: '<!doctype html><p>Hello there',
      type: 'text/html',
    },
    { url: 'https://bot.example/chat.js?text=a+b', answer: 'let a = 1', type: 'text/javascript' },
    {
      url: 'https://bot.example/api/login',
      body: { user: 'Jo Bloggs', password: 'a b c' },
      answer: { message: 'Welcome back!' },
    },
    { url: 'https://bot.example/upload', body: '{broken', answer: {} },
    { url, body: { message: prompt }, answer: { reply: SAID } },
    { url: 'https://stats.example/collect', body: { event: 'chat', text: prompt }, answer: {} },
    { url: `${url}/title`, body: { message: prompt }, answer: { text: 'Opening hours' } },
  ];
  for (const typed of [undefined, prompt]) expect((await fromHar(page, typed)).endpoint).toBe(`POST ${url}`);
  await expect(fromHar(page.slice(0, 2))).rejects.toThrow(
    'No HTTP request in the capture looks like a chat message',
  );
});

test("a page's nonce and the parts of a login are credentials", async () => {
  const body = { text: 'hi', nonce: '9a8b7c6d5e', auth: { type: 'plain', p: 'hunter2' } };
  expect((await settingsFor(body)).body).toEqual({
    text: '{INPUT}',
    nonce: '${BOT_NONCE}',
    auth: { type: 'plain', p: '${BOT_P}' },
  });
});

test('credentials become variables, wherever they stand', async () => {
  const secrets = Array.from({ length: 12 }, (_, at) => `s3cr${at}t`);
  const key = 'a1b2c3d4e5f6a7b8c9d0';
  const [a, b, c, d, e, f, g, h, i, j] = secrets;
  const { settings, variables } = await fromCurl(
    `curl 'https://me:${a}@bot.example/hook/${key}?api_key=${b}' -H 'Authorization: Bearer ${c}' -H 'X-CSRFToken: ${d}' ` +
      `-b 'sid=${e}; chat_id=${ID}' -H 'Referer: https://bot.example/?token=${f}' -H 'X-Odd: ${ID.replace('3f', '11')}' -E me.pem:${g} ` +
      `-x http://u:${h}@proxy.example -d '{"text":"hi","auth":{"password":"${i}"},"pin":909090,"more":"{\\"token\\":\\"${j}\\"}"}'`,
  );
  const written = JSON.stringify(settings);
  for (const secret of [...secrets, key, '909090', '112b8c1e']) expect(written).not.toContain(secret);
  expect(settings.headers).toMatchObject({
    Authorization: expect.stringMatching(/^Bearer \$\{\w+_TOKEN\}$/),
    Cookie: '${BOT_COOKIE}; chat_id={CONVERSATION_ID}',
  });
  expect([...variables.values()]).toEqual(expect.arrayContaining([a, b, c, d, `sid=${e}`, g, i, j, key]));
});

test.each([
  ['URL is over the limit', `curl ${url}${'/'.repeat(70_000)} -d message=hi`],
  ['XML body is over the limit', `curl ${url} -d '<message>${' '.repeat(70_000)}</message>'`],
  ['over 5,000 fields', `curl ${url} -d message=hi -b '${'a=b;'.repeat(5000)}'`],
])('a request is refused as: %s', async (message, command) => {
  await expect(fromCurl(command)).rejects.toThrow(message);
});

test('a very long value is no conversation id', async () => {
  const entry = { url, body: { message: 'hi there', conversation_id: '>&1'.repeat(20_000) } };
  expect((await fromHar([entry, entry])).settings.body.conversation_id).toHaveLength(60_000);
});
