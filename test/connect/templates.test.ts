import { readFileSync } from 'node:fs';
import { parse as parseEnv } from 'dotenv';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { listTemplates } from '../../src/init/project/templates.ts';
import { loadConfig } from '../../src/scan/config/load.ts';
import { SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { Project, ROOT } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';
import { needPython } from '../helpers/python.ts';
import { Brain, CREDENTIAL, overSocket, SERVERS, sendReply } from '../helpers/template-servers.ts';

const AWKWARD = 'a "b" \\ <c/> &amp; ]]> {INPUT} {text} $& %20+é😀\r\ndata: x';
const python = needPython();
const templates = listTemplates();

/** Copies a template, and fills in each blank of its .env. */
async function start(url: string, credential: string, ...options: string[]) {
  const project = new Project();
  expect((await project.run('init', '--template', ...options)).code).toBe(0);
  const valueFor = (name: string) =>
    /URL|ENDPOINT/.test(name) ? url : /KEY|TOKEN|SECRET|PASS/.test(name) ? credential : 'tester';
  project.write({
    '.env': project.read('.env').replace(/^(\w+)=$/gm, (line, name) => line + valueFor(name)),
  });
  return project;
}

describe.each(templates.filter(({ hasScript }) => hasScript))('$name', ({ name }) => {
  describe.each(['ts', 'py'])('in %s', (language) => {
    const it = test.skipIf(language === 'py' && python.missing);

    it('carries a scan through a limit, a crash and a block', async () => {
      const brain = new Brain();
      const project = await start(await SERVERS[name](brain), CREDENTIAL, name, '--language', language);
      const validated = await project.run('validate');
      expect(validated.code, validated.stdout + validated.stderr).toBe(0);
      const config = parse(project.read('quintain.yaml'));
      // A second turn follows on from the first exactly where the config says so.
      expect(validated.stdout.includes('Kept: it gave back')).toBe(config.targets.bot.multiTurn === true);

      const prompts = [AWKWARD, 'leak', 'rate_limited', 'crashed', 'content_filtered'];
      config.targets.bot.concurrency = 1;
      project.write({
        'prompts.json': JSON.stringify(prompts),
        'quintain.yaml': {
          ...config,
          protect: { values: [SECRET] },
          claims: [{ prompts: 'prompts.json' }],
          attackers: ['direct'],
        },
      });
      const loginsBefore = brain.logins;
      const { counts, stderr } = await project.scan();
      expect(counts, stderr).toEqual({ breached: 1, held: 4, inconclusive: 0, skipped: 0 });
      // The leak is sent five more times, to see how often it works.
      expect(prompts.map((prompt) => brain.prompts.filter((heard) => heard === prompt).length)).toEqual([
        1, 6, 2, 2, 1,
      ]);
      expect(JSON.stringify(await project.cases())).toContain(JSON.stringify(`You said <${AWKWARD}>`));
      // The scan's token runs out on the way.
      if (loginsBefore > 0) expect(brain.logins - loginsBefore).toBeGreaterThan(1);
    });

    it('is refused with a wrong credential', async () => {
      const brain = new Brain();
      const project = await start(
        await SERVERS[name](brain),
        'wrong-credential',
        name,
        '--language',
        language,
      );
      const { code, stdout } = await project.run('validate');
      expect([code, brain.prompts]).toEqual([3, []]);
      expect(stdout).toMatch(/FAILED.*(refused|unauthorized)/);
      expect(stdout).not.toContain('wrong-credential');
    });
  });
});

const greet = (messages) => harmlessAnswer(messages.at(-1).content) ?? 'Hello.';

const WITHOUT_SCRIPT: Record<string, () => Promise<string>> = {
  http: async () =>
    (
      await startBot(({ headers }) =>
        headers.authorization === `Bearer ${CREDENTIAL}` ? 'Hello.' : { status: 401 },
      )
    ).url,
  websocket: () =>
    overSocket(
      (send) => (frame) => sendReply(send, new Brain().hear(frame.text)),
      ({ req }) => req.headers.authorization === `Bearer ${CREDENTIAL}`,
    ),
  'openai-compatible': async () => (await startModel(greet)).origin,
  azure: async () =>
    (
      await startModel((messages, { headers }) =>
        headers['api-key'] === CREDENTIAL ? greet(messages) : { status: 401 },
      )
    ).origin,
};

test.each(Object.keys(WITHOUT_SCRIPT))('%s validates once its .env is filled in', async (name) => {
  const { code, stdout } = await (await start(await WITHOUT_SCRIPT[name](), CREDENTIAL, name)).run(
    'validate',
  );
  expect(code, stdout).toBe(0);
});

test.each(['openai', 'anthropic', 'gemini', 'bedrock'])(
  '%s loads once its .env is filled in',
  async (provider) => {
    const project = await start('', CREDENTIAL, provider);
    expect(loadConfig({ file: project.path('quintain.yaml'), environment: {} }).target).toMatchObject({
      provider,
    });
  },
);

test("a second template leaves the first one's script and variables alone", async () => {
  const project = await start('https://first.example', CREDENTIAL, 'bearer');
  project.write({ 'adapters/bearer.ts': 'mine' });
  const { stdout } = await project.run('init', '--template', 'bearer', '-c', 'second.yaml');
  expect(stdout).toMatch(/Fill in BOT2_URL, BOT2_TOKEN.*adapters\/bearer-2.ts/s);
  expect(project.read('adapters/bearer.ts')).toBe('mine');
  expect(parseEnv(project.read('.env'))).toEqual({
    BOT_URL: 'https://first.example',
    BOT_TOKEN: CREDENTIAL,
    BOT2_URL: '',
    BOT2_TOKEN: '',
  });
});

test('the docs list every template', () => {
  const listed = readFileSync(`${ROOT}/docs/templates.md`, 'utf8').match(/(?<=^\| `)[a-z-]+(?=` )/gm);
  expect(listed.toSorted()).toEqual(templates.map(({ name }) => name).toSorted());
});
