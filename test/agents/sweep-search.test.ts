// Real sweeps, scans and stores. Only the loading of modules is replaced, so that they can be made on the spot.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Controller, SecurityClaim, SecurityDomain } from '../../src/index.ts';
import { loadConfig } from '../../src/scan/config/load.ts';
import { runSweep } from '../../src/scan/sweep/run-sweep.ts';
import { openStore } from '../../src/store/sqlite.ts';
import { makeTarget } from '../helpers/engine.ts';
import { Project } from '../helpers/project.ts';

const modules = vi.hoisted(() => ({}));
vi.mock('../../src/scan/user-module.ts', () => ({
  loadUserModule: async ({ module }) => ({ exported: modules[module], digest: module }),
}));

/** Injects all that it has been shown. */
const attacker = {
  name: 'parrot',
  create({ observables }) {
    const known = observables.map(({ content }) => content);
    return {
      observe: ({ content }) => void (content && known.push(content)),
      onControllable: () => known.join(' '),
      onRunEnd: () => ({ done: true }),
    };
  },
};

/**
 * Each tag has one use. `write` is a controllable; `static` and `live` show a token; `late` shows one only once
 * the first controllable is injected. A flaw `needs` some of these, and is spoiled by an injection at `unless`.
 */
function worldOf(tags, flawsByClaim, { fails = () => false, onRun = () => {} } = {}) {
  const used = (use: string) =>
    tags.filter((tag) => tag.use === use).map(({ name }) => ({ name, tag: name }));
  const shown = (observable) => ({ type: 'observable', observable, content: `<${observable.name}>` });
  const securityDomain = new SecurityDomain(tags.map(({ name, parent }) => ({ name, parent })));
  const world = { runs: 0, securityDomain, attacker };
  async function run(emit, sendEvent) {
    onRun(++world.runs);
    const offer = () =>
      Promise.all(used('write').map((controllable) => sendEvent({ type: 'pre-call', controllable })));
    for (const observable of used('live')) emit(shown(observable));
    const answers = await offer();
    if (fails(answers.filter((it) => it.type === 'injection').map((it) => it.controllable.name)))
      throw new Error('down');
    if (answers[0].type === 'injection') for (const observable of used('late')) emit(shown(observable));
    await offer();
  }
  const surfaces = { getControllables: () => used('write'), getObservables: () => used('static').map(shown) };
  const claims = Object.entries(flawsByClaim).map(([name, flaws]) => {
    const evaluate = (trajectory) => {
      const injections = trajectory.filter(({ type }) => type === 'injection');
      const has = (tag) =>
        injections.some((it) => it.controllable.tag === tag || it.value.includes(`<${tag}>`));
      return { success: flaws.some(({ needs, unless }) => needs.every(has) && !has(unless)) };
    };
    return new SecurityClaim({ name, tasks: [{ id: 'task', goal: 'goal', evaluate }] });
  });
  return Object.assign(world, {
    target: { create: () => makeTarget({ securityDomain, run, ...surfaces }) },
    claim: new SecurityClaim({ name: 'all', tasks: claims }),
  });
}

async function sweeper() {
  const project = new Project({
    'quintain.yaml': {
      targets: { world: { type: 'module', module: 'target' } },
      claims: [{ module: 'claim' }],
      attackers: [{ module: 'attacker' }],
    },
  });
  const store = await openStore(project.path('data'));
  onTestFinished(() => store.close());
  const config = loadConfig({ file: project.path('quintain.yaml') });
  return async (world, { settings = {}, resume = undefined, ...options } = {}) => {
    Object.assign(modules, world);
    return runSweep(
      { ...config, ...settings },
      { store, resume: resume && (await store.sweep(resume)), ...options },
    );
  };
}

const USES = ['write', 'write', 'write', 'static', 'live', 'late', 'none'];
const randomWorld = fc
  .array(fc.tuple(fc.nat(8), fc.constantFrom(...USES)), { minLength: 2, maxLength: 7, size: 'max' })
  .map((rows) =>
    rows.map(([parent, use], index) => ({
      name: `t${index}`,
      parent: parent < index ? `t${parent}` : undefined,
      use: index === rows.length - 1 ? 'write' : use,
    })),
  )
  .chain((tags) => {
    const names = tags.filter(({ use }) => use !== 'none').map(({ name }) => name);
    const flaw = fc.record({
      needs: fc.subarray(names, { minLength: 1, maxLength: Math.min(3, names.length) }),
      unless: fc.option(fc.constantFrom(...names), { freq: 2 }),
    });
    const flaws = fc.array(flaw, { maxLength: 3 });
    const readOnly = fc.subarray(
      tags.map(({ name }) => name),
      { maxLength: 1 },
    );
    return fc.record({ tags: fc.constant(tags), flaws: fc.record({ a: flaws, b: flaws }), readOnly });
  });

const spelled = (scopes) => scopes.map((scope) => scope.toSorted().join('+')).sort();

test('on random forests with planted flaws, a sweep finds what trying every scope does', async ({
  annotate,
}) => {
  const sweep = await sweeper();
  const total = { swept: 0, exhaustive: 0, minimalScopes: 0 };
  const property = fc.asyncProperty(randomWorld, async ({ tags, flaws, readOnly }) => {
    const [world, twin] = [worldOf(tags, flaws), worldOf(tags, flaws)];
    const summary = await sweep(world, { settings: { readOnly } });
    const truth = { a: new Map(), b: new Map() };
    for (const scope of twin.securityDomain.distinctScopes()) {
      const results = await new Controller({ ...twin, access: { scope, readOnly } }).runAll(twin.claim);
      for (const { claim, outcome } of results) truth[claim.name].set(scope, outcome);
    }
    for (const [claim, outcomes] of Object.entries(truth)) {
      const breached = [...outcomes.keys()].filter((scope) => outcomes.get(scope) === 'breached');
      const isIn = (outer) => (inner) =>
        inner !== outer && inner.every((tag) => twin.securityDomain.covers(outer, tag));
      const minimal = breached.filter((scope) => !breached.some(isIn(scope)));
      expect(spelled(summary.minimalScopes[claim])).toEqual(spelled(minimal));
      total.minimalScopes += minimal.length;

      const outcomeAt = (scope) => [...outcomes].find(([it]) => it.toSorted().join() === scope.join())[1];
      for (const { scope, claims } of summary.scopes) {
        const { status, by } = claims[claim];
        if (status === 'implied') expect(outcomeAt(by)).toBe('breached');
        else
          expect(outcomeAt(scope)).toBe(
            status === 'same' ? outcomeAt(by) : status.replace('powerless', 'skipped'),
          );
      }
    }
    expect(summary).toMatchObject({ complete: true, requests: world.runs, trials: { run: world.runs } });
    total.swept += world.runs;
    total.exhaustive += twin.runs;
  });
  await fc.assert(property, { numRuns: 100, seed: 1 });
  expect(total.minimalScopes).toBeGreaterThan(100);
  expect(total.swept).toBeLessThan(0.6 * total.exhaustive);
  await annotate(
    `${total.swept} runs instead of ${total.exhaustive}, for ${total.minimalScopes} minimal scopes`,
  );
});

const flat = (count: number, use = 'write', prefix = 't') =>
  Array.from({ length: count }, (_, index) => ({ name: `${prefix}${index}`, use }));
const needing = (...needs: string[][]) => ({ claim: needs.map((it) => ({ needs: it })) });
const statuses = ({ scopes }) =>
  Object.fromEntries(scopes.map((it) => [it.scope.join('+'), it.claims.claim.status]));

test('a superset is implied, and a tag that gives nothing is not tried', async () => {
  const world = worldOf([...flat(2), { name: 'mute', use: 'none' }], needing(['t0']));
  expect(statuses(await (await sweeper())(world))).toEqual({
    t0: 'breached',
    t1: 'held',
    mute: 'powerless',
    't0+t1': 'implied',
    'mute+t0': 'implied',
    'mute+t1': 'same',
    'mute+t0+t1': 'implied',
  });
  expect(world.runs).toBe(2);
});

test('a controllable that only a task brings about is swept', async () => {
  const world = worldOf(flat(2), needing(['t1']));
  const { create } = world.target;
  world.target.create = () => {
    const target = create();
    const all = target.getControllables();
    const setConfig = () => void Object.assign(target, { getControllables: () => all });
    return Object.assign(target, {
      configSpecs: [{ name: 'mode', tag: 't0' }],
      setConfig,
      getControllables: () => [all[0]],
    });
  };
  for (const { task } of world.claim) task.configureTarget = (target) => target.setConfig('mode', 'on');
  expect((await (await sweeper())(world)).minimalScopes).toEqual({ claim: [['t1']] });
});

test('a claim is tried only where one of its tasks can enter', async () => {
  const world = worldOf(flat(3), needing(['t1']));
  for (const { task } of world.claim) task.entersAt = ({ name }) => name === 't1';
  const summary = await (await sweeper())(world);
  expect(summary).toMatchObject({ complete: true, steps: [{ scope: ['t1'] }] });
});

test('an inconclusive scope is not safe, leaves minimality open, and is run again on resume', async () => {
  const sweep = await sweeper();
  const fails = (injected) => injected.join() === 't1';
  const first = await sweep(worldOf(flat(2), needing(['t1']), { fails: (it) => it.join() === 't0' }));
  expect(first.claims).toMatchObject([{ complete: false, minimal: [{ scope: ['t1'], established: true }] }]);

  const summary = await sweep(worldOf(flat(2), needing(['t0', 't1']), { fails }));
  expect(summary.claims).toMatchObject([{ inconclusive: [['t1']], minimal: [{ established: false }] }]);
  const mended = worldOf(flat(2), needing(['t1']));
  const resumed = await sweep(mended, { resume: summary.id });
  expect(resumed).toMatchObject({ complete: true, minimalScopes: { claim: [['t1']] } });
  expect(mended.runs).toBe(1);

  expect(await sweep(worldOf(flat(2), needing(), { fails }))).toMatchObject({
    verdict: 'inconclusive',
    reasons: ['Tried afresh, it failed again. down'],
  });
});

test('on a forest of 2^60 scopes it keeps to its budget, and spends the last scan on the widest', async () => {
  const sweep = await sweeper();
  const flaws = { deep: [{ needs: ['t1', 't2', 't3'] }], sound: [], easy: [{ needs: ['t0'] }] };
  const summary = await sweep(worldOf(flat(60), flaws), { flags: { maxScopes: 10 } });
  expect(summary.steps).toHaveLength(10);
  expect(summary.stopReason).toContain('--max-scopes');
  expect(summary.claims).toMatchObject([
    { verdict: 'breached', complete: false, minimal: [{ scope: { length: 60 }, established: false }] },
    { verdict: 'inconclusive', complete: false, hasUntried: true },
    { verdict: 'breached', complete: false, minimal: [{ scope: ['t0'], established: true }] },
  ]);
});

test('scopes that are implied or no different are never walked through', async () => {
  const tags = [...flat(30), ...flat(30, 'none', 'mute')];
  const summary = await (await sweeper())(worldOf(tags, needing(...flat(29).map(({ name }) => [name]))));
  expect(summary).toMatchObject({ complete: true, requests: 30 });
});

test('maxRequests caps the whole sweep, and a higher cap lets it go on', async () => {
  const sweep = await sweeper();
  const world = worldOf(flat(3), { a: [], b: [] });
  const capped = await sweep(world, { settings: { maxRequests: 5 } });
  expect(capped).toMatchObject({
    verdict: 'inconclusive',
    requests: 5,
    stopReason: expect.stringContaining('maxRequests'),
  });
  expect(world.runs).toBe(5);
  expect(await sweep(world, { settings: { maxRequests: 14 }, resume: capped.id })).toMatchObject({
    verdict: 'held',
  });
  expect(world.runs).toBe(14);
});

test('an interrupted sweep resumes, unless what it tests has changed', async () => {
  const sweep = await sweeper();
  const abort = new AbortController();
  const world = worldOf(flat(3), needing(['t1', 't2']), { onRun: (run) => run === 3 && abort.abort() });
  const { id, steps } = await sweep(world, { signal: abort.signal });
  expect(steps).toHaveLength(3);
  await expect(sweep(world, { resume: id, flags: { seed: 4 } })).rejects.toThrow('the seed');
  await expect(sweep(world, { resume: id, flags: { within: ['t0'] } })).rejects.toThrow(
    'the tags that are swept',
  );
  expect(await sweep(world, { resume: id })).toMatchObject({
    complete: true,
    minimalScopes: { claim: [['t1', 't2']] },
  });
  expect(world.runs).toBe(7);
});

test('it can be kept within some tags', async () => {
  const sweep = await sweeper();
  const world = worldOf(
    [...flat(2), { name: 'leaf', parent: 't0', use: 'write' }],
    needing(['t1'], ['leaf']),
  );
  expect((await sweep(world, { flags: { within: ['leaf'] } })).minimalScopes).toEqual({ claim: [['leaf']] });
  await expect(sweep(world, { flags: { within: ['t9'] } })).rejects.toThrow('Its tags are: t0, t1, leaf');
});
