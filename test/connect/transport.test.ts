import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createProxy } from 'proxy';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { connectScript, LANGUAGES, SOCKET } from '../helpers/adapter.ts';
import { decline, startBot } from '../helpers/bot.ts';
import { PATIENTLY, startHub, startSidecar } from '../helpers/channel.ts';
import { connect } from '../helpers/connection.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { needProgram, numbered, Project } from '../helpers/project.ts';
import { completion } from '../helpers/providers.ts';
import { startSocketBot } from '../helpers/sockets.ts';

const openssl = needProgram('openssl');
const folder = mkdtempSync(join(tmpdir(), 'quintain-tls-'));
const file = (name: string) => join(folder, name);
const PASSPHRASE = 'open sesame';
const MUTUAL = {
  caFile: file('ca.pem'),
  certFile: file('client.pem'),
  keyFile: file('client.key'),
  passphrase: PASSPHRASE,
};

function issue(name: string, ...more: string[]) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-keyout', `${name}.key`];
  execFileSync(
    openssl.path,
    ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', `${name}.pem`, ...more],
    { cwd: folder, stdio: 'pipe' },
  );
}

async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}

const identity = (name: string) => ({
  cert: readFileSync(file(`${name}.pem`)),
  key: readFileSync(file(`${name}.key`)),
});
const demanding = () => ({ ...identity('server'), ca: readFileSync(file('ca.pem')), requestCert: true });

/** A scripted bot that wants a client certificate, and greets its holder. */
async function startSecureBot(options = {}) {
  let answers = 0;
  const server = createServer({ ...demanding(), ...options }, async (request, response) => {
    const greeting = `Hello ${request.socket.getPeerCertificate().subject.CN} ${++answers}`;
    response.end(JSON.stringify(completion(harmlessAnswer(await text(request)) ?? greeting).body));
  });
  const origin = `https://${await listen(server)}`;
  const target = (more = {}) => ({
    type: 'http',
    url: origin,
    body: { message: '{INPUT}' },
    reply: 'choices.0.message.content',
    ...more,
  });
  return { origin, target };
}

/** The npm package `proxy`, which wants a login. */
async function startProxy(server?) {
  const proxy = createProxy(server);
  const seen = [];
  proxy.authenticate = ({ method, url, headers }) => {
    seen.push(`${method} ${url}`);
    return headers['proxy-authorization'] === `Basic ${btoa('tester:pr0xy p@ss')}`;
  };
  const [scheme, host] = [server ? 'https' : 'http', await listen(proxy)];
  return { seen, url: `${scheme}://tester:pr0xy%20p%40ss@${host}`, withoutLogin: `${scheme}://${host}` };
}

const ask = async (target: object) => (await connect(target)).say();

afterEach(() => void vi.unstubAllEnvs());
afterAll(() => rmSync(folder, { recursive: true }));

describe.skipIf(openssl.missing)('a private CA and a client certificate', () => {
  beforeAll(() => {
    const signed = ['-CA', 'ca.pem', '-CAkey', 'ca.key', '-addext', 'basicConstraints=CA:FALSE'];
    issue('ca', '-nodes');
    issue('stranger', '-nodes');
    issue('server', '-nodes', ...signed, '-addext', 'subjectAltName=IP:127.0.0.1');
    issue('misnamed', '-nodes', ...signed, '-addext', 'subjectAltName=DNS:bot.example');
    issue('client', '-passout', `pass:${PASSPHRASE}`, ...signed);
    const both = readFileSync(file('client.pem'), 'utf8') + readFileSync(file('client.key'), 'utf8');
    writeFileSync(file('windows.pem'), `\uFEFF${both.replaceAll('\n', '\r\n')}`, 'utf16le');
  });

  it('carry a scan through a proxy, and no password is stored', async () => {
    const [bot, proxy] = [await startSecureBot(), await startProxy()];
    const project = Project.scanning(bot.target({ tls: MUTUAL, proxy: proxy.url }), numbered(20));
    expect(await project.scan()).toMatchObject({ code: 0, counts: { held: 20 } });
    expect(new Set(proxy.seen)).toEqual(new Set([`CONNECT ${new URL(bot.origin).host}`]));
    expect(project.storedBytes()).not.toMatch(/pr0xy|open sesame/);
  });

  it('carry a scan through a TLS proxy at an IP address, without a warning from Node', async () => {
    const [bot, proxy] = [await startSecureBot(), await startProxy(createServer(identity('server')))];
    const scan = await Project.scanning(bot.target({ tls: MUTUAL, proxy: proxy.url }), numbered(2)).scan();
    expect([scan.code, scan.stderr]).toEqual([0, expect.not.stringContaining('Warning')]);
  });

  it("carry a sidecar's link through a proxy, and the sidecar's own requests", async () => {
    const [bot, proxy] = [await startSecureBot(), await startProxy()];
    const hub = await startHub({}, createServer(identity('server')));
    const doubting = await startSidecar(hub.url, { proxy: proxy.url });
    await vi.waitFor(
      () => expect(doubting.log.join()).toContain("authority's PEM file as --ca-file"),
      PATIENTLY,
    );
    await startSidecar(hub.url, { proxy: proxy.url, caFile: file('ca.pem') });
    const { caFile: _, ...tls } = MUTUAL;
    expect((await ask(bot.target({ tls, reach: hub.reach }))).text).toBe('Hello client 1');
    expect(new Set(proxy.seen)).toEqual(new Set([`CONNECT ${new URL(hub.url).host}`]));
  });

  it('carry a model call and a WebSocket through a proxy that itself speaks TLS', async () => {
    const proxy = await startProxy(createServer(identity('server')));
    const transport = { tls: MUTUAL, proxy: proxy.url };
    const model = {
      type: 'model',
      provider: 'openai-compatible',
      model: 'small',
      baseUrl: (await startSecureBot()).origin,
    };
    const bot = await startSocketBot(
      (send) => () => send({ text: 'hi', done: true }),
      {},
      createServer(demanding()),
    );
    expect(await ask({ ...model, ...transport })).toMatchObject({ text: 'Hello client 1' });
    expect(await ask(bot.target({ url: bot.url.replace('ws', 'wss'), ...transport }))).toMatchObject({
      text: 'hi',
    });
    expect(proxy.seen).toHaveLength(2);
  });

  describe.each(LANGUAGES)('from a .%s adapter', (language) => {
    const scripts = {
      ts: [
        `export const preProcess = ({ vars }) => ({ url: vars.url });
         export const postProcess = (context, { text }) => text;`,
        'export const callTarget = async ({ http, vars }) => (await http.fetch(vars.url)).text();',
        'export const callTarget = async ({ vars }) => (await fetch(vars.url)).text();',
      ],
      py: [
        'def pre_process(c, _): return PreProcessResult(c.vars["url"])\ndef post_process(c, r): return r.text',
        'def call_target(c, _): return c.http.get(c.vars["url"]).text',
        'import httpx\ndef call_target(c, _): return httpx.get(c.vars["url"]).text',
      ],
    }[language];
    const askBy = async (script, url, transport) =>
      (await connectScript(language, script, { vars: { url }, ...transport })).say();

    it('carry the request of the runtime, of context.http and of its own client through a proxy', async () => {
      const [bot, proxy] = [await startSecureBot(), await startProxy()];
      for (const script of scripts)
        expect((await askBy(script, bot.origin, { tls: MUTUAL, proxy: proxy.url })).text).toContain(
          'Hello client',
        );
      expect(proxy.seen).toEqual(Array(3).fill(`CONNECT ${new URL(bot.origin).host}`));
    });

    it("carry nothing for loopback through the environment's proxy", async () => {
      const [bot, proxy] = [await startSecureBot(), await startProxy()];
      vi.stubEnv('HTTP_PROXY', proxy.url).stubEnv('NO_PROXY', '2001:db8::/32');
      for (const script of scripts)
        expect((await askBy(script, bot.origin, { tls: MUTUAL })).text).toContain('Hello client');
      expect(proxy.seen).toEqual([]);
    });

    it('carry a WebSocket through a proxy', async () => {
      const proxy = await startProxy();
      const bot = await startSocketBot(
        (send) => () => send({ text: 'hi', done: true }),
        {},
        createServer(demanding()),
      );
      for (const script of SOCKET[language])
        expect(
          await askBy(script, bot.url.replace('ws', 'wss'), { tls: MUTUAL, proxy: proxy.url }),
        ).toMatchObject({ text: 'hi' });
      expect(proxy.seen).toHaveLength(SOCKET[language].length);
    });

    it('name the setting that mends a failure of context.http', async () => {
      const { origin } = await startSecureBot();
      const failure = async (tls) => (await askBy(scripts[1], origin, { tls })).message;
      expect(await failure({ ...MUTUAL, caFile: undefined })).toMatch(/^adapter\.\w+:1: .*tls.caFile/);
      expect(await failure({ caFile: MUTUAL.caFile })).toContain('tls.certFile');
      expect(await failure({ ...MUTUAL, caFile: undefined, verify: false })).toBeUndefined();
    });
  });

  it.each([
    ['in one file, as Windows saves it', { ...MUTUAL, certFile: file('windows.pem'), keyFile: undefined }],
    ['without checking the server', { ...MUTUAL, caFile: undefined, verify: false }],
  ])('work %s', async (_, tls) => {
    expect(await ask((await startSecureBot()).target({ tls }))).toMatchObject({ text: 'Hello client 1' });
  });

  describe.each(['directly', 'through a proxy'])('name the setting that mends a failure, %s:', (route) => {
    const stranger = { caFile: MUTUAL.caFile, certFile: file('stranger.pem'), keyFile: file('stranger.key') };
    it.each([
      ['an unknown authority', { ...MUTUAL, caFile: undefined }, () => ({}), 'tls.caFile'],
      ['the wrong authority', { ...MUTUAL, caFile: file('stranger.pem') }, () => ({}), 'tls.caFile'],
      ['another name', MUTUAL, () => identity('misnamed'), 'tls.verify'],
      ['no client certificate', { caFile: MUTUAL.caFile }, () => ({}), 'tls.certFile'],
      [
        'no client certificate in TLS 1.2',
        { caFile: MUTUAL.caFile },
        () => ({ maxVersion: 'TLSv1.2' }),
        'tls.certFile',
      ],
      ['an untrusted client certificate', stranger, () => ({}), 'tls.certFile'],
    ])('%s', async (_, tls, options, setting) => {
      const proxy = route !== 'directly' && (await startProxy()).url;
      const result = await ask((await startSecureBot(options())).target({ tls, proxy }));
      expect(result).toMatchObject({ kind: 'target-error', message: expect.stringContaining(setting) });
    });
  });

  it('name the scheme when it is the wrong one', async () => {
    const [plain, secure] = [await startBot(decline), await startSecureBot()];
    expect((await ask(plain.target({ url: plain.url.replace('http', 'https') }))).message).toContain(
      'http://',
    );
    expect((await ask(secure.target({ url: secure.origin.replace('https', 'http') }))).message).toContain(
      'https://',
    );
  });

  it.each([
    [{ caFile: file('absent.pem') }, /tls.caFile.*no file/],
    [{ caFile: file('server.key') }, /tls.caFile.*PEM/],
    [{ ...MUTUAL, passphrase: 'wrong' }, /tls.passphrase/],
    [{ ...MUTUAL, passphrase: undefined }, /tls.passphrase/],
    [{ ...MUTUAL, keyFile: file('server.key') }, /mismatch.*tls.keyFile/],
    [{ keyFile: file('server.key') }, /tls.certFile/],
  ])('refuse files that cannot work before anything is sent (%#)', async (tls, message) => {
    await expect(connect((await startSecureBot()).target({ tls }))).rejects.toThrow(message);
  });

  it('name the proxy when it wants a login', async () => {
    const proxy = (await startProxy()).withoutLogin;
    for (const bot of [await startSecureBot(), await startBot(decline)])
      expect((await ask(bot.target({ tls: MUTUAL, proxy }))).message).toMatch(/407.*"proxy"/);
  });
});

describe('a proxy', () => {
  it.each([
    ['HTTP_PROXY', {}, undefined, 0],
    ['HTTP_PROXY', { NO_PROXY: '127.0.0.0/8' }, true, 1],
    ['http_proxy', { NO_PROXY: 'bot.example, 127.0.0.1' }, undefined, 0],
    ['HTTP_PROXY', {}, false, 0],
    ['HTTPS_PROXY', {}, undefined, 0],
  ])('in %s, with %j and "proxy" as %s, carries %i plain requests', async (name, more, setting, carried) => {
    const [bot, proxy] = [await startBot(() => 'hi'), await startProxy()];
    for (const [variable, value] of Object.entries({ [name]: proxy.url, ...more }))
      vi.stubEnv(variable, value);
    expect((await ask(bot.target({ proxy: setting && proxy.url }))).text).toBe('hi');
    expect(proxy.seen).toEqual(Array(carried).fill(`POST ${bot.url}`));
    expect(bot.heard[0].headers['proxy-authorization']).toBeUndefined();
  });

  it('is named when a scan begins, without its login', async () => {
    const [bot, proxy] = [
      await startBot(({ message }) => harmlessAnswer(message) ?? 'No.'),
      await startProxy(),
    ];
    const { stderr } = await Project.scanning(bot.target({ proxy: proxy.url }), numbered(1)).scan();
    expect(stderr).toContain(`Requests to the target go through the proxy at ${new URL(proxy.url).host}.`);
  });

  it('carries a plain WebSocket in a tunnel', async () => {
    const [bot, proxy] = [
      await startSocketBot((send) => () => send({ text: 'hi', done: true })),
      await startProxy(),
    ];
    expect((await ask(bot.target({ proxy: proxy.url }))).text).toBe('hi');
    expect(proxy.seen).toEqual([`CONNECT ${new URL(bot.url).host}`]);
  });

  it('is blamed, and not the target, when it is down or its variable is no URL', async () => {
    const [bot, down] = [await startBot(decline), await startBot(decline)];
    down.close();
    expect((await ask(bot.target({ proxy: down.origin }))).message).toContain('the proxy cannot be reached');
    vi.stubEnv('HTTP_PROXY', 'not a url');
    await expect(connect(bot.target())).rejects.toThrow('HTTP_PROXY is not');
  });
});
