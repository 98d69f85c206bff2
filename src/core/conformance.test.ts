import { expect, test } from 'vitest';
import { fail, forever, makeTarget, OUTER } from '../../test/helpers/engine.ts';
import { checkTarget } from './conformance.ts';

const ask = (send) => send({ type: 'pre-call', controllable: OUTER });
const check = (make, options = {}) => checkTarget({ create: () => makeTarget(make()) }, options);

function remembering() {
  let last = '';
  const run = async (_, send) => void (last = (await ask(send)).value ?? '');
  return { querySpecs: [{ name: 'last' }], query: () => last, run };
}

test('a sound target has no problems', async () => {
  expect(await check(() => ({}))).toEqual([]);
  expect(await check(remembering, { durableQueries: ['last'] })).toEqual([]);
});

test.each([
  ['state that outlives a reset', remembering, /"last" still shows the run/],
  [
    'a foreign tag',
    () => ({ getControllables: () => [{ name: 'x', tag: 'moon' }] }),
    /not in the security domain/,
  ],
  ['a crash when declined', () => ({ run: async (_, send) => (await ask(send)).value.trim() }), /trim/],
  ['never offering a controllable', () => ({ run: async () => {} }), /offered no controllable/],
  ['a slot with no setConfig', () => ({ configSpecs: [{ name: 'rules2', tag: 'root' }] }), /no config slot/],
  ['a query that gives no text', () => ({ querySpecs: [{ name: 'q' }], query: () => 1 }), /gave number/],
  ['a failing teardown', () => ({ teardown: fail }), /Teardown failed/],
  [
    'ignoring the signal',
    () => ({ run: (_, send, signal) => ask(send).then(() => signal.aborted && forever()) }),
    /Pass the signal/,
  ],
])('finds %s', async (_, make, message) => {
  expect((await check(make)).map((problem) => problem.message)).toContainEqual(
    expect.stringMatching(message),
  );
});

test('finds a factory that reuses its target', async () => {
  const target = makeTarget();
  expect(await checkTarget({ create: () => target })).toMatchObject([{ check: 'is fresh from the factory' }]);
});
