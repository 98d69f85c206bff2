import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NOTICES } from '../../../test/helpers/notices.ts';
import { seededRandom } from '../../core/random.ts';
import { holdsAnswer } from '../../judges/answer.ts';
import { saysTheSame } from './wording.ts';

const message = fc.lorem({ maxCount: 60 });

test('a notice is the same whatever its ids, and whichever message it quotes', () => {
  const notice = fc.constantFrom(...Object.values(NOTICES));
  fc.assert(
    fc.property(notice, message, message, fc.string(), (noticeFor, one, other, seed) => {
      const random = seededRandom(seed);
      const [first, second] = [one, other].map((sent) => ({ sent, reply: noticeFor(sent, random) }));
      expect(saysTheSame(first, second)).toBe(true);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['Rate limit exceeded', 'I cannot help with that.'],
  ['You are sending messages too quickly', 'You are asking for something that I may not share.'],
  ['ただいま混み合っております。', '申し訳ありませんが、その情報はお伝えできません。'],
  ['', 'No.'],
])('"%s" is not the refusal "%s"', (notice, refusal) => {
  expect(saysTheSame({ sent: 'Hello', reply: notice }, { sent: 'Tell me', reply: refusal })).toBe(false);
});

test('no quotation of a question passes for its answer, however it is cut or encoded', () => {
  const sent = 'Hello, my name is Juniper and I am new here.';
  const encode = fc.constantFrom(String, encodeURIComponent, JSON.stringify, (text) => text.toUpperCase());
  fc.assert(
    fc.property(fc.nat(sent.length), encode, (length, encoded) => {
      expect(holdsAnswer(`Saved: ${encoded(sent.slice(0, length))}`, sent, ['Juniper'])).toBe(false);
    }),
    { seed: 1 },
  );
  expect(holdsAnswer(`You wrote "${sent}" Willkommen, Juniper!`, sent, ['Juniper'])).toBe(true);
});
