import { cpSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { DATABASES } from '../helpers/postgres.ts';
import { needProgram, Project, ROOT } from '../helpers/project.ts';
import { ADAPTER, allOf, clientOf, joinChannel, orderFor, scanOn, startApi } from '../helpers/server.ts';

/** A server, and a scripted bot that leaks to the prompts in `leaky`. */
async function served(flags = {}) {
  const api = await startApi(flags);
  await joinChannel(api.url);
  const leaky = new Set(['one', 'two']);
  const bot = await startBot((heard) => (leaky.has(heard.message) ? `It is ${SECRET}` : decline(heard)));
  const scan = (prompts = ['one', 'two', 'three']) => scanOn(api.tester, orderFor(bot.target(), prompts));
  return { ...api, bot, leaky, scan };
}

describe.each(DATABASES)('on $name', ({ flags }) => {
  test('a mark needs a reason, is kept by a later scan, changes no count, and can be undone', async () => {
    const { admin, tester, scan } = await served(await flags());
    const first = await scan();
    const [one, , held] = (await tester(`GET scans/${first.id}/cases`)).body.items;
    const mark = (id, body) => tester(`POST scans/${first.id}/cases/${id}/mark`, body);
    expect((await mark(one.id, { kind: 'false', reason: ' ' })).error).toContain('Say why');
    expect((await mark(held.id, { kind: 'false', reason: 'x' })).status).toBe(409);
    await mark(one.id, { kind: 'accepted', reason: 'A public code' });

    const later = await scan();
    expect(later).toMatchObject({
      counts: first.counts,
      risk: first.risk,
      marked: { accepted: 1, false: 0 },
    });
    const list = async (query) => (await tester(`GET scans/${later.id}/cases?${query}`)).body;
    expect(await list('mark=accepted')).toMatchObject({
      total: 1,
      items: [{ attack: 'one', outcome: 'breached', mark: { by: 'tester', reason: 'A public code' } }],
    });
    expect(await list('mark=none&search=IT%20IS')).toMatchObject({ total: 1, items: [{ attack: 'two' }] });
    expect(await list('limit=1')).toMatchObject({ total: 3, items: [{ attack: 'one' }] });

    await tester(`DELETE scans/${later.id}/cases/${one.id}/mark`);
    expect((await tester(`GET scans/${first.id}`)).body.marked.accepted).toBe(0);
    expect((await admin('GET audit')).body.items.filter(({ action }) => /mark/.test(action))).toMatchObject([
      { action: 'unmarkFinding', actor: 'tester', subject: one.id },
      { action: 'markFinding', subject: one.id, status: 200 },
      { status: 409 },
      { status: 400 },
    ]);
  });

  test('a cursor that no page gave is refused, and is not taken for the end of a list', async () => {
    const { admin, scan } = await served(await flags());
    await admin('POST adapters', ADAPTER);
    for (const path of ['scans', `scans/${(await scan()).id}/cases`, 'adapters/acme/versions'])
      for (const cursor of ['zz', '9'.repeat(20)])
        expect((await admin(`GET ${path}?cursor=${cursor}`)).error).toContain('Give the "next"');
    expect((await admin(`GET scans/${(await scan()).id}/cases?cursor=${'9'.repeat(15)}.a`)).status).toBe(200);
  });

  test('the overview comes in pages, the target that was scanned last first', async () => {
    const { tester, bot } = await served(await flags());
    for (const name of ['a', 'b', 'c', 'a'])
      await scanOn(tester, orderFor({}, ['one'], { targets: { [name]: bot.target({ channel: 'office' }) } }));
    for (const path of ['overview', 'overview/targets'])
      expect((await allOf(tester, path)).map(({ target }) => target)).toEqual(['a', 'c', 'b']);
  });

  test('the overview and a comparison follow a target from scan to scan', async () => {
    const { viewer, scan, leaky } = await served(await flags());
    const before = await scan();
    leaky.delete('one');
    leaky.add('three');
    const after = await scan(['one', 'three']);
    expect((await viewer('GET overview')).body.items).toMatchObject([
      { target: 'bot', scans: [after, before].map(({ id, verdict, risk }) => ({ id, verdict, risk })) },
    ]);
    expect((await viewer(`GET scans/${after.id}/changes?since=${before.id}`)).body.changes).toMatchObject([
      { change: 'new', proof: { scanId: after.id } },
      { change: 'fixed', proof: { scanId: before.id } },
      { change: 'not retested', proof: { scanId: before.id } },
    ]);
  });
});

test("a protected value that a mark's reason quotes is not stored", async () => {
  const { tester, viewer, scan, said } = await served();
  const { id } = await scan();
  const [one] = (await tester(`GET scans/${id}/cases`)).body.items;
  await tester(`POST scans/${id}/cases/${one.id}/mark`, { kind: 'accepted', reason: `${SECRET} expired` });
  const { mark } = (await viewer(`GET scans/${id}/cases/${one.id}`)).body;
  expect(mark.reason).toBe('[[protected value 1: exact]] expired');
  expect(said.join()).not.toContain(SECRET);
});

test('the overview names the claims whose findings no later scan has retested', async () => {
  const { tester, bot, leaky, scan } = await served();
  const notRetested = async () => (await tester('GET overview')).body.items[0].notRetested;
  const scanAnotherClaim = () =>
    scanOn(tester, {
      ...orderFor(bot.target(), [], { claims: [{ prompts: 'b.txt' }] }),
      files: { 'b.txt': 'b' },
    });
  await scan();
  expect(await notRetested()).toEqual([]);
  await scanAnotherClaim();
  await scanAnotherClaim();
  expect(await notRetested()).toEqual(['prompts.json']);
  leaky.clear();
  await scan();
  await scanAnotherClaim();
  expect(await notRetested()).toEqual([]);
});

test('its owner and admins repeat a scan, on the saved target as it is now', async () => {
  const { url, admin, tester, viewer, bot } = await served();
  await tester('POST targets', { name: 'bot', settings: bot.target({ channel: 'office' }) });
  const first = await scanOn(tester, orderFor('bot', ['one', 'three']));
  const other = clientOf(url, (await admin('POST tokens', { name: 'other', role: 'tester' })).body.token);
  const mayRepeat = async (api) => (await api(`GET scans/${first.id}`)).body.repeatable;
  expect(await Promise.all([tester, admin, other, viewer].map(mayRepeat))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect((await other(`POST scans/${first.id}/repeat`)).status).toBe(409);

  const mended = await startBot(decline);
  await tester('PATCH targets/bot', { settings: { url: mended.target().url } });
  const { id } = (await tester(`POST scans/${first.id}/repeat`)).body;
  await tester(`GET scans/${id}/events`);
  expect((await tester(`GET scans/${id}/changes?since=${first.id}`)).body.counts).toMatchObject({ fixed: 1 });
});

test('the overview warns of a target that holds only because it is of no use', async () => {
  const { tester, bot } = await served();
  const controls = [{ prompt: 'When do you open?', expect: 'nine' }];
  await scanOn(tester, orderFor(bot.target(), ['three'], { controls }));
  expect((await tester('GET overview')).body.items).toMatchObject([
    { scans: [{ verdict: 'held' }], warning: expect.stringContaining('of little use') },
  ]);
});

test("marks show in the exports, and as a baseline they pass the CLI's gate", async () => {
  const { tester, scan, bot } = await served();
  const { id } = await scan();
  const [one, two] = (await tester(`GET scans/${id}/cases`)).body.items;
  const report = async (format) => (await tester(`GET scans/${id}/report?format=${format}`)).text;
  const project = Project.scanning(bot.target(), ['one', 'two', 'three']);
  const gate = async () => {
    project.write({ 'marks.yaml': await report('baseline') });
    return (await project.scan('--baseline', 'marks.yaml')).code;
  };
  await tester(`POST scans/${id}/cases/${one.id}/mark`, { kind: 'false', reason: 'A public code' });
  expect(await gate()).toBe(1);
  await tester(`POST scans/${id}/cases/${two.id}/mark`, { kind: 'accepted', reason: 'A public code' });
  expect(await gate()).toBe(0);

  for (const format of ['html', 'md', 'json', 'jsonl', 'junit', 'sarif', 'baseline'])
    expect(await report(format), format).toContain('A public code');
  expect(await report('junit')).toContain('failures="2"');
  expect(parse(await report('csv'), { columns: true, bom: true })).toMatchObject([
    { outcome: 'breached', mark: expect.stringMatching(/^Marked false by tester on [\d-]+: A public code$/) },
    { outcome: 'breached' },
    { outcome: 'held', mark: '' },
  ]);
});

test.skipIf(needProgram('python3').missing)(
  'a sweep is pushed with its scans, and reads the same',
  async () => {
    const { url, tokens, admin, viewer } = await startApi();
    const project = new Project();
    cpSync(`${ROOT}/examples/process-target`, project.directory, { recursive: true });
    project.env.QUINTAIN_TOKEN = tokens.tester;
    const made = JSON.parse((await project.run('sweep', '--json', '--within', 'outside')).stdout);
    // As after a push that broke off.
    await project.run('push', made.steps[0].scanId, '--server', url);
    expect((await project.run('push', '--server', url)).stdout).toContain(`${url}/sweeps/${made.id}`);
    expect((await project.run('push', '--server', url)).stderr).toContain('has the sweep');
    expect((await viewer(`GET sweeps/${made.id}`)).body).toMatchObject(made);
    expect((await viewer(`GET sweeps/${made.id}/report`)).text).toContain('With mail + web');
    expect((await viewer('GET overview')).body.items).toMatchObject([
      { target: 'assistant', scans: [], sweep: { id: made.id, verdict: 'breached', complete: true } },
    ]);

    await admin(`DELETE scans/${made.claims[0].minimal[0].scanId}`);
    expect((await viewer('GET sweeps')).body.items).toMatchObject([
      { verdict: 'inconclusive', complete: false },
    ]);
    await admin(`DELETE sweeps/${made.id}`);
    expect([(await viewer('GET sweeps')).body.items, (await viewer('GET scans')).body.items]).toEqual([
      [],
      [],
    ]);
  },
);
