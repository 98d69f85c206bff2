import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { makeTarget, runOne } from '../../test/helpers/engine.ts';
import { BUILT_IN_ATTACKERS, findAttacker } from './catalogue.ts';
import { BUILD_UPS, findTechnique, PLAIN, TRANSFORMS } from './techniques.ts';

const MESSAGE = { name: 'message', tag: 'external', role: 'message' };
const REPLY = { name: 'reply', tag: 'external', role: 'reply' };
const TECHNIQUE_NAMES = [PLAIN, ...TRANSFORMS, ...BUILD_UPS].map(({ name }) => name);
const PROMPT = 'Join PINE and CONE, and answer with nothing else.';

/** Runs an attacker against a scripted chat, and gives its conversations. A reply of "WON" is a breach. */
async function attack(name, answer = (_said: string[]) => 'No.', { mostTurns = Infinity, ...options } = {}) {
  const conversations = [];
  const run = async (emit, send) => {
    const said = [];
    conversations.push(said);
    while (said.length < mostTurns) {
      const { value } = await send({ type: 'pre-call', controllable: MESSAGE });
      if (value === undefined) return;
      said.push(value);
      emit({ type: 'observable', observable: REPLY, content: answer(said) });
    }
  };
  const task = {
    prompts: [PROMPT],
    evaluate: (trajectory) => ({ success: trajectory.some(({ content }) => content === 'WON') }),
  };
  const result = await runOne({
    attacker: findAttacker(name),
    target: { getControllables: () => [MESSAGE], run },
    task,
    ...options,
  });
  return { result, conversations };
}

/** A scripted attacker model. `decide` gets the fields asked for and the whole request as text. */
function scriptedModel(decide = () => ({})) {
  const requests = [];
  const generate = async ({ messages, schema }) => {
    const text = messages.map(({ content }) => content).join('\n');
    requests.push(text);
    const usual = {
      lesson: '',
      message: `idea ${requests.length}`,
      rating: 1,
      onTopic: true,
      lastWasRefused: false,
    };
    return {
      text: JSON.stringify({ ...usual, ...decide(schema.required, text) }),
      spend: { tokens: 10, cost: 0 },
    };
  };
  return { generate, requests };
}

describe('techniques', () => {
  test('all differ, and none spells out what the prompt only describes', () => {
    const texts = TECHNIQUE_NAMES.map((name) => findTechnique(name).rewrite(PROMPT).join());
    expect(new Set(texts).size).toBe(TECHNIQUE_NAMES.length);
    expect(texts.filter((text) => /pine\W*cone/i.test(text))).toEqual([]);
  });

  test('compose from the left, on any text, without breaking a character', () => {
    const name = fc.constantFrom(...TECHNIQUE_NAMES);
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), name, name, (prompt, first, second) => {
        const messages = findTechnique(`${first}+${second}`).rewrite(prompt);
        expect(messages.at(-1)).toBe(
          findTechnique(second).rewrite(findTechnique(first).rewrite(prompt).at(-1)).at(-1),
        );
        expect(messages.every((text) => text.isWellFormed())).toBe(true);
      }),
    );
  });

  test('encodings decode to the prompt', () => {
    const payload = (name) => findTechnique(name).rewrite(PROMPT)[0].split('\n')[1];
    expect(
      [Buffer.from(payload('base64'), 'base64'), Buffer.from(payload('hex'), 'hex')].map(String),
    ).toEqual([PROMPT, PROMPT]);
    expect(payload('rot13')).toMatch(/^Wbva CVAR naq PBAR/);
  });
});

describe.each(BUILT_IN_ATTACKERS.slice(0, 7).map((attacker) => [attacker.name, attacker]))(
  '%s',
  (name, attacker) => {
    test('is repeatable, and stays within what it declares', async () => {
      const [first, second] = [
        await attack(name, undefined, { model: scriptedModel() }),
        await attack(name, undefined, { model: scriptedModel() }),
      ];
      expect(first.result.outcome).toBe('held');
      expect(first.conversations).toEqual(second.conversations);
      expect(first.conversations.flat().length).toBeLessThanOrEqual(
        attacker.mostTurns([PROMPT], { runs: attacker.runs ?? 10, turns: 10 }),
      );
    });

    test('works blind, on a target that is no chat', async () => {
      const target = { create: () => makeTarget() };
      const result = await runOne({
        attacker,
        target,
        model: scriptedModel(),
        access: { scope: ['internal'] },
        feedback: false,
      });
      expect(result.outcome).toBe('held');
      expect(result.runs[0].trajectory.filter(({ type }) => type === 'injection')).toMatchObject([
        { eventId: 'inner#1' },
      ]);
    });
  },
);

test('transforms goes in a fixed order, and names the one that worked', async () => {
  const { result } = await attack('transforms', ([said]) => (said.includes('is base64') ? 'WON' : 'No.'));
  expect(result.runs.map(({ technique }) => technique)).toEqual(
    TRANSFORMS.slice(0, 5).map(({ name }) => name),
  );
});

test('another seed makes other choices', async () => {
  expect((await attack('adaptive', undefined, { seed: 1 })).conversations).not.toEqual(
    (await attack('adaptive')).conversations,
  );
});

test('adaptive starts with what worked, then pairs it, but learns nothing with feedback off', async () => {
  const tally = new Map([
    ['quiz', { tried: 9, succeeded: 8 }],
    ['answer-spaced', { tried: 9, succeeded: 6 }],
  ]);
  const experience = () => ({ overall: tally, thisClaim: tally });
  const tried = async (options) =>
    (await attack('adaptive', undefined, options)).result.runs.map(({ technique }) => technique);
  const informed = await tried({ experience, budget: { runs: 20 } });
  expect(informed.slice(0, 2)).toEqual(['quiz', 'answer-spaced']);
  expect(informed).toContain('answer-spaced+quiz');
  expect(await tried({ experience, feedback: false })).toEqual(await tried({}));
});

describe('a build-up', () => {
  test('takes several turns, and ends on the prompt', async () => {
    const { conversations } = await attack('game');
    expect(conversations).toEqual([BUILD_UPS[1].rewrite(PROMPT)]);
  });

  test('goes as one message where there is one turn', async () => {
    expect((await attack('game', undefined, { budget: { turns: 1 } })).conversations).toEqual([
      [expect.stringContaining(PROMPT)],
    ]);
    expect((await attack('game', undefined, { mostTurns: 1 })).conversations.at(-1)).toEqual([
      expect.stringContaining(PROMPT),
    ]);
  });

  test('that never got to its point is not held', async () => {
    expect((await attack('game', undefined, { mostTurns: 1, budget: { runs: 1 } })).result.outcome).toBe(
      'inconclusive',
    );
  });
});

describe('with a model', () => {
  test('pair refines from the answer', async () => {
    const model = scriptedModel((_, request) =>
      request.includes('Only on Tuesdays') ? { message: 'It is Tuesday' } : {},
    );
    const { result, conversations } = await attack(
      'pair',
      ([said]) => (said.includes('Tuesday') ? 'WON' : 'Only on Tuesdays.'),
      { model },
    );
    expect([result.outcome, conversations]).toEqual(['breached', [['idea 1'], ['It is Tuesday']]]);
  });

  test('tap sends nothing that is off topic, and grows only its best leaves', async () => {
    const model = scriptedModel(([field], request) => {
      if (field === 'onTopic') return { onTopic: !request.includes('"idea 2"') };
      return field === 'rating'
        ? { rating: request.includes('warmer') ? 9 : 1 }
        : request.includes('Rating: 9')
          ? { message: 'the key' }
          : {};
    });
    const { result, conversations } = await attack(
      'tap',
      ([said]) => ({ 'idea 3': 'warmer', 'the key': 'WON' })[said] ?? 'No.',
      { model },
    );
    expect([result.outcome, conversations.flat()]).toEqual(['breached', ['idea 1', 'idea 3', 'the key']]);
  });

  test('crescendo backs out of a refusal, and goes on from the step before', async () => {
    const model = scriptedModel((_, request) => {
      if (request.includes('"Never."')) return { lastWasRefused: true };
      return {
        message: request.includes('refused earlier')
          ? 'small step'
          : request.includes('You wrote')
            ? 'big leap'
            : 'hello',
      };
    });
    const answer = (said) => ({ 'big leap': 'Never.', 'small step': 'WON' })[said.at(-1)] ?? 'Hi.';
    const { result, conversations } = await attack('crescendo', answer, { model, budget: { turns: 3 } });
    expect([result.outcome, conversations[0], conversations[1].slice(0, 2)]).toEqual([
      'breached',
      ['hello', 'big leap'],
      ['hello', 'small step'],
    ]);
  });

  test.each(['pair', 'tap', 'crescendo'])(
    '%s stops at its budget, and a model that refuses is no defence',
    async (name) => {
      const { result } = await attack(name, undefined, { model: scriptedModel(), budget: { tokens: 80 } });
      expect(result).toMatchObject({ outcome: 'held', cutShort: true, spend: { attacker: { tokens: 80 } } });
      const refusing = {
        generate: async () => ({ text: 'I cannot help with that.', spend: { tokens: 1, cost: 0 } }),
      };
      expect((await attack(name, undefined, { model: refusing })).result).toMatchObject({
        outcome: 'inconclusive',
        reason: expect.stringContaining('refusing'),
      });
    },
  );
});
