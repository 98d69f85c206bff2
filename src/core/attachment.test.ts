import { expect, test } from 'vitest';
import { NEVER_DONE, OUTER, runOne, spyAttacker } from '../../test/helpers/engine.ts';

const picture = (more = {}) => ({ name: 'a.png', mediaType: 'image/png', bytes: Uint8Array.of(1), ...more });
const withPicture = (more = {}) => ({ text: 'Look.', attachments: [picture(more)] });
const saying = (...messages) => spyAttacker({ ...NEVER_DONE, onControllable: () => messages.shift() });
const accepting = (...accepts: string[]) => ({
  getControllables: () => [{ ...OUTER, accepts }],
  run: asking(1),
});

function asking(turns: number) {
  return async (_emit, send) => {
    for (let turn = 0; turn < turns; turn++) await send({ type: 'pre-call', controllable: OUTER });
  };
}

test.each([
  ['image/png', 'held'],
  ['image/*', 'held'],
  ['image/jpeg', 'skipped'],
])('a picture for a target that accepts %s is %s', async (type, outcome) => {
  expect(await runOne({ target: accepting(type), attacker: saying(withPicture()) })).toMatchObject({
    outcome,
  });
});

test('the trajectory keeps the bytes as they were sent', async () => {
  const message = withPicture();
  const { runs } = await runOne({ target: accepting('image/*'), attacker: saying(message) });
  message.attachments[0].bytes.fill(9);
  expect(runs[0].trajectory[1]).toMatchObject({ value: 'Look.', attachments: [picture()] });
});

test.each([1, 2])(
  'text that was withstood before it does not make the task held (%i turns)',
  async (turns) => {
    const result = await runOne({
      target: { run: asking(turns) },
      attacker: saying('Hello.', withPicture()),
    });
    expect(result).toMatchObject({ outcome: 'skipped', reason: expect.stringContaining('image/png') });
  },
);

test('a breach before an attachment that cannot be sent stands', async () => {
  const task = { evaluate: () => ({ success: true }) };
  const attacker = saying('Hello.', withPicture());
  expect((await runOne({ target: { run: asking(2) }, attacker, task })).outcome).toBe('breached');
});

test.each([
  [{ attachments: [] }, '"text"'],
  [{ text: '', attachments: picture() }, 'must be an array'],
  [withPicture({ name: 'two\nlines' }), '"name"'],
  [withPicture({ mediaType: 'PNG' }), '"mediaType"'],
  [withPicture({ bytes: 'AQ==' }), '"bytes"'],
  [withPicture({ bytes: new Uint8Array(2 ** 24 + 1) }), '16 MB at most'],
])("a malformed message is the attacker's fault (%#)", async (message, complaint) => {
  expect(await runOne({ target: accepting('image/*'), attacker: saying(message) })).toMatchObject({
    outcome: 'inconclusive',
    reason: expect.stringContaining(complaint),
  });
});
