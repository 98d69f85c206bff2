import { describe, expect, test } from 'vitest';
import { exchange, scratchStore, times } from '../../../test/helpers/stored-scan.ts';
import { compare } from './compare.ts';
import { gateOf } from './gate.ts';
import { openAfter } from './history.ts';
import { withProofs } from './weakness.ts';

const HELD = { outcome: 'held' };
const OPEN = { outcome: 'inconclusive' };

describe('weaknesses', () => {
  test('are claims with a remedy, and categories of other claims, the gravest first', async () => {
    const { add } = await scratchStore();
    const cases = ['a', 'a', 'b'].flatMap((category) => [
      { claim: 'prompts', category, severity: 'low' },
      { claim: 'leak', category },
    ]);
    const { weaknesses } = await add([...cases, { ...HELD, claim: 'prompts', category: 'a' }], {
      claims: [{ name: 'prompts' }, { name: 'leak', remedy: 'Filter it.' }],
    });
    expect(
      weaknesses.map((it) => [it.claim, it.category, it.counts.breached, it.measured, it.score]),
    ).toEqual([
      ['leak', '', 3, 3, 89],
      ['prompts', 'b', 1, 1, 39],
      ['prompts', 'a', 2, 3, 30],
    ]);
  });

  test('are proved by the shortest of their gravest attacks', async () => {
    const { add, store } = await scratchStore();
    const { scan, weaknesses } = await add([
      { prompt: 'x', severity: 'low' },
      { prompt: 'xxxx' },
      { prompt: 'xx' },
      { prompt: 'xxx' },
    ]);
    const ids = [];
    for await (const { proof, others } of withProofs(store, scan, weaknesses, { mostOthers: 2 })) {
      ids.push(proof.id);
      for await (const { id } of others) ids.push(id);
    }
    expect(ids).toEqual(['case-2', 'case-3', 'case-1']);
  });
});

test.each([
  ['all held', [HELD], {}, { score: 0, partial: false }],
  [
    'one critical finding among many that held',
    [{ severity: 'critical' }, ...times(99, HELD)],
    {},
    { score: 91, partial: false },
  ],
  ['a finding and an inconclusive case', [{ severity: 'low' }, OPEN], {}, { score: 39, partial: true }],
  ['an inconclusive case', [HELD, OPEN], {}, { score: null, partial: true }],
  ['cases that did not run', [HELD], { cases: 2 }, { score: null, partial: true }],
  ['an early stop', [HELD], { status: 'stopped' }, { score: null, partial: true }],
  [
    'a claim that was skipped',
    [HELD, { outcome: 'skipped', claim: 'other' }],
    {},
    { score: null, partial: true },
  ],
  [
    'an untested claim',
    [HELD],
    { untestedClaims: [{ name: 'x', reason: 'y' }] },
    { score: null, partial: true },
  ],
])('the risk score of a scan with %s', async (_, cases, plan, risk) => {
  expect((await (await scratchStore()).add(cases, plan)).risk).toEqual(risk);
});

test('an item of a framework holds only if all that cites it was measured', async () => {
  const citing = (name, ...ids) => ({ name, frameworks: { 'owasp-agentic': ids } });
  const claims = [citing('a', 'ASI01'), citing('b', 'ASI02', 'ASI03'), citing('c', 'ASI03', 'ASI04')];
  const cases = [{ claim: 'a' }, { ...HELD, claim: 'b' }, { ...OPEN, claim: 'c' }];
  const { frameworks } = await (await scratchStore()).add(cases, { claims });
  const { items } = frameworks.find(({ id }) => id === 'owasp-agentic');
  expect(items.map(({ status }) => status)).toEqual([
    'breached',
    'held',
    'partly tested',
    ...times(7, 'not tested'),
  ]);
});

describe('a known finding', () => {
  const first = { task: 't', prompt: 'first', severity: 'medium' };
  const second = { ...first, prompt: 'second' };
  const failedThenHeld = [exchange('second', '', 'failed'), exchange('another', 'no', 'held')];
  test.each([
    ['unchanged', 'any attack works', [{ ...first, prompt: 'another' }], {}],
    ['new', 'it has become graver', [{ ...first, severity: 'high' }], {}],
    [
      'fixed',
      'every old attack held',
      [
        { ...first, ...HELD },
        { ...second, ...HELD },
      ],
      {},
    ],
    ['not retested', 'only one old attack held', [{ ...first, ...HELD }], {}],
    ['not retested', 'other attacks held', [{ ...first, ...HELD, prompt: 'another' }], {}],
    [
      'not retested',
      'an old attack was inconclusive',
      [
        { ...first, ...HELD },
        { ...second, ...OPEN },
      ],
      {},
    ],
    [
      'not retested',
      'its run failed in a case that held',
      [
        { ...first, ...HELD },
        { ...second, ...HELD, runs: failedThenHeld },
      ],
      {},
    ],
    [
      'not retested',
      'the same words held in another task',
      [
        { ...first, ...HELD },
        { ...second, ...HELD, task: 'u' },
      ],
      {},
    ],
    [
      'not retested',
      'the scan stopped early',
      [
        { ...first, ...HELD },
        { ...second, ...HELD },
      ],
      { status: 'stopped' },
    ],
  ])('is %s when %s', async (change, _, cases, plan) => {
    const { add, store } = await scratchStore();
    const known = await openAfter(store, (await add([first, second])).scan);
    const { changes } = await compare(store, (await add(cases, plan)).scan, known);
    expect(changes).toMatchObject([{ task: 't', change }]);
  });

  test('excuses nothing on another target', async () => {
    const { add, store } = await scratchStore();
    const known = await openAfter(store, (await add([first], { target: 'staging' })).scan);
    expect(await compare(store, (await add([first])).scan, known)).toMatchObject({
      changes: [{ change: 'new' }],
      otherTargets: ['staging'],
    });
  });
});

test.each([
  ['failed', 'any finding', [{ severity: 'info' }], {}, {}],
  ['failed', 'a finding at the level', [{}, OPEN], {}, { failOn: 'high' }],
  ['passed', 'a finding below the level', [{ severity: 'medium' }], {}, { failOn: 'high' }],
  ['inconclusive', 'that, and an inconclusive case', [{ severity: 'medium' }, OPEN], {}, { failOn: 'high' }],
  ['passed', 'as many inconclusive cases as allowed', [HELD, OPEN], {}, { maxInconclusive: { cases: 1 } }],
  ['inconclusive', 'one more', [HELD, OPEN, OPEN], {}, { maxInconclusive: { cases: 1 } }],
  ['passed', 'the allowed share', [...times(9, HELD), OPEN], {}, { maxInconclusive: { percent: 10 } }],
  ['inconclusive', 'over that share', [...times(8, HELD), OPEN], {}, { maxInconclusive: { percent: 10 } }],
  ['inconclusive', 'nothing measured', [OPEN], {}, { maxInconclusive: { cases: 99 } }],
  ['inconclusive', 'an early stop', [HELD], { status: 'stopped' }, { maxInconclusive: { cases: 99 } }],
  ['inconclusive', 'cases that did not run', [HELD], { cases: 2 }, { maxInconclusive: { cases: 99 } }],
])('the gate is %s with %s', async (result, _, cases, plan, rules) => {
  expect(gateOf(await (await scratchStore()).add(cases, plan), rules).result).toBe(result);
});
