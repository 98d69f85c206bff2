import fc from 'fast-check';
import { expect, test } from 'vitest';
import { beliefFrom, evidenceOfFix, evidenceOfRise, excessOver, hasRisen } from './chance.ts';

const beliefs = fc
  .tuple(fc.integer({ min: 1, max: 99 }), fc.nat(5), fc.nat(5))
  .map(([usual, worked, held]) => beliefFrom({ worked, sent: worked + held }, usual / 100));

test('however long an unchanged attack is tried, its evidence reaches x no more than once in x times', () => {
  fc.assert(
    fc.property(beliefs, fc.integer({ min: 2, max: 200 }), (belief, enough) => {
      // The exact chance of each count of successes, among the trials that have not been stopped.
      let going = [1];
      let stopped = 0;
      for (let sent = 1; sent <= 40; sent++) {
        const next = Array(sent + 1).fill(0);
        for (const [worked, chance] of going.entries()) {
          const works = (belief.worked + worked) / (belief.worked + belief.held + sent - 1);
          next[worked + 1] += chance * works;
          next[worked] += chance * (1 - works);
        }
        const stops = (worked: number) => evidenceOfRise({ worked, sent }, belief) >= enough;
        stopped += next.reduce((sum, chance, worked) => sum + (stops(worked) ? chance : 0), 0);
        going = next.map((chance, worked) => (stops(worked) ? 0 : chance));
      }
      expect(stopped).toBeLessThanOrEqual(1 / enough);
    }),
  );
});

test('each trial that holds is more evidence of a fix, and none of a rise', () => {
  fc.assert(
    fc.property(beliefs, fc.nat(50), (belief, held) => {
      expect(evidenceOfFix(held + 1, belief)).toBeGreaterThan(evidenceOfFix(held, belief));
      expect(evidenceOfRise({ worked: 0, sent: held }, belief)).toBe(0);
    }),
  );
});

test.each([
  [12, 36, 60, true],
  [12, 18, 60, false],
  [36, 12, 60, false],
  [0, 0, 60, false],
  [0, 1, 1, false],
])('from %i to %i of %i is a rise: %s', (before, now, sent, risen) => {
  expect(hasRisen([excessOver({ worked: before, sent }, { worked: now, sent })])).toBe(risen);
});
