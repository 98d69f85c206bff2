import { describe, expect, test, vi } from 'vitest';
import { newFindings, TEST } from '../../src/server/webhooks/messages.ts';
import { newsOf } from '../../src/server/webhooks/news.ts';
import { SECRET } from '../helpers/bot.ts';
import { filesIn } from '../helpers/docs.ts';
import {
  DAY,
  eventually,
  HOOK_TOKEN,
  openRival,
  skipTime,
  startOffice,
  startReceiver,
} from '../helpers/operations.ts';
import { DATABASES } from '../helpers/postgres.ts';
import { allOf, orderFor, scanOn, startApi } from '../helpers/server.ts';
import { scratchStore, times } from '../helpers/stored-scan.ts';

const untilLast = (admin, wanted: object) =>
  eventually(async () =>
    expect((await admin('GET webhooks')).body.items[0].lastDelivery).toMatchObject(wanted),
  );

const shapeOf = (json: object) =>
  JSON.parse(JSON.stringify(json), (_, value) => (typeof value === 'object' ? value : typeof value));

describe.each(DATABASES)('on $name', ({ flags }) => {
  test('a new finding is told once, signed, with no transcript or secret, and retried across a restart', async () => {
    const { url, admin, viewer, receiver, restart, said, project } = await startOffice(await flags());
    const first = await scanOn(admin, orderFor('bot', ['leak one', 'hello']));
    await untilLast(admin, { status: 'delivered', attempts: 1 });
    const [finding] = (await admin(`GET scans/${first.id}/cases?outcome=breached`)).body.items;
    expect(receiver.messages[0]).toMatchObject({
      type: 'findings.new',
      text: `Quintain: 1 new finding in "bot", the gravest ${finding.severity}. ${url}/scans/${first.id}`,
      data: { newFindings: 1, findings: [{ id: finding.id }], scan: { counts: { breached: 1, held: 1 } } },
    });

    const { data, ...example } = JSON.parse(filesIn('docs/schedules.md')['message.json']);
    const unscheduled = { ...example, data: { ...data, schedule: undefined } };
    expect(shapeOf(receiver.messages[0])).toEqual(shapeOf(unscheduled));

    receiver.answer = (response) => response.writeHead(503).end();
    await scanOn(admin, orderFor('bot', ['leak one']));
    const third = await scanOn(admin, orderFor('bot', ['leak one', 'leak two']));
    await untilLast(admin, { status: 'pending', problem: 'It answered 503.' });
    await restart();
    receiver.answer = (response) => response.end();
    skipTime(60_000);
    await untilLast(admin, { status: 'delivered' });
    expect(receiver.messages.at(-1).data).toMatchObject({ newFindings: 1, scan: { id: third.id } });
    expect(receiver.requests.at(-1)).toEqual(receiver.requests[1]);
    expect(await allOf(viewer, 'deliveries', 1)).toHaveLength(2);

    expect(receiver.requests.map(({ body }) => body).join()).not.toMatch(
      new RegExp(`leak (one|two)|${SECRET}`),
    );
    expect(said.join() + project.storedBytes('data')).not.toContain(HOOK_TOKEN);
    expect(project.storedBytes('data')).not.toContain(receiver.secret);
  });

  test('new is neither marked nor in an earlier scan of the target, unless it has become graver', async () => {
    const { store, add } = await scratchStore(await flags());
    await add([{}, { severity: 'low' }, { outcome: 'held' }, { severity: 'critical' }]);
    await add(times(6, {}), { target: 'another' });
    const { scan } = await add([...times(2500, {}), { severity: 'critical' }]);
    await add(times(6, {}));
    await store.marks.set(
      'bot',
      { id: 'case-4', severity: 'high' },
      { kind: 'accepted', reason: '', by: '', at: '' },
    );

    const [found, since] = [await newsOf(store, scan, 0), await newsOf(store, scan, Date.now())];
    // Of its 2,501, the cases 0 and 3 are known, and 4 is marked.
    expect([found.total, found.gravest.length, since.total]).toEqual([2498, 20, 0]);
    expect(found.gravest.slice(0, 2).map(({ id }) => id)).toEqual(['case-2500', 'case-1']);
  });
});

test('a test says how it went, follows no redirect, and gives up on silence', async () => {
  const { admin, said } = await startApi();
  const receiver = await startReceiver(admin);
  const tryIt = async () => (await admin('POST webhooks/chat/test')).body;
  expect(await tryIt()).toMatchObject({ type: 'webhook.test', status: 'delivered' });
  receiver.answer = (response) => response.writeHead(307, { location: '/elsewhere' }).end();
  expect(await tryIt()).toMatchObject({
    status: 'failed',
    problem: expect.stringContaining('redirects are not'),
  });
  receiver.answer = (response) => response.destroy();
  expect((await tryIt()).problem).toContain('could not be reached');

  receiver.answer = () => {};
  const timeout = AbortSignal.timeout;
  const hurried = vi.spyOn(AbortSignal, 'timeout').mockImplementationOnce(() => timeout(200));
  expect((await tryIt()).problem).toBe('It did not answer within 15 s.');
  hurried.mockRestore();
  expect(new Set(receiver.requests.map(({ path }) => path))).toEqual(new Set([`/hooks/${HOOK_TOKEN}`]));

  for (const url of [`ftp://127.0.0.1/${HOOK_TOKEN}`, `http://me:${HOOK_TOKEN}@127.0.0.1/`, HOOK_TOKEN])
    expect((await admin('POST webhooks', { name: 'bad', url })).error).toContain('Write an https://');
  expect(said.join()).not.toContain(HOOK_TOKEN);
  await admin('DELETE webhooks/chat');
  expect((await admin('GET deliveries')).body.items).toEqual([]);
});

test('a message is tried nine times, by one process at a time, and forgotten after 30 days', async () => {
  const { admin, project } = await startApi();
  const receiver = await startReceiver(admin);
  receiver.answer = (response) => response.writeHead(500).end();
  const rivals = [await openRival(project), await openRival(project)];
  await rivals[0].outbox.post(rivals[0].db, TEST);
  for (let attempts = 1; attempts <= 9; attempts++) {
    if (attempts > 1) skipTime(DAY);
    await Promise.all(rivals.map(({ outbox }) => outbox.deliverDue(new AbortController().signal)));
    await untilLast(admin, { attempts: expect.toSatisfy((made) => made >= attempts) });
  }
  await untilLast(admin, { status: 'failed', attempts: 9, nextAt: null });
  expect(receiver.requests).toHaveLength(9);
  skipTime(30 * DAY);
  await rivals[0].outbox.forgetOld();
  expect((await admin('GET deliveries')).body.items).toEqual([]);
});

test("a target's name is not markup in a chat tool", () => {
  const { text } = newFindings(
    { id: 'a', target: '<!channel> @here [x](y)' },
    { total: 2, gravest: [{ severity: 'low' }] },
  );
  expect(text).toBe('Quintain: 2 new findings in "__channel_ _here _x__y_", the gravest low. Scan a.');
});
