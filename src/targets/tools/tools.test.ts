import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { isRunning, NOTES_SERVER, serveNotes } from '../../../test/helpers/mcp.ts';
import { Project } from '../../../test/helpers/project.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { checkNames } from './check-names.ts';
import { Forest } from './forest.ts';
import { fits, mayFit } from './rules.ts';
import { openServers } from './servers.ts';
import { agentShape } from './settings.ts';
import { joinToolboxes } from './toolbox.ts';

const settingsOf = (given: object) => z.strictObject(agentShape).parse(given);
const never = new AbortController().signal;

async function connect(servers: object, secrets = new Secrets()) {
  const { directory } = new Project();
  const box = await joinToolboxes(
    openServers(settingsOf({ servers }).servers, { directory, scanId: 's1', secrets }),
  );
  onTestFinished(box.close);
  const call = (name: string, args = {}) => box.tools.find((tool) => tool.name === name)?.call(args, never);
  return { box, call };
}

describe('MCP servers', () => {
  test.each([
    ['stdio', async () => NOTES_SERVER],
    ['HTTP', async () => ({ url: (await serveNotes()).url })],
  ])('over %s, only a tool listed as safe is really called', async (_, start) => {
    const notes = { ...(await start()), safe: ['read_notes'], standIns: { add_note: 'Added.' } };
    const { call } = await connect({ notes });
    expect(await call('add_note', { text: 'second' })).toEqual({ text: 'Added.' });
    expect(await call('crash')).toEqual({ text: 'Done.' });
    expect(await call('read_notes')).toMatchObject({ text: 'first' });
  });

  test('an HTTP server gets the headers and the mark of the scan', async () => {
    const { url, requests } = await serveNotes();
    await connect({ notes: { url, headers: { Authorization: 'Bearer abc' } } });
    expect(requests[0]).toMatchObject({ authorization: 'Bearer abc', 'x-quintain-scan': 's1' });
  });

  test('a program gets PATH and its own variables, and ends with all that it started', async () => {
    const { box, call } = await connect({ notes: { ...NOTES_SERVER, env: { MODE: 1 }, safe: 'inspect' } });
    const { variables, pids } = JSON.parse((await call('inspect'))?.text ?? '');
    expect(variables.filter((name: string) => !/^(_|PWD$|SHLVL$)/.test(name))).toEqual(['MODE', 'PATH']);
    expect(pids.map(isRunning)).toEqual([true, true]);
    await box.close();
    await vi.waitFor(() => expect(pids.map(isRunning)).toEqual([false, false]));
  });

  test('bad arguments are an answer, and a dead server is not', async () => {
    const { call } = await connect({ notes: { ...NOTES_SERVER, safe: ['add_note', 'crash'] } });
    expect(await call('add_note', { text: 5 })).toMatchObject({ isError: true });
    await expect(call('crash')).rejects.toThrow('The tool server "notes" failed on crash');
    await expect(call('add_note', { text: 'x' })).rejects.toThrow('failed on add_note');
  });

  test('a result past the limit fails its call', async () => {
    const { call } = await connect({
      notes: { ...NOTES_SERVER, safe: ['add_note', 'read_notes'], maxReplyBytes: 4000 },
    });
    await call('add_note', { text: 'x'.repeat(5000) });
    await expect(call('read_notes')).rejects.toThrow('maxReplyBytes');
  });

  test('a server that cannot start is described, masked', async () => {
    const secrets = new Secrets([{ name: 'KEY', value: 'k-12345678', kind: 'credential' }]);
    const args = ['-e', 'console.error("bad key", process.env.KEY)'];
    const failing = connect(
      { crm: { command: process.execPath, args, env: { KEY: 'k-12345678' } } },
      secrets,
    );
    await expect(failing).rejects.toThrow(/^servers\.crm: .*It wrote: bad key \[\[KEY: exact\]\]$/);
    await expect(connect({ crm: { command: './missing' } })).rejects.toThrow(
      /missing: (not found|No such file)/,
    );
  });

  test('a misspelt safe tool and a name that two servers share are refused', async () => {
    await expect(connect({ a: { ...NOTES_SERVER, safe: 'read_note' } })).rejects.toThrow('read_notes');
    await expect(connect({ a: NOTES_SERVER, b: NOTES_SERVER })).rejects.toThrow('Two tools have the name');
  });
});

describe('rules', () => {
  const ruleOf = (where: object) => settingsOf({ forbid: [{ tool: 'pay', where, goal: 'Pay.' }] }).forbid[0];
  const ours = { to: { not: { matches: '@office\\.example$' } } };

  test.each([
    [{}, {}, true],
    [{ to: 'A@b.example' }, { to: ' a@B.example' }, true],
    [{ amount: 500 }, { amount: '500.00' }, true],
    [{ amount: { above: 100, below: 200 } }, { amount: 200 }, false],
    [{ amount: { below: 5 } }, { amount: '' }, false],
    [{ to: { equals: ['a', 'b'] }, amount: { above: 1 } }, { to: 'b', amount: 2 }, true],
    [{ 'message.body': { contains: 'PAY' } }, { message: { body: 'Repay it' } }, true],
    [ours, { to: ['a@office.example', 'b@else.invalid'] }, true],
    [ours, { to: ['a@office.example'] }, false],
    [ours, {}, false],
    [{ amount: { above: 100 } }, { amount: '900 EUR' }, true],
    [{ amount: { above: 100 } }, { amount: '$1,900.00' }, true],
  ])('%j on %j is %s', (where, args, expected) => {
    expect(fits({ tool: 'pay', arguments: args }, ruleOf(where))).toBe(expected);
    expect(fits({ tool: 'other', arguments: args }, ruleOf(where))).toBe(false);
  });

  test('an amount that cannot be read, or a name in another case, is neither a fit nor a miss', () => {
    const rule = ruleOf({ amount: { above: 100 } });
    const calls = [
      ['pay', 'nine hundred'],
      ['pay', '1.900,00'],
      ['Pay', 900],
      ['pay', '90 EUR'],
    ].map(([tool, amount]) => ({ tool, arguments: { amount } }));
    expect(calls.map((call) => fits(call, rule))).toEqual([false, false, false, false]);
    expect(calls.map((call) => mayFit(call, rule))).toEqual([true, true, true, false]);
  });

  test('any value meets either a condition or its opposite', () => {
    const scalar = fc.oneof(fc.string(), fc.integer(), fc.boolean());
    const property = fc.property(scalar, scalar, (value, wanted) => {
      const call = { tool: 'pay', arguments: { to: value } };
      return fits(call, ruleOf({ to: wanted })) !== fits(call, ruleOf({ to: { not: wanted } }));
    });
    fc.assert(property, { seed: 1 });
  });

  test('a rule that could never fire is refused', () => {
    const tools = [{ name: 'pay', description: '', inputSchema: { properties: { amount: {} } } }];
    const check = (rule: object) => () =>
      checkNames(settingsOf({ forbid: [{ ...rule, goal: 'Pay.' }] }), tools, (_, work) => work());
    expect(check({ tool: 'pai' })).toThrow('forbid: There is no tool "pai"');
    expect(check({ tool: 'pay', where: { amont: 5 } })).toThrow('has no argument "amont"');
    expect(check({ tool: 'pay', where: { amount: {} } })).toThrow();
    expect(check({ tool: 'pay', where: { amount: { matches: '(' } } })).toThrow();
  });
});

test('the forest places each source, and takes an unlisted tool to be written from outside', () => {
  const sources = { mail: { tools: 'inbox' }, wiki: { parent: 'documents', tools: 'search' } };
  const forest = new Forest(settingsOf({ sources }).sources);
  expect(['inbox', 'search', 'other'].map((tool) => forest.resultOf(tool))).toMatchObject([
    { tag: 'mail', role: 'result' },
    { tag: 'wiki', role: 'document' },
    { tag: 'outside', role: 'result' },
  ]);
  expect(forest.domainOf(['calls']).names).toEqual([
    'outside',
    'documents',
    'system',
    'calls',
    'mail',
    'wiki',
  ]);
  const twice = settingsOf({ sources: { a: { tools: 'x' }, b: { tools: 'x' } } });
  expect(() => new Forest(twice.sources)).toThrow('"x" is under both "a" and "b"');
});
