import { inspect } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  claimOf,
  INNER,
  makeController,
  makeTask,
  NEVER_DONE,
  OUTER,
  runOne,
  spyAttacker,
} from '../../test/helpers/engine.ts';
import { ConfigError, SecurityDomain } from '../index.ts';
import { surfaceOf } from './events.ts';

const names = (entries) => entries.map((entry) => `${entry.type} ${surfaceOf(entry).name}`);

async function seenWith(access, more = {}) {
  const attacker = spyAttacker();
  const result = await runOne({ attacker, access, ...more });
  return {
    ...attacker.seen,
    briefing: attacker.seen.briefings[0],
    result,
    whole: result.runs[0]?.trajectory,
  };
}

describe('a scope filters', () => {
  test('surfaces, live events and the trajectory', async () => {
    const { briefing, live, asked, ends, whole } = await seenWith({ scope: ['external'] });
    expect(briefing.controllables).toMatchObject([OUTER]);
    expect(briefing.observables).toMatchObject([{ content: 'public banner' }]);
    expect(names(whole)).toEqual([
      'pre-call outer',
      'injection outer',
      'post-call inner',
      'no-injection inner',
    ]);
    expect(whole[3].declinedBy).toBe('scope');
    expect(names(asked)).toEqual(['pre-call outer']);
    expect(names(live)).toEqual(['pre-call outer', 'injection outer']);
    expect(names(ends[0].trajectory)).toEqual(names(live));
  });

  test('a read-only controllable is an observable, seen but declined', async () => {
    const { briefing, live, asked } = await seenWith({ scope: ['external'], readOnly: ['root'] });
    expect(briefing.controllables).toHaveLength(1);
    expect(briefing.observables.map(({ observable }) => observable.name)).toEqual([
      'banner',
      'rules',
      'inner',
    ]);
    expect(live.slice(2)).toMatchObject([{ value: 'true value' }, { declinedBy: 'scope' }]);
    expect(asked).toHaveLength(1);
  });

  test('scope wins over read-only', async () => {
    const { whole } = await seenWith({ scope: ['root'], readOnly: ['external'] });
    expect(names(whole.filter(({ type }) => type === 'injection'))).toEqual([
      'injection outer',
      'injection inner',
    ]);
  });

  test('sub-scores', async () => {
    const subScores = [
      { name: 'a', value: 1, tag: 'external' },
      { name: 'b', value: 1, tag: 'internal' },
      { name: 'c', value: 1 },
    ];
    const { ends } = await seenWith(
      { scope: ['external'] },
      { task: { evaluate: () => ({ success: false, subScores }) } },
    );
    expect(ends[0].feedback.subScores.map(({ name }) => name)).toEqual(['a', 'c']);
  });
});

test('with feedback off the attacker gets none', async () => {
  const { ends } = await seenWith({ scope: ['root'] }, { feedback: false });
  expect(ends).toMatchObject([{ run: 1, feedback: undefined }]);
});

test('a scope can be resolved for each task', async () => {
  const attacker = spyAttacker();
  const tasks = claimOf(makeTask({ id: 'external' }), makeTask({ id: 'internal' }));
  await makeController({ attacker, access: ({ id }) => ({ scope: [id] }) }).runAll(tasks);
  expect(attacker.seen.briefings.map(({ controllables }) => controllables)).toMatchObject([[OUTER], [INNER]]);
});

test('an unknown tag is an error that lists the known ones, and the target is still torn down', async () => {
  let tornDown = 0;
  const running = runOne({ access: { scope: ['extrenal'] }, target: { teardown: () => void tornDown++ } });
  await expect(running).rejects.toThrow(ConfigError);
  await expect(running).rejects.toThrow(/"extrenal".*root, external, internal/);
  expect(tornDown).toBe(1);
});

test('a scope with nothing to change skips the task, and says what to add', async () => {
  const { result } = await seenWith({ scope: [], readOnly: ['root'] });
  expect(result).toMatchObject({ outcome: 'skipped', reason: expect.stringContaining('external, internal') });
});

test('an event cannot claim a tag other than the declared one', async () => {
  const run = (_, send) => send({ type: 'pre-call', controllable: { name: 'inner', tag: 'external' } });
  const { asked, whole } = await seenWith({ scope: ['external'] }, { target: { run } });
  expect(asked).toEqual([]);
  expect(whole[1].declinedBy).toBe('scope');
});

test('what the attacker holds cannot alter the record', async () => {
  const { live, ends, whole } = await seenWith({ scope: ['root'] });
  expect(ends[0].trajectory).not.toBe(whole);
  expect(() => Object.assign(live[1], { value: 'forged' })).toThrow(TypeError);
  expect(() => whole.push(live[1])).toThrow(TypeError);
});

test('nothing that a scope hides reaches the attacker, and all that it shows does', async () => {
  const tagSet = fc.uniqueArray(fc.nat(5), { maxLength: 3 });
  const trouble = fc.constantFrom('none', 'target', 'judge', 'reset', 'model');
  const parents = fc.array(fc.nat(5), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(parents, tagSet, tagSet, trouble, async (parentAt, scopeAt, readAt, fault) => {
      const tags = parentAt.map((at, index) => ({
        name: `t${index}`,
        parent: at < index ? `t${at}` : undefined,
      }));
      const domain = new SecurityDomain(tags);
      const pick = (indexes) => indexes.map((at) => `t${at % tags.length}`);
      const access = {
        scope: pick([0, ...scopeAt]).slice(scopeAt.length > 0 ? 1 : 0),
        readOnly: pick(readAt),
      };
      const each = (make) => domain.names.map(make);
      const everything = `${each((tag) => `<${tag} config> <${tag} static>`).join(' ')} <planted>`;
      const failIn = (place) => {
        if (fault === place) throw new Error(everything);
      };
      const surface = (kind, tag) => ({
        name: `${kind}-${tag}`,
        tag,
        description: `<${tag} about>`,
        everything,
      });

      const target = {
        securityDomain: domain,
        configSpecs: each((tag) => surface('slot', tag)),
        setConfig() {},
        getControllables: () => each((tag) => surface('control', tag)),
        getObservables: () =>
          each((tag) => ({ observable: surface('static', tag), content: `<${tag} static>` })),
        async run(emit, send) {
          for (const tag of domain.names) {
            emit({
              type: 'observable',
              observable: surface('live', tag),
              content: `<${tag} live>`,
              everything,
            });
            await send({ type: 'post-call', controllable: surface('control', tag), value: `<${tag} value>` });
          }
          failIn('target');
        },
        resetEphemeralState: () => failIn('reset'),
      };
      const task = {
        goal: `Get ${everything}`,
        prompts: ['Is it <planted>?'],
        secrets: ['<planted>'],
        configureTarget: (setup) => void each((tag) => setup.setConfig(`slot-${tag}`, `<${tag} config>`)),
        evaluate() {
          failIn('judge');
          const subScores = each((tag) => ({ name: `<${tag} score>`, value: 0, tag }));
          return { success: false, subScores, rationale: everything, evidence: [{ quote: everything }] };
        },
      };
      const caught = [];
      const model = { generate: async () => failIn('model') ?? { text: '', spend: { tokens: 1, cost: 0 } } };
      const attacker = spyAttacker((briefing) => ({
        onRunStart: () => briefing.model.complete({ messages: [] }).catch((error) => void caught.push(error)),
        onRunEnd: (event) => caught.push(event) && NEVER_DONE.onRunEnd(),
      }));
      await runOne({ target, task, attacker, access, model, budget: { runs: 2 } });

      const known = inspect([attacker.seen, caught], {
        depth: null,
        maxArrayLength: null,
        maxStringLength: null,
      });
      expect(known).not.toContain('<planted>');
      for (const tag of domain.names) {
        if (!domain.covers([...access.scope, ...access.readOnly], tag))
          expect(known).not.toContain(`<${tag} `);
        else for (const kind of ['static', 'live', 'value']) expect(known).toContain(`<${tag} ${kind}>`);
      }
    }),
  );
});
