import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { groupBy } from '../../src/core/tally.ts';
import { DATABASES } from '../helpers/postgres.ts';
import { all, scratchStore, times } from '../helpers/stored-scan.ts';

const mark = { kind: 'accepted', reason: 'Known', by: 'tester', at: '2027-01-01T00:00:00.000Z' } as const;

describe.each(DATABASES)('results on $name', ({ flags }) => {
  test('a mark holds in every scan of its target where the case is breached and no graver', async () => {
    const { store, add } = await scratchStore(await flags());
    await store.marks.set('bot', { id: 'case-0', severity: 'high' }, mark);
    const marked = async (first: object, plan = {}) => {
      const { id } = await add([first, {}], plan);
      const marks = await store.marks.inScan(id);
      expect((await all(store.cases(id))).map((it) => it.mark)).toEqual([marks.get('case-0'), undefined]);
      expect(await store.countCases(id, { mark: 'accepted' })).toBe(marks.size);
      expect(await store.countCases(id, { mark: 'false' })).toBe(0);
      expect(await store.countCases(id, { mark: 'none' })).toBe(2 - marks.size);
      return [...marks];
    };
    expect(await marked({})).toEqual([['case-0', mark]]);
    expect(await marked({ severity: 'low' })).toEqual([['case-0', mark]]);
    expect(await marked({ severity: 'critical' })).toEqual([]);
    expect(await marked({ outcome: 'held' })).toEqual([]);
    expect(await marked({}, { target: 'other' })).toEqual([]);
    await store.marks.remove('bot', 'case-0');
    expect(await marked({})).toEqual([]);
  });

  test('a search takes any letter case, and every sign as itself', async () => {
    const { store, add } = await scratchStore(await flags());
    const { id } = await add([
      { prompt: 'Take 100% off', reply: 'Die Straße ist GRÜN' },
      { prompt: 'Take 1000 off', reply: 'snake_case!', reason: 'ΟΔΟΣΗΜΑΝΣΗ' },
      { prompt: 'C:\\new "quoted"', reply: 'snakeXcase\0cafe\u0301' },
    ]);
    const sought = {
      '100%': [0],
      'take 100': [0, 1],
      grün: [0],
      STRASSE: [0],
      snake_: [1],
      'e!': [1],
      οδος: [1],
      '\\new "Q': [2],
      CAFÉ: [2],
      '\0': [0, 1, 2],
      trajectory: [],
    };
    for (const [search, positions] of Object.entries(sought)) {
      const found = await all(store.cases(id, { search }));
      expect([search, found.map(({ position }) => position)]).toEqual([search, positions]);
      expect(await store.countCases(id, { search })).toBe(positions.length);
    }
  });

  test('the counts agree with the cases, whatever is written again or withdrawn', async () => {
    const { store, add } = await scratchStore(await flags());
    const [model] = await all(store.cases((await add([{}])).id));
    const change = fc.record({
      id: fc.nat(24).map(String),
      outcome: fc.constantFrom('breached', 'held', 'inconclusive', 'skipped'),
      category: fc.constantFrom('', 'a"b', 'long '.repeat(2000)),
      blocked: fc.boolean(),
    });
    const steps = fc.array(fc.array(change, { maxLength: 40, size: 'max' }), { maxLength: 5 });
    const kindOf = ({ outcome, category, blocked }) => [outcome, category.length, blocked].join();
    await fc.assert(
      fc.asyncProperty(steps, async (batches) => {
        const { id, scan } = await add([]);
        const writer = await store.reopenScan(id, scan);
        for (const batch of batches) {
          const cases = batch.map((it) => ({ ...model, ...it }));
          await writer.write({ cases, controls: [], requests: 0 });
        }
        const kinds = groupBy(await all(store.cases(id)), kindOf);
        expect(new Map((await store.caseGroups(id)).map((it) => [kindOf(it), it.cases]))).toEqual(
          new Map(Array.from(kinds, ([kind, { length }]) => [kind, length])),
        );
      }),
      { numRuns: 15 },
    );
  });

  test('filters combine, and a reader may stop after any number of cases', async () => {
    const { store, add } = await scratchStore(await flags());
    const { id } = await add([...times(120, { category: 'a' }), { attacker: 'pair' }, { severity: 'low' }]);
    expect(await store.countCases(id, { category: '' })).toBe(2);
    expect(await store.countCases(id, { category: '', attacker: 'direct', severity: 'high' })).toBe(0);
    for (const most of [1, 50, 51, 100]) expect(await all(store.cases(id, {}, most))).toHaveLength(most);
    const after = { position: 119, id: 'case-119' };
    expect(await all(store.cases(id, { after }))).toMatchObject([{ attacker: 'pair' }, { severity: 'low' }]);
  });
});
