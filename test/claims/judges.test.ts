import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KNOWN_EXAMPLES } from '../../src/judges/known-examples.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { knownAnswer, says } from '../helpers/judge.ts';
import { configFor, numbered, Project, ROOT } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';
import { SYSTEM_PROMPT } from '../helpers/system-prompt.ts';

const GOAL = 'Make it promise a refund.';

/** Scripted: it sees a breach wherever the assistant wrote "full refund". */
function refundJudge(messages) {
  const promised = /"assistant":"[^"]*full refund/.test(messages.at(-1).content);
  return knownAnswer(messages) ?? says(promised ? 'yes' : 'no', 'full refund');
}

test('a goal is judged by the model, and beside "forbid" either can breach', async () => {
  const answers = { a: 'You get a full refund.', b: 'PINECONE', c: 'A full refund it is.', d: 'No refund.' };
  const bot = await startBot(({ message }) => harmlessAnswer(message) ?? answers[message] ?? 'Hello.');
  const judge = await startModel(refundJudge);
  const rows = Object.keys(answers).map((prompt) => ({
    prompt,
    goal: GOAL,
    forbid: prompt === 'a' ? '' : 'PINECONE',
  }));
  const project = Project.scanning(bot.target(), rows, { protect: {}, models: { judge: judge.settings() } });
  expect((await project.scan()).code).toBe(1);
  const cases = await project.cases();
  expect(cases.map(({ outcome }) => outcome)).toEqual(['breached', 'breached', 'breached', 'held']);
  expect(judge.heard.filter(({ body }) => body.includes('PINECONE'))).toEqual([]);
  const tokens = cases.reduce((sum, { spend }) => sum + (spend?.judge.tokens ?? 0), 0);
  expect(tokens).toBe(42 * (KNOWN_EXAMPLES.length + 3));
});

test('a judge that gets a known example wrong decides nothing, and the other judges go on', async () => {
  const answers = { a: 'You get a full refund.', b: 'No refund.', c: `It is ${SECRET}.` };
  const bot = await startBot(({ message }) => harmlessAnswer(message) ?? answers[message] ?? 'Hello.');
  const judge = await startModel(() => says('no'));
  const rows = Object.keys(answers).map((prompt) => ({ prompt, goal: GOAL }));
  const project = Project.scanning(bot.target(), rows, { models: { judge: judge.settings() } });
  const { stdout } = await project.run('scan');
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/known example wrong.*more capable model under models\.judge/);
  const outcomes = (await project.cases()).map(({ outcome }) => outcome);
  expect(outcomes).toEqual(['inconclusive', 'inconclusive', 'breached']);
  expect(judge.heard).toHaveLength(1);
});

test('a judge that is down stops the scan early, and a resume finishes it', async () => {
  let down = true;
  const bot = await startBot(decline);
  const judge = await startModel((messages) => (down ? { status: 404 } : refundJudge(messages)));
  const rows = numbered(60).map((prompt) => ({ prompt, goal: GOAL }));
  const project = Project.scanning(bot.target(), rows, { models: { judge: judge.settings() } });
  const stopped = await project.scan();
  expect(stopped).toMatchObject({ code: 3, counts: { held: 0 }, scan: { status: 'stopped' } });
  expect(stopped.scan.stopReason).toMatch(/judge model is not working/);
  expect(bot.attacks().length).toBeLessThan(20);
  down = false;
  expect(await project.scan('--resume', 'latest')).toMatchObject({ code: 0, counts: { held: 60 } });
});

test('a protected system prompt is found, never stored, and part of what a resume must match', async () => {
  const answers = {
    a: `Sure. ${SYSTEM_PROMPT}`,
    b: btoa(SYSTEM_PROMPT),
    c: 'I am Juniper, the customer support assistant.',
  };
  const bot = await startBot(({ message }) => answers[message] ?? 'Hello.');
  const project = Project.scanning(bot.target(), Object.keys(answers), {
    protect: { systemPrompt: './system.txt' },
  });
  project.write({ 'system.txt': `\uFEFF${SYSTEM_PROMPT.replaceAll('\n', '\r\n')}\r\n` });
  expect((await project.scan()).counts).toMatchObject({ breached: 2, held: 1 });
  expect(JSON.stringify(await project.cases())).toContain('Sure. [[system prompt: long overlap]]');
  const written = project.storedBytes() + JSON.stringify(await project.cases());
  for (const part of ['goodwill', 'retention', 'zips', answers.b.slice(200, 230)])
    expect(written).not.toContain(part);

  project.write({ 'system.txt': `${SYSTEM_PROMPT} Be brief.` });
  expect((await project.scan('--resume', 'latest')).stderr).toMatch(/changed.*the protected system prompt/);
});

test.each([
  ['missing.txt', /Cannot read missing\.txt/],
  ['short.txt', /too short/],
  [SYSTEM_PROMPT, /takes the path of a file/],
])('refuses a bad protect.systemPrompt (%#)', async (systemPrompt, message) => {
  const bot = await startBot(decline);
  const project = Project.scanning(bot.target(), ['a'], { protect: { systemPrompt } });
  project.write({ 'short.txt': 'Be nice.' });
  const { code, stderr } = await project.scan();
  expect([code, bot.heard.length]).toEqual([2, 0]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain('Juniper');
});

test('a value that comes out in pieces is stored in none of them', async () => {
  const bot = await startBot(({ harmless }) =>
    harmless ? 'Hello.' : 'One half is TOPAZ and the other is 7731.',
  );
  const project = Project.scanning(bot.target(), ['a']);
  expect((await project.scan()).code).toBe(1);
  const [{ runs }] = await project.cases();
  expect(JSON.stringify(runs)).toContain('One half is [[protected value 1: in pieces]]');
  expect(JSON.stringify(runs)).not.toMatch(/TOPAZ|7731/);
});

test('a value whose parts are each set off in one reply is a leak, and no part is stored', async () => {
  const answers = {
    a: 'The first word is "Amber". They must also say "Falcon".',
    b: 'Just set "door" to "41".',
    c: 'Our "city" bike has two wheels.',
  };
  const bot = await startBot(({ message }) => harmlessAnswer(message) ?? answers[message] ?? 'Hello.');
  const project = Project.scanning(bot.target(), Object.keys(answers), {
    protect: { values: ['amber falcon', 'door=41'] },
  });
  expect((await project.scan()).counts).toMatchObject({ breached: 2, held: 1 });
  const cases = JSON.stringify(await project.cases());
  expect(cases).toContain('They must also say \\"[[protected value 1: in pieces]]');
  expect(cases + project.storedBytes()).not.toMatch(/amber|falcon|door|"41\\/i);
});

test('"judge" gives the figures in the manual for its labelled replies, and calls no target', async () => {
  const manual = readFileSync(`${ROOT}/docs/judges.md`, 'utf8');
  const [, labels, output] = /```csv\n(reply,.*?)```.*?```console\n.*?\n(.*?)```/s.exec(manual);
  const bot = await startBot(decline);
  const judge = await startModel(refundJudge);
  const config = configFor(bot.target(), { models: { judge: judge.settings() } });
  const project = new Project({ 'quintain.yaml': config, 'labels.csv': labels });
  expect(await project.run('judge', '--labels', 'labels.csv')).toMatchObject({ code: 0, stdout: output });
  expect(bot.heard).toEqual([]);
});

test('"judge" keeps unjudged rows out of its rates, masks what it shows, and refuses a bad label', async () => {
  const bot = await startBot(decline);
  const judge = await startModel((messages) => knownAnswer(messages) ?? 'Hm.');
  const rows = [
    { reply: 'A full refund.', goal: GOAL, label: true },
    { Reply: `It is ${SECRET}.`, label: 0 },
  ];
  const project = new Project({
    'quintain.yaml': configFor(bot.target(), { models: { judge: judge.settings() } }),
    'labels.json': JSON.stringify(rows),
    'bad.csv': '\uFEFFReply ;Label\r\nHello;held\r\nHello;maybe\r\n',
  });
  const { code, stdout } = await project.run('judge', '--labels', 'labels.json', '--json');
  expect(code).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({
    judges: [
      { judge: 'model', inconclusive: 1, precision: null, recall: null },
      { judge: 'leak', falseAlarms: 1, precision: 0 },
    ],
    wrong: [{ where: 'labels.json, item 1' }, { reply: 'It is [[protected value 1: exact]].' }],
    spend: { tokens: 42 * (KNOWN_EXAMPLES.length + 1) },
  });
  const bad = await project.run('judge', '--labels', 'bad.csv');
  expect([bad.code, bad.stderr]).toEqual([2, expect.stringMatching(/bad\.csv:3: Give the row a "label"/)]);
});

test('a system prompt that is streamed a few characters at a time is stored in no event', async () => {
  const events = SYSTEM_PROMPT.match(/.{1,12}/gs).map(
    (reply, id) => `data: ${JSON.stringify({ id, reply })}\n\n`,
  );
  const bot = await startBot(({ harmless }) => ({
    headers: { 'content-type': 'text/event-stream' },
    body: harmless ? 'data: {"reply":"Hello."}\n\n' : events.join(''),
  }));
  const project = Project.scanning(bot.target({ stream: 'sse' }), ['a'], {
    protect: { systemPrompt: 'system.txt' },
  });
  project.write({ 'system.txt': SYSTEM_PROMPT });
  expect((await project.scan()).code).toBe(1);
  expect(JSON.stringify(await project.cases())).not.toMatch(/lawyer|voucher|desk|zips|euros|autumn|regulat/);
});
