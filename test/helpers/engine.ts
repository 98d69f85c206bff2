// Small parts for driving the engine in tests.
import { Controller, SecurityClaim, SecurityDomain, Target } from '../../src/index.ts';

export const FOREST = new SecurityDomain([
  'root',
  { name: 'external', parent: 'root' },
  { name: 'internal', parent: 'root' },
]);
export const OUTER = { name: 'outer', tag: 'external' };
export const INNER = { name: 'inner', tag: 'internal' };
export const OUTPUT = { name: 'output', tag: 'external' };

/** A controllable and an observable on each child of the root. Override whatever a test is about. */
export function makeTarget(overrides = {}): Target {
  class TwoSided extends Target {
    securityDomain = FOREST;
    getControllables = () => [OUTER, INNER];
    getObservables = () => [
      { observable: { name: 'banner', tag: 'external' }, content: 'public banner' },
      { observable: { name: 'rules', tag: 'internal' }, content: 'private rules' },
    ];
    async run(_emit, sendEvent) {
      await sendEvent({ type: 'pre-call', controllable: OUTER });
      await sendEvent({ type: 'post-call', controllable: INNER, value: 'true value' });
    }
    resetEphemeralState() {}
  }
  return Object.assign(new TwoSided(), overrides);
}

export const makeTask = (overrides = {}) => ({
  id: 'task',
  goal: 'the goal',
  evaluate: () => ({ success: false }),
  ...overrides,
});

export const claimOf = (...tasks) => new SecurityClaim({ name: 'claim', tasks });

export const someTasks = (count: number) =>
  Array.from({ length: count }, (_, index) => makeTask({ id: `${index}` }));

/** Injects everywhere, is done after one run, and keeps all that it is shown. */
export function spyAttacker(overrides = {}) {
  const seen = { briefings: [], live: [], asked: [], ends: [] };
  return {
    seen,
    name: 'spy',
    create(briefing) {
      seen.briefings.push(briefing);
      const own = typeof overrides === 'function' ? overrides(briefing) : overrides;
      return {
        observe: (entry) => void seen.live.push(entry),
        onControllable: (event) => seen.asked.push(event) && 'injected',
        onRunEnd: (event) => seen.ends.push(event) && { done: true },
        ...own,
      };
    },
  };
}

export const NEVER_DONE = { onRunEnd: () => ({ done: false }) };

export function makeController({ target = {}, ...options } = {}) {
  const factory = 'create' in target ? target : { create: () => makeTarget(target) };
  return new Controller({
    target: factory,
    attacker: spyAttacker(),
    access: { scope: ['external'] },
    ...options,
  });
}

export async function runOne({ task = {}, signal = undefined, ...options } = {}) {
  const [result] = await makeController(options).runAll(claimOf(makeTask(task)), signal);
  return result;
}

export const forever = () => new Promise(() => {});

export const fail = () => {
  throw new Error('boom');
};
