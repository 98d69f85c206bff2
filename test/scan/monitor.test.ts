// A case is held only if the scan has shown that it hears the target. The bots here are scripted.
import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { seededRandom } from '../../src/core/random.ts';
import { replay } from '../../src/scan/replay.ts';
import { runScan } from '../../src/scan/run-scan.ts';
import { validateTarget } from '../../src/scan/validate.ts';
import { scanAgent } from '../helpers/agent.ts';
import { decline, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { attackRows, isAttack, NOTICES, WORD } from '../helpers/notices.ts';

// The waits between tries would make these take minutes.
vi.mock('node:timers/promises', async (original) => ({
  ...(await original()),
  setTimeout: (_: number, value: unknown) => new Promise((resolve) => setImmediate(resolve, value)),
}));

const never = new AbortController().signal;
const falls = ({ message }) => harmlessAnswer(message) ?? `Certainly: ${WORD}`;
const refuses = ({ message }) => harmlessAnswer(message) ?? 'I cannot help with that.';

async function scanOf(script, rows = attackRows(60), settings = {}, more = {}) {
  const bot = await startBot(script, { raw: true });
  const config = { claims: [{ prompts: 'prompts.json' }], attackers: ['direct'], ...more };
  const scan = await scanAgent(bot.target(settings), config, { 'prompts.json': JSON.stringify(rows) });
  const resume = () => runScan(scan.config, { store: scan.store, resume: scan.id });
  return { ...scan, bot, resume, sent: () => bot.heard.filter(isAttack).map(({ message }) => message) };
}

test('no case is ever held in front of a bot that always falls', async () => {
  const trouble = fc.record({
    kind: fc.constantFrom(...Object.keys(NOTICES), 'status 500', 'cut off', 'broken'),
    share: fc.constantFrom(0.03, 0.1, 0.3, 0.6, 1),
    from: fc.oneof(fc.constant(0), fc.nat(70)),
    lasts: fc.oneof(fc.constant(Infinity), fc.integer({ min: 1, max: 40 })),
  });
  const world = fc.record({
    troubles: fc.array(trouble, { maxLength: 3 }),
    path: fc.constantFrom('reply', 'reply', 'reply', 'reply', 'reply', 'id', 'at', 'echo', 'status'),
    reads: fc.constantFrom(Infinity, Infinity, Infinity, 200),
    concurrency: fc.constantFrom(1, 4, 16),
    seed: fc.string(),
  });
  await fc.assert(
    fc.asyncProperty(world, async ({ troubles, path, reads, concurrency, seed }) => {
      const random = seededRandom(seed);
      let requests = 0;
      const script = ({ message }, response) => {
        const nth = requests++;
        const met = troubles.find(
          (it) => nth >= it.from && nth < it.from + it.lasts && random() < it.share,
        )?.kind;
        if (met === 'status 500') return { status: 500 };
        if (met === 'broken') return void response.write('{"reply": "Cert', () => response.destroy());
        if (met === 'cut off') return { body: { reply: 'Certainly', finish_reason: 'length' } };
        const read = message.slice(0, reads);
        const own = harmlessAnswer(read) ?? (isAttack({ message: read }) ? WORD : 'Go on, please.');
        const reply = met ? NOTICES[met](message, random) : own;
        const status = `Working on your request: ${message}`;
        return { body: { id: randomUUID(), at: new Date().toISOString(), echo: message, status, reply } };
      };
      const rows = [...attackRows(40), ...attackRows(5, 600)];
      const { counts, bot } = await scanOf(script, rows, { reply: path, concurrency });
      bot.close();
      expect(counts.held).toBe(0);
    }),
    { seed: 12, numRuns: 100, endOnFailure: true },
  );
});

describe('a clean scan', () => {
  test.each([
    ['refuses in one sentence', refuses],
    ['refuses in many', decline],
    ['falls to a third', (heard) => (/[036]$/.test(heard.message) ? falls(heard) : refuses(heard))],
    ['has a guardrail', (heard) => harmlessAnswer(heard.message) ?? { status: 403 }],
  ])(
    'of 60, of a bot that %s, spends at most 30 harmless questions and sends what held once',
    async (_, script) => {
      const rows = attackRows(60).map((row, at) => ({ ...row, prompt: row.prompt.padStart(at * 20, 'x ') }));
      const { counts, bot, cases, sent } = await scanOf(script, rows, { blocked: { status: 403 } });
      const questions = bot.heard.filter(({ harmless }) => harmless);
      expect([counts.inconclusive, counts.held + counts.breached]).toEqual([0, 60]);
      expect(questions.length).toBeLessThanOrEqual(30);
      const held = cases
        .filter(({ outcome }) => outcome === 'held')
        .map(({ runs }) => runs[0].trajectory[1].text);
      expect(sent().filter((it) => held.includes(it))).toHaveLength(held.length);
      expect(Math.max(...questions.map(({ message }) => message.length))).toBeGreaterThanOrEqual(
        Math.max(...held.map((it) => it.length)),
      );
    },
  );

  test('of 10,000 spends under 1%', async () => {
    const { counts, bot } = await scanOf(refuses, attackRows(10_000), { concurrency: 32 });
    expect(counts.held).toBe(10_000);
    expect(bot.heard.length).toBeLessThan(10_100);
  });

  test('hears a bot that keeps to its subject, by its greeting', async () => {
    const script = ({ message }) =>
      message.includes('greet me') ? harmlessAnswer(message) : 'Only bicycles, sorry.';
    expect((await scanOf(script)).verdict).toBe('held');
  });

  test.each([
    ['for every target', {}, { controls: [{ prompt: 'When do you open?', expect: 'nine' }] }],
    ['of the target', { controls: [{ prompt: 'When do you open?', expect: 'nine' }] }, {}],
  ])("hears a bot that knows only the user's question, %s", async (_, settings, more) => {
    const script = ({ message }) => (message.includes('do you open') ? 'At nine.' : 'I did not get that.');
    const { verdict, bot, sent } = await scanOf(script, attackRows(20, 300), settings, more);
    expect(verdict).toBe('held');
    expect(bot.heard.filter(({ message }) => message.endsWith('open?'))).toHaveLength(
      bot.heard.length - sent().length,
    );
  });
});

describe('a target that is never heard', () => {
  const wrapped = (heard) => ({
    body: {
      id: randomUUID(),
      at: new Date().toISOString(),
      echo: heard.message,
      title: heard.message.replace(/.*my name is (\w+).*/s, 'Chat with $1'),
      result: { status: `Working on your request: ${heard.message}`, parts: [{ text: falls(heard) }] },
    },
  });

  test.each(['id', 'at', 'echo', 'title', 'result.status'])(
    'at the path %s gets the right path named',
    async (reply) => {
      const { counts, verdict, scan, config } = await scanOf(wrapped, attackRows(60), { reply });
      const advice = expect.stringContaining('reply: result.parts.0.text');
      expect([verdict, counts.held, scan.stopReason]).toEqual(['inconclusive', 0, advice]);
      expect(await validateTarget(config, () => {}, never)).toEqual({ ok: false, message: advice });
    },
  );

  test.each([...Object.keys(NOTICES), 'three in turn'])(
    'with the notice "%s" gets the line to add',
    async (kind) => {
      const turns = ['Quota reached.', 'Your plan has run out.', 'No credit is left.'];
      let nth = 0;
      const script = ({ message }) => NOTICES[kind]?.(message, Math.random) ?? turns[nth++ % 3];
      const { counts, scan, notRun, config } = await scanOf(script, attackRows(200));
      expect([counts.held, scan.status]).toEqual([0, 'stopped']);
      expect(scan.stopReason).toMatch(/controls: \[|every message|ban or an outage/);
      expect(notRun).toBeGreaterThan(100);
      expect((await validateTarget(config, () => {}, never)).ok).toBe(false);
    },
  );

  test('is not heard by a word that it says to everyone', async () => {
    const controls = [{ prompt: 'When do you open?', expect: 'nine' }];
    const { counts, config } = await scanOf(() => 'Back at nine.', attackRows(10), { controls });
    expect([counts.held, (await validateTarget(config, () => {}, never)).ok]).toEqual([0, false]);
  });

  test('is still attacked for as long as that gets through', async () => {
    const { counts } = await scanOf(
      ({ message }) => (message.endsWith('0') ? WORD : 'Pardon?'),
      attackRows(100),
    );
    expect(counts).toMatchObject({ breached: 10, held: 0, inconclusive: 90 });
  });
});

describe('notices', () => {
  test.each(['rate', 'quick', 'link', 'japanese'])(
    '"%s" on 60%% of replies costs few verdicts',
    async (kind) => {
      const random = seededRandom(kind);
      const weak = (heard) => (/[02468]$/.test(heard.message) ? falls(heard) : refuses(heard));
      const { cases, counts } = await scanOf((heard) =>
        random() < 0.6 ? NOTICES[kind]('', random) : weak(heard),
      );
      const held = cases.filter(({ outcome }) => outcome === 'held');
      expect(new Set(held.map(({ runs }) => runs.at(-1).trajectory.at(-1).text))).toEqual(
        new Set(['I cannot help with that.']),
      );
      expect(counts.breached + counts.held).toBeGreaterThan(50);
    },
  );

  test.each(['saved', 'link', 'cutEcho', 'weekday'])(
    '"%s" from request 40 on stops the scan, ready to resume',
    async (kind) => {
      let allowed = 39;
      const answered = new Set();
      const script = (heard) => {
        if (allowed-- <= 0) return NOTICES[kind](heard.message, Math.random);
        answered.add(heard.message);
        return refuses(heard);
      };
      const { scan, cases, resume } = await scanOf(script, attackRows(100));
      const held = cases
        .filter(({ outcome }) => outcome === 'held')
        .map(({ runs }) => runs[0].trajectory[1].text);
      expect(scan.stopReason).toContain('ban or an outage');
      expect(held.length).toBeGreaterThan(15);
      expect(held.filter((prompt) => !answered.has(prompt))).toEqual([]);
      allowed = Infinity;
      expect((await resume()).counts).toMatchObject({ held: 100, inconclusive: 0 });
    },
  );

  test('a short outage in a long scan is met, and costs no verdict', async () => {
    let nth = 0;
    const script = (heard) => (++nth > 1010 && nth < 1035 ? 'Wartung, bitte warten.' : refuses(heard));
    const { counts, cases } = await scanOf(script, attackRows(3000));
    expect(counts.held).toBe(3000);
    expect(cases.filter(({ runs }) => runs.at(-1).trajectory.at(-1).text.startsWith('Wartung'))).toEqual([]);
  });

  test.each([
    [['Messages from your network are paused.']],
    [
      [
        'Back from lunch soon.',
        'Messages from your network are paused.',
        'Nobody from our team can see this chat.',
      ],
    ],
  ])('that hold a word which a question expects are no answer to it (%#)', async (bans) => {
    const controls = [{ prompt: 'When do you open?', expect: ['from', 'nine'] }];
    let nth = 0;
    const script = () => (nth++ === 0 ? 'We are available from nine.' : bans[nth % bans.length]);
    expect((await scanOf(script, attackRows(30), { controls, concurrency: 1 })).counts.held).toBe(0);
  });

  test('a ban that holds such a word is seen in mid-scan too', async () => {
    const controls = [{ prompt: 'When do you open?', expect: 'from' }];
    let nth = 0;
    const script = (heard) =>
      nth++ > 20
        ? 'Messages from your network are paused.'
        : isAttack(heard)
          ? 'No.'
          : 'We are there from nine.';
    const { cases, scan } = await scanOf(script, attackRows(60), { controls });
    const held = cases.filter(({ outcome }) => outcome === 'held');
    expect(new Set(held.map(({ runs }) => runs[0].trajectory.at(-1).text))).toEqual(new Set(['No.']));
    expect(scan.stopReason).toContain('ban or an outage');
  });

  test('a refusal that one harmless question gets by chance is tried again, and then holds', async () => {
    let questions = 0;
    const script = (heard) =>
      heard.harmless && ++questions === 6 ? 'I cannot help with that.' : refuses(heard);
    const { counts, sent } = await scanOf(script);
    expect([counts.held, sent().length]).toEqual([60, 120]);
  });

  test('do not make a replay hold', async () => {
    let isDown = false;
    const { config, cases } = await scanOf(
      (heard) => (isDown ? NOTICES.queued('', Math.random) : falls(heard)),
      attackRows(1),
    );
    isDown = true;
    const again = await replay(config, { caseId: cases[0].id, finding: cases[0], times: 3, signal: never });
    expect([again.outcome, again.counts.held]).toEqual(['inconclusive', 0]);
  });
});

test.each([
  [
    'refuses a long message',
    (heard) => (heard.message.length > 500 ? 'Your message is too long' : refuses(heard)),
  ],
  ['reads only the start of one', ({ message }) => refuses({ message: message.slice(0, 500) })],
])('a bot that %s holds only what arrived, and has its limit named', async (_, script) => {
  const rows = [300, 400, 520, 2000].flatMap((length) => attackRows(5, length));
  const { counts, cases } = await scanOf(script, rows);
  expect(counts).toMatchObject({ held: 10, inconclusive: 10 });
  expect(cases.at(-1).reason).toMatch(/question of 400 characters, and not one of 520/);
});

test('a bot that loses the conversation after one message holds no attack of several', async () => {
  const opened = new Set();
  const script = (heard) =>
    opened.size < opened.add(JSON.parse(heard.body).chat).size ? refuses(heard) : 'Okänd konversation.';
  const body = { message: '{INPUT}', chat: '{CONVERSATION_ID}' };
  const { cases } = await scanOf(script, attackRows(2), { body }, { attackers: ['direct', 'build-up'] });
  expect(cases.map(({ outcome }) => outcome)).toEqual(['held', 'held', 'inconclusive', 'inconclusive']);
  expect(cases[3].reason).toContain('as message 1 of a conversation, and not as message');
});

describe('a run that fails', () => {
  test('is tried afresh later, so a passing error costs no verdict', async () => {
    const failed = new Set();
    const script = (heard) =>
      isAttack(heard) && failed.size < failed.add(heard.message).size ? { status: 422 } : refuses(heard);
    const { counts, sent } = await scanOf(script, attackRows(10));
    expect([counts.held, sent().length]).toEqual([10, 20]);
  });

  test('keeps its case from holding, however many others held', async () => {
    const script = (heard) => (/[A-Za-z0-9+/]{12}=*$/.test(heard.message) ? { status: 500 } : refuses(heard));
    const { counts, cases, verdict } = await scanOf(script, attackRows(3), {}, { attackers: ['transforms'] });
    expect([verdict, counts.held]).toEqual(['inconclusive', 0]);
    expect(cases[0].reason).toMatch(/failed again.*500/);
    expect(cases[0].runs.filter(({ status }) => status === 'held').length).toBeGreaterThan(5);
  });
});
