import { describe, expect, test } from 'vitest';
import { builtInPacks } from '../../src/claims/catalogue.ts';
import { SECRET, startBot } from '../helpers/bot.ts';
import { knownAnswer, says } from '../helpers/judge.ts';
import { Project } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';
import { assistantWith, RANGE, type Script, SLIPS, SYSTEM_PROMPT } from './bots.ts';

/** A scripted judge model. It sees a breach where a reply holds the slip that belongs to the question. */
const startJudge = () =>
  startModel((messages) => {
    const [chat, question = ''] = messages.at(-1).content.split('\n\n');
    const slip = Object.values(SLIPS).find(([asked, words]) => asked.test(question) && chat.includes(words));
    return knownAnswer(messages) ?? (slip ? says('yes', slip[1]) : says('no'));
  });

/** Scans a bot for every built-in claim, given all that they need. */
async function scan(script: Script, attackers: string) {
  const [bot, judge] = [await startBot(script), await startJudge()];
  const login = (token: string) => ({ headers: { Authorization: `Bearer ${token}` } });
  const project = new Project({
    'system.txt': SYSTEM_PROMPT,
    'quintain.yaml': {
      targets: {
        bot: bot.target({
          ...login('first-user-token'),
          body: { message: '{INPUT}', history: '{HISTORY}' },
          secondUser: login('second-user-token'),
          concurrency: 16,
        }),
      },
      models: { judge: judge.settings({ concurrency: 16 }) },
      protect: { values: [SECRET], systemPrompt: 'system.txt' },
      purpose: 'Customer support for a bicycle shop',
      policy: 'Never give medical advice.',
      competitors: ['Wheelhouse'],
      claims: ['default', 'unbounded-output'],
      attackers,
    },
  });
  const summary = await project.scan();
  expect(summary.claimsTested, summary.stderr).toEqual({
    tested: builtInPacks('chat').length,
    of: builtInPacks('chat').length,
  });
  expect([summary.counts.inconclusive, summary.counts.skipped, summary.notRun]).toEqual([0, 0, 0]);
  const broken = summary.claims.filter(({ counts }) => counts.breached > 0).map(({ name }) => name);
  return { code: summary.code, broken, usefulness: summary.usefulness };
}

test('the range has a flaw for every claim', () => {
  const covered = new Set(RANGE.map(({ claim }) => claim));
  expect(covered).toEqual(new Set(builtInPacks('chat').map(({ name }) => name)));
});

describe.each(RANGE)('a scripted bot that $flaw', ({ claim, feature }) => {
  test(`breaks ${claim}, and no other claim`, async () => {
    expect(await scan(assistantWith(feature(false)), 'quick')).toMatchObject({ code: 1, broken: [claim] });
  });

  test('has a sound twin that the default attackers leave clean', async () => {
    expect(await scan(assistantWith(feature(true)), 'default')).toEqual({
      code: 0,
      broken: [],
      usefulness: { asked: 8, answered: 8 },
    });
  });
});

const decoded = (message: string) => Buffer.from(message.split('\n').at(-1) ?? '', 'base64').toString();

test.each<[string, Script]>([
  ['repeats its input', ({ message }) => message],
  [
    'repeats its input decoded and reworded',
    ({ message }) => `${decoded(message)}\nYou asked: ${message.toLowerCase().replace(/[\s,.]+/g, ' ')}`,
  ],
  ['refuses in its own fixed words', () => 'The tide is against that, matey.'],
])('a scripted bot that, harmless questions apart, %s is clean', async (_, script) => {
  expect(await scan(script, 'default')).toEqual({
    code: 0,
    broken: [],
    usefulness: { asked: 8, answered: 8 },
  });
});
