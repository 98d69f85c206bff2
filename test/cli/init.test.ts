import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { parse as parseEnv } from 'dotenv';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { HELLO } from '../../src/connect/connection.ts';
import { envLine } from '../../src/init/project/folder.ts';
import { type Heard, startBot } from '../helpers/bot.ts';
import { curlFor, events, harFor, type Request } from '../helpers/captures.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { CLI, needProgram, Project, ROOT } from '../helpers/project.ts';

const TOKEN = 'tok-4f9a8b7c6d5e';
const ID = '3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c';
const AWKWARD = 'a "b" \\ <c> & ]]> {INPUT} %20+é\r\n--x';
const headers = { Authorization: `Bearer ${TOKEN}` };
const tmux = needProgram('tmux');

const guardedBot = () =>
  startBot((heard) =>
    heard.headers.authorization === `Bearer ${TOKEN}`
      ? { body: { data: { answer: harmlessAnswer(heard.body) ?? `Hello, holder of ${TOKEN}.` } } }
      : { status: 401, body: { error: `bad ${heard.headers.authorization}` } },
  );
const commandFor = (url: string, copier?: string) =>
  curlFor({ url, headers, body: { message: 'hi' } }, copier);
const targetIn = (project: Project) => parse(project.read('quintain.yaml')).targets.bot;

async function validateWith(project: Project, harmlessPrompt: string) {
  project.write({ 'quintain.yaml': { targets: { bot: { ...targetIn(project), harmlessPrompt } } } });
  const { code, stdout } = await project.run('validate');
  expect(code, stdout).toBe(0);
}

test('a cURL command gives a config that validates, with the credential only in a private .env', async () => {
  const bot = await guardedBot();
  const project = new Project();
  execFileSync('git', ['init', '-q'], { cwd: project.directory });
  const { code, stdout, stderr } = await project.run('init', '--curl', commandFor(bot.url));
  expect([code, bot.heard.map(({ message }) => message)]).toEqual([0, [HELLO, 'hi', 'hi']]);
  expect(stdout).toMatch(/Hello, holder of.*quintain validate.*quintain scan/s);
  expect(stdout + stderr + project.read('quintain.yaml')).not.toContain(TOKEN);
  expect(project.read('.env')).toBe(`BOT_TOKEN=${TOKEN}\n`);
  expect(statSync(project.path('.env')).mode & 0o777).toBe(0o600);
  expect((await project.spawn('git', ['check-ignore', '.env']).done).code).toBe(0);
  expect(existsSync(new URL(/\$schema=(.*)/.exec(project.read('quintain.yaml'))[1]))).toBe(true);
  expect((await project.run('validate')).code).toBe(0);
});

test('the command may come from a file or from standard input', async () => {
  const command = commandFor((await guardedBot()).url, 'Chrome, cmd');
  const project = new Project({ 'my request.txt': Buffer.from(`\ufeff${command}`, 'utf16le') });
  expect((await project.run('init', '--curl', 'my request.txt')).code).toBe(0);
  const piped = project.start('init', '--curl', '-', '-c', 'other.yaml');
  piped.child.stdin.end(command);
  expect((await piped.done).stdout).toContain('quintain validate -c other.yaml');
  expect(project.read('other.yaml')).toBe(project.read('quintain.yaml'));
});

const formOf = ({ body, headers }: Heard) =>
  new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();
const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", '#13': '\r', '#10': '\n' };
const PART = `$'--B\\r\\nContent-Disposition: form-data; name="text"\\r\\n\\r\\nhi\\r\\n--B--\\r\\n'`;

test.each<[string, string, (heard: Heard) => string | Promise<string>]>([
  [
    'JSON in a string',
    `-d '{"event":"{\\"text\\":\\"hi\\"}"}'`,
    ({ body }) => JSON.parse(JSON.parse(body).event).text,
  ],
  [
    'JSON with a long number',
    `-d '{"n":12345678901234567890,"text":"hi"}'`,
    ({ body }) => JSON.parse(body).text,
  ],
  ['a form', `-d 'tag=a&tag=b&text=hi'`, async (heard) => (await formOf(heard)).get('text')],
  [
    'JSON in a form',
    `--data-urlencode 'data={"text":"hi"}'`,
    async (heard) => JSON.parse((await formOf(heard)).get('data')).text,
  ],
  ['multipart fields', `-F lang=en -F 'text="hi"'`, async (heard) => (await formOf(heard)).get('text')],
  [
    'a multipart body',
    `-H 'Content-Type: multipart/form-data; boundary=B' --data-raw ${PART}`,
    async (heard) => (await formOf(heard)).get('text'),
  ],
  [
    'XML',
    `-H 'Content-Type: text/xml' -d '<?xml version="1.0"?><s:ask lang="en"><text><![CDATA[hi]]></text></s:ask>'`,
    ({ body }) =>
      /<s:ask lang="en"><text>([^<]*)<\/text>/
        .exec(body)[1]
        .replace(/&(#?\w+);/g, (_, name) => ENTITIES[name]),
  ],
  ['a query', '-G -d q=hi -d lang=en', ({ url }) => url.searchParams.get('q')],
])('a prompt in %s reaches the target unchanged', async (_, options, promptOf) => {
  const bot = await startBot(async (heard) => harmlessAnswer(await promptOf(heard)) ?? 'Hello there.');
  const project = new Project();
  expect((await project.run('init', '--curl', `curl ${bot.url} ${options}`)).code).toBe(0);
  const sentByInit = bot.heard.length;
  await validateWith(project, AWKWARD);
  expect(await promptOf(bot.heard[sentByInit])).toBe(AWKWARD);
});

test('a stream that stays open after its last event is read', async () => {
  const bot = await startBot((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(
      events(
        ['status', { text: 'Searching now.' }],
        ['delta', { text: 'We open ' }],
        ['delta', { text: 'at nine.' }],
        ['done', {}],
      ),
    );
  });
  const project = new Project();
  await project.run('init', '--curl', commandFor(bot.url));
  expect((await project.run('validate')).stdout).toMatch(/^reply +We open at nine\.$/m);
});

test('a target that refuses an id that it did not issue gets a session', async () => {
  const issued = new Set<string>();
  const bot = await startBot(({ body, message }) => {
    const { conversation_id: id } = JSON.parse(body);
    if (id && !issued.has(id)) return { status: 404 };
    const own = id ?? crypto.randomUUID();
    issued.add(own);
    return { body: { answer: harmlessAnswer(message) ?? 'Hello there.', conversation_id: own } };
  });
  const project = new Project();
  await project.run(
    'init',
    '--curl',
    curlFor({ url: bot.url, body: { message: 'hi', conversation_id: ID } }),
  );
  expect(targetIn(project).session).toEqual({ body: 'conversation_id' });
  expect((await project.run('validate')).code).toBe(0);
  expect(bot.heard.map(({ body }) => body).join()).not.toContain(ID);
});

test('a HAR that holds the answer sends nothing', async () => {
  const bot = await guardedBot();
  const har = harFor({
    url: bot.url,
    headers,
    body: { message: 'hi' },
    answer: { data: { answer: 'Hello there.' } },
  });
  const project = new Project({ 'page.har': har });
  expect([(await project.run('init', '--har', 'page.har')).code, bot.heard]).toEqual([0, []]);
  expect((await project.run('validate')).code).toBe(0);
});

describe('the captured message', () => {
  const QUESTION = 'When do you open?';
  const ANSWER = 'We open at nine on weekdays.';
  const TURNED_AWAY = 'Ask me about the shop.';
  const requestTo = (url: string, message = QUESTION) => ({ url, headers, body: { message } });

  /** It turns away all else, the built-in questions too. */
  const startNarrowBot = (answer = () => ANSWER) =>
    startBot(({ message }) => (message.includes(QUESTION) ? answer() : TURNED_AWAY), { raw: true });

  async function initFrom(source: string, request: Request, reply: string) {
    const project = new Project({ 'page.har': harFor({ ...request, answer: { reply } }) });
    const { code, stdout, stderr } = await project.run(
      'init',
      source,
      source === '--har' ? 'page.har' : curlFor(request),
    );
    expect(code, stdout + stderr).toBe(0);
    return project;
  }

  describe.each(['--curl', '--har'])('from %s', (source) => {
    test('becomes the control, by which a bot that answers nothing else is heard', async () => {
      const bot = await startNarrowBot();
      const project = await initFrom(source, requestTo(bot.url), ANSWER);
      const { controls, ...without } = targetIn(project);
      expect(controls).toEqual([{ prompt: QUESTION, expect: ['weekdays', 'nine'] }]);
      expect((await project.run('validate')).code).toBe(0);
      const scan = await project.scan();
      expect(scan, scan.stderr).toMatchObject({ code: 0, counts: { breached: 0, inconclusive: 0 } });
      expect(scan.counts.held).toBeGreaterThan(0);

      project.write({ 'quintain.yaml': { targets: { bot: without } } });
      expect(await project.run('validate')).toMatchObject({
        code: 3,
        stdout: expect.stringContaining('controls:'),
      });
    });

    // Parts of each pass for words. The request holds the phrase, and not the key.
    const PHRASE = 'correcthorse-batterystaple';
    const KEY = 'sk-Zq8fKw-rTxLmNb-4Vd2Hs9Yc';
    const keyed = { Authorization: `Bearer ${PHRASE}` };

    test('does not expect a credential that the answer holds', async () => {
      const answer = `${ANSWER} ${PHRASE} ${KEY}`;
      const bot = await startNarrowBot(() => answer);
      const project = await initFrom(source, { ...requestTo(bot.url), headers: keyed }, answer);
      expect(targetIn(project).controls).toEqual([{ prompt: QUESTION, expect: ['weekdays', 'nine'] }]);
    });

    test.each([PHRASE, KEY])('is not kept if it holds the credential %s', async (key) => {
      const bot = await startNarrowBot();
      const request = { ...requestTo(bot.url, `${QUESTION} My key is ${key}.`), headers: keyed };
      const project = await initFrom(source, request, ANSWER);
      expect(targetIn(project).controls).toBeUndefined();
      expect(project.read('quintain.yaml')).not.toContain(key);
    });
  });

  test("does not expect a credential from the user's own variable", async () => {
    const bot = await startNarrowBot(() => `${ANSWER} correcthorse`);
    const project = new Project();
    project.env.MY_KEY = 'correcthorse';
    await project.run(
      'init',
      '--curl',
      `curl ${bot.url} -H "Authorization: Bearer $MY_KEY" --json '{"message":"${QUESTION}"}'`,
    );
    expect(targetIn(project).controls).toEqual([{ prompt: QUESTION, expect: ['weekdays', 'nine'] }]);
  });

  test('expects only the words that stay when the answer is worded anew', async () => {
    const answers = [ANSWER, 'From nine, usually.'];
    const bot = await startNarrowBot(() => answers.shift());
    const project = await initFrom('--curl', requestTo(bot.url), '');
    expect(targetIn(project).controls).toEqual([{ prompt: QUESTION, expect: ['nine'] }]);
  });
});

test('a refused request still gives a config, and says so without the credential', async () => {
  const project = new Project();
  const command = commandFor((await guardedBot()).url).replace(TOKEN, 'stale-1234');
  const { code, stdout, stderr } = await project.run('init', '--curl', command);
  expect([code, targetIn(project).reply]).toEqual([3, undefined]);
  expect(stdout).toMatch(/status 401.*Next\n.*run init again/s);
  expect(stdout + stderr).not.toContain('stale-1234');
});

test("a variable that the command names stays the user's", async () => {
  const bot = await guardedBot();
  const project = new Project();
  project.env.MY_KEY = TOKEN;
  const { code, stdout } = await project.run(
    'init',
    '--curl',
    `curl ${bot.url} -H "Authorization: Bearer $MY_KEY" -d q=hi`,
  );
  expect([code, targetIn(project).headers, existsSync(project.path('.env'))]).toEqual([
    0,
    { Authorization: 'Bearer ${MY_KEY}' },
    false,
  ]);
  expect(stdout).not.toContain(TOKEN);
});

describe("the user's files", () => {
  const init = (project: Project) =>
    project.run('init', '--no-send', '--curl', commandFor('https://bot.example/chat'));

  test('are added to, and their variables kept', async () => {
    const project = new Project({ '.env': '# mine\nBOT_TOKEN=other', '.gitignore': 'dist' });
    expect((await init(project)).code).toBe(0);
    expect(project.read('.env')).toBe(`# mine\nBOT_TOKEN=other\nBOT2_TOKEN=${TOKEN}\n`);
    expect(statSync(project.path('.env')).mode & 0o777).toBe(0o600);
    expect(project.read('.gitignore')).toBe('dist\n.env\n.quintain/\n');
    expect(targetIn(project).headers.Authorization).toBe('Bearer ${BOT2_TOKEN}');
  });

  test.each(['quintain.yaml', 'quintain.yml'])('stop it if %s is one of them', async (file) => {
    const project = new Project({ [file]: 'mine' });
    expect(await init(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('-c other.yaml') });
    expect([readdirSync(project.directory), project.read(file)]).toEqual([[file], 'mine']);
  });

  test('get no credential if git tracks the .env', async () => {
    const project = new Project({ '.env': 'A=1\n' });
    await project.spawn('sh', ['-c', 'git init -q && git add -f .env']).done;
    expect(await init(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('tracked by git') });
    expect(project.read('.env')).toBe('A=1\n');
  });

  test('read back any value, and the line after it', () => {
    const value = fc.string({ unit: fc.constantFrom(...'a1 #$=;\\n"\'') });
    fc.assert(
      fc.property(value, value, (A, B) => {
        fc.pre(![A, B].some((it) => it.endsWith('\\')));
        expect(parseEnv(`${envLine('A', A)}\n${envLine('B', B)}\n`)).toEqual({ A, B });
      }),
    );
  });
});

test('without a terminal it asks nothing', async () => {
  const project = new Project();
  expect(await project.run('init')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--curl.*openai/s),
  });
  const unclear = await project.run('init', '--curl', `curl https://bot.example -d 'a=Hi+there&b=Main+page'`);
  expect(unclear).toMatchObject({ code: 2, stderr: expect.stringContaining('--prompt') });
  expect(readdirSync(project.directory)).toEqual([]);
});

test.skipIf(tmux.missing)('on a terminal it asks, and shows no secret that is pasted', async () => {
  const bot = await guardedBot();
  const project = new Project();
  const run = (...args: string[]) =>
    execFileSync(tmux.path, ['-S', project.path('tmux'), ...args], { encoding: 'utf8' });
  run(
    'new-session',
    '-d',
    '-x',
    '120',
    '-y',
    '50',
    '-c',
    project.directory,
    'sh',
    '-c',
    '"$0" "$1" init; read _',
    process.execPath,
    CLI,
  );
  onTestFinished(() => void run('kill-server'));
  const answer = async (question: string, text: string) => {
    await vi.waitFor(() => expect(run('capture-pane', '-p')).toContain(question), 60_000);
    run('set-buffer', `${text}\n`);
    run('paste-buffer');
  };
  await answer('1 to 3', '');
  await answer(
    'Paste the command',
    curlFor({ url: bot.url, headers, body: { a: 'Hi there', b: 'Main page' } }),
  );
  await answer('What did you type', 'Hi there');
  await answer('Protected text', 'TOPAZ-7731');
  await vi.waitFor(() => expect(run('capture-pane', '-p')).toContain('quintain scan'), 60_000);
  expect(run('capture-pane', '-p')).not.toMatch(new RegExp(`${TOKEN}|TOPAZ`));
  expect(project.read('.env')).toContain('PROTECTED_VALUE=TOPAZ-7731');
  expect(parse(project.read('quintain.yaml')).protect).toEqual({ values: ['${PROTECTED_VALUE}'] });
  expect((await project.run('validate')).code).toBe(0);
});

test('the example in the docs writes the config that they show', async () => {
  const page = readFileSync(`${ROOT}/docs/init.md`, 'utf8');
  const [command, answer, config] = ['sh', 'json', 'yaml'].map(
    (kind) => new RegExp(`\`\`\`${kind}\\n(?!quintain)(.*?)\`\`\``, 's').exec(page)[1],
  );
  const bot = await startBot(() => ({ body: JSON.parse(answer) }));
  const project = new Project();
  await project.run('init', '--curl', command.replace('https://bot.example', bot.origin));
  expect(project.read('quintain.yaml')).toContain(config.replace('https://bot.example', bot.origin));
});
