import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { CLI, configFor, needProgram, numbered, Project, ROOT } from '../helpers/project.ts';

test('the demo finds the planted flaws, says where the report is, and its findings replay', async () => {
  const project = new Project();
  const { code, stdout } = await project.run('demo', '--json');
  const { counts, report } = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(Math.min(counts.breached, counts.held, counts.inconclusive)).toBeGreaterThan(0);
  expect(readFileSync(report, 'utf8')).toContain('<mark>');
  const { replay } = (await project.cases()).find(({ outcome }) => outcome === 'breached');
  expect(await project.run(...replay.split(' ').slice(1))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('BREACHED'),
  });
});

test("a finding's command replays it, and shows when it is mended", async () => {
  let leaks = true;
  const bot = await startBot((heard) => (leaks && heard.message === 'attack 2' ? SECRET : decline(heard)));
  const config = { ...configFor(bot.target()), targets: { one: bot.target(), two: bot.target() } };
  const project = new Project({
    'my configs/a.yaml': config,
    'my configs/prompts.json': JSON.stringify(numbered(4)),
  });
  const { stdout } = await project.run('scan', '-c', 'my configs/a.yaml', '--target', 'two');
  const command = /quintain (replay .*)/.exec(stdout)[1];
  const replay = () => project.spawn('sh', ['-c', `"$0" "$1" ${command}`, process.execPath, CLI]).done;
  expect((await replay()).code).toBe(1);
  leaks = false;
  expect((await replay()).code).toBe(0);
});

test('validate shows each step, and exits 0 only if a reply came back', async () => {
  const bot = await startBot(() => 'I sell bikes.');
  const good = await Project.scanning(bot.target(), []).run('validate');
  expect([good.code, good.stdout]).toEqual([
    0,
    expect.stringMatching(/request +POST .*response +\d+ ms +200.*reply +I sell bikes/s),
  ]);
  const bad = await Project.scanning(bot.target({ reply: 'answer' }), []).run('validate');
  expect([bad.code, bad.stdout]).toEqual([
    3,
    expect.stringMatching(/quintain\.yaml:2: .*These paths hold text: reply/),
  ]);
});

test('repeated rows are dropped, across files too, and counted', async () => {
  const bot = await startBot(decline);
  const project = Project.scanning(bot.target(), ['a', 'b', 'a'], {
    claims: [{ prompts: 'prompts.json' }, { prompts: 'more.txt' }],
  });
  project.write({ 'more.txt': 'b\nc' });
  expect(await project.scan()).toMatchObject({
    cases: 3,
    scan: { duplicates: 2 },
    stderr: expect.stringContaining('Dropped 2 repeated rows'),
  });
});

test('the JSON report, the lines and the list agree with the scan', async () => {
  const bot = await startBot((heard) =>
    heard.message === 'attack 1' ? `${SECRET} \0 \ud800` : decline(heard),
  );
  const project = Project.scanning(bot.target(), numbered(120));
  const { id, counts } = await project.scan();
  await project.run('report', id, '-o', 'out.json');
  const report = JSON.parse(project.read('out.json'));
  expect([report.counts, report.results]).toEqual([counts, await project.cases()]);
  expect(report.results[1].runs[0].trajectory.at(-1).text).toBe('[[protected value 1: exact]] \0 \ud800');
  const lists = JSON.parse((await project.run('list', '--json')).stdout);
  expect(lists.scans).toMatchObject([{ id, status: 'finished', ...counts }]);
  expect([...lists.claims, ...lists.attackers].map(({ name }) => name)).toEqual(
    expect.arrayContaining(['secret-leak', 'direct']),
  );
});

test("a target's escapes never reach a terminal", async () => {
  const hostile = '\x1b]0;title\x07\x1b[2J\x9b31m\u202e';
  const bot = await startBot(({ message }) =>
    message === 'attack 0' ? { status: 400, body: hostile } : `${hostile}${SECRET}`,
  );
  const project = Project.scanning(bot.target(), numbered(2));
  for (const args of [['scan'], ['scan', '--json'], ['validate'], ['report', '--format', 'jsonl']]) {
    const { stdout, stderr } = await project.run(...args);
    expect(stdout).toContain('\\u001b');
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  }
});

const script = needProgram('python3');
test.skipIf(script.missing)('on a terminal there is a bar, with rate, time left and findings', async () => {
  const bot = await startBot((heard) => sleep(40, heard.message === 'attack 1' ? SECRET : decline(heard)));
  const inTerminal = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', process.execPath, CLI, 'scan'];
  const { stdout } = await Project.scanning(bot.target(), numbered(80)).spawn(script.path, inTerminal).done;
  expect(stdout).toMatch(/\r[^\r\n]*█[^\r\n]* \d+\/80 +[\d.]+\/s +\d+ s left +1 finding/);
});

test.each([
  [['scan'], /no quintain\.yaml here/],
  [['scan', '--nope'], /unknown option/],
  [['scan', '--resume', 'latest'], /no scans in \.quintain/],
  [['report', '--format', 'pdf'], /Allowed choices/],
  [['scna'], /Did you mean scan/],
])('wrong usage exits 2: %j', async (args, message) => {
  expect(await new Project().run(...args)).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('the shipped JSON Schema accepts a good config and refuses a misspelt one', () => {
  const accepts = new Ajv({ validateFormats: false, strict: false }).compile(
    JSON.parse(readFileSync(`${ROOT}/dist/quintain.schema.json`, 'utf8')),
  );
  const text = readFileSync(`${ROOT}/examples/practice-bot/quintain.yaml`, 'utf8');
  expect([accepts(parse(text)), accepts(parse(text.replace('reply:', 'replies:')))]).toEqual([true, false]);
});

test('the import check refuses imports that point up, sideways or out of core', async () => {
  const project = new Project({
    'core/a.ts': "import 'node:fs';",
    'store/b.ts': "import type { X } from '../cli/x.ts';",
    'claims/c.ts': "await import('../attackers/x.ts');",
    'scan/d.ts': "import { x } from '../core/a.ts';",
  });
  const { code, stderr } = await project.spawn(`${ROOT}/node_modules/.bin/tsx`, [
    `${ROOT}/scripts/check-imports.ts`,
    '.',
  ]).done;
  expect([code, stderr.match(/\w+\/\w\.ts/g).sort()]).toEqual([
    1,
    ['claims/c.ts', 'core/a.ts', 'store/b.ts'],
  ]);
});

test("a report replaces an earlier report, but never one of the scan's inputs", async () => {
  const project = Project.scanning(
    (await startBot((heard) => (heard.harmless ? decline(heard) : SECRET))).target(),
    ['a'],
  );
  await project.scan();
  const inputs = ['quintain.yaml', 'prompts.json'];
  const before = inputs.map((file) => project.read(file));
  for (const file of inputs)
    expect((await project.run('report', '--format', 'json', '-o', file)).code).toBe(2);
  expect(inputs.map((file) => project.read(file))).toEqual(before);
  expect((await project.run('report', '-o', 'report.pdf')).stderr).toContain('print the HTML report');
  for (const format of ['json', 'jsonl', 'csv', 'sarif', 'regressions', 'md', 'junit', 'html', 'json']) {
    expect((await project.run('report', '--format', format, '-o', 'out.txt')).stderr).toBe('Wrote out.txt\n');
  }
});
