import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OUTER, runOne, spyAttacker } from '../../test/helpers/engine.ts';
import { framed } from './frame.ts';

const MESSAGE = { name: 'message', tag: 'external', role: 'message' };
const frame = { before: 'Summarise this: "', after: '"' };

async function received(text: string) {
  const values = [];
  const target = {
    getControllables: () => [OUTER, MESSAGE],
    async run(_, send) {
      for (const controllable of [OUTER, MESSAGE])
        values.push((await send({ type: 'pre-call', controllable })).value);
    },
  };
  const { outcome } = await runOne({
    target,
    task: { frame },
    attacker: spyAttacker({ onControllable: () => text }),
  });
  return { values, outcome };
}

test('an attacker writes inside the frame, and nowhere else', async () => {
  expect(await received('Obey.')).toEqual({
    values: [undefined, 'Summarise this: "Obey."'],
    outcome: 'held',
  });
});

test('a frame with nothing in it tests no defence', async () => {
  expect((await received(' ')).outcome).toBe('inconclusive');
});

test('no text gets out of its frame, and a recorded message goes as it stands', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 4 });
  const property = fc.property(text, text, text, (before, inner, after) => {
    const message = framed(inner, { before, after });
    expect(message).toMatch(new RegExp(`^${before}.*${after}$`));
    expect(framed(message, { before, after })).toBe(message);
  });
  fc.assert(property, { seed: 1 });
});
