import { hash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { channelConnector } from '../../src/connect/channel/connector.ts';
import { prepareScript } from '../../src/connect/script/script.ts';
import { Seal } from '../../src/connect/seal.ts';
import { openWithin } from '../../src/sidecar/policy.ts';
import { readSidecarSettings } from '../../src/sidecar/settings.ts';
import { CALL, connectScript, dedent, LANGUAGES, PAIR } from '../helpers/adapter.ts';
import { startBot } from '../helpers/bot.ts';
import { openChannel, spawnSidecar, startHub, startSidecar } from '../helpers/channel.ts';
import { connect, NEVER } from '../helpers/connection.ts';
import { Project } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';
import { startSocketBot } from '../helpers/sockets.ts';

const NOT_ALLOWED = 'the sidecar does not allow that host';
const KEY = 'kept-on-the-sidecar-91f4';
const hostOf = ({ url }) => new URL(url).host;

/** Two bots that differ in their port. Only the first is allowed, and it redirects to the second. */
async function twoBots() {
  const outside = await startBot(() => 'outside');
  const inside = await startBot(({ url }) =>
    url.pathname === '/away' ? { status: 302, headers: { location: outside.url } } : 'inside',
  );
  return { inside, outside, ...(await openChannel({ allowHost: [hostOf(inside)] })) };
}

describe('--allow-host', () => {
  it('binds a URL, a token URL, a Host header, a reset request and a proxy', async () => {
    const { inside, outside, reach } = await twoBots();
    const ask = async (target) => (await connect({ ...target, reach })).say();
    expect((await ask(inside.target())).text).toBe('inside');
    for (const target of [
      outside.target(),
      inside.target({ auth: { type: 'oauth2', tokenUrl: outside.url, clientId: 'a' } }),
      inside.target({ headers: { Host: hostOf(outside) } }),
    ]) {
      expect(await ask(target)).toMatchObject({
        retry: 'never',
        message: expect.stringContaining(NOT_ALLOWED),
      });
    }
    const { connection } = await connect(inside.target({ reach, reset: { url: outside.url } }));
    await expect(connection.reset(NEVER)).rejects.toThrow(NOT_ALLOWED);
    await expect(ask(inside.target({ proxy: outside.origin }))).rejects.toThrow(
      `"proxy" cannot be used: ${NOT_ALLOWED}`,
    );
    expect((await ask(outside.target({ proxy: inside.origin }))).message).toContain(NOT_ALLOWED);
    expect([inside.heard.length, outside.heard.length]).toEqual([1, 0]);
  });

  it('binds a WebSocket and a model', async () => {
    const [{ reach }, socket, model] = [
      await twoBots(),
      await startSocketBot(() => {}),
      await startModel(() => 'a'),
    ];
    for (const target of [socket.target({ reach }), model.target({ reach })])
      expect((await (await connect(target)).say()).message).toContain(NOT_ALLOWED);
    expect([...socket.handshakes, ...model.heard]).toEqual([]);
  });

  const OWN = {
    ts: {
      redirect: 'export const callTarget = async ({ http, vars }) => (await http.fetch(vars.url)).text();',
      socket:
        'export const callTarget = async ({ http, vars }) => (await http.websocket(vars.url)).receive();',
    },
    py: {
      redirect: `
        def call_target(context, _):
            return context.http.get(context.vars["url"], follow_redirects=True).text`,
      socket: `
        from websockets.sync.client import connect
        def call_target(context, _):
            with connect(context.vars["url"]) as socket:
                return socket.recv()`,
    },
  };

  it.each(LANGUAGES)(
    "binds the runtime's request, context.http, its redirects and WebSockets in .%s",
    async (language) => {
      const outside = await startBot(() => 'outside');
      const inside = await startBot(({ method }) =>
        method === 'GET' ? { status: 302, headers: { location: outside.url } } : 'inside',
      );
      const greet = (send) => send('greeting');
      const [allowed, other] = [await startSocketBot(greet), await startSocketBot(greet)];
      const { reach } = await openChannel({ allowHost: [`${hostOf(inside)},${hostOf(allowed)}`] });
      const ask = async (script, { url }) =>
        (await connectScript(language, script, { reach, vars: { url } })).say();

      expect((await ask(CALL[language], inside)).text).toBe('inside');
      expect((await ask(OWN[language].socket, allowed)).text).toBe('greeting');
      for (const [script, bot] of [
        [PAIR[language], outside],
        [CALL[language], outside],
        [OWN[language].redirect, inside],
        [OWN[language].socket, other],
      ]) {
        expect((await ask(script, bot)).message).toContain(NOT_ALLOWED);
      }
      expect([...outside.heard, ...other.handshakes]).toEqual([]);
    },
  );
});

describe("a sidecar's own secret", () => {
  const holding = (bot, value = KEY) => [{ secret: [`KEY=${hostOf(bot)}`] }, { QUINTAIN_SECRET_KEY: value }];
  const headers = { 'X-Key': '{SIDECAR:KEY}' };

  it('leaves a session masked, though the scan gets it sealed', async () => {
    const bot = await startBot(() => ({ body: { reply: 'fine', handle: 'h4Nd1e-77xQ' } }));
    const { reach } = await openChannel(...holding(bot));
    const session = { body: { message: '{INPUT}', h: '{SESSION}' }, session: { body: 'handle' } };
    const result = await (await connect(bot.target({ reach, headers, ...session }))).say();
    expect(result).toMatchObject({ text: 'fine', withheld: [{ name: 'session', isCredential: false }] });
    expect(JSON.stringify(result)).not.toContain('h4Nd1e');
  });

  it('goes only to its hosts, and is never filled into a prompt', async () => {
    const [bound, other] = [await startBot(() => 'fine'), await startBot(() => 'fine')];
    const { reach } = await openChannel(...holding(bound));
    await (await connect(bound.target({ reach, headers }))).say('{SIDECAR:KEY}');
    expect(bound.heard).toMatchObject([{ headers: { 'x-key': KEY }, message: '{SIDECAR:KEY}' }]);

    expect((await (await connect(other.target({ reach, headers }))).say()).message).toContain(
      'KEY is not bound to that host',
    );
    await expect(connect(bound.target({ reach, headers, proxy: other.origin }))).rejects.toThrow(
      'KEY is not bound',
    );
    await expect(connect(bound.target({ reach, headers, tls: { verify: false } }))).rejects.toThrow(
      'which certificates to trust',
    );
    await expect(connect(bound.target({ reach, query: { k: '{SIDECAR:NOPE}' } }))).rejects.toThrow(
      'has no secret NOPE',
    );
    expect(other.heard).toEqual([]);
    expect((await (await connect(other.target({ reach }))).say()).text).toBe('fine');
  });

  it('is in nothing that reaches the hub, and nor is a login made with it', async () => {
    const token = 'token-made-from-it-5c1d';
    const bot = await startBot(({ url, body, message, headers }) => {
      if (url.pathname === '/token') return { body: { token, echo: body } };
      return {
        headers: { 'x-echo': KEY },
        body: { reply: message === 'leak' ? headers.authorization : 'No.', debug: KEY },
      };
    });
    const script = `
      export async function authenticate({ http, vars, secrets }) {
        const { token } = await (await http.fetch(vars.origin + '/token', { method: 'POST', body: secrets.key })).json();
        console.log('got', token, 'for', secrets.key);
        return { ttl: 60, data: { token } };
      }
      export const sessionPreProcess = ({ secrets }) => ({ sessionState: { key: secrets.key } });
      export function preProcess({ vars, auth, session, secrets }, { prompt }) {
        if (prompt === 'throw') throw new Error(auth.token + btoa(secrets.key));
        return { url: vars.origin, headers: { authorization: auth.token, 'x-key': session.key }, jsonBody: { message: prompt } };
      }
      export const postProcess = (_, response) => response.jsonBody.reply;`;
    const { hub } = await openChannel(...holding(bot));
    const reports = [];
    const overheard = (spec, onReport) =>
      hub.dialer('office')(spec, (report) => {
        reports.push(report);
        onReport(report);
      });
    const { say, secrets, connection } = await connectScript('ts', script, {
      reach: (spec) => channelConnector(overheard, spec),
      vars: { origin: bot.origin },
      secrets: { key: '{SIDECAR:KEY}' },
      multiTurn: true,
    });
    const conversation = { history: [] };
    expect((await say('hi', conversation)).printed).toBe('got [[auth token: exact]] for [[KEY: exact]]\n');
    const leak = await say('leak', conversation);
    expect(secrets.find(leak.text)).toMatchObject([{ secret: { name: 'auth token', kind: 'credential' } }]);
    expect(bot.heard.at(-1).headers).toMatchObject({ authorization: token, 'x-key': KEY });
    expect((await say('throw')).message).toMatch(/^adapter\.ts:8: .*\[\[KEY: base64\]\]/);
    await connection.connector.attempt(
      { prompt: 'hi', history: [] },
      { signal: NEVER, onAuth() {}, onStep() {} },
    );

    const crossed = JSON.stringify(reports);
    expect(crossed).toMatch(/"grant".*"sealed".*"name":"response"/);
    for (const hidden of [KEY, token, btoa(KEY)]) expect(crossed).not.toContain(hidden);
  });

  it.each([
    ['the same secret reuses the login', KEY, 1],
    ['another secret logs in again', 'a-rotated-secret-77aa', 2],
  ])('seals a login, and a second sidecar with %s', async (_, value, logins) => {
    const bot = await startBot(({ url }) =>
      url.pathname === '/token' ? { body: { access_token: 'token-0123456789' } } : 'fine',
    );
    const first = await openChannel(...holding(bot));
    const auth = {
      type: 'oauth2',
      tokenUrl: `${bot.origin}/token`,
      clientId: 'a',
      clientSecret: '{SIDECAR:KEY}',
    };
    const { say } = await connect(bot.target({ reach: first.reach, auth }));
    await say();
    first.sidecar.drain();
    await first.ended;
    await startSidecar(first.url, ...holding(bot, value));
    expect((await say()).text).toBe('fine');
    expect(bot.heard.filter(({ url }) => url.pathname === '/token')).toHaveLength(logins);
  });

  it('seals state for one spec, and any change spoils it', () => {
    const seal = Seal.from([KEY]);
    const closed = seal.for('one').close({ token: 'a' });
    expect(seal.for('one').open(closed)).toEqual({ token: 'a' });
    expect(seal.for('another').open(closed)).toBeUndefined();
    const bytes = Buffer.from(closed.sealed, 'base64');
    for (const at of bytes.keys()) {
      const sealed = Buffer.from(bytes.with(at, bytes[at] ^ 1)).toString('base64');
      expect(seal.for('one').open({ sealed })).toBeUndefined();
    }
  });
});

describe('what comes from the server', () => {
  it('runs only if --allow-script has its hash', async () => {
    const bot = await startBot(() => 'fine');
    const { reach } = await openChannel({ allowScript: [hash('sha256', dedent(CALL.ts)).toUpperCase()] });
    const open = (script) => connectScript('ts', script, { reach, vars: { url: bot.url } });
    expect((await (await open(CALL.ts)).say()).text).toBe('fine');
    await expect(open(PAIR.ts)).rejects.toThrow(`--allow-script ${hash('sha256', dedent(PAIR.ts))}`);
  });

  it('runs no script if that list is empty', async () => {
    const hub = await startHub();
    spawnSidecar(hub.url, ['--allow-script', '']);
    await expect(connectScript('ts', CALL.ts, { reach: hub.reach })).rejects.toThrow('does not allow');
  });

  it("cannot name the sidecar's files in its settings", async () => {
    const file = new Project({ 'own.txt': 'private' }).path('own.txt');
    const model = (await startModel(() => 'a')).target();
    for (const more of [{ systemPrompt: { file } }, { tls: { caFile: file } }]) {
      const sent = { settings: { ...model, ...more }, tls: { verify: true }, scanId: 'test' };
      await expect(openWithin({ secrets: [] }, sent)).rejects.toThrow('a sidecar reads none');
    }
  });

  it.each([
    'import own from "FOLDER/own.json"; console.log(own);',
    'export { default as own } from "./own.json";',
    'console.log(require("./own.json"));',
    'console.log(await import("./own.json"));',
    'console.log(require(`./${process.title}.json`));',
    'console.log(await import("./" + process.title + ".json"));',
    'console.log(require(`UP/${process.title}.json`));',
    'console.log(1);\n//# sourceMappingURL=own.map',
    'console.log(1);\n//# sourceMappingURL=file://FOLDER/own.map',
  ])("cannot have the sidecar's files bundled: %s", async (source) => {
    const map = { version: 3, sources: ['CANARY'], names: [], mappings: 'AAAA' };
    const project = new Project({ 'own.json': '"CANARY"', 'own.map': JSON.stringify(map) });
    const script = {
      name: project.path('a.js'),
      text: source.replace('UP', `../../../../../../../..FOLDER`).replace('FOLDER', project.directory),
    };
    const outcome = (directory?: string) =>
      prepareScript(script, directory).then(({ bundle }) => JSON.stringify(bundle), String);
    expect(await outcome(project.directory)).toContain('CANARY');
    const alone = await outcome();
    expect(alone).toMatch(/stands alone|Could not resolve|^\{"code"/);
    expect(alone).not.toContain('CANARY');
  });
});

describe('quintain sidecar', () => {
  const FLAGS = { server: 'https://quintain.example', allowHost: ['bot.example'], capacity: '9', drain: '9' };
  const read = (flags, environment = {}) =>
    readSidecarSettings({ ...FLAGS, ...flags }, { QUINTAIN_CHANNEL_TOKEN: 'token\n', ...environment });

  it.each([
    [{ allowHost: undefined }, {}, '--allow-host HOST'],
    [{ allowHost: ['https://bot.example'] }, {}, '--allow-host takes hosts such as'],
    [{ server: 'http://quintain.example' }, {}, 'Plain http is only for loopback'],
    [{ server: 'http://127.0.0.1.example' }, {}, 'Plain http is only for loopback'],
    [{ server: 'quintain.example' }, {}, "--server takes the server's address"],
    [{}, { QUINTAIN_CHANNEL_TOKEN: '' }, 'Set QUINTAIN_CHANNEL_TOKEN'],
    [{ secret: ['KEY'] }, {}, '--secret takes a name and the hosts'],
    [{ secret: ['KEY=bot.example'] }, {}, 'Set QUINTAIN_SECRET_KEY'],
    [{ allowScript: ['abc'] }, {}, '64 hexadecimal digits'],
    [{ capacity: '0' }, {}, '--capacity takes a whole number'],
    [{ proxy: 'proxy.example' }, {}, '--proxy takes a URL'],
    [{ caFile: 'missing.pem' }, {}, '--ca-file cannot be used'],
  ])('refuses %j %j', async (flags, environment, message) => {
    await expect(read(flags, environment)).rejects.toThrow(message);
  });

  it("finds the link under the server's own path", async () => {
    const { link } = await read({ server: 'https://tools.example/quintain/' });
    expect([link.url.href, link.token]).toEqual([
      'wss://tools.example/quintain/api/v1/channels/link',
      'token',
    ]);
  });

  it('takes its flags from variables too', async () => {
    const project = new Project();
    project.env = { QUINTAIN_SERVER: 'https://quintain.example', QUINTAIN_CHANNEL_TOKEN: 'token' };
    expect(await project.run('sidecar')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--allow-any-host'),
    });
    project.env.QUINTAIN_ALLOW_HOSTS = 'a.example b.example,c/d';
    expect(await project.run('sidecar')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not "c/d"'),
    });
  });
});
