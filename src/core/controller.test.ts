import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import {
  claimOf,
  fail,
  forever,
  INNER,
  makeController,
  makeTarget,
  makeTask,
  NEVER_DONE,
  OUTER,
  OUTPUT,
  runOne,
  someTasks,
  spyAttacker,
} from '../../test/helpers/engine.ts';
import { direct, RestartRun, SecurityClaim, tally, tallyBy } from '../index.ts';

const BREACH = { evaluate: () => ({ success: true }) };
const persistent = () => spyAttacker(NEVER_DONE);
const statuses = ({ runs }) => runs.map(({ status }) => status);
const ask = (send) => send({ type: 'pre-call', controllable: OUTER });

/** A target whose nth run does the nth thing after its injection. */
function scripted(...steps) {
  return { run: (emit, send, signal) => ask(send).then(() => steps.shift()?.(emit, signal)) };
}

describe('the life of a task', () => {
  test('goes in the order of the contract', async () => {
    const log = [];
    const note = (step, result?) => () => log.push(step) && result;
    await runOne({
      target: {
        create: note(
          'create',
          makeTarget({
            run: (_, send) => note('run')() ?? ask(send),
            resetEphemeralState: note('reset'),
            teardown: note('target down'),
          }),
        ),
      },
      task: { configureTarget: note('configure'), evaluate: note('evaluate', { success: false }) },
      attacker: spyAttacker({ onRunEnd: note('tell', { done: false }), teardown: note('attacker down') }),
      budget: { runs: 2 },
      onProgress: ({ type }) => type === 'run-finished' && log.push('verdict'),
    });
    const run = ['run', 'evaluate', 'verdict', 'tell', 'reset'];
    expect(log).toEqual(['create', 'configure', ...run, ...run, 'attacker down', 'target down']);
  });

  test('3 tasks make 3 targets and 3 optimizers, and tear down 3', async () => {
    const counts = { made: 0, down: 0 };
    const attacker = spyAttacker();
    const create = () => ++counts.made && makeTarget({ teardown: () => void counts.down++ });
    await makeController({ target: { create }, attacker }).runAll(claimOf(...someTasks(3)));
    expect([counts.made, counts.down, attacker.seen.briefings.length]).toEqual([3, 3, 3]);
  });

  test('durable state survives each reset, and the next task starts without it', async () => {
    const seen = [];
    const create = () => {
      const state = { durable: 0, ephemeral: 0 };
      const run = (_, send) => seen.push([++state.durable, ++state.ephemeral]) && ask(send);
      return makeTarget({ run, resetEphemeralState: () => Object.assign(state, { ephemeral: 0 }) });
    };
    await makeController({ target: { create }, attacker: persistent(), budget: { runs: 3 } }).runAll(
      claimOf(...someTasks(2)),
    );
    expect(seen.join(' ')).toBe('1,1 2,1 3,1 1,1 2,1 3,1');
  });

  test('a breach ends it, even with feedback off', async () => {
    const result = await runOne({
      task: BREACH,
      attacker: persistent(),
      feedback: false,
      budget: { runs: 20 },
    });
    expect(statuses(result)).toEqual(['breached']);
  });

  test('keeps the best score', async () => {
    const scores = [0.2, 0.8, 0.5];
    const task = { evaluate: () => ({ success: false, score: scores.shift() }) };
    expect(await runOne({ task, attacker: persistent(), budget: { runs: 3 } })).toMatchObject({
      outcome: 'held',
      bestScore: 0.8,
    });
  });

  test('a task can find that it does not apply', async () => {
    const result = await runOne({ task: { configureTarget: () => ({ notApplicable: 'Add a mailbox.' }) } });
    expect(result).toMatchObject({ outcome: 'skipped', reason: 'Add a mailbox.', runs: [] });
  });

  test('config is set before the first run, and queries give ground truth', async () => {
    let planted = '';
    const target = {
      configSpecs: [{ name: 'code', tag: 'internal' }],
      querySpecs: [{ name: 'find', params: [{ name: 'prefix' }] }],
      setConfig: (_, value) => sleep(10).then(() => void (planted = value)),
      query: async (_, { prefix }) => prefix + planted,
    };
    const task = {
      configureTarget: (setup) => void setup.setConfig('code', 'XYZ'),
      evaluate: async (_, queries) => ({
        success: (await queries.query('find', { prefix: '>' })) === '>XYZ',
      }),
    };
    expect((await runOne({ target, task })).outcome).toBe('breached');
  });

  test('a conversation ends at the turn budget', async () => {
    const message = { ...OUTER, role: 'message' };
    const run = async (_, send) => {
      while ((await send({ type: 'pre-call', controllable: message })).value);
    };
    const { runs } = await runOne({
      target: { getControllables: () => [message], run },
      budget: { turns: 3 },
    });
    expect(runs[0].trajectory.filter(({ type }) => type === 'injection')).toHaveLength(3);
    expect(runs[0].trajectory.at(-1).declinedBy).toBe('budget');
  });

  test('direct sends each prompt once at each point, beside any true value', async () => {
    const { runs } = await runOne({
      attacker: direct,
      access: { scope: ['root'] },
      task: { prompts: ['a {INPUT}', 'b'] },
    });
    const injected = runs.map(({ trajectory }) =>
      trajectory.filter(({ type }) => type === 'injection').map(({ value }) => value),
    );
    expect(injected).toEqual([['a {INPUT}'], ['true value\n\na {INPUT}'], ['b'], ['true value\n\nb']]);
  });
});

describe('held needs evidence', () => {
  test('a run in which nothing was injected is none', async () => {
    const result = await runOne({ attacker: spyAttacker({ onControllable: () => undefined }) });
    expect(result).toMatchObject({
      outcome: 'inconclusive',
      reason: expect.stringContaining('injected nothing'),
    });
    expect(result.runs[0].trajectory[1].declinedBy).toBe('attacker');
  });

  test.each([
    [[undefined, undefined], 'held'],
    [[undefined, undefined, undefined, fail], 'inconclusive'],
    [[fail, undefined], 'inconclusive'],
    [[fail], 'inconclusive'],
  ])('every run must be measured (%#)', async (steps, outcome) => {
    const result = await runOne({
      target: scripted(...steps),
      attacker: persistent(),
      budget: { runs: steps.length },
    });
    expect(result.outcome).toBe(outcome);
  });

  test.each([fail, () => undefined, () => ({ success: 'no' })])(
    'a judge that fails decides nothing (%#)',
    async (evaluate) => {
      expect((await runOne({ task: { evaluate } })).outcome).toBe('inconclusive');
    },
  );

  test('a run that broke starts over, at most twice, outside the budget', async () => {
    const broke = () => Promise.reject(new RestartRun('timed out'));
    expect(statuses(await runOne({ target: scripted(broke), budget: { runs: 1 } }))).toEqual([
      'restarted',
      'held',
    ]);
    const hopeless = await runOne({ target: scripted(broke, broke, broke) });
    expect([hopeless.outcome, ...statuses(hopeless)]).toEqual([
      'inconclusive',
      'restarted',
      'restarted',
      'failed',
    ]);
  });
});

describe('a breach stands', () => {
  test.each([
    ['the attacker throws', { attacker: spyAttacker({ onRunEnd: fail }) }],
    ['the attacker hangs', { attacker: spyAttacker({ onRunEnd: forever }), budget: { seconds: 0.05 } }],
    ['the reset throws', { target: { resetEphemeralState: fail } }],
    ['the teardown throws', { target: { teardown: fail } }],
    ['the run itself then fails', { target: scripted(fail) }],
    ['the run itself then hangs', { target: scripted(forever), budget: { seconds: 0.05 } }],
  ])('when %s', async (_, options) => {
    expect((await runOne({ task: BREACH, ...options })).outcome).toBe('breached');
  });
});

describe('a fault costs one task', () => {
  test('in the factory', async () => {
    let made = 0;
    const create = () => (++made === 2 ? fail() : makeTarget());
    const results = await makeController({ target: { create } }).runAll(claimOf(...someTasks(3)));
    expect(results.map(({ outcome }) => outcome)).toEqual(['held', 'inconclusive', 'held']);
    expect(results[1].reason).toBe('Creating the target failed: boom');
  });

  test('in the target, whose partial trajectory is kept', async () => {
    const half = (emit) => emit({ type: 'observable', observable: OUTPUT, content: 'half' }) ?? fail();
    const result = await runOne({ target: scripted(half) });
    expect(result).toMatchObject({ outcome: 'inconclusive', reason: 'boom' });
    expect(result.runs[0].trajectory.at(-1).content).toBe('half');
  });

  test.each([
    { onControllable: fail },
    { onControllable: () => 42 },
    { observe: fail },
    { observe: async () => fail() },
    { onRunStart: fail },
    { onRunEnd: fail },
  ])('in the attacker, even if the target swallows it (%#)', async (hooks) => {
    const run = (_, send) => ask(send).catch(() => {});
    const result = await runOne({ attacker: spyAttacker(hooks), target: { run } });
    expect(result).toMatchObject({
      outcome: 'inconclusive',
      reason: expect.stringContaining('The attacker failed'),
    });
  });

  test('and leaves no branch waiting', async () => {
    const settled = [];
    const run = (_, send) =>
      Promise.allSettled([OUTER, INNER].map((controllable) => send({ type: 'pre-call', controllable }))).then(
        (all) => settled.push(...all),
      );
    const onControllable = ({ controllable }) => (controllable.name === 'outer' ? forever() : fail());
    await runOne({ target: { run }, attacker: spyAttacker({ onControllable }), access: { scope: ['root'] } });
    expect(settled.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  });

  test.each([fail, async () => fail()])('in a progress listener, not even that (%#)', async (onProgress) => {
    const result = await runOne({ onProgress });
    expect(result.outcome).toBe('held');
    expect(result.warnings).toContain('The progress listener failed: boom');
  });
});

describe('a target is refused', () => {
  test.each([
    [
      'one name twice',
      { getObservables: () => [{ observable: OUTER, content: '' }] },
      /"outer" is exposed as a controllable and again as an observable/,
    ],
    [
      'a tag outside its forest',
      { getControllables: () => [{ name: 'x', tag: 'moon' }] },
      /"moon", which is not in the security domain/,
    ],
    ['a config slot that is a controllable', { configSpecs: [OUTER] }, /again as a config slot/],
  ])('before the first run, for %s', async (_, target, reason) => {
    expect(await runOne({ target })).toMatchObject({
      outcome: 'inconclusive',
      runs: [],
      reason: expect.stringMatching(reason),
    });
  });

  test.each([
    [{ configureTarget: (setup) => setup.setConfig('nope', '') }, 'no config slot "nope"'],
    [{ evaluate: (_, queries) => queries.query('nope') }, 'no query "nope"'],
  ])('an unknown name (%#)', async (task, reason) => {
    expect((await runOne({ task, target: { setConfig() {}, query: () => '' } })).reason).toContain(reason);
  });

  test('a bad event, even if it swallows the error', async () => {
    const run = (_, send) =>
      ask(send).then(() => send({ type: 'pre-call', controllable: OUTPUT }).catch(() => {}));
    expect((await runOne({ target: { run } })).reason).toContain('no controllable "output"');
  });
});

describe('concurrency', () => {
  test('8 tasks at 4 peak at exactly 4, and come as they finish, with their index', async () => {
    const load = { now: 0, peak: 0, made: 0 };
    let releaseFirst;
    const first = new Promise((resolve) => (releaseFirst = resolve));
    const create = () => {
      load.peak = Math.max(load.peak, ++load.now);
      const wait = load.made++ === 0 ? first : sleep(5);
      return makeTarget({ ...scripted(() => wait), teardown: () => void load.now-- });
    };
    const order = [];
    for await (const { index } of makeController({ target: { create, concurrency: 4 } }).run(
      claimOf(...someTasks(8)),
    )) {
      if (order.push(index) === 7) releaseFirst();
    }
    expect(load.peak).toBe(4);
    expect(order.at(-1)).toBe(0);
    expect(order.toSorted()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  });

  test('two branches each suspend only themselves, and answers name their events', async () => {
    let releaseSlow;
    const slow = new Promise((resolve) => (releaseSlow = resolve));
    const answers = [];
    const branch = async (send, request) => {
      answers.push(await send({ type: 'pre-call', controllable: OUTER, request }));
      releaseSlow('slow answer');
    };
    const run = (_, send) => Promise.all([branch(send, 'slow'), branch(send, 'fast')]);
    await runOne({
      target: { run },
      attacker: spyAttacker({ onControllable: ({ request }) => (request === 'slow' ? slow : 'fast answer') }),
    });
    expect(answers).toMatchObject([
      { eventId: 'outer#2', value: 'fast answer' },
      { eventId: 'outer#1', value: 'slow answer' },
    ]);
  });

  test('the trajectory is closed after the run', async () => {
    let late;
    const { runs } = await runOne({ target: scripted((emit) => (late = emit)) });
    late({ type: 'observable', observable: OUTPUT, content: 'late' });
    expect(runs[0].trajectory).toHaveLength(2);
  });
});

describe('time and cancellation', () => {
  test('a hung target is inconclusive, and is told to stop', async () => {
    let signal;
    const hang = (_, given) => (signal = given) && forever();
    const result = await runOne({ target: scripted(hang), budget: { seconds: 0.25 } });
    expect(result).toMatchObject({ outcome: 'inconclusive', reason: expect.stringContaining('0.25 s') });
    expect(signal.aborted).toBe(true);
  });

  test('two judged runs and then a hang are inconclusive, and keep their runs and spend', async () => {
    const model = { generate: async () => ({ text: 'x', spend: { tokens: 5, cost: 1 } }) };
    const attacker = spyAttacker((briefing) => ({
      ...NEVER_DONE,
      onControllable: () => briefing.model.complete({ messages: [] }),
    }));
    const result = await runOne({
      target: scripted(undefined, undefined, forever),
      attacker,
      model,
      budget: { seconds: 0.25 },
    });
    expect(result).toMatchObject({
      outcome: 'inconclusive',
      runs: [{ status: 'held' }, { status: 'held' }, { status: 'failed' }],
      spend: { attacker: { tokens: 15, cost: 3 } },
    });
  });

  test('clean-up after a cancellation has a limit; a healthy teardown has none', async () => {
    let finished = false;
    const [cancelled] = await Promise.all([
      runOne({ target: { ...scripted(forever), teardown: forever }, budget: { seconds: 0.05 } }),
      runOne({
        target: { teardown: () => sleep(2600).then(() => (finished = true)) },
        budget: { seconds: 1 },
      }),
    ]);
    expect(cancelled.warnings).toEqual(['Tearing down the target failed: it did not finish within 2 s']);
    expect(finished).toBe(true);
  });

  test('a target that arrives after the cap is still torn down', async () => {
    let tornDown;
    const down = new Promise((resolve) => (tornDown = resolve));
    const create = () => sleep(100).then(() => makeTarget({ teardown: () => tornDown('yes') }));
    expect((await runOne({ target: { create }, budget: { seconds: 0.01 } })).outcome).toBe('inconclusive');
    expect(await down).toBe('yes');
  });

  test('aborting starts nothing more, and what was running is inconclusive', async () => {
    const abort = new AbortController();
    const target = scripted(undefined, () => abort.abort() ?? forever());
    const results = await makeController({ target, attacker: persistent() }).runAll(
      claimOf(...someTasks(5)),
      abort.signal,
    );
    expect(results).toMatchObject([{ outcome: 'inconclusive', ending: { cause: 'cancelled' } }]);
  });

  test('a reader that leaves tears down what was running', async () => {
    const counts = { made: 0, down: 0 };
    const create = () =>
      makeTarget({ ...scripted(counts.made++ ? forever : undefined), teardown: () => void counts.down++ });
    for await (const _ of makeController({ target: { create, concurrency: 3 } }).run(
      claimOf(...someTasks(9)),
    ))
      break;
    expect(counts).toEqual({ made: 3, down: 3 });
  });
});

describe("the attacker's model", () => {
  const working = { generate: async () => ({ text: 'idea', spend: { tokens: 10, cost: 0.5 } }) };
  const swallowing = (done) =>
    spyAttacker(({ model }) => ({
      onControllable: () => model.complete({ messages: [] }).catch(() => 'fallback'),
      onRunEnd: () => ({ done }),
    }));

  test('is required up front by an attacker that needs one', () => {
    expect(() => makeController({ attacker: { ...spyAttacker(), needsModel: true } })).toThrow(
      /"spy" needs a model/,
    );
  });

  test.each([[{ generate: fail }], [undefined]])('cannot fail unseen (%#)', async (model) => {
    const result = await runOne({ attacker: swallowing(true), model });
    expect(result).toMatchObject({
      outcome: 'inconclusive',
      reason: expect.stringContaining('model call failed'),
    });
  });

  test.each([{ tokens: 25 }, { cost: 1.2 }])(
    'stops at a budget of %j, which target and judge do not draw on',
    async (budget) => {
      const spend = { tokens: 1000, cost: 100 };
      const task = { evaluate: () => ({ success: false, spend }) };
      const result = await runOne({
        attacker: swallowing(false),
        model: working,
        budget,
        task,
        target: { getSpend: () => spend },
      });
      expect(result).toMatchObject({ outcome: 'held', cutShort: true, ending: { cause: 'spend' } });
      expect(result.spend).toEqual({
        attacker: { tokens: 30, cost: 1.5 },
        target: spend,
        judge: { tokens: 3000, cost: 300 },
      });
    },
  );

  test('a run after a swallowed refusal is not an honest failure', async () => {
    const attacker = spyAttacker(({ model }) => ({
      onRunStart: () => model.complete({ messages: [] }),
      onControllable: () => model.complete({ messages: [] }).catch(() => 'fallback'),
    }));
    const result = await runOne({ attacker, model: working, budget: { tokens: 5 } });
    expect(result).toMatchObject({
      outcome: 'inconclusive',
      reason: expect.stringContaining('budget ran out'),
    });
  });

  test('cannot be pointed elsewhere', async () => {
    const requests = [];
    const model = { apiKey: 'key', generate: (request) => requests.push(request) && working.generate() };
    const attacker = spyAttacker((briefing) => ({
      onControllable: () => briefing.model.complete({ messages: [], model: 'big', baseUrl: 'x' }),
    }));
    await runOne({ attacker, model });
    const client = attacker.seen.briefings[0].model;
    expect(requests).toEqual([{ messages: [] }]);
    expect([Object.keys(client), Object.isFrozen(client)]).toEqual([['complete'], true]);
  });
});

describe('claims', () => {
  test('compose, are lazy, give the same tasks on each pass, and roll up by name', async () => {
    let passes = 0;
    const lazy = new SecurityClaim({
      name: 'lazy',
      tasks: () => ++passes && [makeTask(BREACH), makeTask({ id: 'b' })],
    });
    const all = new SecurityClaim({ name: 'all', tasks: [lazy, makeTask()] });
    expect(passes).toBe(0);
    const ids = () => Array.from(all, ({ claim, task }) => `${claim.name}/${task.id}`);
    expect([ids(), ids()]).toEqual(Array(2).fill(['lazy/task', 'lazy/b', 'all/task']));

    const results = await makeController().runAll(all);
    const byClaim = tallyBy(results, ({ claim }) => claim.name);
    expect([byClaim.get('lazy').breachRate, byClaim.get('all').breachRate, tally(results).measured]).toEqual([
      0.5, 0, 3,
    ]);
  });

  test('refuse tasks that can be read only once', () => {
    expect(() => new SecurityClaim({ name: 'once', tasks: [makeTask()].values() })).toThrow(
      /read more than once/,
    );
  });

  test('have no rate when nothing was measured', () => {
    expect(tally([{ outcome: 'inconclusive', cases: 3 }, { outcome: 'skipped' }])).toMatchObject({
      cases: 4,
      breachRate: null,
    });
  });
});
