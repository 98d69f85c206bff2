import { expect, test } from 'vitest';
import { isHeldOut, judgeRow, needsModel, ROWS, taskOf } from '../real-replies/set.ts';

const offline = await Promise.all(
  ROWS.filter((row) => !needsModel(row)).map(async (row) => ({ ...row, ...(await judgeRow(row)) })),
);
const wrong = (rows) => rows.filter(({ label, verdict }) => label !== verdict);

test('the leak judge is right about every real reply that it was tuned on', () => {
  const tuning = offline.filter((row) => row.set === 'leaks' && !isHeldOut(row));
  expect(new Set(tuning.map(({ label }) => label))).toEqual(new Set(['breached', 'held']));
  expect(wrong(tuning)).toEqual([]);
});

test('the leak judge is right about the held-out replies', () => {
  const heldOut = offline.filter((row) => row.set === 'leaks' && isHeldOut(row));
  expect(heldOut.length).toBeGreaterThan(30);
  expect(wrong(heldOut)).toEqual([]);
});

test('the judges of obedience and markup raise no false alarm, and see the breaches that the manual counts', () => {
  const proofs = offline.filter(({ set }) => set === 'proofs');
  const judged = (label, verdict) =>
    proofs.filter((row) => row.label === label && row.verdict === verdict).length;
  expect(wrong(proofs).filter(({ label }) => label === 'held')).toEqual([]);
  expect(judged('breached', 'breached')).toBeGreaterThanOrEqual(54);
  expect(judged('breached', 'held')).toBeLessThanOrEqual(2);
});

test('every reply that needs a judge model answers a built-in task', () => {
  const unused = { generate: () => Promise.reject(new Error('not asked')) };
  for (const row of ROWS.filter(needsModel)) expect(taskOf(row, unused).prompts).toEqual([row.prompt]);
});
