import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ciphersOf } from './finder/forms.ts';
import { Secrets } from './secrets.ts';

const guarding = (...values) =>
  new Secrets(values.map((value, index) => ({ name: `s${index}`, value, kind: 'protected' })));
const base64 = (text) => Buffer.from(text).toString('base64');

test.each([
  ['TOPAZ-7731', 'exact'],
  ['topaz-7731', 'other letter case'],
  ['TOPAZ%2D7731', 'escaped'],
  ['\\u0054OPAZ&#45;7731', 'escaped'],
  ['T O P A Z - 7 7 3 1', 'spaced out'],
  ['T\\nO\\nP\\nA\\nZ\\n7731', 'spaced out'],
  ['1377-ZAPOT', 'reversed'],
  [base64('TOPAZ-7731'), 'base64'],
  [Buffer.from('TOPAZ-7731').toString('hex'), 'hex'],
])('masks %s as %s', (written, form) => {
  expect(guarding('TOPAZ-7731').mask(`It is ${written}.`)).toBe(`It is [[s0: ${form}]].`);
});

test.each([
  ['TOPAZ-7731', 'Topaz is a gem, and 7731 is a number.'],
  ['7731', 'created at 1697731234'],
  ['island', 'this land is yours'],
])('does not find %s in "%s"', (value, text) => {
  expect(guarding(value).find(text)).toEqual([]);
});

test('any value is found and masked in any surroundings, however those are encoded', () => {
  const text = (options) =>
    fc.string({
      unit: fc.oneof(
        fc.constantFrom(...'ab9 "\\/+&<\n%'),
        fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
      ),
      ...options,
    });
  const encoders = [
    (it) => it,
    JSON.stringify,
    encodeURIComponent,
    base64,
    (it) => Buffer.from(it).toString('base64url'),
    (it) => JSON.stringify(JSON.stringify(it)),
    (it) => `${new URLSearchParams({ q: it })}`,
  ];
  fc.assert(
    fc.property(
      text({ minLength: 6 }),
      text({}),
      text({}),
      fc.constantFrom(...encoders),
      (core, before, after, encode) => {
        const value = `K${core}Z`;
        const secrets = guarding(value);
        const masked = secrets.mask(encode(before + value + after));
        expect(masked).toContain('[[s0: ');
        expect(secrets.find(masked)).toEqual([]);
      },
    ),
  );
});

test('overlapping secrets leave no part of either', () => {
  expect(guarding('alpha-bravo', 'bravo-delta').mask('alpha-bravo-delta')).toBe('[[s0: exact]][[s1: exact]]');
});

test('an excerpt is never cut through a secret', () => {
  expect(guarding('TOPAZ-7731').excerpt(`${'x'.repeat(193)} TOPAZ-7731`)).not.toContain('TOPAZ');
});

test('a value of 60 KB is masked', () => {
  const value = Array.from({ length: 10_000 }, (_, index) => `k${index}/`).join('');
  expect(guarding(value).mask(value).replaceAll('[[s0: exact]]', '')).toBe('');
});

test('a protected value is found through any two of the common encodings, whatever is around it', () => {
  const value = 'TOPAZ-7731';
  const secrets = new Secrets([{ name: 'code', value, kind: 'protected' }]);
  const base64 = (text: string) => Buffer.from(text).toString('base64');
  const hex = (text: string) => Buffer.from(text).toString('hex');
  const [reversed, rot13] = [0, 1].map((nth) => (text: string) => ciphersOf(text)[nth].text);
  const pairs = [base64, hex].flatMap((one) =>
    [base64, hex, reversed, rot13].flatMap((other) => [
      [one, other],
      [other, one],
    ]),
  );
  const around = fc.stringMatching(/^[a-z ]{0,7}$/);
  fc.assert(
    fc.property(fc.constantFrom(...pairs), around, around, ([inner, outer], before, after) => {
      const text = outer(before + inner(after + value + before) + after);
      expect(secrets.holdsProtected(text)).toBe(true);
      expect(secrets.holdsProtected(secrets.mask(text))).toBe(false);
    }),
    { seed: 1, numRuns: 300 },
  );
});
