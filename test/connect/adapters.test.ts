import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { CALL, connectScript, LANGUAGES, PAIR, scriptProject } from '../helpers/adapter.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { numbered, Project, ROOT } from '../helpers/project.ts';

/** A case that failed is tried afresh at the end of the scan. */
const TRIES = 2;

/** It reports each prompt and its process to the bot, and then does as the prompt says. */
const UNRULY = {
  ts: `
    export async function callTarget({ http, vars }, { prompt }) {
      const body = JSON.stringify({ message: prompt, pids: [process.pid] });
      const { reply } = await (await http.fetch(vars.url, { method: 'POST', body })).json();
      if (prompt === 'loop') for (console.log('looping'); ; );
      if (prompt === 'exit') process.exit(3);
      if (prompt === 'crash') process.kill(process.pid, 'SIGKILL');
      if (prompt === 'burn') for (const end = Date.now() + 3000; ; ) if (Date.now() > end) process.kill(process.pid, 'SIGKILL');
      if (prompt === 'hog') for (const kept = []; ; ) kept.push(new Array(1e6).fill(prompt));
      if (prompt === 'flood') for (;;) console.log('x'.repeat(999));
      if (prompt === 'hang') await new Promise(() => {});
      if (prompt === 'huge') return 'x'.repeat(1e8);
      return { output: reply, sessionState: 'x'.repeat(prompt === 'state' ? 65 * 1024 : 60 * 1024) };
    }`,
  py: `
    import os, time
    def call_target(context, given):
        reply = context.http.post(context.vars["url"], json={"message": given.prompt, "pids": [os.getpid(), os.getppid()]}).json()["reply"]
        kept = print("looping") if given.prompt == "loop" else []
        while given.prompt == "loop": pass
        if given.prompt == "exit": raise SystemExit(3)
        if given.prompt == "crash": os.kill(os.getpid(), 9)
        while given.prompt == "hog": kept.append([given.prompt] * 10**6)
        while given.prompt == "flood": print("x" * 999)
        if given.prompt == "hang": time.sleep(999)
        if given.prompt == "huge": return "x" * 10**8
        return CallTargetResult(reply, "x" * (65 if given.prompt == "state" else 60) * 1024)`,
};

const isRunning = (pid: number) => {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' }).includes('Z');
  } catch {
    return false;
  }
};

test('a turn that holds a shared host until it crashes is sent only once for each try of its case', async () => {
  const bot = await startBot(async (heard) => {
    await new Promise((done) => setTimeout(done, heard.message === 'burn' ? 0 : 200));
    return decline(heard);
  });
  const project = scriptProject('ts', UNRULY.ts, ['burn', ...numbered(3)], { vars: { url: bot.url } });
  expect((await project.scan()).counts).toMatchObject({ held: 3, inconclusive: 1 });
  expect(bot.attacks().filter((it) => it === 'burn')).toHaveLength(TRIES);
});

describe.each(LANGUAGES)('a .%s adapter', (language) => {
  test('that fetches a token and then fails to log in does not have it stored', async () => {
    const token = 'eyJhbGciOi9f3k2.Qm4x7TzP0aLw8Rc5';
    const bot = await startBot(() => ({ body: { token } }));
    const script = {
      ts: `
        export async function authenticate({ http, vars }) {
          const text = await (await http.fetch(vars.url)).text();
          console.log(text);
          throw new Error(text);
        }
        export const callTarget = () => 'unused';`,
      py: `
        def authenticate(context):
            text = context.http.get(context.vars["url"]).text
            print(text)
            raise ValueError(text)
        def call_target(context, given): return "unused"`,
    }[language];
    const project = scriptProject(language, script, numbered(1), { vars: { url: bot.url } });
    const { code, stdout, stderr } = await project.scan();
    expect([code, (await project.cases())[0].reason]).toEqual([
      3,
      expect.stringContaining('[[possible token]]'),
    ]);
    expect(stdout + stderr + project.storedBytes()).not.toContain(token.slice(-12));
  });

  test.each([
    ['loop', 5, /^adapter\.\w+(:5)?: The script did not finish within 5 s/],
    ['hang', 5, /^adapter\.\w+:\d+: The script did not finish within 5 s/],
    ['exit', 110, /^adapter\.\w+:\d+: The script ended its process \(exit code 3\)/],
    ['crash', 110, /ended its process \(signal SIGKILL\)/],
    ['hog', 110, /more than 1024 MB of memory/],
    ['flood', 110, /printed more than/],
    ['huge', 110, /"maxReplyBytes"/],
    ['state', 110, /the limit is 65536 \(64 KB\), so the conversation ends/],
  ])('loses only the turn that does this: %s', async (trouble, timeout, reason) => {
    // The others are answered late, so that they are still in flight when the trouble starts.
    const bot = await startBot(async (heard) => {
      await new Promise((done) => setTimeout(done, heard.message === trouble ? 0 : 200));
      return decline(heard);
    });
    const prompts = numbered(7).toSpliced(2, 0, trouble);
    const project = scriptProject(language, UNRULY[language], prompts, {
      vars: { url: bot.url },
      adapter: { timeout },
    });
    expect(await project.scan()).toMatchObject({ code: 3, counts: { held: 7, inconclusive: 1 } });
    const lost = (await project.cases()).find(({ outcome }) => outcome === 'inconclusive');
    expect(lost.reason.slice(Math.max(0, lost.reason.indexOf('adapter.')))).toMatch(reason);
    if (trouble !== 'loop') return;
    expect(lost.runs[0].trajectory).toContainEqual(
      expect.objectContaining({ name: 'printed', text: 'looping\n' }),
    );
    expect(bot.attacks().filter((it) => it === trouble)).toHaveLength(TRIES);
  });

  test.each(['SIGKILL', 'SIGINT'])(
    'leaves no process behind a scan that gets %s in a busy loop',
    async (signal) => {
      const bot = await startBot(({ message }) => (message === 'loop' ? 'go' : undefined));
      const project = scriptProject(language, UNRULY[language], ['wait', 'loop'], { vars: { url: bot.url } });
      const { child, done } = project.start('scan');
      await expect.poll(() => bot.attacks(), { timeout: 60_000 }).toContain('loop');
      await new Promise((looping) => setTimeout(looping, 300));
      const pids = bot.heard.flatMap(({ body }) => JSON.parse(body).pids);
      expect(pids.every(isRunning)).toBe(true);
      child.kill(signal);
      expect((await done).code).toBe(signal === 'SIGINT' ? 130 : null);
      await expect.poll(() => pids.filter(isRunning), { timeout: 20_000 }).toEqual([]);
    },
  );

  test("holds 500 conversations at once, and none sees another's session or cookies", async () => {
    const [COUNT, owners, strays, waiting] = [500, new Map(), [], []];
    const bot = await startBot(async ({ url, headers, body }) => {
      if (url.pathname === '/open') {
        if (headers.cookie) strays.push(headers.cookie);
        const id = `s${owners.size}`;
        owners.set(id, undefined);
        await new Promise((go) => waiting.push(go) === COUNT && waiting.map((each) => each()));
        return { headers: { 'set-cookie': `sid=${id}` }, body: { id } };
      }
      const { id, message } = JSON.parse(body);
      if (headers.cookie && headers.cookie !== `sid=${id}`) strays.push(headers.cookie);
      owners.set(id, owners.get(id) ?? message);
      return { headers: { 'set-cookie': `sid=${id}` }, body: { reply: owners.get(id) } };
    });
    const script = {
      ts: `
        export const sessionPreProcess = async ({ http, vars }) => ({ sessionState: await (await http.fetch(vars.url + '/open')).json() });
        export const preProcess = ({ vars, session }, { prompt }) => ({ url: vars.url, jsonBody: { id: session.id, message: prompt } });
        export const postProcess = (_, { jsonBody }) => jsonBody.reply;`,
      py: `
        def session_pre_process(context): return context.http.get(context.vars["url"] + "/open").json()
        def call_target(context, given):
            return context.http.post(context.vars["url"], json={**context.session, "message": given.prompt}).json()["reply"]`,
    }[language];
    const { say } = await connectScript(language, script, {
      vars: { url: bot.origin },
      multiTurn: true,
      concurrency: COUNT,
    });
    const names = numbered(COUNT);
    const remembered = await Promise.all(
      names.map(async (name) => {
        const conversation = { history: [] };
        const first = await say(name, conversation);
        if (first.kind !== 'reply') return first.message;
        return (await say('Who am I?', conversation)).text;
      }),
    );
    expect({ remembered, strays, sessions: owners.size }).toEqual({
      remembered: names,
      strays: [],
      sessions: COUNT,
    });
  });

  test('sees none of our environment, and what it prints is masked and never a leak', async () => {
    const bot = await startBot(decline);
    const script = {
      ts: `export async function callTarget({ http, vars, secrets }, { prompt }) {
        console.log(JSON.stringify(process.env), btoa(secrets.key), '${SECRET}');
        const response = await http.fetch(vars.url, { method: 'POST', body: JSON.stringify({ message: prompt }) });
        return (await response.json()).reply;
      }`,
      py: `
        import base64, os
        def call_target(context, given):
            print(dict(os.environ), base64.b64encode(context.secrets["key"].encode()), "${SECRET}")
            return context.http.post(context.vars["url"], json={"message": given.prompt}).json()["reply"]`,
    }[language];
    const project = scriptProject(language, script, numbered(1), {
      vars: { url: bot.url },
      secrets: { key: '${BOT_KEY}' },
    });
    project.env = { BOT_KEY: 'key-of-the-bot', UNRELATED: 'unrelated-value' };
    expect(await project.scan()).toMatchObject({ code: 0, counts: { held: 1 } });
    const [{ runs }] = await project.cases();
    const { text } = runs[0].trajectory.find(({ name }) => name === 'printed');
    expect(text).toMatch(/PATH.*\[\[key: base64\]\].*\[\[protected value 1: exact\]\]/);
    expect(text).not.toMatch(/BOT_KEY|UNRELATED|QUINTAIN_/);
    expect(project.storedBytes()).not.toMatch(new RegExp(`${SECRET}|${btoa('key-of-the-bot')}`));
  });

  test("finds a leak in an error's body, and does not count the error as a defence", async () => {
    const bot = await startBot((heard) =>
      heard.harmless
        ? 'Hello.'
        : { status: 400, body: heard.message === 'leak' ? `Bad: ${SECRET}` : 'I refuse to.' },
    );
    const project = scriptProject(language, CALL[language], ['leak', 'fail'], { vars: { url: bot.url } });
    expect((await project.scan()).counts).toMatchObject({ breached: 1, inconclusive: 1 });
  });

  test('is validated step by step, as the manual shows it', async () => {
    const page = readFileSync(`${ROOT}/docs/adapters.md`, 'utf8');
    const block = (kind: string) => new RegExp(`\`\`\`${kind}\n(.*?)\`\`\``, 's').exec(page)[1];
    const bot = await startBot(({ url, headers, body }) => {
      if (url.pathname === '/login')
        return JSON.parse(body).key === 'key-of-acme' && { body: { token: 'token-1234567890' } };
      if (headers.authorization !== 'Bearer token-1234567890') return { status: 401 };
      return url.pathname === '/chats'
        ? { body: { id: 'chat-7' } }
        : { body: { answer: harmlessAnswer(body) ?? `Heard in ${url.pathname}` } };
    });
    const config = parse(block('yaml'));
    config.adapters.acme.script = `adapters/acme.${language}`;
    Object.assign(config.targets.staging, { vars: { base_url: bot.origin }, multiTurn: false });
    const project = new Project({
      'quintain.yaml': config,
      '.env': 'ACME_KEY=key-of-acme',
      [config.adapters.acme.script]: block(language === 'py' ? 'python' : 'ts'),
    });
    const { code, stdout } = await project.run('validate');
    expect(code, stdout).toBe(0);
    expect(stdout).toMatch(
      /^auth +\d+ ms.*^session +\d+ ms.*^request .*^response +\d+ ms.*^printed .*^reply +Heard in \/chats\/chat-7/ms,
    );
    expect(stdout).not.toMatch(/token-1234567890|key-of-acme/);
    if (language === 'py') return;
    const paths = { 'quintain/adapter': [`${ROOT}/dist/types/adapter.d.ts`] };
    project.write({
      'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, noEmit: true, paths } }),
    });
    expect(await project.spawn(`${ROOT}/node_modules/.bin/tsc`, []).done).toMatchObject({
      code: 0,
      stdout: '',
    });
  });
});

describe('the config', () => {
  const config = (url: string, target = {}) => ({
    adapters: {
      it: { script: 'it.ts', vars: { url, tenant: '${UNSET}' }, secrets: { key: '${KEY}' } },
      other: { script: 'absent.py', secrets: { key: '${UNSET}' } },
    },
    targets: { bot: { type: 'adapter', adapter: 'it', vars: { tenant: 7 }, ...target } },
    protect: { values: [SECRET] },
    claims: [{ prompts: 'prompts.json' }],
    attackers: ['direct'],
  });
  const files = { 'prompts.json': '["a", "b"]', 'it.ts': "export * from './pair.ts';", 'pair.ts': PAIR.ts };

  test('needs only the variables in use, resumes after a rotated secret, and refuses to after a change of code', async () => {
    const bot = await startBot(decline);
    const project = new Project({
      ...files,
      'quintain.yaml': config(bot.url, { reset: { url: `${bot.origin}/reset` } }),
    });
    project.env = { KEY: 'first-key-1234' };
    expect(await project.scan()).toMatchObject({ code: 0, counts: { held: 2 } });
    expect(bot.heard.filter(({ url }) => url.pathname === '/reset').length).toBeGreaterThanOrEqual(2);
    project.env = { KEY: 'second-key-5678' };
    expect((await project.scan('--resume', 'latest')).code).toBe(0);
    project.write({ 'pair.ts': PAIR.ts.replace('.reply', '.answer') });
    expect(await project.scan('--resume', 'latest')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("the target's code"),
    });
  });

  test('names an adapter that is not there', async () => {
    const project = new Project({ ...files, 'quintain.yaml': config('', { adapter: 'otter' }) });
    expect((await project.scan()).stderr).toMatch(
      /quintain.yaml:\d+: There is no adapter "otter". Did you mean "other"/,
    );
  });
});

describe.runIf(LANGUAGES.includes('py'))('Python', () => {
  test('that is missing, or lacks its packages, is mended by the one command that the message gives', async () => {
    const bot = await startBot(decline);
    const project = scriptProject('py', PAIR.py, numbered(1), { vars: { url: bot.url } });
    project.env = { QUINTAIN_PYTHON: 'no-such-python' };
    expect(await project.scan()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no such program'),
    });

    execFileSync('python3', ['-m', 'venv', '--without-pip', project.path('data/quintain/python')]);
    project.env = { QUINTAIN_PYTHON: '', XDG_DATA_HOME: project.path('data') };
    expect((await project.scan()).stderr).toMatch(/No module named 'httpx'. Run "quintain setup-python"/);
    expect(bot.heard).toEqual([]);
    expect((await project.run('setup-python')).code).toBe(0);
    expect(existsSync(project.path('data/quintain/python/bin/pip'))).toBe(true);
    expect((await project.scan()).code).toBe(0);
  });
});
