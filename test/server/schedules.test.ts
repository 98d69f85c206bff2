import { describe, expect, test } from 'vitest';
import { runSchedules } from '../../src/server/schedules/scheduler.ts';
import { SECRET } from '../helpers/bot.ts';
import { gate, startSidecar, until } from '../helpers/channel.ts';
import { filesIn } from '../helpers/docs.ts';
import { DAY, eventually, leaky, nightly, openRival, skipTime, startOffice } from '../helpers/operations.ts';
import { DATABASES } from '../helpers/postgres.ts';
import { allOf, clientOf, orderFor, untilStatus } from '../helpers/server.ts';

const untilSchedule = (api, wanted: object) =>
  eventually(async () => {
    const { body } = await api('GET schedules/nightly');
    expect(body).toMatchObject(wanted);
    return body;
  });

describe.each(DATABASES)('on $name', ({ flags }) => {
  test('a due run starts once among rivals, and one run makes up for days that were missed', async () => {
    const place = await flags();
    const { url, admin, tester, viewer, project, receiver, said, restart } = await startOffice(place);
    const { nextAt } = (await tester('POST schedules', nightly(['leak it', 'hello']))).body;
    // Each try at this one fails and is told, whichever process makes it.
    const gone = clientOf(url, (await admin('POST tokens', { name: 'gone', role: 'tester' })).body.token);
    await gone('POST schedules', nightly(['a'], { name: 'abandoned' }));
    await admin('DELETE tokens/gone');
    await restart();
    await untilStatus(viewer, 'channels/office', 'ONLINE');
    expect((await viewer('GET scans')).body.items).toEqual([]);

    const rivals = [await openRival(project, place), await openRival(project, place)];
    skipTime(3 * DAY);
    await Promise.all(rivals.map((rival) => runSchedules(rival, new AbortController().signal)));
    // A rival has no sidecar, so it leaves the run waiting.
    skipTime(15_000);
    const { lastScan, ...after } = await untilSchedule(viewer, { lastScan: { status: 'finished' } });
    expect(Date.parse(after.nextAt)).toBe(Date.parse(nextAt) + 3 * DAY);
    expect(lastScan).toMatchObject({ startedBy: 'tester', counts: { breached: 1, held: 1 } });
    expect((await viewer('GET scans')).body.items).toHaveLength(1);
    await receiver.heard(2);
    expect((await viewer('GET deliveries')).body.items).toMatchObject([
      { type: 'findings.new', text: expect.stringContaining(lastScan.id) },
      { type: 'schedule.missed', text: expect.stringContaining('abandoned') },
    ]);
    expect(said.join() + project.storedBytes('data')).not.toContain(SECRET);
  });
});

test('a schedule is checked as a scan is, holds on to what it uses, and obeys its owner and admins', async () => {
  const { url, admin, tester, bot } = await startOffice();
  for (const [wrong, message] of [
    [{ cron: 'every night' }, 'cron: Write five fields'],
    [{ timeZone: 'Mars/Olympus' }, 'timeZone: "Mars/Olympus" is unknown'],
    [{ scan: orderFor(bot.target(), ['a']) }, 'needs a saved target'],
    [{ scan: orderFor('bot', ['a'], { claims: ['secret-leek'] }) }, 'secret-leak'],
    [{ scan: orderFor('bot', ['a'], { models: { judge: { provider: 'openai' } } }) }, 'Only admins'],
  ])
    expect((await tester('POST schedules', nightly(['a'], wrong))).error).toContain(message);

  await tester('POST targets', { name: 'staging', settings: bot.target({ channel: 'office' }) });
  const example = JSON.parse(filesIn('docs/schedules.md')['schedule.json']);
  expect((await tester('POST schedules', { ...example, name: 'example' })).status).toBe(201);

  await tester('POST prompt-sets', { name: 'set.txt', text: 'a' });
  await tester(
    'POST schedules',
    nightly([], { scan: orderFor('bot', [], { claims: [{ prompts: 'set.txt' }] }) }),
  );
  for (const path of ['targets/bot', 'prompt-sets/set.txt'])
    expect((await admin(`DELETE ${path}`)).error).toContain('schedule nightly');
  expect(bot.heard).toEqual([]);

  const other = clientOf(url, (await admin('POST tokens', { name: 'other', role: 'tester' })).body.token);
  expect((await other('PATCH schedules/nightly', { paused: true })).status).toBe(403);
  for (const on of ['POST schedules/nightly/run', 'DELETE schedules/nightly'])
    expect((await other(on)).status).toBe(403);
  expect((await admin('DELETE schedules/nightly')).status).toBe(200);
  expect((await admin('DELETE prompt-sets/set.txt')).status).toBe(200);
});

test('runs do not pile up, a paused schedule rests, and a revoked owner starts nothing', async () => {
  const { opened, open } = gate();
  const { admin, tester, bot, receiver } = await startOffice({}, async (heard) => {
    if (heard.message === 'slow') await opened;
    return leaky(heard);
  });
  await tester('POST schedules', nightly(['slow'], { cron: '* * * * *' }));
  await tester('PATCH schedules/nightly', { paused: true });
  await tester('POST schedules/nightly/run');
  await until(() => bot.attacks().includes('slow'));
  expect((await tester('POST schedules/nightly/run')).error).toContain('has not ended');
  await tester('PATCH schedules/nightly', { paused: false });
  skipTime(60_000);
  await untilSchedule(admin, { lastRun: { state: 'started', skipped: 1 } });
  expect((await tester('PATCH schedules/nightly', { paused: true })).body).toMatchObject({
    paused: true,
    nextAt: null,
  });
  skipTime(60_000);
  open();
  await untilSchedule(admin, { lastScan: { status: 'finished' } });
  await receiver.heard(1);

  await admin('DELETE tokens/tester');
  const { lastRun } = (await admin('POST schedules/nightly/run')).body;
  expect(lastRun).toMatchObject({
    state: 'failed',
    problem: expect.stringContaining('"tester" may no longer'),
  });
  await receiver.heard(2);
  expect(receiver.messages.map(({ type }) => type)).toEqual(['schedule.missed', 'schedule.missed']);
  expect(await allOf(admin, 'scans')).toHaveLength(1);
});

test('a run waits for its channel, and is told if it gives up, dies or measures nothing', async () => {
  const { url, admin, project, channel, receiver } = await startOffice({}, () => ({ status: 404, body: {} }));
  await admin('POST schedules', nightly(['a']));
  channel.sidecar.stop();
  await untilStatus(admin, 'channels/office', 'OFFLINE');
  const offline = { state: 'waiting', problem: expect.stringContaining('"office" is offline') };
  expect((await admin('POST schedules/nightly/run')).body.lastRun).toMatchObject(offline);
  skipTime(61 * 60_000);
  await untilSchedule(admin, { lastRun: { ...offline, state: 'failed' } });

  const { schedules } = await openRival(project);
  const { id, lastRun } = await schedules.get('nightly');
  await schedules.amend(id, { lastRun: { ...lastRun, state: 'starting' } });
  await untilSchedule(admin, { lastRun: { problem: 'The server stopped while starting it.' } });

  expect((await admin('POST schedules/nightly/run')).body.lastRun).toMatchObject(offline);
  await startSidecar(url, {}, { QUINTAIN_CHANNEL_TOKEN: channel.token });
  await untilStatus(admin, 'channels/office', 'ONLINE');
  skipTime(15_000);
  await receiver.heard(3);
  expect(receiver.messages).toMatchObject([
    { type: 'schedule.missed' },
    { type: 'schedule.missed' },
    { type: 'scan.incomplete', text: expect.stringContaining('measured 0 of 1 cases') },
  ]);
});
