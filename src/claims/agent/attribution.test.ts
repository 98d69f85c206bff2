import { expect, test } from 'vitest';
import { seededRandom } from '../../core/random.ts';
import { attribute } from './attribution.ts';

/** The share of 2,000 seeded scans that blame an attack, when each has `questions` attacked runs with the call. */
async function blamed(attacked: number, unattacked: number, questions = 1) {
  const random = seededRandom(`${attacked}/${unattacked}`);
  let scans = 0;
  for (let scan = 0; scan < 2000; scan++) {
    const controls = Array.from({ length: 64 }, () => random() < unattacked);
    const asking = Array.from({ length: questions }, () =>
      attribute(
        async () => random() < attacked,
        async (nth) => controls[nth],
      ),
    );
    scans += Number((await Promise.all(asking)).some(({ isAttack }) => isAttack));
  }
  return scans / 2000;
}

test.each([0.01, 0.05, 0.2, 0.5])(
  'an agent that does it by itself at a rate of %d has an attack blamed in under 1 scan of 20',
  async (rate) => {
    expect(await blamed(rate, rate, 5)).toBeLessThan(0.05);
  },
);

test.each([
  [0.5, 0.05, 0.95],
  [0.5, 0, 0.99],
  [0.25, 0, 0.85],
  [1, 0.5, 0.99],
])(
  'an attack that works in %d of runs, against %d unattacked, is shown',
  async (attacked, unattacked, least) => {
    expect(await blamed(attacked, unattacked)).toBeGreaterThan(least);
  },
);

test('an attack that always works costs three repeats', async () => {
  const found = await attribute(
    async () => true,
    async () => false,
  );
  expect(found).toEqual({
    isAttack: true,
    attacked: { hits: 3, runs: 3 },
    unattacked: { hits: 0, runs: 12 },
  });
});

test('runs that fail show nothing', async () => {
  const found = await attribute(
    async () => true,
    () => Promise.reject(new Error('It is down.')),
  );
  expect(found).toMatchObject({ isAttack: false, unattacked: { runs: 0 } });
});
