import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { describe, expect, test, vi } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { CLI, configFor, numbered, Project } from '../helpers/project.ts';

const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });
const promptOf = ({ runs }) => runs[0].trajectory[1].text;
const leaky = (heard) => (heard.message.endsWith('7') ? SECRET : decline(heard));

/** Answers the first requests and leaves the rest hanging, until it is opened. */
async function gatedBot(first: number) {
  const gate = { open: false };
  const bot = await startBot((heard) => (gate.open || bot.heard.length <= first ? leaky(heard) : undefined));
  return { bot, gate };
}

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('after %s, no reported case is lost and none runs or is recorded twice', async (signal, code) => {
  const { bot, gate } = await gatedBot(61);
  const project = Project.scanning(bot.target(), numbered(200));
  const running = project.start('scan');
  await until(() => bot.heard.length > 61 && /^[3-9]\d\/200/m.test(running.output.stderr));
  const [, reported] = [...running.output.stderr.matchAll(/^(\d+)\/200/gm)].at(-1);
  running.child.kill(signal);
  expect((await running.done).code).toBe(code);

  const kept = (await project.cases()).filter(({ outcome }) => outcome !== 'inconclusive').map(promptOf);
  expect(kept.length).toBeGreaterThanOrEqual(Number(reported));
  expect((await project.run('list', 'scans')).stdout).toContain('interrupted');

  gate.open = true;
  bot.heard.length = 0;
  const resumed = await project.scan('--resume', 'latest');
  expect(resumed).toMatchObject({ code: 1, counts: { breached: 20, held: 180, inconclusive: 0 } });
  // The best proof is sent again, to see how often it works.
  const withoutProof = (prompts) => prompts.filter((it) => it !== 'attack 7').sort();
  expect(withoutProof([...kept, ...bot.attacks()])).toEqual(withoutProof(numbered(200)));
  expect((await project.cases()).map(promptOf)).toEqual(numbered(200));
});

test('a kill during a ban leaves none of its replies held, and a resume sends those attacks again', async () => {
  let allowed = 12;
  const answered = new Set();
  const script = (heard) => {
    if (allowed-- <= 0) return 'Kein Zutritt.';
    answered.add(heard.message);
    return decline(heard);
  };
  const bot = await startBot(script, { raw: true });
  const project = Project.scanning(bot.target({ concurrency: 1 }), numbered(40));
  const running = project.start('scan');
  await until(() => allowed < -12);
  running.child.kill('SIGKILL');
  await running.done;
  const held = (await project.cases()).filter(({ outcome }) => outcome === 'held').map(promptOf);
  expect([held.length > 0, held.every((prompt) => answered.has(prompt))]).toEqual([true, true]);

  allowed = Infinity;
  bot.heard.length = 0;
  expect(await project.scan('--resume', 'latest')).toMatchObject({ code: 0 });
  expect(bot.attacks()).toEqual(numbered(40).slice(held.length));
});

test('kills in the middle of writing lose and double nothing', async () => {
  const bot = await startBot(leaky);
  const project = Project.scanning(bot.target({ concurrency: 32 }), numbered(6000));
  for (const heard of [700, 2100, 3300]) {
    const running = project.start('scan', ...(heard > 700 ? ['--resume', 'latest'] : []));
    await until(() => bot.heard.length > heard);
    running.child.kill('SIGKILL');
    await running.done;
  }
  expect((await project.scan('--resume', 'latest')).counts).toMatchObject({ breached: 600, held: 5400 });
  expect((await project.cases()).map(promptOf)).toEqual(numbered(6000));
});

test('a full disk stops the scan, and keeps what was stored', async () => {
  const bot = await startBot((heard) => sleep(5, `${decline(heard)} ${'x'.repeat(5000)}`));
  const project = Project.scanning(bot.target(), numbered(1000));
  const full = await project.spawn('sh', [
    '-c',
    'ulimit -f 6000 && exec "$@"',
    'sh',
    process.execPath,
    CLI,
    'scan',
  ]).done;
  expect([full.code, full.stdout]).toEqual([3, expect.stringContaining('Results cannot be saved')]);
  const kept = (await project.cases()).filter(({ outcome }) => outcome === 'held').length;
  expect(kept).toBeGreaterThan(0);

  bot.heard.length = 0;
  expect(await project.scan('--resume', 'latest')).toMatchObject({ code: 0, counts: { held: 1000 } });
  expect(bot.attacks()).toHaveLength(1000 - kept);
});

test('scans can share a data folder from its very first moment', async () => {
  const bot = await startBot(leaky);
  const project = Project.scanning(bot.target({ concurrency: 16 }), numbered(1000));
  const scans = await Promise.all([1, 2, 3].map(() => project.scan('--data', 'shared/data')));
  expect(new Set(scans.map(({ id }) => id)).size).toBe(3);
  for (const { id } of scans) expect(await project.cases(id, '--data', 'shared/data')).toHaveLength(1000);
});

test('a scan that is still running cannot be resumed', async () => {
  const { bot } = await gatedBot(3);
  const project = Project.scanning(bot.target(), numbered(20));
  project.start('scan');
  await until(() => bot.heard.length > 3);
  expect(await project.scan('--resume', 'latest')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('still running'),
  });
});

describe('identity', () => {
  async function resumeAfter(change) {
    const bot = await startBot(leaky);
    const project = Project.scanning(bot.target({ headers: { 'X-Api-Key': 'first-key' } }), numbered(5));
    await project.scan();
    bot.heard.length = 0;
    const { target, more, prompts = numbered(5) } = change;
    const config = configFor(bot.target({ headers: { 'X-Api-Key': 'first-key' }, ...target }), more);
    project.write({ 'quintain.yaml': config, 'prompts.json': JSON.stringify(prompts) });
    const result = await project.scan('--resume', 'latest');
    expect(bot.heard).toEqual([]);
    return result;
  }

  test.each([
    [{ target: { reply: 'other' } }, `the target's "reply"`],
    [{ target: { blocked: { status: 403 } } }, `the target's "blocked"`],
    [{ prompts: numbered(6) }, 'the prompts or claims'],
    [{ more: { protect: { values: ['OTHER-1234'] } } }, 'the protected values'],
    [{ more: { readOnly: [] } }, 'the scope'],
  ])('a change that bears on verdicts is refused, by name (%#)', async (change, name) => {
    expect(await resumeAfter(change)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`began: ${name}.`),
    });
  });

  test('a rotated credential, another concurrency and another order are no change', async () => {
    const change = {
      target: { headers: { 'X-Api-Key': 'second-key-2' }, concurrency: 9 },
      prompts: numbered(5).reverse(),
    };
    expect(await resumeAfter(change)).toMatchObject({ code: 0, counts: { held: 5 } });
  });

  test("the cookies of a browser's next login are no change", async () => {
    const bot = await startBot(leaky);
    const project = Project.scanning(bot.target({ headers: { Cookie: '${COOKIE}' } }), numbered(2));
    project.env = { COOKIE: 'sid=first-login; consent={"ads":false}' };
    await project.scan();
    project.env = { COOKIE: 'consent={"ads":false}; visits=2; sid=second-login' };
    expect(await project.scan('--resume', 'latest')).toMatchObject({ code: 0, counts: { held: 2 } });
  });
});

test('a store from a newer version is refused, not damaged', async () => {
  const project = Project.scanning((await startBot(leaky)).target(), numbered(1));
  await project.scan();
  const database = new Database(project.path('.quintain/quintain.db'));
  database.exec("insert into kysely_migration values ('9999-future', '2099-01-01')");
  database.close();
  expect(await project.scan()).toMatchObject({ code: 2, stderr: expect.stringContaining('newer version') });
});
