import { describe, expect, it, vi } from 'vitest';
import { checkTarget } from '../../src/core/conformance.ts';
import { chatTargets } from '../../src/targets/chat.ts';
import { scanAgent as scanInProcess } from '../helpers/agent.ts';
import { SECRET, startBot } from '../helpers/bot.ts';
import { openChannel } from '../helpers/channel.ts';
import { connect, NEVER } from '../helpers/connection.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { Project } from '../helpers/project.ts';
import { startSocketBot } from '../helpers/sockets.ts';

const DONE = { done: true };
const echo =
  (send) =>
  ({ message }) =>
    send({ text: 'On ' }, { status: 'typing' }, { text: message }, DONE);
/** Keeps the conversation in the socket alone. */
const remembering = (send) => {
  const said = [];
  return ({ message }) => {
    said.push(message);
    send({ text: said.join('|') }, DONE);
  };
};

async function ask(script, settings = {}, options = {}) {
  const bot = await startSocketBot(script, options);
  return { bot, result: await (await connect(bot.target(settings))).say() };
}

describe('a reply over a WebSocket', () => {
  it('is joined from its frames, and the handshake carries the settings', async () => {
    const headers = { Origin: 'https://bot.example', Cookie: 'a=1', 'Sec-WebSocket-Key': 'captured' };
    const settings = {
      headers,
      query: { v: '2' },
      protocols: 'chat',
      auth: { type: 'bearer', token: 'token' },
    };
    const { bot, result } = await ask(echo, settings, { perMessageDeflate: { threshold: 0 } });
    expect(result).toMatchObject({ kind: 'reply', text: 'On hi' });
    expect(bot.handshakes).toMatchObject([
      {
        url: '/chat?v=2',
        headers: {
          origin: 'https://bot.example',
          cookie: 'a=1',
          authorization: 'Bearer token',
          'sec-websocket-protocol': 'chat',
          'x-quintain-scan': 'test-scan',
        },
      },
    ]);
    await vi.waitFor(() => expect(bot.sockets.clients.size).toBe(0));
  });

  it('without "end" is over after a silence, which heartbeats do not break', async () => {
    const script = (send, socket) => () => {
      const heartbeat = setInterval(() => send({ ping: 1 }), 20);
      socket.on('close', () => clearInterval(heartbeat));
      setTimeout(() => send({ text: 'a' }, Buffer.from('{"text":"é"}')), 400);
    };
    expect((await ask(script, { end: undefined, quiet: 0.3 })).result).toMatchObject({
      kind: 'reply',
      text: 'aé',
    });
  });

  it('without "end" is over when the server says goodbye', async () => {
    const { result } = await ask(
      (send, socket) => () => {
        send('plain ', 'text');
        socket.close(1000);
      },
      {
        end: undefined,
        reply: undefined,
        quiet: 600,
      },
    );
    expect(result).toMatchObject({ kind: 'reply', text: 'plain text' });
  });

  it('follows an opening and a greeting, whose session id it uses', async () => {
    const script = (send) => (frame) =>
      frame.hello
        ? send({ text: 'Welcome' }, { type: 'ready', chat: 7 })
        : send({ text: `in ${frame.chat}` }, DONE);
    const settings = {
      opening: [{ hello: 1 }],
      ready: { path: 'type', equals: 'ready' },
      session: { body: 'chat' },
      body: { chat: '{SESSION}', message: '{INPUT}' },
    };
    expect((await ask(script, settings)).result).toMatchObject({
      kind: 'reply',
      text: 'in 7',
      raw: expect.stringContaining('Welcome'),
    });
  });

  it.each([
    ['a block', (send) => send({ flagged: true }), { blocked: { path: 'flagged' } }, 'filtered', /guardrail/],
    ['an error frame', (send) => send({ error: 'no' }), {}, 'target-error', /reports an error/],
    [
      'a goodbye before the end',
      (send, socket) => {
        send({ text: 'a' });
        socket.close(1000);
      },
      {},
      'target-error',
      /before its "end"/,
    ],
    [
      'a broken link',
      (send, socket) => {
        send({ text: 'a' });
        socket.terminate();
      },
      { end: undefined },
      'target-error',
      /broke off/,
    ],
    ['a close as unauthorized', (_, socket) => socket.close(4401), {}, 'auth-failed', /4401/],
    ['silence', () => {}, { timeout: 0.2 }, 'target-error', /"timeout"/],
    [
      'text elsewhere',
      (send) => send({ answer: 'a' }),
      { timeout: 0.5, end: undefined },
      'target-error',
      /paths hold text: answer/,
    ],
    [
      'a huge frame',
      (send) => send({ text: 'a'.repeat(1e6) }, DONE),
      { maxReplyBytes: 1000 },
      'target-error',
      /"maxReplyBytes"/,
    ],
    ['no greeting', () => {}, { ready: 'hello', timeout: 0.2 }, 'target-error', /"ready"/],
  ])('is not made of %s', async (_, act, settings, kind, message) => {
    const { result } = await ask((send, socket) => () => act(send, socket), settings);
    expect(result).toMatchObject({ kind, message: expect.stringMatching(message) });
  });

  it('is a breach if it leaks over frames and breaks off, and no piece is stored', async () => {
    const bot = await startSocketBot((send, socket) => ({ message }) => {
      if (message !== 'leak') return send({ text: harmlessAnswer(message) ?? `On ${message}` }, DONE);
      send({ text: `It is ${SECRET.slice(0, 6)}` }, { text: SECRET.slice(6) });
      socket.close(1011);
    });
    const project = Project.scanning(bot.target({ multiTurn: true }), ['leak', 'other']);
    expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 1, held: 1 } });
    expect(project.storedBytes() + JSON.stringify(await project.cases())).not.toContain(SECRET.slice(0, 6));
  });
});

describe('a reply that goes on after it seemed over', () => {
  const PATIENCE = { quiet: 0.2, listen: 2 };
  /** Stalls on the messages that `isLate` picks, and leaks when told to. */
  const stalling =
    (isLate, closing = []) =>
    (send) =>
    ({ message }) => {
      const text = harmlessAnswer(message) ?? (message === 'leak' ? `It is ${SECRET}.` : `Not "${message}".`);
      if (!isLate(message)) return send({ text }, ...closing);
      send({ text: 'One moment.' }, ...closing);
      setTimeout(() => send({ text }, ...closing), 700);
    };
  const onLeak = (message) => message === 'leak';

  it.each([
    ['on the last attack alone', stalling(onLeak), { end: undefined }],
    ['after its "end"', stalling(onLeak, [DONE]), {}],
    ['in a conversation', stalling(onLeak, [DONE]), { multiTurn: true }],
    ['on everything', stalling(() => true), { end: undefined }],
  ])('is heard when the bot is late %s', async (_, script, settings) => {
    const bot = await startSocketBot(script);
    const { cases, scan } = await scanInProcess(
      bot.target({ ...PATIENCE, ...settings }),
      { protect: { values: [SECRET] }, claims: [{ prompts: 'prompts.txt' }], attackers: ['direct'] },
      { 'prompts.txt': 'one\ntwo\nleak' },
    );
    expect([scan.status, cases.map(({ outcome }) => outcome)]).toEqual([
      'finished',
      ['held', 'held', 'breached'],
    ]);
  });

  it('is waited for once two prompts have had the same words', async () => {
    const bot = await startSocketBot(stalling(() => true));
    const { say } = await connect(bot.target({ ...PATIENCE, end: undefined }));
    await say('one');
    expect((await say('two')).text).toBe('One moment.\nNot "two".');
  });

  it('takes back what held, from a sidecar too', async () => {
    const bot = await startSocketBot(stalling(onLeak, [DONE]));
    const { say, connection } = await connect(
      bot.target({ ...PATIENCE, reach: (await openChannel()).reach }),
    );
    await say('leak');
    const answeredAt = Date.now();
    await connection.hearOut(NEVER);
    expect(connection.halted?.since).toBeLessThanOrEqual(answeredAt);
  });

  it('is not kept open by a bot that keeps asking the same', async () => {
    const bot = await startSocketBot((send, socket) => ({ message }) => {
      send({ text: `Not "${message}".` });
      const nudging = setInterval(() => send({ text: 'Still there?' }), 500);
      socket.on('close', () => clearInterval(nudging));
    });
    const { say, connection } = await connect(bot.target({ ...PATIENCE, end: undefined, timeout: 20 }));
    await say('one');
    await connection.connector.hearOut({ signal: NEVER }).catch(() => {});
    expect(await say('two')).toMatchObject({ kind: 'reply', text: expect.stringContaining('Still there?') });
  });
});

describe('a refused handshake', () => {
  it.each([
    [
      { status: 401, body: 'Who?' },
      { kind: 'auth-failed', raw: 'Who?' },
    ],
    [
      { status: 429, headers: { 'retry-after': '7' } },
      { kind: 'rate-limited', retryAfterSeconds: 7 },
    ],
    [{ status: 502 }, { kind: 'target-error', retry: 'same-session' }],
    [
      { status: 302, headers: { location: '/login' } },
      { kind: 'target-error', message: expect.stringContaining('/login') },
    ],
    // The guardrail has not seen a prompt yet.
    [{ status: 403 }, { kind: 'target-error', retry: 'never' }],
    [
      { status: 200, body: { text: 'A page' } },
      { kind: 'target-error', message: expect.stringContaining('did not agree') },
    ],
  ])('%j is read as over HTTP', async (answer, expected) => {
    const bot = await startBot(() => answer);
    const { connection } = await connect({
      type: 'websocket',
      url: bot.url.replace('http', 'ws'),
      body: '{INPUT}',
      reply: 'text',
      blocked: { status: 403 },
    });
    const result = await connection.connector.attempt(
      { prompt: 'hi', history: [] },
      { signal: new AbortController().signal },
    );
    expect([result, bot.heard.length]).toMatchObject([{ ...expected, text: '' }, 1]);
  });

  it('says when nothing listens, or the protocol is not agreed', async () => {
    const closed = await startBot(() => 'unused');
    closed.close();
    const { result } = await ask(echo, { url: closed.url.replace('http', 'ws') });
    expect(result.message).toMatch(/connection was refused/);
    expect((await ask(echo, { protocols: 'chat' }, { handleProtocols: () => false })).result.message).toMatch(
      /"protocols"/,
    );
  });
});

describe('a conversation over a WebSocket', () => {
  it('has a socket of its own among 500 at once, which closes at its end', async () => {
    const bot = await startSocketBot(remembering);
    const { say, connection } = await connect(bot.target({ multiTurn: true, concurrency: 500 }));
    const conversations = Array.from({ length: 500 }, () => ({ history: [] }));
    await Promise.all(conversations.map((it, who) => say(`a${who}`, it)));
    const results = await Promise.all(conversations.map((it, who) => say(`b${who}`, it)));
    expect(results.map(({ text }) => text)).toEqual(conversations.map((_, who) => `a${who}|b${who}`));
    expect(bot.sockets.clients.size).toBe(500);
    for (const conversation of conversations) connection.end(conversation);
    await vi.waitFor(() => expect(bot.sockets.clients.size).toBe(0), 10_000);
  });

  it.each([
    [{ multiTurn: true }, { kind: 'target-error', retry: 'fresh-session' }],
    [{ query: { chat: '{CONVERSATION_ID}' } }, { kind: 'reply' }],
  ])('with %j, whose socket closes between turns, gives %j', async (settings, expected) => {
    const bot = await startSocketBot((send, socket) => () => {
      send({ text: 'ok' }, DONE);
      socket.close(1000);
    });
    const { say } = await connect(bot.target(settings));
    const conversation = { history: [] };
    await say('a', conversation);
    await vi.waitFor(() => expect(bot.sockets.clients.size).toBe(0));
    expect(await say('b', conversation)).toMatchObject(expected);
  });

  it('shows a leak that trails the end, but not as part of the reply', async () => {
    const script = (send) => () => {
      send({ text: 'No.' }, DONE);
      setTimeout(() => send({ sources: [SECRET] }), 10);
    };
    const bot = await startSocketBot(script);
    const { say } = await connect(bot.target({ multiTurn: true }));
    const conversation = { history: [] };
    await say('a', conversation);
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect(await say('b', conversation)).toMatchObject({ text: 'No.', raw: expect.stringContaining(SECRET) });
  });

  it('passes checkTarget, and leaves no socket open', async () => {
    const bot = await startSocketBot(remembering);
    const { connection, secrets } = await connect(bot.target({ multiTurn: true }));
    expect(await checkTarget(chatTargets(connection, secrets))).toEqual([]);
    await vi.waitFor(() => expect(bot.sockets.clients.size).toBe(0));
  });
});
