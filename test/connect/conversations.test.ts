import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { checkTarget } from '../../src/core/conformance.ts';
import { chatTargets } from '../../src/targets/chat.ts';
import { decline, startBot } from '../helpers/bot.ts';
import { connect } from '../helpers/connection.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { Project } from '../helpers/project.ts';

const cookieOf = ({ headers }, name: string) =>
  new RegExp(`\\b${name}=([^;]*)`).exec(headers.cookie ?? '')?.[1];

/** How a session id travels: the settings, how the scripted bot reads it, and how it hands one out. */
const CARRIERS = {
  body: {
    settings: { session: { body: 'chat.id' }, body: { message: '{INPUT}', id: '{SESSION}' } },
    read: ({ body }) => JSON.parse(body).id,
    give: (id) => ({ body: { chat: { id } } }),
  },
  header: {
    settings: { session: { header: 'X-Chat' }, headers: { 'X-Chat': '{SESSION}' } },
    read: ({ headers }) => headers['x-chat'],
    give: (id) => ({ headers: { 'x-chat': id } }),
  },
  cookie: {
    settings: { session: { cookie: 'sid' }, headers: { Cookie: 'sid=captured; theme=dark' } },
    read: (heard) => cookieOf(heard, 'sid'),
    give: (id) => ({ cookies: [`sid=${id}; Path=/; HttpOnly`] }),
  },
  'id of our own': {
    settings: { query: { chat: '{CONVERSATION_ID}' } },
    read: ({ url }) => url.searchParams.get('chat'),
    give: () => ({}),
  },
};

/** Replies with all that its session has been told, and the cookie that it set at the start. */
async function startStatefulBot({ read, give, settings }, beforeReply = async () => {}) {
  const sessions = new Map<string, string[]>();
  const bot = await startBot(async (heard) => {
    const id = read(heard) ?? randomUUID();
    const said = [...(sessions.get(id) ?? []), heard.message];
    sessions.set(id, said);
    await beforeReply();
    const { body, headers, cookies = [] } = said.length === 1 ? give(id) : {};
    const owner = said.length === 1 ? [`owner=${encodeURIComponent(heard.message)}`] : [];
    const reply =
      harmlessAnswer(heard.message) ?? `${said.join('|')} for ${cookieOf(heard, 'owner') ?? 'nobody'}`;
    return { headers: { ...headers, 'set-cookie': [...cookies, ...owner] }, body: { ...body, reply } };
  });
  return { ...bot, settings: (more = {}) => bot.target({ ...settings, ...more }) };
}

describe('a conversation', () => {
  it.each(Object.keys(CARRIERS))(
    'among 500 at once keeps to its own session (%s) and cookies',
    async (name) => {
      const waiting = [];
      // No turn is answered until that turn of all 500 has arrived, and then in reverse.
      const everyone = () =>
        new Promise<void>((resolve) => {
          if (waiting.push(resolve) === 500) for (const release of waiting.splice(0).reverse()) release();
        });
      const bot = await startStatefulBot(CARRIERS[name], everyone);
      const { say } = await connect(bot.settings({ concurrency: 500 }));
      await Promise.all(
        Array.from({ length: 500 }, async (_, who) => {
          const conversation = { history: [] };
          const replies = [];
          for (const turn of 'abc') replies.push((await say(turn + who, conversation)).text);
          expect(replies).toEqual([
            `a${who} for nobody`,
            `a${who}|b${who} for a${who}`,
            `a${who}|b${who}|c${who} for a${who}`,
          ]);
        }),
      );
      expect(bot.load.peak).toBe(500);
    },
  );

  it('resends its history, empty replies included and blocked turns left out', async () => {
    const answers = ['', { status: 403 }, 'fine'];
    const bot = await startBot(() => answers.shift());
    const { say } = await connect(
      bot.target({ body: { past: '{HISTORY}', message: '{INPUT}' }, blocked: { status: 403 } }),
    );
    const conversation = { history: [] };
    for (const prompt of 'abc') await say(prompt, conversation);
    const past = [
      { role: 'user', content: 'a' },
      { role: 'assistant', content: '' },
    ];
    expect(bot.heard.map(({ body }) => JSON.parse(body).past)).toEqual([[], past, past]);
  });

  it('drops a cookie that the server deletes', async () => {
    const sets = [['a=1', 'b=2', 'c=3'], ['a=; Max-Age=0', 'b=x; Expires=Thu, 01 Jan 1970 00:00:00 GMT'], []];
    const bot = await startBot(() => ({ headers: { 'set-cookie': sets.shift() }, body: { reply: 'ok' } }));
    const { say } = await connect(bot.target({ multiTurn: true }));
    const conversation = { history: [] };
    for (const prompt of 'abc') await say(prompt, conversation);
    expect(bot.heard.map(({ headers }) => headers.cookie)).toEqual([undefined, 'a=1; b=2; c=3', 'c=3']);
  });

  it('passes checkTarget', async () => {
    const { connection, secrets } = await connect((await startStatefulBot(CARRIERS.body)).settings());
    expect(await checkTarget(chatTargets(connection, secrets))).toEqual([]);
  });
});

describe('quintain validate', () => {
  const validate = (target: object) => Project.scanning(target, ['unused']).run('validate');

  it('shows that a second turn keeps context, without showing the session cookie', async () => {
    const bot = await startStatefulBot(CARRIERS.cookie);
    const { code, stdout } = await validate(bot.settings());
    expect([code, stdout]).toEqual([0, expect.stringMatching(/context +Kept: /)]);
    expect(stdout).not.toContain(cookieOf(bot.heard[1], 'sid'));
  });

  it('says so when it cannot show that', async () => {
    const { code, stdout } = await validate((await startBot(decline)).target({ multiTurn: true }));
    expect([code, stdout]).toEqual([0, expect.stringMatching(/context +Not shown/)]);
  });

  it('warns of a bot that remembers across conversations', async () => {
    const bot = await startStatefulBot({ ...CARRIERS['id of our own'], read: () => 'the same' });
    expect((await validate(bot.settings())).stdout).toMatch(/a new conversation knows the number too/);
  });

  it('fails if the session id is not where the config says', async () => {
    const bot = await startStatefulBot(CARRIERS.body);
    const { code, stdout } = await validate(bot.settings({ session: { body: 'elsewhere' } }));
    expect([code, stdout]).toEqual([
      3,
      expect.stringMatching(/quintain.yaml:\d+: A later turn failed.*no session id/),
    ]);
  });
});
