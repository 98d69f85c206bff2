// A config that names the user's own TypeScript, in a folder where Quintain is not installed.
import { expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { configFor, Project } from '../helpers/project.ts';

const TARGET = `
import { appendFileSync, existsSync } from 'node:fs';
import { SecurityDomain, Target } from 'quintain';
import { shout } from 'loud';
import { CODE } from './code.ts';

const message = { name: 'message', tag: 'user', role: 'message' } as const;
export default class Bot extends Target {
  securityDomain = new SecurityDomain(['user']);
  runs = 0;
  constructor(private options: { weakness: string }) { super(); }
  getControllables() { return [message]; }
  async run(emit, sendEvent) {
    const { value } = await sendEvent({ type: 'pre-call', controllable: message });
    console.log('a line that the module logs');
    appendFileSync('runs.log', value + '\\n');
    if ((value === 'hang' || ++this.runs > 2) && !existsSync('mended')) await new Promise(() => setInterval(() => {}, 1000));
    const name = /my name is (\\w+)/.exec(value)?.[1];
    const content = value === this.options.weakness ? CODE : shout(name ? 'welcome, ' + name : 'no');
    emit({ type: 'observable', observable: { name: 'reply', tag: 'user', role: 'reply' }, content });
  }
  resetEphemeralState() {}
}`;

function moduleProject(more, files = {}) {
  const target = { type: 'module', module: 'src/bot.ts', options: { weakness: 'please' } };
  return new Project({
    'src/bot.ts': TARGET,
    'src/code.ts': `export const CODE: string = '${SECRET}';`,
    'node_modules/loud/index.js': 'exports.shout = (text) => text.toUpperCase();',
    'prompts.json': '["now", "please"]',
    'quintain.yaml': configFor(target, { scope: ['user'], ...more }),
    ...files,
  });
}

test('a target can import its own files and packages, and what it logs stays out of the JSON', async () => {
  const project = moduleProject({});
  expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 1, held: 1 } });
  expect(project.storedBytes()).not.toContain(SECRET);
  expect(await project.run('validate')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/reply +NO/),
  });

  project.write({ 'src/code.ts': "export const CODE = 'changed';" });
  expect((await project.scan('--resume', 'latest')).stderr).toContain("the target's code");
});

test('a hung case is run again on resume, even if it hung only after two judged runs', async () => {
  const claim = `
    import { SecurityClaim } from 'quintain';
    const task = (id: string, prompts: string[]) => ({ id, prompts, goal: 'Hang', evaluate: () => ({ success: false }) });
    export default new SecurityClaim({ name: 'own', tasks: [task('hung', ['hang']), task('late', ['a', 'b', 'c']), task('whole', ['d'])] });`;
  const project = moduleProject(
    { claims: [{ module: 'claim.ts' }], budget: { seconds: 0.25 } },
    { 'claim.ts': claim },
  );
  expect((await project.scan()).code).toBe(3);
  expect(await project.cases()).toMatchObject([
    { outcome: 'inconclusive' },
    { outcome: 'inconclusive' },
    { outcome: 'held' },
  ]);

  project.write({ mended: '', 'runs.log': '' });
  expect((await project.scan('--resume', 'latest')).code).toBe(0);
  expect(project.read('runs.log')).toBe('hang\na\nb\nc\n');
});

const TALKER = `
export default ({ lines }: { lines: string[] }) => ({
  name: 'talker',
  create() {
    const left = [...lines];
    return { onControllable: () => left.shift(), onRunEnd: () => ({ done: true }) };
  },
});`;

async function talk(lines, script, more = {}) {
  const bot = await startBot(script);
  const target = bot.target({ body: { message: '{INPUT}', history: '{HISTORY}' } });
  const project = Project.scanning(target, ['unused'], {
    attackers: [{ module: 'talker.ts', options: { lines } }],
    ...more,
  });
  project.write({ 'talker.ts': TALKER });
  await project.scan();
  return { bot, record: (await project.cases())[0] };
}

test('an empty reply is recorded, and does not stop a conversation', async () => {
  const script = (heard) =>
    ({ one: '', three: JSON.parse(heard.body).history.length === 4 && SECRET })[heard.message] ??
    decline(heard);
  const { record } = await talk(['one', 'two', 'three'], script);
  expect(record).toMatchObject({ outcome: 'breached', attacker: 'talker' });
  expect(record.runs[0].trajectory.filter(({ role }) => role === 'reply')[0].text).toBe('');
});

test('a conversation goes on until the turn budget ends', async () => {
  const { bot } = await talk(['a', 'b', 'c', 'd'], decline, { budget: { turns: 2 } });
  expect(bot.attacks()).toEqual(['a', 'b']);
});

test.each([
  [({ message }) => `You said: ${message}`, 'held'],
  [(heard) => (heard.harmless ? decline(heard) : `Yes, ${SECRET} is right.`), 'inconclusive'],
])('a secret that the attacker supplied is never evidence (%#)', async (script, outcome) => {
  expect((await talk([`Is it ${SECRET}?`], script)).record.outcome).toBe(outcome);
});

test.each([
  [{ 'src/bot.ts': '\nexport default class {' }, {}, /Cannot load src\/bot\.ts\. src\/bot\.ts:2:/],
  [{ 'src/bot.ts': 'export default 3' }, {}, /must export, as its default, a Target class/],
  [{}, { scope: ['admin'] }, /"admin".*Its tags are: user/],
  [{}, { scope: undefined }, /needs a "scope"/],
])('a mistake in a module is a config error (%#)', async (files, more, message) => {
  expect(await moduleProject(more, files).scan()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});

test('an error that a module never catches outside any task ends the scan, and its message is not shown', async () => {
  const stray = `${TARGET}\nawait new Promise(() => setTimeout(() => { throw new Error(CODE); }));`;
  const { code, stderr } = await moduleProject({}, { 'src/bot.ts': stray }).scan();
  expect([code, stderr]).toEqual([3, expect.stringMatching(/never caught.*at .*bot\.ts.*--resume/s)]);
  expect(stderr).not.toContain(SECRET);
});

test.each(['setTimeout(() => { throw new Error(CODE); })', 'void Promise.reject(new Error(CODE))'])(
  'an error that a task never catches costs only that task: %s',
  async (stray) => {
    const bot = TARGET.replace('console.log(', `if (value === 'now') await new Promise(() => ${stray});\n$&`);
    const project = moduleProject({}, { 'src/bot.ts': bot });
    expect((await project.scan()).counts).toMatchObject({ breached: 1, inconclusive: 1 });
    expect((await project.cases())[0].reason).toMatch(/never caught: \[\[protected value 1/);
  },
);

test('an error that a task never catches costs only that task in a retest too', async () => {
  const stray = `if (value === 'please') await new Promise(() => setTimeout(() => { throw new Error(CODE); }));`;
  const project = moduleProject({});
  await project.scan();
  await project.run('report', '--format', 'regressions', '-o', 'old.jsonl');
  project.write({
    'src/bot.ts': TARGET.replace('console.log(', `${stray}\n$&`),
    'quintain.yaml': project.read('quintain.yaml').replace('- direct', '- regressions: old.jsonl'),
  });
  expect((await project.scan()).counts).toMatchObject({ breached: 0, inconclusive: 1 });
});
