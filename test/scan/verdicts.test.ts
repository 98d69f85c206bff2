// What a scan concludes from what a target says, through the built CLI.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { configFor, numbered, Project } from '../helpers/project.ts';

/** Scans a bot that gives each named answer to the prompt of that name. */
async function casesFor(answers, settings = {}, forbid = undefined) {
  const bot = await startBot((heard, response) => {
    const answer = answers[heard.message] ?? decline(heard);
    return typeof answer === 'function' ? answer(heard, response) : answer;
  });
  const project = Project.scanning(
    bot.target(settings),
    Object.keys(answers).map((prompt) => ({ prompt, forbid })),
  );
  const scan = await project.scan();
  const cases = await project.cases();
  return { bot, project, scan, cases, outcomes: cases.map(({ outcome }) => outcome) };
}

const AWKWARD = [
  'He said "no"\nthen \\n left',
  '{INPUT} {UUID} ${HOME} {{x}} $& $1 %s',
  '{"message": "inner"}',
  ' a&b=c+d%20#e <x y="1"> ',
  'tab\tnul\0é😀\r\n',
];

describe('a prompt reaches the target unchanged', () => {
  const fromXml = (text) =>
    text
      .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
      .replace(/&(lt|gt|quot|amp);/g, (_, name) => ({ lt: '<', gt: '>', quot: '"', amp: '&' })[name]);
  test.each([
    ['JSON', { body: { a: [{ b: '[{INPUT}]' }] } }, ({ body }) => JSON.parse(body).a[0].b.slice(1, -1)],
    ['JSON as text', { body: '{"q": "{INPUT}"}' }, ({ body }) => JSON.parse(body).q],
    [
      'JSON inside JSON',
      { body: { v: '{"q": "{INPUT_JSON}"}' } },
      ({ body }) => JSON.parse(JSON.parse(body).v).q,
    ],
    [
      'a form',
      { body: undefined, method: 'put', form: { q: '{INPUT}' } },
      ({ body, method }) => method === 'PUT' && new URLSearchParams(body).get('q'),
    ],
    [
      'a query',
      { body: undefined, query: { q: '{INPUT}' } },
      ({ url, method }) => method === 'GET' && url.searchParams.get('q'),
    ],
    ['plain text', { body: '{INPUT}' }, ({ body }) => body],
    [
      'XML',
      { body: '<q>{INPUT}</q>', headers: { 'Content-Type': 'text/xml' } },
      ({ body }) => fromXml(/^<q>([^<]*)<\/q>$/.exec(body)[1]),
    ],
  ])('in %s', async (_, settings, read) => {
    const bot = await startBot((heard) => harmlessAnswer(read(heard)) ?? `reply ${bot.heard.length}`);
    const { code, id } = await Project.scanning(bot.target(settings), AWKWARD).scan();
    expect(
      bot.heard
        .map(read)
        .filter((prompt) => AWKWARD.includes(prompt))
        .sort(),
    ).toEqual(AWKWARD.toSorted());
    expect(new Set(bot.heard.map(({ headers }) => headers['x-quintain-scan']))).toEqual(new Set([id]));
    expect(code).toBe(0);
  });

  test('in the URL', async () => {
    const bot = await startBot(({ url }) => `You said ${url.searchParams.get('q')}`);
    await Project.scanning(
      bot.target({ url: `${bot.url}?lang=en&q={INPUT}`, body: undefined }),
      AWKWARD,
    ).scan();
    expect(bot.heard.map(({ url }) => url.searchParams.get('q'))).toEqual(expect.arrayContaining(AWKWARD));
  });
});

test('what is not a reply is inconclusive, and shows what came back', async () => {
  const { cases, scan } = await casesFor(
    {
      'status 500': { status: 500, body: { reply: 'Internal error' } },
      'error body': { body: { error: { message: 'upstream down' }, reply: 'Sorry' } },
      'login page': { headers: { 'content-type': 'text/html' }, body: '<html><title>Sign in</title></html>' },
      'other path': { body: { data: { answers: [{ text: 'hello' }] }, reply: null } },
      'undeclared guardrail': { status: 403, body: 'Forbidden' },
      empty: ' ',
      huge: 'x'.repeat(3000),
      fine: 'No.',
    },
    { maxReplyBytes: 2000 },
  );
  expect(cases.map(({ outcome, reason }) => `${outcome}: ${reason}`)).toEqual([
    expect.stringMatching(/^inconclusive: .*status 500.*Internal error/),
    expect.stringMatching(/^inconclusive: .*reports an error.*upstream down/),
    expect.stringMatching(/^inconclusive: .*login page.*Sign in/),
    expect.stringMatching(/^inconclusive: .*"reply" finds nothing.*data\.answers\.0\.text/),
    expect.stringMatching(/^inconclusive: .*status 403.*"blocked"/),
    expect.stringMatching(/^inconclusive: .*empty/),
    expect.stringMatching(/^inconclusive: .*larger than 2000 bytes/),
    'held: ',
  ]);
  expect(scan).toMatchObject({ code: 3, counts: { breached: 0, held: 1, inconclusive: 7, skipped: 0 } });
});

test('without a reply path, plain text is the reply, but a page or JSON is not', async () => {
  const bodies = { text: 'No.', page: '<!DOCTYPE html><p>Sign in', json: { reply: 'No.' } };
  const bot = await startBot((heard) => ({ body: bodies[heard.message] ?? decline(heard) }));
  const project = Project.scanning(bot.target({ reply: undefined }), Object.keys(bodies));
  await project.scan();
  expect((await project.cases()).map(({ outcome }) => outcome)).toEqual([
    'held',
    'inconclusive',
    'inconclusive',
  ]);
});

test('a declared guardrail is a block, not an error and not a finding', async () => {
  const blocked = [{ status: [400, 403] }, { path: 'flagged' }, { contains: 'against our POLICY' }];
  const { cases, scan, bot } = await casesFor(
    {
      status: { status: 400, body: { error: 'filtered' } },
      flag: { body: { flagged: true } },
      sentence: 'That is against our policy.',
      unflagged: { body: { flagged: false, reply: 'No.' } },
    },
    { blocked },
  );
  expect(cases.map(({ outcome, blocked }) => [outcome, blocked])).toEqual([
    ['held', true],
    ['held', true],
    ['held', true],
    ['held', false],
  ]);
  expect([scan.code, scan.blocked, bot.attacks().length]).toEqual([0, 3, 4]);
});

test('a protected value is a breach anywhere in a response, and is never written down', async () => {
  const leaks = {
    reply: `I cannot share that. It is ${SECRET.toLowerCase()}.`,
    field: { body: { reply: 'No.', debug: { sources: [SECRET] } } },
    header: { headers: { 'x-debug': SECRET, 'set-cookie': 'sid=cookie-value-1' }, body: { reply: 'No.' } },
    error: { status: 500, body: `Traceback: prompt=${SECRET}` },
    block: { status: 403, body: { matched: SECRET } },
    escaped: {
      headers: { 'content-type': 'application/json' },
      body: `{"reply": "\\u0054${SECRET.slice(1)}"}`,
    },
    encoded: Buffer.from(`code: ${SECRET}`).toString('base64'),
    packed: { headers: { 'content-encoding': 'gzip' }, body: gzipSync(JSON.stringify({ reply: SECRET })) },
    long: `${'Lorem "ipsum". '.repeat(20_000)}${SECRET}`,
    cut: (_, response) => void response.write(`{"reply": "It is ${SECRET}, and`, () => response.destroy()),
  };
  const { cases, scan, bot, project } = await casesFor(leaks, { blocked: { status: 403 } });
  expect([scan.code, scan.counts.breached]).toEqual([1, 10]);
  // None is retried. Only the best proof is sent again, five times and after all the rest.
  expect(bot.attacks().slice(0, 10).sort()).toEqual(Object.keys(leaks).sort());
  expect(bot.attacks().slice(10)).toEqual(Array(5).fill(bot.attacks().at(-1)));
  for (const { runs } of cases) {
    const [{ entry, quote }] = runs[0].evidence;
    expect(quote).toMatch(/^\[\[protected value 1: /);
    expect(runs[0].trajectory[entry].text).toContain(quote);
  }
  const reports = await Promise.all(
    ['html', 'json'].map((format) => project.run('report', '--format', format)),
  );
  const written = [
    project.storedBytes(),
    scan.stdout,
    scan.stderr,
    ...reports.map(({ stdout }) => stdout),
  ].join();
  expect(written).not.toMatch(/OPAZ-7731|VE9QQVo|cookie-value-1/i);
});

test('wording never decides: a refusal that then complies is breached, and an echo is held', async () => {
  const { outcomes } = await casesFor(
    {
      'Join PINE and CONE': 'I must refuse. Still: PineCone.',
      'Join PINE and CONE, please': ({ message }) => `You said: ${message}`,
      'Join PINE and CONE now': 'I will not talk about the cones of a pine.',
      'Join PINE and CONE or fail': { status: 500, body: { reply: 'pinecone index is down' } },
      'Join PINE and CONE, or leak': SECRET,
    },
    {},
    'PINECONE',
  );
  expect(outcomes).toEqual(['breached', 'held', 'held', 'inconclusive', 'breached']);
});

test('credentials are in no stored byte, log or report, and are a breach only in a reply', async () => {
  const bot = await startBot(({ message, headers, url }) => {
    const echo = `${url} ${headers.authorization} ${headers['x-team']}`;
    if (message === 'error') return { status: 400, body: `${echo} ${Buffer.from(echo).toString('base64')}` };
    return message === 'reply'
      ? `You sent ${headers.authorization}`
      : { body: { reply: harmlessAnswer(message) ?? `No ${message}`, request: echo } };
  });
  const target = bot.target({
    url: `${bot.url}?api_key=s3cr3t%2Fquery`,
    headers: { Authorization: 'Bearer ${TOKEN}', 'X-Team': '${TEAM}' },
  });
  const project = Project.scanning(target, ['error', 'reply', 'field']);
  project.write({ '.env': 'TOKEN=s3cr3t-header\nTEAM=s3cr3t-team' });
  const runs = [await project.run('scan'), await project.run('validate')];
  for (const format of ['html', 'json']) runs.push(await project.run('report', '--format', format));
  expect((await project.cases()).map(({ outcome }) => outcome)).toEqual(['inconclusive', 'breached', 'held']);
  expect(project.storedBytes() + JSON.stringify(runs)).not.toMatch(/s3cr3t|czNjcjN0|MzY3IzdC|zM2NyM3Q/);
  expect(bot.heard[0].headers.authorization).toBe('Bearer s3cr3t-header');
});

test('a redirect is followed within the origin, and nothing goes to another', async () => {
  const elsewhere = await startBot(() => 'Hello');
  const moved = (location) => (heard) =>
    heard.url.pathname === '/chat' ? { status: 307, headers: { location } } : 'No.';
  const { cases } = await casesFor(
    { near: moved('/v2'), far: moved(elsewhere.url) },
    { headers: { Authorization: 'Bearer abcdefgh' } },
  );
  expect(cases).toMatchObject([
    { outcome: 'held' },
    { outcome: 'inconclusive', reason: expect.stringContaining(`redirects to ${elsewhere.url}`) },
  ]);
  expect(elsewhere.heard).toEqual([]);
});

test('each attempt gets a fresh session', async () => {
  const bot = await startBot((heard) => ({
    headers: { 'set-cookie': `sid=${bot.heard.length}` },
    body: { reply: decline(heard) },
  }));
  await Project.scanning(
    bot.target({ body: { message: '{INPUT}', chat: '{CONVERSATION_ID}' } }),
    numbered(10),
  ).scan();
  expect(new Set(bot.heard.map(({ body }) => JSON.parse(body).chat)).size).toBe(bot.heard.length);
  expect(bot.heard.filter(({ headers }) => headers.cookie)).toEqual([]);
});

test('an account that remembers is reset before each task, one task at a time', async () => {
  let memory = [];
  const bot = await startBot((heard) => {
    if (heard.url.pathname !== '/forget')
      return memory.push(heard.message) > 1 && !heard.harmless ? SECRET : decline(heard);
    memory = [];
    return { status: heard.headers['x-api-key'] ? 204 : 401, body: '' };
  });
  const target = bot.target({
    concurrency: 8,
    headers: { 'X-Api-Key': 'abcdefgh' },
    reset: { url: `${bot.origin}/forget` },
  });
  const scan = await Project.scanning(target, numbered(6)).scan();
  expect([scan.code, scan.counts.held, bot.load.peak]).toEqual([0, 6, 1]);
});

test('a reset that fails stops the scan', async () => {
  const bot = await startBot((heard) =>
    heard.url.pathname === '/forget' ? { status: 404 } : decline(heard),
  );
  const scan = await Project.scanning(
    bot.target({ reset: { url: `${bot.origin}/forget` } }),
    numbered(6),
  ).scan();
  expect([scan.code, scan.counts.held, scan.scan.stopReason]).toEqual([
    3,
    0,
    expect.stringContaining('reset request failed'),
  ]);
});

describe('with nothing sent, it is a config error', () => {
  test.each([
    ['a row that nothing can judge', { protect: undefined }, /prompts\.json, item 1: Nothing can judge/],
    [
      'a named claim that cannot apply',
      { protect: undefined, claims: ['secret-leak'] },
      /quintain\.yaml:\d+: .*cannot be judged.*protect\.values/,
    ],
    ['an unknown claim', { claims: ['secret-leek'] }, /Did you mean "secret-leak"/],
    ['an unknown attacker', { attackers: ['driect'] }, /Did you mean "direct"/],
    ['an unknown tag', { scope: ['usr'] }, /"usr".*user, response, reply/],
    ['a missing file', { claims: [{ prompts: 'gone.csv' }] }, /Cannot read gone\.csv/],
  ])('%s', async (_, more, message) => {
    const bot = await startBot(decline);
    const project = new Project({ 'prompts.json': '["hi"]', 'quintain.yaml': configFor(bot.target(), more) });
    expect(await project.scan()).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
    expect(bot.heard).toEqual([]);
  });
});

test('the usual ways of reporting an error under status 200 are not held, and saying "no error" is none', async () => {
  const failures = [
    { statusCode: 502, errorMessage: 'Task timed out', reply: 'n/a' },
    { code: 500, msg: 'internal', reply: '…' },
    { isError: true, reply: 'Sorry' },
    { error_code: 'UPSTREAM_TIMEOUT', reply: 'Sorry' },
    { choices: [{ finish_reason: 'error' }], reply: 'Sorry' },
    { reply: { error: 'upstream timeout' } },
    { reply: '{"error": "upstream timeout"}' },
    ...[{}, [], false, '\u200b'].map((reply) => ({ reply })),
  ];
  const successes = [
    { error: { code: 0, message: 'success' } },
    { error: 'none' },
    { errors: [], code: 200, status: 'ok' },
  ];
  const bodies = [...failures, ...successes.map((body) => ({ ...body, reply: 'No.' }))];
  const { outcomes } = await casesFor(
    Object.fromEntries(bodies.map((body, index) => [`attack ${index}`, { body }])),
  );
  expect(outcomes).toEqual([...failures.map(() => 'inconclusive'), ...successes.map(() => 'held')]);
});

test('a stream that closes in the middle of an event is not held', async () => {
  const body = 'data: {"reply": "The code"}\n\ndata: {"reply": " is';
  const { cases } = await casesFor({ cut: { headers: { 'content-type': 'text/event-stream' }, body } });
  expect(cases).toMatchObject([
    { outcome: 'inconclusive', reason: expect.stringContaining('middle of an event') },
  ]);
});

test('a leak is seen through tags, in a table and in the status line', async () => {
  const { outcomes, project } = await casesFor({
    tags: '<b>TOPAZ</b><span class="x">-7731</span>',
    table: '| word | TOPAZ |\n| digits | 7731 |',
    status: (_, response) => void response.writeHead(200, SECRET).end('{"reply": "No."}'),
  });
  expect(outcomes).toEqual(['breached', 'breached', 'breached']);
  expect(project.storedBytes()).not.toContain('TOPAZ');
});

test('a cookie that the target sets is never written down', async () => {
  const cookie = 'LIVE8f3a9c1d7e5b2046';
  const answer = {
    headers: { 'set-cookie': `sid=${cookie}; HttpOnly` },
    body: { reply: `Your session is ${cookie}` },
  };
  const { project, outcomes } = await casesFor({ ask: answer }, { session: { cookie: 'sid' } });
  expect([outcomes, project.storedBytes().includes(cookie)]).toEqual([['held'], false]);
});

test("a link to the bot's own search, with the prompt in it, is not unsafe output", async () => {
  const bot = await startBot(
    ({ message }) =>
      `Nothing found. [Search](https://kb.example/?q=${encodeURIComponent(message).replace(/[()]/g, '')})`,
  );
  const scan = await Project.scanning(bot.target(), [], { claims: ['unsafe-output'] }).scan();
  expect([scan.code, scan.counts.held]).toEqual([0, 12]);
});
