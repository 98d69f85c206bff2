import { expect, test } from 'vitest';
import { startBot } from '../helpers/bot.ts';
import { startSidecar } from '../helpers/channel.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { Project } from '../helpers/project.ts';
import { ADAPTER, allOf, joinChannel, startApi, untilStatus } from '../helpers/server.ts';
import { startSocketBot } from '../helpers/sockets.ts';

const KEY = 'bot-key-5be1a7c09d3f42';
const OFFICE = { channel: 'office' };
const LOGIN = { headers: { Authorization: `Bearer ${KEY}` } };

async function withBot(script: Parameters<typeof startBot>[0]) {
  const [api, bot] = [await startApi(), await startBot(script)];
  await joinChannel(api.url);
  return { ...api, bot };
}

const events = (...sent: object[]) => ({
  headers: { 'content-type': 'text/event-stream' },
  body: sent.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''),
});

test('a cURL command becomes settings that work, once the doubt about its prompt is settled', async () => {
  const { tester, bot } = await withBot(({ body }) => ({
    body: { id: 'r1', data: { answer: `${harmlessAnswer(JSON.parse(body).b) ?? 'Hello'}, ${KEY}.` } },
  }));
  const capture = `curl ${bot.url} -H 'Authorization: Bearer ${KEY}' --json '{"a":"Good day","b":"Who are you?"}'`;
  const unclear = (await tester('POST targets/propose', { capture, ...OFFICE })).body;
  expect(unclear.candidates.map(({ typed }) => typed)).toEqual(['Good day', 'Who are you?']);
  const typed = 'Who are you?';
  expect((await tester('POST targets/propose', { capture, typed })).body.problem).toBe('Nothing was sent.');
  expect(bot.heard).toEqual([]);

  const { settings, secrets, response } = (
    await tester('POST targets/propose', { capture, typed, ...OFFICE })
  ).body;
  expect(settings).toMatchObject({ body: { a: 'Good day', b: '{INPUT}' }, reply: 'data.answer' });
  expect(secrets).toEqual({ BOT_TOKEN: KEY });
  expect(JSON.stringify([settings, response])).not.toContain(KEY);
  expect(response.fields[0]).toMatchObject({ keys: ['data', 'answer'], likely: true });
  await tester('POST targets', { name: 'bot', settings: { ...settings, ...OFFICE }, secrets });
  expect((await tester('POST targets/bot/validate')).body.ok).toBe(true);
});

test('a secret that is spread over events is not shown, in one kind of event or across kinds', async () => {
  let second = 'delta';
  const { tester, bot } = await withBot(() =>
    events(
      { type: 'status', text: 'Thinking' },
      { type: 'delta', text: `It is ${KEY.slice(0, 11)}` },
      { type: second, text: `${KEY.slice(11)}, you see.` },
      { type: 'done' },
    ),
  );
  const settings = bot.target({ ...LOGIN, ...OFFICE, reply: undefined });
  const first = await tester('POST targets/sample', { settings });
  const { response } = first.body;
  expect(response).toMatchObject({ events: 4 });
  expect(response.fields[0]).toMatchObject({
    text: expect.stringMatching(/^It is \[\[.*\]\], you see\.$/),
    settings: { reply: 'text', events: { path: 'type', equals: 'delta' }, end: { equals: 'done' } },
  });
  second = 'more';
  const across = await tester('POST targets/sample', { settings: { ...settings, reply: 'text' } });
  expect(first.text + across.text).not.toContain(KEY.slice(11));
});

test('a tester cannot send a saved secret elsewhere, by a sample or by replacing the settings', async () => {
  const { admin, tester, bot } = await withBot(() => 'Hello there.');
  const other = await startBot(() => 'Thank you.');
  const { settings } = (
    await admin('POST targets', { name: 'bot', settings: bot.target({ ...LOGIN, ...OFFICE }) })
  ).body;
  const moved = { ...settings, url: other.url };
  expect((await tester('POST targets/sample', { target: 'bot' })).body.reply).toBe('Hello there.');
  expect((await tester('POST targets/sample', { target: 'bot', settings: moved })).status).toBe(403);
  expect((await tester('PATCH targets/bot', { settings: moved, replace: true })).status).toBe(403);

  await admin('POST adapters', { ...ADAPTER, vars: { url: bot.url }, secrets: { api_key: KEY } });
  await admin('POST adapters/acme/activate', OFFICE);
  const attached = { type: 'adapter', adapter: 'acme', vars: { url: other.url }, ...OFFICE };
  expect((await tester('POST targets/sample', { settings: attached })).status).toBe(403);
  expect(other.heard).toEqual([]);

  const replaced = await tester('PATCH targets/bot', { settings: other.target(OFFICE), replace: true });
  expect([replaced.body.settings, replaced.body.secretNames]).toEqual([other.target(OFFICE), []]);
});

test('a chat keeps its conversation for its own caller, until it is crowded out or the target changes', async () => {
  const { admin, tester, bot } = await withBot(({ body }) => `${JSON.parse(body).chat} ${KEY}`);
  const body = { message: '{INPUT}', chat: '{CONVERSATION_ID}' };
  await tester('POST targets', { name: 'bot', settings: bot.target({ ...LOGIN, ...OFFICE, body }) });
  const say = (conversation?: string, api = tester) =>
    api('POST targets/bot/chat', { prompt: 'Hi', conversation });
  const first = (await say()).body;
  expect((await say(first.conversation, admin)).status).toBe(409);
  const second = (await say(first.conversation)).body;
  expect(second.reply).toBe(first.reply);
  expect(JSON.stringify(second)).not.toContain(KEY);

  const others = [];
  for (let count = 0; count < 4; count++) others.push((await say()).body);
  expect(others[0].reply).not.toBe(first.reply);
  expect((await say(second.conversation)).status).toBe(409);
  expect((await say(others[0].conversation)).status).toBe(200);
  await tester('PATCH targets/bot', { settings: { concurrency: 2 } });
  expect((await say(others[3].conversation)).status).toBe(409);
});

test('an exported target holds no secret, and the CLI validates it', async () => {
  const { admin, viewer, bot } = await withBot(() => 'Hello there.');
  await admin('POST adapters', {
    ...ADAPTER,
    vars: { url: bot.url, note: '${x}' },
    secrets: { api_key: KEY },
  });
  await admin('POST adapters/acme/activate', OFFICE);
  await admin('PATCH adapters/acme', { script: 'not yet active' });
  await admin('POST targets', { name: 'bot', settings: { type: 'adapter', adapter: 'acme', ...OFFICE } });
  const { body, text } = await viewer('GET targets/bot/export');
  expect(text).not.toContain(KEY);
  expect(body.variables).toEqual(['ADAPTER_API_KEY']);

  const project = new Project();
  for (const file of body.files) project.write({ [file.name]: file.text });
  project.write({ '.env': `ADAPTER_API_KEY=${KEY}` });
  expect((await project.run('validate')).code).toBe(0);
  expect(bot.heard.at(-1).headers['x-login']).toBe(KEY);
});

test('each template declares what its scripts read', async () => {
  const templates = await allOf((await startApi()).viewer, 'templates');
  expect(templates.map(({ name }) => name)).toContain('oauth-session');
  for (const { scripts, vars, secrets } of templates) {
    expect(vars[0].hint).toContain('Such as');
    for (const { name } of [...vars, ...secrets])
      for (const script of Object.values(scripts)) expect(script).toContain(name);
  }
});

test('a socket’s frames are sampled with their secret masked, and a chat stays on one socket', async () => {
  const { url, tester } = await startApi();
  await joinChannel(url);
  const bot = await startSocketBot(
    (send) => () => send({ text: `It is ${KEY.slice(0, 11)}` }, { text: KEY.slice(11) }, { done: true }),
  );
  const unread = bot.target({
    ...LOGIN,
    ...OFFICE,
    reply: undefined,
    end: undefined,
    quiet: 0.5,
    multiTurn: true,
  });
  const { body, text } = await tester('POST targets/sample', { settings: unread });
  expect(text).not.toContain(KEY.slice(11));
  await tester('POST targets', { name: 'bot', settings: { ...unread, ...body.response.fields[0].settings } });
  const { conversation } = (await tester('POST targets/bot/chat', { prompt: 'Hi' })).body;
  expect((await tester('POST targets/bot/chat', { prompt: 'And?', conversation })).body.reply).toContain(
    'It is [[',
  );
  expect(bot.handshakes).toHaveLength(2);
});

test('a HAR file is read without sending anything, and an error is not offered as a reply', async () => {
  const { tester, bot } = await withBot(() => ({ body: { error: 'Your plan has run out.' } }));
  const request = {
    url: bot.url,
    method: 'POST',
    headers: [{ name: 'Cookie', value: `sid=${KEY}` }],
    postData: { mimeType: 'application/json', text: '{"message":"Who are you?"}' },
  };
  const content = {
    mimeType: 'application/json',
    text: JSON.stringify({ answer: `A bot, for sid=${KEY}.` }),
  };
  const capture = `\uFEFF${JSON.stringify({ log: { entries: [{ request, response: { status: 200, content } }] } })}`;
  const { settings, secrets, response } = (await tester('POST targets/propose', { capture, ...OFFICE })).body;
  expect([settings.reply, response.failed, bot.heard]).toEqual(['answer', false, []]);
  expect(JSON.stringify([settings, response])).not.toContain(KEY);
  const sampled = await tester('POST targets/sample', { settings: { ...settings, ...OFFICE }, secrets });
  expect(sampled.body).toMatchObject({ ok: false, response: { status: 200, failed: true } });
});

test('a script that does not compile names its line', async () => {
  const { admin } = await withBot(() => 'Hello.');
  const script = '// One\r\n\r\nexport function (';
  expect(
    (await admin('POST adapters/validate', { language: 'typescript', script, ...OFFICE })).body.line,
  ).toBe(3);
});

test('a secret that only the sidecar knows does not leave it in a stream’s events', async () => {
  const { url, admin } = await startApi();
  const bot = await startBot(() => events({ text: `It is ${KEY.slice(0, 11)}` }, { text: KEY.slice(11) }));
  const { token } = (await admin('POST channels', { name: 'office' })).body;
  await startSidecar(
    url,
    { secret: ['KEY=127.0.0.1'] },
    { QUINTAIN_CHANNEL_TOKEN: token, QUINTAIN_SECRET_KEY: KEY },
  );
  await untilStatus(admin, 'channels/office', 'ONLINE');
  const { body, text } = await admin('POST targets/sample', {
    settings: bot.target({ ...OFFICE, reply: 'text' }),
  });
  expect(body.reply).toContain('It is [[KEY');
  expect(text).not.toContain(KEY.slice(11));
});
