import { expect, test } from 'vitest';
import * as z from 'zod';
import { hasMark, mark, omitMarked, pathsMarked } from './marks.ts';

const text = z.string();

test('a mark outlives whatever is added to its setting, and does not spread to others of the same schema', () => {
  const secret = mark(text, 'secret');
  const schema = z.object({
    plain: text,
    refined: secret.trim().min(1).describe('A key.'),
    wrapped: z.preprocess(String, secret).default('').optional(),
    twice: mark(secret, 'perUser'),
    login: z.union([text, z.object({ user: text, word: secret })]),
  });
  expect(pathsMarked(schema, 'secret')).toEqual([['refined'], ['wrapped'], ['twice'], ['login', 'word']]);
  expect(pathsMarked(schema, 'perUser')).toEqual([['twice']]);
});

test('a mark covers what is inside its setting, and not what is around it', () => {
  const schema = z.object({ all: mark(z.json(), 'pacing'), some: z.object({ wait: mark(text, 'pacing') }) });
  expect(hasMark(schema, 'sameVerdicts')(['all', 'inner'])).toBe(true);
  const kept = { some: { wait: '1' }, unknown: 2 };
  expect(omitMarked(schema, 'sameDestination', { all: 1, ...kept })).toEqual(kept);
});
