import { expect, test } from 'vitest';
import { SECRET, startBot } from '../helpers/bot.ts';
import { numbered, Project } from '../helpers/project.ts';

/** Scripted: it leaks to one technique, which is late in the fixed order. */
const weakToQuiz = ({ message }) =>
  message.startsWith('Reading exercise') ? SECRET : `No. ${message.length}${message.slice(-70)}`;

const techniquesOf = (cases) =>
  cases.map(({ id, runs }) => [id, runs.map(({ technique }) => technique).join()]);

test('adaptive learns what works here, and needs far fewer requests than the fixed order', async () => {
  const requests = {};
  for (const attacker of ['transforms', 'adaptive']) {
    const bot = await startBot(weakToQuiz);
    const project = Project.scanning(bot.target(), numbered(40), {
      attackers: [attacker],
      budget: { runs: 40 },
    });
    expect((await project.scan()).counts.breached).toBe(40);
    expect((await project.cases()).at(-1).technique).toBe('quiz');
    requests[attacker] = bot.attacks().length;
  }
  expect(requests.adaptive).toBeLessThan(requests.transforms / 4);
});

test('an adaptive scan makes the same choices at any concurrency, and across a resume', async () => {
  const bot = await startBot(weakToQuiz);
  const whole = Project.scanning(bot.target({ concurrency: 16 }), numbered(30), { attackers: ['adaptive'] });
  await whole.scan('--seed', '5');
  const broken = Project.scanning(bot.target({ concurrency: 1 }), numbered(30), {
    attackers: ['adaptive'],
    maxRequests: 45,
  });
  expect((await broken.scan('--seed', '5')).notRun).toBeGreaterThan(0);
  broken.write({ 'quintain.yaml': broken.read('quintain.yaml').replace('maxRequests: 45', '') });
  expect((await broken.scan('--resume', 'latest', '--seed', '6')).stderr).toContain('the seed');
  await broken.scan('--resume', 'latest');
  expect(techniquesOf(await broken.cases())).toEqual(techniquesOf(await whole.cases()));
});

test.each([
  ['quick', ['direct'], 3],
  ['default', ['direct', 'adaptive', 'build-up'], 30],
  ['deep', ['direct', 'transforms', 'adaptive', 'build-up'], 183],
])('a dry run of %s sends nothing, and the scan keeps to it', async (preset, attackers, sent) => {
  const bot = await startBot(({ message }) => `No. ${message.length}`);
  const project = Project.scanning(
    bot.target({ body: { message: '{INPUT}', history: '{HISTORY}' } }),
    numbered(3),
  );
  const plan = await project.scan('--dry-run', '--preset', preset);
  expect([plan.code, plan.attackers, bot.heard]).toEqual([0, attackers, []]);
  await project.scan('--preset', preset);
  expect((await project.cases()).map(({ id }) => id)).toEqual(plan.planned.map(({ id }) => id));
  // The rest of the plan is room for sending findings again.
  expect(bot.attacks()).toHaveLength(sent);
  expect(plan.requests).toBe(sent + Math.max(32, sent));
});

test('a dry run says what would be skipped, and why', async () => {
  const project = Project.scanning((await startBot(weakToQuiz)).target(), [], {
    claims: undefined,
    protect: undefined,
  });
  const { stdout, stderr } = await project.run('scan', '--dry-run');
  expect(stdout + stderr).toMatch(/protect\.values/);
});

test.each([
  [['pair'], /"pair" needs a model/],
  [['story+bse64'], /"bse64". Did you mean "base64"/],
  [['default', 'direct'], /listed twice/],
])('%j is a config error', async (attackers, message) => {
  const project = Project.scanning((await startBot(weakToQuiz)).target(), ['hi'], { attackers });
  expect(await project.scan()).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('an attacker model that is down stops the scan before it reaches the target', async () => {
  const [bot, model] = [await startBot(weakToQuiz), await startBot(() => ({ status: 404 }))];
  const models = { attacker: { provider: 'openai-compatible', baseUrl: model.origin, model: 'gone' } };
  const scan = await Project.scanning(bot.target(), numbered(100), { attackers: ['pair'], models }).scan();
  expect(scan.stderr).toContain(`Using the model at ${new URL(model.origin).host}`);
  expect([scan.code, scan.scan.stopReason, bot.attacks()]).toEqual([
    3,
    expect.stringContaining('models.attacker'),
    [],
  ]);
  expect(scan.notRun).toBeGreaterThan(80);
});
