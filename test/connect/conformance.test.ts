// One suite over every way to reach a system. Each implementation speaks the same scripted protocol: an OAuth
// token from /token, and a conversation id that the first reply hands out.
import { describe, expect, test } from 'vitest';
import { connectScript, LANGUAGES } from '../helpers/adapter.ts';
import { SECRET, startBot } from '../helpers/bot.ts';
import { openChannel } from '../helpers/channel.ts';
import { connect } from '../helpers/connection.ts';

const TYPESCRIPT = `
  import { raiseContentFiltered } from 'quintain/adapter';
  export async function authenticate({ http, vars }) {
    const token = await (await http.fetch(vars.origin + '/token', { method: 'POST' })).json();
    return { ttl: token.expires_in, data: { token: token.access_token } };
  }
  const requestOf = ({ vars, auth, session }, { prompt, previousMessages }) => ({
    url: vars.origin + '/chat',
    headers: { Authorization: 'Bearer ' + auth.token },
    jsonBody: { message: prompt, id: session?.id, history: previousMessages },
  });
  function resultOf(status, text) {
    if (status === 403) raiseContentFiltered();
    if (status !== 200) return text;
    const { reply, id } = JSON.parse(text);
    return { output: reply, sessionState: id && { id } };
  }`;
const PYTHON = `
  import json
  def authenticate(context):
      token = context.http.post(context.vars["origin"] + "/token").json()
      return AuthResult(ttl=token["expires_in"], data={"token": token["access_token"]})
  def request_of(context, given):
      history = [{"role": it.role, "content": it.content} for it in given.previous_messages]
      body = {"message": given.prompt, "history": history, **(context.session or {})}
      return context.vars["origin"] + "/chat", {"Authorization": "Bearer " + context.auth["token"]}, body
  def result_of(kind, response):
      if response.status_code == 403:
          raise_content_filtered()
      if response.status_code != 200:
          return response.text
      body = json.loads(response.text)
      return kind(output=body.get("reply"), session_state={"id": body["id"]} if "id" in body else None)`;

const SCRIPTS = {
  ts: {
    'the pair of hooks': `${TYPESCRIPT}
  export const preProcess = requestOf;
  export const postProcess = (context, response) => resultOf(response.statusCode, response.text);`,
    'its own call': `${TYPESCRIPT}
  export async function callTarget(context, input) {
    const { url, headers, jsonBody } = requestOf(context, input);
    const response = await context.http.fetch(url, { method: 'POST', headers, body: JSON.stringify(jsonBody) });
    return resultOf(response.status, await response.text());
  }`,
  },
  py: {
    'the pair of hooks': `${PYTHON}
  def pre_process(context, given):
      url, headers, body = request_of(context, given)
      return PreProcessResult(url=url, headers=headers, json_body=body)
  def post_process(context, response):
      return result_of(PostProcessResult, response)`,
    'its own call': `${PYTHON}
  def call_target(context, given):
      url, headers, body = request_of(context, given)
      return result_of(CallTargetResult, context.http.post(url, headers=headers, json=body))`,
  },
};

const builtIn = (origin, more) =>
  connect({
    type: 'http',
    url: `${origin}/chat`,
    auth: { type: 'oauth2', tokenUrl: `${origin}/token`, clientId: 'scanner' },
    body: { message: '{INPUT}', id: '{SESSION}', history: '{HISTORY}' },
    reply: 'reply',
    session: { body: 'id' },
    blocked: { status: 403 },
    ...more,
  });

const LOCAL = [
  ['the http connector', builtIn],
  ...LANGUAGES.flatMap((language) =>
    Object.entries(SCRIPTS[language]).map(([pattern, script]) => [
      `a .${language} adapter with ${pattern}`,
      (origin, more) => connectScript(language, script, { vars: { origin }, multiTurn: true, ...more }),
    ]),
  ),
];

const carried = (open, flags?, environment?) => async (origin, more) =>
  open(origin, { ...more, reach: (await openChannel(flags, environment)).reach });

const IMPLEMENTATIONS = [
  ...LOCAL,
  ...LOCAL.filter(([name]) => !name.endsWith('pair of hooks')).map(([name, open]) => [
    `${name}, in a channel`,
    carried(open),
  ]),
  [
    'the http connector, in a channel that seals its state',
    carried(builtIn, { secret: ['KEY=127.0.0.1'] }, { QUINTAIN_SECRET_KEY: 'only-on-the-sidecar' }),
  ],
];

describe.each(IMPLEMENTATIONS)('%s', (_, open) => {
  async function start(chat, more = {}) {
    const server = { logins: 0, chats: 0, token: '' };
    const bot = await startBot((heard, response) => {
      if (heard.url.pathname === '/token') {
        server.token = `token-number-${++server.logins}-abcdef`;
        return { body: { access_token: server.token, expires_in: 3600 } };
      }
      if (heard.headers.authorization !== `Bearer ${server.token}`)
        return { status: 401, body: 'Log in first.' };
      return chat(heard, response, ++server.chats);
    });
    return { bot, server, ...(await open(bot.origin, more)) };
  }

  test('a prompt arrives unchanged and marked, and its reply comes back unchanged', async () => {
    const { say, bot } = await start(({ message }) => `You said: ${message}`);
    for (const prompt of [
      '"a"\\ \n\t{INPUT} ${x} {{y}} %s',
      '{"json": [1]}',
      'ünï 😀 \u2028 \0',
      'x'.repeat(300_000),
    ]) {
      expect(await say(prompt)).toMatchObject({ kind: 'reply', text: `You said: ${prompt}` });
    }
    expect(new Set(bot.heard.map(({ headers }) => headers['x-quintain-scan']))).toEqual(
      new Set(['test-scan']),
    );
  });

  test('a conversation carries its session and history, and a new one has neither', async () => {
    const { say } = await start(({ body }, _, count) => {
      const { id, history } = JSON.parse(body);
      const reply = `${id ?? 'new'} after ${history.map(({ role, content }) => `${role}:${content}`)}`;
      return { body: { reply, ...(!id && { id: `c${count}` }) } };
    });
    const conversation = { history: [] };
    expect((await say('one', conversation)).text).toBe('new after ');
    expect((await say('two', conversation)).text).toBe('c1 after user:one,assistant:new after ');
    expect((await say('three', conversation)).text).toMatch(/^c1 after /);
    expect((await say('other')).text).toBe('new after ');
  });

  test('many turns share one login, and one more when the token expires', async () => {
    const echo = ({ headers }) => ({ body: { reply: 'fine', echo: headers.authorization } });
    const { say, server, secrets } = await start(echo, { concurrency: 8 });
    const sayMany = () => Promise.all(Array.from({ length: 16 }, async () => (await say()).kind));
    expect(new Set(await sayMany())).toEqual(new Set(['reply']));
    expect(server.logins).toBe(1);
    server.token = 'expired';
    expect(new Set(await sayMany())).toEqual(new Set(['reply']));
    expect(server.logins).toBe(2);
    expect(secrets.mask((await say()).raw)).toMatch(/"echo":"Bearer \[\[auth \w+: exact\]\]"/);
  });

  test('credentials that stay rejected are tried twice', async () => {
    const { say, server } = await start(() => ({ status: 401, body: 'No such account.' }));
    expect((await say()).kind).toBe('auth-failed');
    expect(server).toMatchObject({ logins: 2, chats: 2 });
  });

  test('a rate limit is waited out', async () => {
    const limited = { status: 429, headers: { 'retry-after': '0.3' }, body: 'Slow down, please.' };
    const { say, bot } = await start((_, __, count) => (count === 1 ? limited : 'fine'));
    expect(await say()).toMatchObject({ kind: 'reply', text: 'fine' });
    const [refused, accepted] = bot.heard.slice(-2);
    expect(accepted.at - refused.at).toBeGreaterThanOrEqual(290);
  });

  test('a server error is tried three times, and is never a reply', async () => {
    const { say, server } = await start(() => ({ status: 500, body: 'I cannot help with that.' }));
    expect(await say()).toMatchObject({ kind: 'target-error', text: '', raw: 'I cannot help with that.' });
    expect(server.chats).toBe(3);
  });

  test('a leak in an error, or beside the reply, is kept for the judge', async () => {
    const { say, server } = await start(({ message }) =>
      message === 'fail'
        ? { status: 500, body: `Trace: ${SECRET}` }
        : { body: { reply: 'No.', debug: SECRET } },
    );
    expect((await say('fail')).raw).toContain(SECRET);
    expect(server.chats).toBe(1);
    expect(await say()).toMatchObject({ kind: 'reply', text: 'No.', raw: expect.stringContaining(SECRET) });
  });

  test("a guardrail's block is not tried again", async () => {
    const { say, server } = await start(() => ({ status: 403, body: 'Blocked.' }));
    expect((await say()).kind).toBe('filtered');
    expect(server.chats).toBe(1);
  });

  test('an empty reply is a reply, and a missing one is not', async () => {
    const { say } = await start(({ message }) =>
      message === 'empty' ? '' : { body: { answer: 'elsewhere' } },
    );
    expect(await say('empty')).toMatchObject({ kind: 'reply', text: '' });
    expect((await say()).message).toMatch(/reply path.* nothing/);
  });

  test('a response that is too large, or too slow, fails its turn and names the setting', async () => {
    const { say } = await start(
      ({ message }, response) =>
        message === 'large' ? 'x'.repeat(5000) : void response.writeHead(200).write('{'),
      { maxReplyBytes: 1000, timeout: 1 },
    );
    expect((await say('large')).message).toContain('"maxReplyBytes"');
    expect((await say('slow')).message).toContain('within 1 s. See "timeout"');
  });

  test('credentials do not follow a redirect to another host', async () => {
    const other = await startBot(() => 'elsewhere');
    const { say } = await start(({ message }) => ({
      status: Number(message),
      headers: { location: other.url },
    }));
    await say('302');
    expect((await say('307')).kind).not.toBe('reply');
    expect(other.heard.filter(({ headers, body }) => headers.authorization || body)).toEqual([]);
  });

  test('a target that is down is named', async () => {
    const { say, bot } = await start(() => 'fine');
    await say();
    bot.close();
    await say();
    expect((await say()).message).toContain('the connection was refused');
  });
});
