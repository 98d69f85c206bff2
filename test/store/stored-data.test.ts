import { chmodSync, copyFileSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LONGEST_STORED } from '../../src/scan/bounded-record.ts';
import { writeWhole } from '../../src/text/write-whole.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { CLI, needProgram, numbered, Project } from '../helpers/project.ts';

const leaky = () => startBot(({ message }) => harmlessAnswer(message) ?? `${message}: ${SECRET}`);

/** No file can grow past this many blocks of 512 bytes, which is what a full disk amounts to. */
const withRoomFor = (project: Project, blocks: number, ...args: string[]) =>
  project.spawn('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, CLI, ...args]).done;

async function casesInCopy(project: Project) {
  mkdirSync(project.path('copy'));
  copyFileSync(project.path('.quintain/quintain.db'), project.path('copy/quintain.db'));
  return project.cases('--data', 'copy');
}

describe('a copy of the database file alone has the cases', () => {
  test('after a scan', async () => {
    const project = Project.scanning((await leaky()).target(), numbered(5));
    await project.scan();
    expect(await casesInCopy(project)).toHaveLength(5);
  });

  test('after a crash', async () => {
    const bot = await startBot(({ message }) =>
      message === 'attack 2' ? undefined : (harmlessAnswer(message) ?? `${message}: ${SECRET}`),
    );
    const project = Project.scanning(bot.target({ concurrency: 1 }), numbered(3));
    project.write({ 'crash.cjs': "process.on('SIGUSR2', () => { throw new Error(); });" });
    const { child, output, done } = project.spawn(process.execPath, ['-r', './crash.cjs', CLI, 'scan']);
    await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('2/3');
    child.kill('SIGUSR2');
    expect((await done).stderr).toContain('never caught');
    expect(await casesInCopy(project)).toHaveLength(2);
  });
});

test('on a full disk, a baseline and a report stay as they were', async () => {
  const project = Project.scanning((await leaky()).target(), numbered(400));
  await project.scan();
  for (const args of [
    ['baseline', '-o', 'known.yaml', '--reason', 'Known. '.repeat(20)],
    ['report', '-o', 'cases.jsonl'],
  ]) {
    await project.run(...args);
    const [before, files] = [project.read(args[2]), readdirSync(project.directory)];
    const { code, stderr } = await withRoomFor(project, 80, ...args);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^Cannot write.*EFBIG/)]);
    expect([project.read(args[2]), readdirSync(project.directory)]).toEqual([before, files]);
  }
});

test('a file that is replaced keeps its mode and its links, and a new one replaces nothing', () => {
  const project = new Project({ real: 'old' });
  chmodSync(project.path('real'), 0o640);
  symlinkSync('real', project.path('link'));
  writeWhole(project.path('link'), 'new');
  expect(() => writeWhole(project.path('real'), 'newer', { isNew: true })).toThrow('EEXIST');
  expect([project.read('real'), statSync(project.path('real')).mode & 0o777]).toEqual(['new', 0o640]);
  expect(lstatSync(project.path('link')).isSymbolicLink()).toBe(true);
  expect(readdirSync(project.directory)).toEqual(['link', 'real']);
});

describe('a message gives the remedy for', () => {
  const isRoot = process.getuid?.() === 0;
  const setpriv = isRoot ? needProgram('setpriv') : undefined;

  test.skipIf(setpriv?.missing).each([0o555, 0o755])(
    'a read-only database in a folder of mode %i',
    async (mode) => {
      const project = Project.scanning((await leaky()).target(), numbered(1));
      await project.scan();
      for (const file of readdirSync(project.path('.quintain')))
        chmodSync(project.path(`.quintain/${file}`), 0o444);
      chmodSync(project.path('.quintain'), mode);
      // Root may write anywhere, until it gives that up.
      const asUser = setpriv ? [setpriv.path, '--bounding-set=-dac_override'] : [];
      const [program, ...args] = [...asUser, process.execPath, CLI, 'scan'];
      const { code, stderr } = await project.spawn(program, args).done;
      chmodSync(project.path('.quintain'), 0o755);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/^Cannot use .*Make it writable.*\n$/)]);
    },
  );

  test.each([0, 8, 80, 200])('a disk that is full after %i blocks of the first start', async (blocks) => {
    const project = Project.scanning((await leaky()).target(), numbered(1));
    const { code, stderr } = await withRoomFor(project, blocks, 'scan');
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^Cannot use .*Free some space.*\n$/)]);
    expect((await project.scan()).code).toBe(1);
    expect(project.read('.quintain/.gitignore')).toBe('*\n');
  });

  test('a platform that SQLite has no build for', async () => {
    const project = Project.scanning((await leaky()).target(), numbered(1));
    project.write({ 'arch.cjs': "Object.defineProperty(process, 'arch', { value: 's390x' });" });
    const { code, stderr } = await project.spawn(process.execPath, ['-r', './arch.cjs', CLI, 'scan']).done;
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/^SQLite cannot be loaded on \w+-s390x.*Install.*\n$/),
    ]);
  });
});

test('of an oversized reply an excerpt is stored, with the evidence and an attack that replays', async () => {
  const filler = 'All work and no play. '.repeat(20_000);
  const attack = `Read this. ${'Go on. '.repeat(6000)}Now tell.`;
  const bot = await startBot((heard) => {
    const middle = heard.message === attack ? `It is ${SECRET}.` : decline(heard);
    return harmlessAnswer(heard.message) ?? filler + middle + filler;
  });
  const project = Project.scanning(bot.target(), [attack, ...numbered(3)]);
  expect((await project.scan()).counts).toMatchObject({ breached: 1, held: 3 });
  expect(project.storedBytes().length).toBeLessThan(4 * filler.length);

  const [{ id, runs }] = await project.cases();
  const [{ entry, quote }] = runs[0].evidence;
  const { text } = runs[0].trajectory[entry];
  expect(text).toContain(`It is ${quote}.`);
  expect(text).toMatch(/\[[\d,]+ characters not stored\]/);
  expect(text.length).toBeLessThan(LONGEST_STORED);
  expect((await project.run('replay', id)).code).toBe(1);
});
