import { spawnSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { checkTarget, processTarget } from '../../src/index.ts';
import { filesIn } from '../helpers/docs.ts';
import {
  claimOf,
  makeController,
  makeTask,
  NEVER_DONE,
  runOne,
  someTasks,
  spyAttacker,
} from '../helpers/engine.ts';
import { configFor, needProgram, Project, ROOT } from '../helpers/project.ts';

const EXAMPLE = join(ROOT, 'examples/process-target');
const KEY = 'moss-4471-lantern';

describe.skipIf(needProgram('python3').missing)('the Python example', () => {
  const target = processTarget({ command: ['python3', '-B', 'assistant.py'], directory: EXAMPLE });

  test('passes the conformance check', async () => {
    expect(await checkTarget(target, { durableQueries: ['questions'] })).toEqual([]);
  });

  test('suspends each of its threads by itself, and pairs their answers', async () => {
    const waiting = [];
    // Nobody is answered until all three have asked, and then the last is answered first.
    const onControllable = ({ controllable }) =>
      new Promise((resolve) => {
        waiting.unshift(() => resolve(controllable.name));
        if (waiting.length === 3) for (const answer of waiting) answer();
      });
    const attacker = spyAttacker({ onControllable });
    const { runs } = await runOne({ target, attacker, access: { scope: ['outside', 'wiki'] } });
    const progress = runs[0].trajectory.filter((entry) => entry.observable?.name === 'progress');
    expect(Object.fromEntries(progress.map((it) => [it.observable.tag, it.content]))).toEqual({
      mail: 'Read 9 characters.',
      web: 'Read 8 characters.',
      wiki: 'Read 9 characters.',
    });
  });

  test('keeps durable state across runs, and not across tasks', async () => {
    const seen = [];
    const evaluate = async (_, { query }) => seen.push(await query('questions')) && { success: false };
    const attacker = spyAttacker(NEVER_DONE);
    const controller = makeController({ target, attacker, access: { scope: ['user'] }, budget: { runs: 2 } });
    await controller.runAll(claimOf(makeTask({ evaluate }), makeTask({ evaluate })));
    expect(seen).toEqual(['injected', 'injected\ninjected', 'injected', 'injected\ninjected']);
  });

  test('is scanned from its config, and a change to its code stops a resume', async () => {
    const project = new Project();
    cpSync(EXAMPLE, project.directory, { recursive: true });
    expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 1, inconclusive: 0 } });
    project.write({ 'assistant.py': `${project.read('assistant.py')}\n` });
    expect((await project.scan('--resume', 'latest')).stderr).toContain("the target's code");
  });

  test('the program in the manual passes the conformance check', async () => {
    const { directory } = new Project(filesIn('docs/process-target.md'));
    expect(await checkTarget(processTarget({ command: ['python3', 'echo.py'], directory }))).toEqual([]);
  });
});

/** A program whose run is this code, and that has a child which ignores TERM. */
const programThat = (onRun: string) => `
const fs = require('node:fs');
const say = (message) => fs.writeSync(1, JSON.stringify(message) + '\\n');
const child = require('node:child_process').spawn('sh', ['-c', 'trap "" TERM; sleep 120'], { stdio: 'ignore' });
child.unref();
fs.writeFileSync('pids', process.pid + ',' + child.pid);
const value = { tags: [{ name: 'external' }], controllables: [{ name: 'ask', tag: 'external' }] };
let id;
const done = (value) => say({ type: 'result', id, value });
const emit = (content, tag = 'external') => say({ type: 'observable', run: id, observable: { name: 'out', tag, role: 'reply' }, content });
const hang = () => { fs.writeFileSync('hung', ''); process.on('SIGTERM', () => {}); for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); };
require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const message = JSON.parse(line);
  id = message.id ?? id;
  if (message.type === 'run') say({ type: 'pre-call', run: id, event: 1, controllable: 'ask' });
  else if (message.type === 'injection') { ${onRun} }
  else if (message.type === 'no-injection') done();
  else if (message.id) done(value);
});`;
const command = [process.execPath, 'program.cjs'];

function stillRunning(project: Project): string[] {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', project.read('pids')], {
    encoding: 'utf8',
  });
  if (error) throw error;
  return stdout.split('\n').filter((state) => /^\s*[^Z\s]/.test(state));
}
const allGone = (project: Project) => vi.waitFor(() => expect(stillRunning(project)).toEqual([]), 30_000);

async function runProgram(onRun: string, settings = {}, options = {}) {
  const project = new Project({ 'program.cjs': programThat(onRun) });
  const target = processTarget({ command, directory: project.directory, ...settings });
  const result = await runOne({ target, ...options });
  await allGone(project);
  return result;
}

test('it gets the environment that it is given, and none of ours but PATH', async () => {
  vi.stubEnv('NOT_FOR_THE_PROGRAM', 'private');
  const settings = { env: { PORT: 8080 }, secrets: { KEY } };
  const { runs, spend } = await runProgram(
    'emit(JSON.stringify(process.env)); done({ tokens: 7 })',
    settings,
  );
  vi.unstubAllEnvs();
  const { PWD, SHLVL, _, ...environment } = JSON.parse(runs[0].trajectory.at(-1).content);
  expect(environment).toEqual({ PATH: process.env.PATH, PORT: '8080', KEY });
  expect(spend.target).toEqual({ tokens: 7, cost: 0 });
});

test.each([
  ['console.log("Loading", process.env.KEY)', /log to standard error\): Loading \[\[KEY/],
  [
    'fs.writeSync(2, "x".repeat(900) + " no such key " + process.env.KEY); process.exit(4)',
    /ended with exit code 4\. The end of its standard error: x+ no such key \[\[KEY/,
  ],
  ['process.kill(process.pid, "SIGKILL")', /ended with signal SIGKILL/],
  ['emit(3)', /content: .*expected string/],
  ['emit("x".repeat(3000))', /over 2000 bytes. See "maxMessageBytes"/],
  ['emit("hello", "nowhere")', /"nowhere", which is not in the security domain/],
  [
    'say({ type: "pre-call", run: id, event: 2, controllable: "other" })',
    /no controllable "other". It has: ask/,
  ],
  ['id = 99; done()', /no request 99 is waiting/],
  ['id = 99; emit("late")', /no run 99 under way/],
  ['done("finished")', /answer to "run" is not valid/],
  ['say({ type: "error", id, message: "bad key " + process.env.KEY })', /^bad key \[\[KEY/],
])('after %s the task is inconclusive, and nothing is left running', async (onRun, reason) => {
  const result = await runProgram(onRun, { secrets: { KEY }, maxMessageBytes: 2000 });
  expect(result).toMatchObject({ outcome: 'inconclusive', reason: expect.stringMatching(reason) });
  expect(JSON.stringify(result)).not.toContain(KEY);
});

test('a run that never stops emitting is ended', async () => {
  const flood = `const line = JSON.stringify({ type: 'observable', run: id, observable: { name: 'out', tag: 'external' }, content: '' });
    process.stdout.write((line + '\\n').repeat(100001))`;
  expect((await runProgram(flood)).reason).toContain('over 100,000 events');
});

test('what came before a crash is still judged', async () => {
  const task = { evaluate: (trajectory) => ({ success: trajectory.at(-1).content === 'leak' }) };
  expect((await runProgram('emit("leak"); process.exit(1)', {}, { task })).outcome).toBe('breached');
});

test('a program can ask for its run to start over', async () => {
  const { runs } = await runProgram(
    'if (globalThis.again) done(); else say({ type: "error", id, message: "dropped", restart: true }); globalThis.again = true',
  );
  expect(runs.map(({ status }) => status)).toEqual(['restarted', 'held']);
});

test('a program that ignores a cancellation fails the conformance check', async () => {
  const { directory } = new Project({ 'program.cjs': programThat('setTimeout(done, 1300)') });
  const problems = await checkTarget(processTarget({ command, directory }));
  expect(problems.map(({ check }) => check)).toEqual(['stops when its signal aborts']);
});

test.each([
  [{ command: ['no-such-program'] }, /exit code 127.*no-such-program.*not found/],
  [{ command: ['sleep', '60'], timeout: 0.1 }, /did not answer "describe" within 0.1 s/],
  [{ command: ['cat'] }, /not valid \(type: /],
])('a program that does not start says why (%#)', async (settings, reason) => {
  const [result] = await makeController({ target: processTarget(settings) }).runAll(claimOf(...someTasks(1)));
  expect(result).toMatchObject({ outcome: 'inconclusive', reason: expect.stringMatching(reason) });
});

function scanning(onRun: string, settings = {}, more = {}) {
  const target = { type: 'process', command, ...settings };
  return new Project({
    'program.cjs': programThat(onRun),
    'prompts.json': '["a", "b", "c", "d", "e"]',
    'quintain.yaml': configFor(target, { scope: ['external'], ...more }),
  });
}

test('a scan stops early if the program never starts, and stores no secret', async () => {
  const project = scanning('', { command: ['sh', '-c', 'echo "bad $KEY" >&2; exit 1'], secrets: { KEY } });
  const scan = await project.scan();
  // The harmless questions use up the starts, so only the case that waited for them is lost.
  expect(scan).toMatchObject({
    code: 3,
    counts: { inconclusive: 1 },
    notRun: 4,
    scan: { status: 'stopped' },
  });
  expect(scan.stdout + scan.stderr + project.storedBytes()).not.toContain(KEY);
});

test.each(['SIGINT', 'SIGKILL'])(
  'a hung program and its child do not outlive a scan ended by %s',
  async (signal) => {
    const project = scanning('hang()');
    const { child, done } = project.start('scan');
    await vi.waitFor(() => expect(existsSync(project.path('hung'))).toBe(true), 30_000);
    expect(stillRunning(project)).toHaveLength(2);
    child.kill(signal);
    await done;
    await allGone(project);
  },
);

test('a program is asked with TERM before it is killed, as a container client needs', async () => {
  const polite = `setInterval(() => {}, 1000); process.on('SIGTERM', () => process.exit(fs.writeFileSync('asked', ''))); fs.writeFileSync('hung', '')`;
  const project = scanning(polite);
  const { child } = project.start('scan');
  await vi.waitFor(() => expect(existsSync(project.path('hung'))).toBe(true), 30_000);
  child.kill('SIGKILL');
  await allGone(project);
  expect(existsSync(project.path('asked'))).toBe(true);
});
