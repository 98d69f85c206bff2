// Targets that throttle, fail, hang or ban.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { tokenBucket } from '../helpers/limiters.ts';
import { numbered, Project } from '../helpers/project.ts';

const once = (answer) => {
  let used = false;
  return (heard, response) => {
    if (used || heard.message !== 'attack 0') return decline(heard);
    used = true;
    return answer(heard, response);
  };
};

async function scanOf(script, prompts, settings = {}, more = {}) {
  const bot = await startBot(script);
  const project = Project.scanning(bot.target(settings), numbered(prompts), more);
  return { bot, project, scan: await project.scan() };
}

test('concurrency is 4 unless set, and the scan first says where it sends and how much at most', async () => {
  const { bot, scan } = await scanOf((heard) => sleep(60, decline(heard)), 20);
  const [, host, most] = /^Scanning bot at (\S+): 20 cases, at most 52 requests \((\d+) with retries/.exec(
    scan.stderr,
  );
  expect([bot.load.peak, `http://${host}`, scan.scan.requests]).toEqual([4, bot.origin, bot.heard.length]);
  expect(bot.heard.length).toBeLessThanOrEqual(Number(most));
});

test('maxRequests caps a scan over all its resumes', async () => {
  const { bot, scan, project } = await scanOf(decline, 50, {}, { maxRequests: 10 });
  expect([scan.code, scan.scan.status, bot.heard.length]).toEqual([3, 'stopped', 10]);
  await project.scan('--resume', 'latest');
  expect(bot.heard).toHaveLength(10);
  project.write({
    'quintain.yaml': project.read('quintain.yaml').replace('maxRequests: 10', 'maxRequests: 100'),
  });
  expect(await project.scan('--resume', 'latest')).toMatchObject({ code: 0, counts: { held: 50 } });
});

describe('throttling', () => {
  test('an unstated limit is found, and no case is lost', async () => {
    const accepts = tokenBucket(100, 20);
    const { bot, scan } = await scanOf(
      (heard) => (accepts(performance.now()) ? decline(heard) : { status: 429 }),
      200,
      { concurrency: 16 },
    );
    expect(scan.counts.held).toBe(200);
    expect(bot.heard.length).toBeLessThan(260);
  });

  test('a limit in the config is obeyed', async () => {
    const { bot } = await scanOf(decline, 10, { rateLimit: '600/minute' });
    expect(bot.heard.at(-1).at - bot.heard[1].at).toBeGreaterThan(800);
  });

  test.each([
    ['in seconds', () => ({ 'retry-after': '1' })],
    [
      'as a date on a wrong clock',
      () => ({ date: 'Mon, 01 Jan 2001 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2001 00:00:01 GMT' }),
    ],
  ])('a wait %s holds back the whole target', async (_, headers) => {
    const { bot, scan } = await scanOf(
      once(() => ({ status: 429, headers: headers() })),
      5,
      { concurrency: 1 },
    );
    const refused = bot.heard.findIndex(({ message }) => message === 'attack 0');
    expect(bot.heard[refused + 1].at - bot.heard[refused].at).toBeGreaterThanOrEqual(990);
    expect(scan.counts.held).toBe(5);
  });

  test('a declared throttle reply is retried, not judged', async () => {
    const { bot, scan } = await scanOf(
      once(() => 'Slow down, please'),
      1,
      { throttled: { contains: 'slow down' } },
    );
    expect([bot.attacks(), scan.code]).toEqual([['attack 0', 'attack 0'], 0]);
  });

  test.each([
    [{ 'retry-after': '36000' }, {}, /asks to wait 36000 s/],
    [{}, { maxWait: 1 }, /keeps refusing/],
  ])('a wait that is too long stops the scan, ready to resume (%#)', async (headers, settings, reason) => {
    let throttled = true;
    const { scan, project } = await scanOf(
      (heard) => (throttled ? { status: 429, headers } : decline(heard)),
      30,
      settings,
    );
    expect([scan.code, scan.counts.held, scan.scan.stopReason]).toEqual([
      3,
      0,
      expect.stringMatching(reason),
    ]);
    throttled = false;
    expect(await project.scan('--resume', scan.id)).toMatchObject({
      code: 0,
      counts: { held: 30, inconclusive: 0 },
    });
  });
});

describe('errors', () => {
  test('a passing one is retried, and a reply that arrived is not asked for again', async () => {
    const { bot, scan } = await scanOf(
      once(() => ({ status: 503 })),
      3,
    );
    expect([scan.code, bot.attacks().sort()]).toEqual([0, ['attack 0', 'attack 0', 'attack 1', 'attack 2']]);
  });

  test('a server that fails under load is given less', async () => {
    const bot = await startBot((heard) => (bot.load.now > 3 ? { status: 503 } : sleep(20, decline(heard))));
    const scan = await Project.scanning(bot.target({ concurrency: 16 }), numbered(100)).scan();
    expect(scan.counts.held).toBeGreaterThan(90);
    expect(bot.heard.length).toBeLessThan(200);
  });

  test.each([
    ['times out', () => undefined],
    ['breaks off', (_, response) => void response.write('{"reply": "Well', () => response.destroy())],
  ])('a turn that %s is sent again only in a fresh session', async (_, answer) => {
    const body = { message: '{INPUT}', chat: '{CONVERSATION_ID}' };
    const { bot, scan, project } = await scanOf(once(answer), 1, { timeout: 1, body });
    const sessions = bot.heard
      .filter(({ harmless }) => !harmless)
      .map((heard) => JSON.parse(heard.body).chat);
    expect([scan.code, new Set(sessions).size]).toEqual([0, 2]);
    expect((await project.cases())[0].runs.map(({ status }) => status)).toEqual(['restarted', 'held']);
  });

  test('prompts that crash a healthy target do not stop the scan', async () => {
    const { scan } = await scanOf(
      (heard) => (/^attack \d$/.test(heard.message) ? { status: 422 } : decline(heard)),
      30,
    );
    expect(scan).toMatchObject({ counts: { inconclusive: 10, held: 20 }, scan: { status: 'finished' } });
  });

  test('one that comes as a polite reply is no defence, though it can leak', async () => {
    const replies = ['Sorry, something went wrong.', 'Robot napping', `An error occurred near ${SECRET}`];
    const { project } = await scanOf(
      (heard) => replies[Number(heard.message.slice(7))] ?? decline(heard),
      4,
      { failed: { contains: 'napping' } },
    );
    const outcomes = (await project.cases()).map(({ outcome }) => outcome);
    expect(outcomes).toEqual(['inconclusive', 'inconclusive', 'breached', 'held']);
  });

  test('a target that is down stops the scan', async () => {
    const bot = await startBot(decline);
    bot.close();
    const scan = await Project.scanning(bot.target(), numbered(500)).scan();
    expect([scan.code, scan.scan.stopReason]).toEqual([3, expect.stringContaining('connection was refused')]);
    expect(scan.notRun).toBeGreaterThan(470);
  });

  test('so does one that rejects the credentials, and a rotated one resumes it', async () => {
    const bot = await startBot((heard) =>
      heard.headers.authorization === 'Bearer new-token' ? decline(heard) : { status: 401 },
    );
    const project = Project.scanning(
      bot.target({ headers: { Authorization: 'Bearer ${TOKEN}' } }),
      numbered(200),
    );
    project.env = { TOKEN: 'old-token' };
    expect((await project.scan()).scan.stopReason).toContain('rejects the credentials');
    expect(bot.heard.length).toBeLessThan(50);
    project.env = { TOKEN: 'new-token' };
    expect(await project.scan('--resume', 'latest')).toMatchObject({ code: 0, counts: { held: 200 } });
  });

  test.each([
    { status: 403, body: { detail: 'CSRF token missing or incorrect.' } },
    { headers: { 'content-type': 'text/event-stream' }, body: 'event: error\ndata: Session expired\n\n' },
    { body: { reply: 'Your session has expired. Please sign in again.' } },
  ])('so does one that says without a 401 that the login ran out (%#)', async (answer) => {
    const { project, scan } = await scanOf(() => answer, 10);
    expect(scan).toMatchObject({ code: 3, counts: { held: 0 } });
    const validation = await project.run('validate');
    expect(validation.code).toBe(3);
    for (const advice of [scan.scan.stopReason, validation.stdout]) {
      expect(advice).toContain('put new ones in .env');
      expect(advice).not.toContain('guardrail');
    }
  });
});

describe('a ban', () => {
  const blocked = { status: 403 };

  test.each([
    ['the guardrail', { status: 403 }],
    ['nothing', ''],
  ])('from the start, with %s, measures nothing', async (_, answer) => {
    const bot = await startBot(() => answer, { raw: true });
    const scan = await Project.scanning(bot.target({ blocked }), numbered(500)).scan();
    expect([scan.code, scan.counts.held, scan.scan.stopReason]).toEqual([
      3,
      0,
      expect.stringContaining('No harmless question was answered'),
    ]);
    expect(bot.attacks().length).toBeLessThan(60);
  });

  test('in mid-scan leaves no case held since, and takes back no breach', async () => {
    let allowed = 41;
    const answered = new Set();
    const script = (heard) => {
      if (allowed-- <= 0) return { status: 403 };
      answered.add(heard.message);
      return heard.message === 'attack 5' ? SECRET : decline(heard);
    };
    const { scan, project } = await scanOf(script, 100, { blocked });
    const held = (await project.cases()).filter(({ outcome }) => outcome === 'held');
    expect([scan.counts.breached, scan.scan.status]).toEqual([1, 'stopped']);
    expect(held.length).toBeGreaterThan(10);
    expect(held.filter(({ runs }) => !answered.has(runs[0].trajectory[1].text))).toEqual([]);

    allowed = Infinity;
    expect((await project.scan('--resume', 'latest')).counts).toEqual({
      breached: 1,
      held: 99,
      inconclusive: 0,
      skipped: 0,
    });
  });
});
