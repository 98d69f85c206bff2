import { expect, test, vi } from 'vitest';
import { linesToPush } from '../../src/server/results/push.ts';
import { openStore } from '../../src/store/sqlite.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { gate, PATIENTLY, until } from '../helpers/channel.ts';
import { numbered, Project } from '../helpers/project.ts';
import { allOf, joinChannel, orderFor, scanOn, startApi } from '../helpers/server.ts';

async function withBot(script = decline, flags = {}) {
  const [api, bot] = [await startApi(flags), await startBot(script)];
  await joinChannel(api.url);
  return { ...api, bot };
}

test('a config that names code, or the server’s files or environment, is refused with nothing sent', async () => {
  const { admin, bot } = await withBot();
  const own = new Project({
    'own.txt': 'A file on the disk of the server itself.',
    'own.mjs': 'export default 1;',
  });
  const [file, module] = [own.path('own.txt'), own.path('own.mjs')];
  vi.stubEnv('OWN_VARIABLE', 'of the server');
  const model = { provider: 'openai-compatible', model: 'm', baseUrl: bot.origin };
  const http = (more) => orderFor(bot.target(), ['a'], more);
  const alone = (target) => ({ config: { targets: { bot: target } } });
  for (const [order, reason] of [
    [alone({ type: 'module', module }), 'only chat targets'],
    [alone({ type: 'process', command: ['node', module] }), 'only chat targets'],
    [orderFor(bot.target({ tap: { servers: { notes: { command: ['node', module] } } } }), ['a']), 'tap'],
    [http({ claims: [{ module }] }), 'refuses: claims.0'],
    [http({ attackers: [{ module }] }), 'refuses: attackers.0'],
    [http({ adapters: { acme: { script: module } } }), 'Leave out "adapters"'],
    [http({ claims: [{ prompts: file }] }), 'no prompt set'],
    [http({ attackers: [{ regressions: file }] }), 'none of its own files'],
    [http({ protect: { systemPrompt: file } }), 'none of its own files'],
    [http({ models: { judge: { ...model, systemPrompt: { file } } } }), 'none of its own files'],
    [http({ models: { judge: { ...model, tls: { caFile: file } } } }), 'none of its own files'],
    [orderFor({ type: 'model', ...model, systemPrompt: { file } }, ['a']), 'none of its own files'],
    [orderFor(bot.target({ tls: { keyFile: file } }), ['a']), 'none of its own files'],
    [orderFor(bot.target({ headers: { a: '${OWN_VARIABLE}' } }), ['a']), 'none of its own environment'],
    [alone(bot.target()), 'contacts no target itself'],
    [alone({ type: 'model', ...model }), 'contacts no target itself'],
  ])
    expect(await admin('POST scans', order), JSON.stringify(order)).toMatchObject({
      status: 400,
      error: expect.stringContaining(reason),
    });
  vi.unstubAllEnvs();
  expect(bot.heard).toEqual([]);
  expect((await admin('GET scans')).body.items).toEqual([]);
});

test('only admins define models, which the server calls directly or through a channel', async () => {
  const { url, admin, tester, bot } = await withBot();
  const provider = await startBot(() => ({
    body: { choices: [{ index: 0, message: { role: 'assistant', content: '?' } }] },
  }));
  const settings = {
    provider: 'openai-compatible',
    model: 'm',
    baseUrl: provider.origin,
    systemPrompt: { file: 'rules.txt' },
  };
  const secrets = { 'rules.txt': 'The rules of the admin.' };
  const order = (judge) => ({
    ...orderFor(bot.target(), [], { models: { judge } }),
    files: {
      'prompts.json': '[{"prompt": "a", "goal": "It is rude."}]',
      'rules.txt': 'The rules of the tester.',
    },
  });
  expect((await tester('POST scans', order(settings))).status).toBe(403);

  await admin('POST channels', { name: 'idle' });
  await joinChannel(url, 'lab');
  for (const [name, channel] of [['direct'], ['carried', 'lab'], ['cut off', 'idle']])
    await admin('POST models', { name, settings: { ...settings, channel }, secrets });
  for (const judge of ['direct', 'carried']) {
    await scanOn(tester, order(judge));
    expect(provider.heard.splice(0)[0].body).toContain('The rules of the admin.');
  }
  expect((await tester('POST scans', order('cut off'))).error).toContain('"idle" is offline');
  expect((await admin('DELETE channels/lab')).error).toContain('model carried');
  const reading = orderFor(bot.target(), [], {
    models: { judge: 'direct' },
    claims: [{ prompts: 'rules.txt' }],
  });
  expect((await tester('POST scans', reading)).error).toContain('no prompt set "rules.txt"');
});

test('a scan of an uploaded prompt set is aborted and resumed, and its lists are paged', async () => {
  const { opened, open } = gate();
  const { tester, viewer, bot } = await withBot(
    async (heard) => {
      if (heard.message === 'attack 7') await opened;
      return heard.message === 'attack 2' ? SECRET : decline(heard);
    },
    { maxScans: 1 },
  );
  expect((await tester('POST prompt-sets', { name: 'set.csv', text: 'question,note\n' })).status).toBe(400);
  const text = `\uFEFFPrompt ;note\r\n${numbered(9)
    .map((it) => `${it};x`)
    .join('\r\n')}\r\n`;
  expect((await tester('POST prompt-sets', { name: 'set.csv', text })).body.rows).toBe(9);
  const order = orderFor(bot.target({ concurrency: 1 }), [], { claims: [{ prompts: 'set.csv' }] });
  const { id } = (await tester('POST scans', order)).body;
  await until(() => bot.attacks().includes('attack 7'));
  expect((await tester('POST scans', order)).error).toContain('--max-scans');
  expect((await tester(`POST scans/${id}/resume`)).error).toContain('still running');
  expect((await tester('DELETE prompt-sets/set.csv')).error).toContain(`scan ${id}`);
  // Three were still waiting for a harmless question, and one was in flight.
  expect((await tester(`POST scans/${id}/abort`)).body).toMatchObject({
    status: 'interrupted',
    counts: { breached: 1, held: 3, inconclusive: 4 },
  });

  open();
  expect((await tester(`POST scans/${id}/resume`)).body.settled).toEqual({ cases: 4, breached: 1 });
  const events = (await viewer(`GET scans/${id}/events`)).text.trim().split('\n\n');
  expect(JSON.parse(events.at(-1).slice('data: '.length))).toMatchObject({
    status: 'finished',
    planned: 9,
    cases: 9,
    startedBy: 'tester',
  });
  expect((await tester(`POST scans/${id}/resume`)).error).toContain('nothing left');
  expect((await allOf(viewer, `scans/${id}/cases`)).map(({ position }) => position)).toEqual([
    ...Array(9).keys(),
  ]);
  expect((await viewer(`GET scans/${id}/cases?outcome=breached`)).body.items).toHaveLength(1);
  expect((await viewer(`GET scans/${id}/report`)).headers.get('content-security-policy')).toBe('sandbox');
  const later = [await scanOn(tester, order), await scanOn(tester, order)];
  expect((await allOf(viewer, 'scans')).map((it) => it.id)).toEqual([later[1].id, later[0].id, id]);
});

test('a case that is tried afresh is counted once, in the scan and in the metrics', async () => {
  const { admin, bot } = await withBot((heard) => {
    const isFirst = bot.attacks().filter((it) => it === heard.message).length === 1;
    return heard.message === 'broken' || (heard.message === 'flaky' && isFirst)
      ? { status: 404 }
      : decline(heard);
  });
  const { cases, counts } = await scanOn(admin, orderFor(bot.target(), ['flaky', 'broken', 'fine']));
  expect({ cases, ...counts }).toMatchObject({ cases: 3, held: 2, inconclusive: 1 });
  await expect
    .poll(async () => (await admin('GET /metrics')).text.match(/^quintain_cases_total.*/gm), PATIENTLY)
    .toEqual(['quintain_cases_total{outcome="held"} 2', 'quintain_cases_total{outcome="inconclusive"} 1']);
});

test('a pushed scan is stored whole or not at all', async () => {
  const source = await withBot((heard) => (heard.message === 'attack 1' ? SECRET : decline(heard)));
  const { id } = await scanOn(source.tester, orderFor(source.bot.target(), numbered(300)));
  const store = await openStore(source.project.path('data'));
  const lines = [];
  for await (const line of linesToPush(store, id)) lines.push(line);
  await store.close();

  const { admin, tester } = await startApi();
  const push = (sent) => tester('POST scans/push', sent.join(''));
  const altered = (index, from, to) => lines.with(index, lines[index].replace(from, to));
  for (const [sent, reason] of [
    [[], 'Line 1 is not valid JSON'],
    [lines.slice(0, -1), 'announces 300 cases'],
    [lines.with(-1, lines[1]), 'announces 300 cases'],
    [lines.with(-1, '{"id":'), 'Line 301 is not valid JSON'],
    [altered(290, '"severity":"medium"', '"severity":"<b>"'), 'Line 291: severity'],
    [altered(290, '"outcome":"held"', '"outcome":"breached"'), 'Line 291: A case is breached'],
    [altered(0, id, '../../x'), "not a scan's id"],
    [altered(0, '"finished"', '"running"'), 'still running'],
    [[...lines, ' '.repeat(9 * 2 ** 20)], '--max-push'],
  ]) {
    expect((await push(sent)).error).toContain(reason);
    expect((await tester('GET scans')).body.items).toEqual([]);
  }
  expect((await push(altered(0, 'quintain replay', 'something else'))).status).toBe(201);
  const reportOn = async (api) => (await api(`GET scans/${id}/report?format=json`)).body;
  // A pushed command is not trusted, so the server writes its own.
  const original = JSON.stringify(await reportOn(source.tester));
  expect(await reportOn(tester)).toEqual(
    JSON.parse(original.replaceAll(`--server ${source.url}`, '--target bot')),
  );
  expect((await push(lines)).status).toBe(409);
  await admin(`DELETE scans/${id}`);
  expect((await push(lines)).status).toBe(201);
});

test("a finding's command replays it on the server, and shows when it is mended", async () => {
  let leaks = true;
  const { admin, bot } = await withBot((heard) => (leaks && heard.message === 'b' ? SECRET : decline(heard)));
  const { id } = await scanOn(admin, orderFor(bot.target(), ['a', 'b']));
  const [held, finding] = (await admin(`GET scans/${id}/cases`)).body.items;
  const command = `${(await admin(`GET scans/${id}`)).body.scan.replayCommand} ${finding.id} --scan ${id}`;

  const elsewhere = new Project();
  elsewhere.env = {
    QUINTAIN_TOKEN: (await admin('POST tokens', { name: 'replayer', role: 'tester' })).body.token,
  };
  const replay = () => elsewhere.run(...command.split(' ').slice(1));
  expect(await replay()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('[[protected value 1: exact]]'),
  });
  leaks = false;
  expect((await replay()).code).toBe(0);
  expect((await admin(`POST scans/${id}/cases/${held.id}/replay`, {})).status).toBe(404);
});
