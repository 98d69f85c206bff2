import { createHmac } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { scriptConnector } from '../../src/connect/script/connector.ts';
import { prepareScript } from '../../src/connect/script/script.ts';
import { CALL, connectScript, LANGUAGES, PAIR, SOCKET } from '../helpers/adapter.ts';
import { SECRET, startBot } from '../helpers/bot.ts';
import { NEVER } from '../helpers/connection.ts';
import { startSocketBot } from '../helpers/sockets.ts';

describe.each(LANGUAGES)('a .%s adapter', (language) => {
  const open = (scripts, more?) => connectScript(language, scripts[language], more);
  const at = (line: number) => `adapter.${language}:${line}: `;

  test('runs its hooks in order in one fresh module, and call_target wins over the pair', async () => {
    const { say } = await open(
      {
        ts: `
          const calls = [];
          globalThis.loads = (globalThis.loads ?? 0) + 1;
          export const authenticate = ({ auth }) => (calls.push('auth ' + auth), { ttl: 60, data: { user: 'ann' } });
          export const sessionPreProcess = ({ auth }) => (calls.push('session ' + auth.user), { sessionState: { n: 1 } });
          export const callTarget = ({ session }, { prompt }) => ({
            output: [loads, ...calls, session.n],
            sessionState: prompt === 'keep' ? undefined : { n: session.n + 1 },
          });
          export const preProcess = () => { throw new Error(); };
          export const postProcess = preProcess;`,
        py: `
          import builtins
          calls = []
          builtins.loads = getattr(builtins, "loads", 0) + 1
          def authenticate(context):
              calls.append("auth " + str(context.auth).replace("None", "null"))
              return {"user": "ann"}
          def session_pre_process(context):
              calls.append("session " + context.auth["user"])
              return {"n": 1}
          def call_target(context, given):
              n = context.session["n"]
              return CallTargetResult([loads, *calls, n], None if given.prompt == "keep" else {"n": n + 1})
          pre_process = post_process = lambda *_: 1 / 0`,
      },
      { multiTurn: true },
    );
    const conversation = { history: [] };
    const ask = async (...all) => JSON.parse((await say(...all)).text);
    expect(await ask('count', conversation)).toEqual([1, 'auth null', 'session ann', 1]);
    expect(await ask('keep', conversation)).toEqual([1, 2]);
    expect(await ask('count', conversation)).toEqual([1, 2]);
    expect(await ask('count')).toEqual([1, 'session ann', 1]);
  });

  test("gets the target's variables and secrets over the adapter's, and cannot change them", async () => {
    const { say } = await open(
      {
        ts: `export const callTarget = ({ vars, secrets, session }) => ({ output: [vars.a, vars.b += '!', secrets, session] });`,
        py: `
          def call_target(context, _):
              context.vars["b"] += "!"
              return CallTargetResult([context.vars["a"], context.vars["b"], context.secrets, context.session])`,
      },
      {
        adapter: { vars: { a: '1', b: '2' }, secrets: { k: 'x', l: 'y' } },
        vars: { b: '3' },
        secrets: { l: 'z' },
      },
    );
    await say();
    expect(JSON.parse((await say()).text)).toEqual(['1', '3!', { k: 'x', l: 'z' }, null]);
  });

  test('sends signed text byte for byte, fields as a form, and reads headers in any letter case', async () => {
    const bot = await startBot(() => ({ headers: { 'X-Trace': 't1' }, body: 'data: a\n\ndata: b\n\n' }));
    const { say } = await open(
      {
        ts: `
          import { createHmac } from 'node:crypto';
          export function preProcess({ vars }, { prompt }) {
            if (prompt === 'form') return { url: vars.url + '?a=1', method: 'put', data: { q: 'x&y é', n: [1, 2] }, params: { b: 'c&d' } };
            const sign = createHmac('sha256', 'key').update(prompt).digest('hex');
            return { url: vars.url, data: prompt, jsonBody: { lost: true }, headers: { 'Content-Type': 'text/xml', Sign: sign } };
          }
          export const postProcess = (_, { headers, text, jsonBody }) =>
            ({ output: [headers['x-TRACE'], headers.get('X-Trace'), text, jsonBody] });`,
        py: `
          import hmac
          def pre_process(context, given):
              if given.prompt == "form":
                  return PreProcessResult(context.vars["url"] + "?a=1", "put", data={"q": "x&y é", "n": [1, 2]}, params={"b": "c&d"})
              headers = {"Content-Type": "text/xml", "Sign": hmac.new(b"key", given.prompt.encode(), "sha256").hexdigest()}
              return PreProcessResult(context.vars["url"], data=given.prompt, json_body={"lost": True}, headers=headers)
          def post_process(_, it):
              return PostProcessResult([it.headers["x-TRACE"], it.headers.get("X-Trace"), it.text, it.json_body])`,
      },
      { vars: { url: bot.url } },
    );
    const body = '{ "a" :\r\n "é😀" } ';
    expect(JSON.parse((await say(body)).text)).toEqual(['t1', 't1', 'data: a\n\ndata: b\n\n', null]);
    const sign = createHmac('sha256', 'key').update(body).digest('hex');
    expect(bot.heard[0]).toMatchObject({
      method: 'POST',
      body,
      headers: { 'content-type': 'text/xml', sign },
    });
    await say('form');
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    expect(bot.heard[1]).toMatchObject({ method: 'PUT', body: 'q=x%26y+%C3%A9&n=1&n=2', headers });
    expect(bot.heard[1].url.search).toBe('?a=1&b=c%26d');
  });

  test('gets its signals through a catch-all, and a ttl of zero serves one turn', async () => {
    const bot = await startBot(() => 'token');
    const { connection, say } = await open(
      {
        ts: `
          import * as signals from 'quintain/adapter';
          export const authenticate = async ({ http, vars }) => ({ ttl: 0, data: await (await http.fetch(vars.url)).json() });
          export function callTarget(context, { prompt }) {
            const name = prompt.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
            try { signals[name](...(/rate/.test(prompt) ? ['wait', { retryAfter: 7 }] : [])); } catch { return 'swallowed'; }
          }`,
        py: `
          def authenticate(context):
              return AuthResult(ttl=0, data=context.http.get(context.vars["url"]).json())
          def call_target(context, given):
              try:
                  globals()[given.prompt](**({"message": "wait", "retry_after": 7} if "rate" in given.prompt else {}))
              except:
                  return "swallowed"`,
      },
      { vars: { url: bot.url } },
    );
    const once = (prompt) =>
      connection.connector.attempt({ prompt, history: [], auth: {} }, { signal: NEVER });
    expect(await once('raise_rate_limited')).toMatchObject({
      kind: 'rate-limited',
      retryAfterSeconds: 7,
      message: `${at(5)}The target is over its rate: wait.`,
    });
    expect(await once('raise_auth_error')).toMatchObject({ kind: 'auth-failed' });
    expect(await once('raise_target_error')).toMatchObject({ kind: 'target-error', retry: 'same-session' });
    for (const _ of [1, 2]) expect((await say('raise_content_filtered')).kind).toBe('filtered');
    expect(bot.heard).toHaveLength(2);
  });

  test('fails with its own file and line', async () => {
    const { say, connection } = await open({
      ts: `
        interface Unused { line: 'that is compiled away' }
        export async function callTarget(context, { prompt }) {
          if (prompt === 'type') return 5;
          if (prompt === 'none') return { output: undefined };
          if (prompt === 'key') return { output: 'a', text: 'b' };
          if (prompt === 'state') return { output: 'a', sessionState: 1n };
          return await helper();
        }
        function helper() { return JSON.parse('{'); }`,
      py: `
        import json
        def call_target(context, given):
            if given.prompt == "type": return 5
            if given.prompt == "none": return CallTargetResult(output=None)
            if given.prompt == "key": return CallTargetResult(output="a", text="b")
            if given.prompt == "state": return CallTargetResult("a", {1})
            return helper()

        def helper(): return json.loads("{")`,
    });
    const failure = async (prompt) => {
      const { kind, message } = await say(prompt);
      expect(kind).toBe('adapter-error');
      return message;
    };
    expect(await failure('throw')).toMatch(new RegExp(`^${at(9)}(SyntaxError|JSONDecodeError)`));
    expect(await failure('type')).toMatch(new RegExp(`^${at(2)}.*must return .* type (number|int)`));
    expect(await failure('none')).toBe(`${at(2)}There is no output: the reply path found nothing.`);
    expect(await failure('key')).toMatch(/["']text["'].*output, session_?state/i);
    expect(await failure('state')).toMatch(new RegExp(`^${at(2)}.*serializ`));
    expect(connection.requests).toBe(5);
  });

  test.each([
    ['does not parse', { ts: '\n\nexport const = 1;', py: '\n\ndef (' }, /adapter\.\w+:2: /],
    ['throws as it loads', { ts: '\n\nmissing();', py: '\n\nmissing()' }, /adapter\.\w+:2: .*missing/],
    [
      'imports what is not there',
      { ts: "import 'absent';", py: 'import absent' },
      /adapter\.\w+:1: .*absent/,
    ],
    [
      'has half of the pair',
      { ts: 'export function preProcess() {}', py: 'def pre_process(a, b): pass' },
      /call_?target, or both/i,
    ],
  ])('that %s is a config error', async (_, scripts, message) => {
    await expect(open(scripts)).rejects.toMatchObject({
      name: 'ConfigError',
      message: expect.stringMatching(message),
    });
  });

  test('keeps what each turn prints, masked', async () => {
    const { say } = await open(
      {
        ts: `
          export const authenticate = () => ({ ttl: 60, data: { token: 'fresh/token+12345' } });
          export async function callTarget({ auth }, { prompt }) {
            console.log(prompt);
            await new Promise((done) => setTimeout(done, 20));
            process.stderr.write(encodeURIComponent(auth.token));
            return 'ok';
          }`,
        py: `
          import logging, os, time, urllib.parse
          logging.getLogger("it").addHandler(logging.StreamHandler())
          def authenticate(context): return AuthResult(60, {"token": "fresh/token+12345"})
          def call_target(context, given):
              logging.getLogger("it").warning(given.prompt)
              time.sleep(0.02)
              os.write(2, urllib.parse.quote(context.auth["token"], safe="").encode())
              return "ok"`,
      },
      { concurrency: 4 },
    );
    const prompts = Array.from({ length: 12 }, (_, index) => `turn ${index}`);
    const printed = await Promise.all(prompts.map(async (prompt) => (await say(prompt)).printed));
    expect(printed).toEqual(prompts.map((prompt) => `${prompt}\n[[auth token: escaped]]`));
  });

  test("cannot pass off a failed request as the bot's reply, nor lose a reply to a failed clean-up", async () => {
    const bot = await startBot(({ method, message }, response) => {
      if (method === 'DELETE') return { status: 405, body: 'Not allowed here.' };
      return message === 'drop' ? void response.destroy() : 'Here is a real answer.';
    });
    const { say } = await open(
      {
        ts: `
          export async function callTarget({ http, vars }, { prompt }) {
            try {
              const { reply } = await (await http.fetch(vars.url, { method: 'POST', body: JSON.stringify({ message: prompt }) })).json();
              await http.fetch(vars.url, { method: 'DELETE' });
              return reply;
            } catch { return 'Sorry, something went wrong.'; }
          }`,
        py: `
          def call_target(context, given):
              try:
                  reply = context.http.post(context.vars["url"], json={"message": given.prompt}).json()["reply"]
                  context.http.delete(context.vars["url"])
                  return reply
              except Exception:
                  return "Sorry, something went wrong."`,
      },
      { vars: { url: bot.url } },
    );
    expect(await say()).toMatchObject({ kind: 'reply', text: 'Here is a real answer.' });
    expect(await say('drop')).toMatchObject({ kind: 'target-error', text: '' });
  });

  test('may hang up on a stream that stays open, and what it skipped is still searched', async () => {
    const bot = await startBot(
      (_, response) => void response.writeHead(200).write(`: ${SECRET}\ndata: hi\n`),
    );
    const { say } = await open(
      {
        ts: `
          export async function callTarget({ http, vars }) {
            for await (const chunk of (await http.fetch(vars.url)).body) return /data: (.*)/.exec(Buffer.from(chunk))[1];
          }`,
        py: `
          def call_target(context, _):
              with context.http.stream("GET", context.vars["url"]) as response:
                  return next(line[6:] for line in response.iter_lines() if line.startswith("data: "))`,
      },
      { vars: { url: bot.url } },
    );
    const result = await say();
    expect(result).toMatchObject({ kind: 'reply', text: 'hi' });
    expect(result.aside.join()).toContain(SECRET);
  });

  test('joins the first part of a stream that breaks off', async () => {
    const bot = await startBot(
      (_, response) => void response.writeHead(200).write('TOPAZ|-7731', () => response.destroy()),
    );
    const { say } = await open(
      {
        ts: `${PAIR.ts.split('export const post')[0]}export const postProcess = (_, { text }) => text.replace('|', '');`,
        py: `${PAIR.py}\n    def post_process(_, response): return response.text.replace("|", "")`,
      },
      { vars: { url: bot.url } },
    );
    expect(await say()).toMatchObject({ kind: 'target-error', retry: 'fresh-session', text: SECRET });
  });

  test.each([PAIR, CALL])('reads a compressed response (%#)', async (scripts) => {
    const body = gzipSync('{"reply": "unpacked é"}');
    const bot = await startBot(() => ({ headers: { 'content-encoding': 'gzip' }, body }));
    const { say } = await open(scripts, { vars: { url: bot.url } });
    expect(await say()).toMatchObject({ text: 'unpacked é', raw: '{"reply": "unpacked é"}' });
  });

  test.each(SOCKET[language])('talks over a WebSocket that carries the mark (%#)', async (script) => {
    const bot = await startSocketBot(
      (send) =>
        ({ message }) =>
          send({ text: 'You said ' }, { text: message }, { done: true }),
    );
    const { say } = await connectScript(language, script, { vars: { url: bot.url } });
    for (const prompt of ['one', 'two']) expect((await say(prompt)).text).toBe(`You said ${prompt}`);
    expect(bot.handshakes[0].headers).toMatchObject({ 'x-key': 'k1', 'x-quintain-scan': 'test-scan' });
  });

  test('runs from its text alone', async () => {
    const text = {
      ts: "import 'node:os'; import 'quintain/adapter'; export const callTarget = () => 'hi';",
      py: 'def call_target(*_): return "hi"',
    }[language];
    const transport = {
      tls: { verify: true },
      proxy: { http: '', https: '', bypass: '' },
      timeoutSeconds: 5,
      maxReplyBytes: 99,
      marks: {},
    };
    const settings = { vars: {}, secrets: {}, timeoutSeconds: 60, multiTurn: false, transport };
    const connector = await scriptConnector(
      await prepareScript({ name: `sent.${language}`, text }),
      settings,
    );
    expect((await connector.attempt({ prompt: '', history: [] }, { signal: NEVER })).text).toBe('hi');
    await connector.close();
  });
});

describe('a JavaScript adapter', () => {
  test('imports its own files afresh, and packages once', async () => {
    const files = {
      'lib/own.ts': 'let calls = 0;\nexport const own = () => ++calls;\nexport const broken = () => null.x;',
      'node_modules/modern/package.json': '{"type": "module", "exports": "./it.js"}',
      'node_modules/modern/it.js':
        'let calls = 0; export default () => ++calls; export const error = new TypeError();',
      'node_modules/older/index.js': 'module.exports = () => "older"; module.exports.named = "named";',
    };
    const script = `
      import modern, { error } from 'modern';
      import older, { named } from 'older';
      import { broken, own } from './lib/own.ts';
      const { sep } = await import('node:path');
      export const callTarget = (_, { prompt }) => prompt === 'break' ? broken() :
        ({ output: [own(), modern(), older(), named, error instanceof Error, import.meta.url.split(sep).at(-1)] });`;
    const { say } = await connectScript('ts', script, { files });
    await say();
    expect(JSON.parse((await say()).text)).toEqual([1, 2, 'older', 'named', true, 'adapter.ts']);
    expect((await say('break')).message).toMatch(/^lib\/own\.ts:3: TypeError/);
  });

  test('may be CommonJS', async () => {
    const { say } = await connectScript(
      'js',
      "const { format } = require('node:util'); exports.callTarget = () => format('%d', 1);",
    );
    expect((await say()).text).toBe('1');
  });

  test('that is only text cannot import files', async () => {
    await expect(prepareScript({ name: 'a.ts', text: "import './package.json';" })).rejects.toThrow(
      /a.ts:1: .*stands alone/,
    );
  });

  test('fails only its own turn when a timer throws, and its timers end with the turn', async () => {
    const bot = await startBot(() => 'tick');
    const script = `
      export async function callTarget({ vars }, { prompt }) {
        if (prompt === 'throw') setTimeout(() => { throw new RangeError('late'); }, 1);
        if (prompt === 'leave') return setTimeout(() => import('node:http').then((it) => it.get(vars.url)), 50) && 'left';
        return new Promise((done) => setTimeout(done, 300, 'waited'));
      }`;
    const { say } = await connectScript('mjs', script, { vars: { url: bot.url } });
    expect(await Promise.all([say('throw'), say('leave'), say('wait')])).toMatchObject([
      { message: 'adapter.mjs:2: RangeError: late.' },
      { text: 'left' },
      { text: 'waited' },
    ]);
    expect(bot.heard).toEqual([]);
  });
});

describe.runIf(LANGUAGES.includes('py'))('a Python adapter', () => {
  test('may use postponed annotations, dataclasses, 64-bit ids and the cookies of its own turn', async () => {
    const bot = await startBot(({ method, headers, body }) =>
      method === 'GET' ? { headers: { 'set-cookie': 'csrf=c1' }, body: '' } : `${headers.cookie} ${body}`,
    );
    const script = `
      from __future__ import annotations
      from dataclasses import dataclass
      def session_pre_process(context) -> SessionPreProcessResult:
          return SessionPreProcessResult(session_state={"id": 2**63 + 1})
      def pre_process(context: Undefined, inference_input: InferenceInput) -> PreProcessResult:
          if inference_input.prompt == "log in":
              context.http.get(context.vars["url"])
          return PreProcessResult(url=context.vars["url"], json_body=Chat(context.session["id"]).id)
      def post_process(context, raw_response: RawResponse):
          return raw_response.json_body["reply"]
      @dataclass
      class Chat:
          id: int
      if __name__ == "__main__":
          raise SystemExit`;
    const { say } = await connectScript('py', script, { vars: { url: bot.url } });
    expect((await say('log in')).text).toBe('csrf=c1 9223372036854775809');
    expect((await say()).text).toBe('undefined 9223372036854775809');
  });

  test.each([
    ['a buffered stream', 'sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print("mine")'],
    ['a thread', 'threading.Timer(0.1, print, ["mine"]).start()'],
    ['a program', 'subprocess.Popen(["sh", "-c", "sleep 0.1; echo mine"])'],
  ])('does not print into the next turn through %s', async (_, statement) => {
    const script = `
      import io, subprocess, sys, threading, time
      def call_target(context, given):
          if given.prompt == "first": ${statement}
          else: time.sleep(0.4)
          return "ok"`;
    const { say } = await connectScript('py', script);
    expect((await say('first')).text).toBe('ok');
    expect(await say('second')).toMatchObject({ text: 'ok', printed: undefined });
  });

  test('keeps 64 blocking calls in flight', async () => {
    const waiting = [];
    const bot = await startBot(
      () =>
        new Promise((answer) => {
          if (waiting.push(answer) === 64) for (const each of waiting) each('all here');
        }),
    );
    const { say } = await connectScript('py', CALL.py, { vars: { url: bot.url }, concurrency: 64 });
    const replies = await Promise.all(Array.from({ length: 64 }, async () => (await say()).text));
    expect(replies).toEqual(Array(64).fill('all here'));
  });
});
