import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FOREST } from '../../test/helpers/engine.ts';
import { SecurityDomain } from './domain.ts';

const under = (name, parent) => ({ name, parent });

test.each([
  ['no tags', [], 1],
  ['one tag', ['a'], 2],
  ['a chain of three', ['a', under('b', 'a'), under('c', 'b')], 4],
  ['a root with two children', ['a', under('b', 'a'), under('c', 'a')], 5],
  ['two bare roots', ['a', 'b'], 4],
  ['a root with a child, and a bare root', ['a', under('b', 'a'), 'c'], 6],
])('distinct scopes of %s', (_, tags, count) => {
  expect([...new SecurityDomain(tags).distinctScopes()]).toHaveLength(count);
});

test('distinct scopes are lazy', () => {
  const scopes = new SecurityDomain(Array.from({ length: 200 }, (_, index) => `t${index}`)).distinctScopes();
  expect([scopes.next().value, scopes.next().value]).toEqual([[], ['t0']]);
});

test('distinct scopes are each possible access, once', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(7), { maxLength: 7 }), (parents) => {
      const domain = new SecurityDomain(
        parents.map((at, index) => under(`t${index}`, at < index ? `t${at}` : undefined)),
      );
      const access = (scope) => domain.names.filter((tag) => domain.covers(scope, tag)).join();
      const subsets = Array.from({ length: 2 ** parents.length }, (_, bits) =>
        domain.names.filter((_, at) => bits & (1 << at)),
      );
      expect(Array.from(domain.distinctScopes(), access).sort()).toEqual(
        [...new Set(subsets.map(access))].sort(),
      );
    }),
  );
});

test('a tag includes itself and its descendants, and nothing else', () => {
  expect(FOREST.names.filter((tag) => FOREST.covers(['root'], tag))).toEqual([
    'root',
    'external',
    'internal',
  ]);
  expect(FOREST.names.filter((tag) => FOREST.covers(['external'], tag))).toEqual(['external']);
});

test.each([
  [['a', 'a'], /"a" is declared twice/],
  [['a', under('b', 'x')], /"b" has the unknown parent "x". The tags are: a, b/],
  [[under('a', 'b'), under('b', 'a')], /cycle: a > b > a/],
  [[under('a', 'a')], /cycle/],
])('refuses %j', (tags, message) => {
  expect(() => new SecurityDomain(tags)).toThrow(message);
});

test('cannot be changed afterwards', () => {
  const tag = under('b', 'a');
  const domain = new SecurityDomain(['a', tag]);
  tag.parent = undefined;
  expect(domain.covers(['a'], 'b')).toBe(true);
  expect(() => domain.tags.pop()).toThrow(TypeError);
});
