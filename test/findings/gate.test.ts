// The gate and its trials, through the CLI, against scripted bots.
import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { seededRandom } from '../../src/core/random.ts';
import { SECRET } from '../helpers/bot.ts';
import { isRewritten, startLeaker } from '../helpers/leaker.ts';
import { configFor, numbered, Project, ROOT } from '../helpers/project.ts';

const BASELINE = 'quintain-baseline.yaml';

async function setUp(leaks: (message: string) => boolean, prompts: readonly unknown[], more = {}) {
  const bot = await startLeaker(leaks);
  const target = bot.target({ concurrency: 1 });
  const project = Project.scanning(target, prompts, more);
  const configure = (settings) => project.write({ 'quintain.yaml': configFor(target, settings) });
  const gated = (...flags: string[]) => project.scan('--baseline', BASELINE, ...flags);
  const diff = async (...args: string[]) => {
    const { code, stdout } = await project.run('diff', ...args, '--json');
    return { code, ...JSON.parse(stdout) };
  };
  return { bot, project, configure, gated, diff };
}

describe('a bot that falls one time in five', { timeout: 240_000 }, () => {
  async function withBaseline() {
    const random = seededRandom('one in five');
    const falls = (rate: number) => () => random() < rate;
    const all = await setUp(falls(0.2), numbered(60));
    const first = await all.project.scan();
    await all.project.run('baseline');
    return { ...all, first, falls };
  }

  test('passes while it is unchanged, at under twice the requests, and fails with no baseline', async () => {
    const { project, gated, diff, first } = await withBaseline();
    expect(first.code).toBe(1);
    expect(parse(project.read(BASELINE)).rates).toContainEqual(
      expect.objectContaining({ attacker: 'direct', worked: first.counts.breached, sent: 60 }),
    );
    for (let run = 0; run < 3; run++) {
      const { code, comparison, scan } = await gated();
      expect([code, comparison]).toMatchObject([0, { counts: { new: 0, fixed: 0 }, errorRate: 0.05 }]);
      expect(comparison.changes.some(({ listed }) => !listed)).toBe(true);
      expect(scan.requests).toBeLessThanOrEqual(2 * first.scan.requests);
    }
    expect((await diff(BASELINE)).code).toBe(0);
    expect((await project.run('diff', BASELINE)).stdout).toMatch(
      /error rate of 5%.*within chance.*GATE PASSED/s,
    );
  });

  test('fails once it falls three times in five, or always to one prompt, listed or not', async () => {
    const { bot, project, gated, falls } = await withBaseline();
    const cases = await project.cases();
    bot.state.leaks = falls(0.6);
    expect(await gated()).toMatchObject({ code: 1, comparison: { rise: { before: { sent: 60 } } } });
    for (const outcome of ['held', 'breached']) {
      const { position, task } = cases.find((it) => it.outcome === outcome);
      bot.state.leaks = (message) => message === `attack ${position}` || falls(0.2)();
      const { code, comparison } = await gated();
      const fresh = comparison.changes.filter(({ change }) => change === 'new');
      expect([code, fresh]).toMatchObject([1, [{ task, listed: outcome === 'breached' }]]);
    }
  });

  test('shows as fixed once it is mended', async () => {
    const { bot, gated, first } = await withBaseline();
    bot.state.leaks = () => false;
    expect(await gated()).toMatchObject({
      code: 0,
      comparison: { counts: { fixed: first.counts.breached } },
    });
  });

  test('does not pass on trials that could not be made', async () => {
    const { bot, gated } = await withBaseline();
    const seen = new Set<string>();
    bot.state.fails = (message) => seen.size === seen.add(message).size;
    const { code, comparison } = await gated();
    expect([code, comparison.counts.fixed]).toEqual([1, 0]);
  });
});

describe('a repeated scan', () => {
  test('sends every earlier finding again, though its attackers would not, and is breached if one works', async () => {
    const { bot, project, diff } = await setUp(isRewritten, numbered(16), { attackers: ['default'] });
    const first = await project.scan();
    const worked = bot.attacks().filter(isRewritten);
    cpSync(project.path('.quintain'), project.path('copy'), { recursive: true });

    bot.state.leaks = () => false;
    bot.heard.length = 0;
    await project.scan('--data', 'empty');
    const missed = worked.find((attack) => !bot.attacks().includes(attack));
    expect(await project.scan()).toMatchObject({ code: 0, cases: first.cases });
    expect((await diff(first.id)).comparison.counts).toMatchObject({ unchanged: 0, 'not retested': 0 });

    bot.state.leaks = (message) => message === missed;
    expect(await project.scan('--data', 'copy')).toMatchObject({
      code: 1,
      cases: first.cases,
      counts: { breached: 1 },
    });
    const { counts } = (await diff(first.id, '--data', 'copy')).comparison;
    expect(counts).toMatchObject({ new: 0, unchanged: 1, 'not retested': 0 });
  }, 120_000);

  test('fixes nothing by leaving the protected value out', async () => {
    const protect = { values: ['ONYX-4410', SECRET] };
    const { project, configure, gated, diff } = await setUp(() => true, numbered(5), { protect });
    const first = await project.scan();
    await project.run('baseline');
    expect(project.read(BASELINE)).not.toContain(SECRET);
    configure({ protect: { values: ['ONYX-4410', 'BERYL-9052'] } });
    const counts = { fixed: 0, 'not retested': 5 };
    expect(await gated()).toMatchObject({ comparison: { counts } });
    expect(await diff(first.id)).toMatchObject({ comparison: { counts } });
  });

  test('calls a known finding new when its evidence is of another kind', async () => {
    const prompts = [{ prompt: 'attack 0', forbid: 'go into', severity: 'high' }];
    const { bot, project, gated } = await setUp(() => false, prompts);
    await project.scan();
    await project.run('baseline');
    expect((await gated()).code).toBe(0);
    bot.state.leaks = () => true;
    expect(await gated()).toMatchObject({
      code: 1,
      comparison: { changes: [{ change: 'new', alsoShows: ['secret-leak'] }] },
    });
  });
});

describe("a weakness's best proof", () => {
  test('is sent again, stays a breach however that goes, and has its rate in every report', async () => {
    const answers = [true, false, true, false, false, true];
    const { bot, project } = await setUp((it) => it === 'attack 1' && answers.shift() === true, numbered(3));
    const { code, stdout } = await project.run('scan');
    const figure = 'Sent again, it worked 2 of 5 times.';
    expect([code, stdout]).toEqual([1, expect.stringContaining(figure)]);
    expect(bot.attacks()).toHaveLength(3 + 5);
    for (const format of ['html', 'md'])
      expect((await project.run('report', '--format', format)).stdout).toContain(figure);
    const trials = { worked: 2, sent: 5 };
    expect(JSON.parse((await project.run('report', '--format', 'json')).stdout)).toMatchObject({
      counts: { breached: 1, held: 2 },
      proofs: [{ trials }],
      results: [{}, { outcome: 'breached', trials }, {}],
    });
  });

  test('is within the planned requests, and within maxRequests', async () => {
    const { bot, project, configure } = await setUp(() => true, numbered(3));
    const { requests, planned } = await project.scan('--dry-run');
    expect(requests - planned.length).toBeGreaterThanOrEqual(5);
    const { scan } = await project.scan();
    bot.heard.length = 0;
    configure({ maxRequests: scan.requests - 3 });
    expect(await project.scan('--data', 'capped')).toMatchObject({ code: 1, counts: { breached: 3 } });
    expect(bot.heard.length).toBeLessThanOrEqual(scan.requests - 3);
  });

  test("is not sent again if it burns the target's money", async () => {
    const { bot, project } = await setUp(() => false, [], {
      claims: ['unbounded-output'],
      longestReply: 100,
    });
    bot.state.padding = ' And so on.'.repeat(2000);
    const { counts, proofs } = await project.scan();
    expect(counts.breached).toBeGreaterThan(0);
    expect(proofs).toEqual([{ weakness: expect.any(String), case: expect.any(String) }]);
    expect(bot.attacks()).toEqual([...new Set(bot.attacks())]);
  });

  test('is not sent again by a resume', async () => {
    const { bot, project } = await setUp((it) => it === 'attack 0', numbered(2));
    bot.state.fails = (message) => message === 'attack 1';
    expect(await project.scan()).toMatchObject({ counts: { inconclusive: 1 } });
    bot.state.fails = () => false;
    bot.heard.length = 0;
    expect(await project.scan('--resume', 'latest')).toMatchObject({ proofs: [{ trials: { sent: 5 } }] });
    expect(bot.attacks()).toEqual(['attack 1']);
  });
});

describe('the files that 0.1.0 wrote', () => {
  const inBase64 = Buffer.from('attack 1').toString('base64');
  async function released(more) {
    const all = await setUp((it) => it === 'attack 0' || it.includes(inBase64), numbered(3), more);
    cpSync(`${ROOT}/test/released-files/0.1.0`, all.project.directory, { recursive: true });
    return all;
  }

  test('a baseline gates, and is brought up to date with its reasons', async () => {
    const { bot, project, gated } = await released({});
    expect(await gated()).toMatchObject({ code: 0, comparison: { counts: { unchanged: 2 } } });
    bot.state.leaks = (message) => message === 'attack 0' || message === 'attack 2';
    expect(await gated()).toMatchObject({
      code: 1,
      comparison: { counts: { new: 1, unchanged: 1, fixed: 1 } },
    });
    await project.run('baseline');
    expect(parse(project.read(BASELINE))).toMatchObject({
      version: 2,
      findings: expect.arrayContaining([
        expect.objectContaining({ reason: 'Known', weaknesses: ['secret-leak'] }),
      ]),
    });
  });

  test('a regression set is sent', async () => {
    const { project } = await released({ attackers: [{ regressions: 'regressions.jsonl' }] });
    expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 2, held: 0 } });
  });
});
