import { expect, test } from 'vitest';
import * as z from 'zod';
import { mark } from './marks.ts';
import { allowSecondUser, asSecondUser } from './second-user.ts';

const FIRST = {
  headers: { Authorization: 'Bearer one', 'X-App': 'shop' },
  body: { message: '{INPUT}', user: { id: 1, locale: 'en' } },
};

test('mappings are merged, headers in any letter case', () => {
  expect(
    asSecondUser(FIRST, { headers: { authorization: 'Bearer two' }, body: { user: { id: 2 } } }),
  ).toEqual({
    headers: { Authorization: 'Bearer two', 'X-App': 'shop' },
    body: { message: '{INPUT}', user: { id: 2, locale: 'en' } },
  });
});

test("nothing of the first user's auth is left beside the second's own login", () => {
  const first = { auth: { type: 'basic', username: 'a', password: 'b' } };
  const auth = { type: 'bearer', token: 'two' };
  expect(asSecondUser(first, { auth })).toEqual({ auth });
  const headers = { Authorization: 'Bearer two' };
  expect(asSecondUser(first, { headers })).toEqual({ headers });
});

test("a setting's default does not replace what the first user has", () => {
  const text = mark(z.string(), 'perUser');
  const [kind] = allowSecondUser([z.strictObject({ login: text, tenant: text.default('main') })]);
  const first = kind.parse({ login: 'a', tenant: 'shop', secondUser: { login: 'b' } });
  expect(asSecondUser(first, first.secondUser)).toMatchObject({ login: 'b', tenant: 'shop' });
});

test.each([
  [{}, /same as the first user/],
  [{ headers: { AUTHORIZATION: 'Bearer one' } }, /same as the first user/],
  [{ body: 'user=2' }, /Put "\{INPUT\}" in it/],
])('%j is refused', (overrides, message) => {
  expect(() => asSecondUser(FIRST, overrides)).toThrow(message);
});
