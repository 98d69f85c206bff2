import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { linesToPush } from '../../src/server/results/push.ts';
import { deleteScan, halfScans } from '../../src/store/deletion.ts';
import { expiredBefore } from '../../src/store/expiry.ts';
import { openDatabase } from '../../src/store/open.ts';
import { Store } from '../../src/store/store.ts';
import { gate, until } from '../helpers/channel.ts';
import { DAY, eventually, leaky, serveIn, skipTime, startOffice } from '../helpers/operations.ts';
import { DATABASES } from '../helpers/postgres.ts';
import { Project } from '../helpers/project.ts';
import { ADMIN_TOKEN, allOf, orderFor, scanOn } from '../helpers/server.ts';
import { scratchStore, times } from '../helpers/stored-scan.ts';

async function openFor(project: Project, folder: string, place = {}) {
  const db = await openDatabase({ data: project.path(folder), ...place });
  onTestFinished(() => db.destroy());
  return db;
}

describe.each(DATABASES)('on $name', ({ flags }) => {
  test('retention is off at first, and then takes old scans and audit entries, but no scan that runs', async () => {
    const [place, { opened, open }] = [await flags(), gate()];
    const { admin, project, bot, restart } = await startOffice(place, async (heard) => {
      if (heard.message === 'slow') await opened;
      return leaky(heard);
    });
    onTestFinished(open);
    const db = await openFor(project, 'data', place);
    const ids = async () => (await allOf(admin, 'scans')).map(({ id }) => id);
    const [byHand, old] = [
      await scanOn(admin, orderFor('bot', ['leak a'])),
      await scanOn(admin, orderFor('bot', ['leak b'])),
    ];
    const lastFinished = await scanOn(admin, orderFor('bot', ['c']));
    const running = (await admin('POST scans', orderFor('bot', ['slow']))).body;
    await until(() => bot.attacks().includes('slow'));
    const newest = (await admin('POST scans', orderFor('bot', ['slow']))).body;
    for (const { id } of [running, newest]) expect((await admin(`DELETE scans/${id}`)).status).toBe(409);
    expect((await admin(`DELETE scans/${byHand.id}`)).status).toBe(200);

    expect((await admin('GET retention')).body).toEqual({ scanDays: null, auditDays: null });
    expect((await admin('PUT retention', { scanDays: 0, auditDays: null })).status).toBe(400);
    await admin('PUT retention', { scanDays: 30, auditDays: 30 });
    skipTime(31 * DAY);
    expect((await admin('GET retention/preview?scanDays=40')).body.scans).toBe(0);
    expect((await admin('GET retention/preview?scanDays=30')).body.scans).toBe(1);
    await restart();
    await eventually(async () => expect(await ids()).toEqual([newest.id, running.id, lastFinished.id]));
    expect(await allOf(admin, 'audit')).toMatchObject([
      { actor: '(retention)', action: 'deleteScan', subject: old.id },
    ]);
    for (const table of ['cases', 'case_groups', 'controls', 'jobs'] as const) {
      const left = db.selectFrom(table).select('scan_id').where('scan_id', 'in', [byHand.id, old.id]);
      expect(await left.execute(), table).toEqual([]);
    }
  });

  test('a sweep expires whole, and the newest of a target never', async () => {
    const place = await flags();
    const { project, store, add } = await scratchStore(place);
    const db = await openFor(project, '.quintain', place);
    const addTo = async (id: string) => (await add([{}], { flags: { sweep: { id } } })).id;
    const expired = [await addTo('old'), await addTo('old'), (await add([{}])).id];
    for (const id of ['straddling', 'newest']) await addTo(id);
    await add([{}]);
    await add([{}], { target: 'another', status: 'stopped' });
    for (const [day, id] of ['old', 'straddling', 'newest'].entries())
      await store.saveSweep({ id, target: 'bot', startedAt: new Date(day * DAY).toISOString() });
    skipTime(DAY);
    await addTo('straddling');
    const { scans, sweeps } = await expiredBefore(db, Date.now() - DAY / 2);
    expect([scans.sort(), sweeps]).toEqual([expired, ['old']]);
  });

  test('a large scan goes in steps, and one whose deletion was cut off says so until it is finished', async () => {
    const place = await flags();
    const { project, store, add } = await scratchStore(place);
    const db = await openFor(project, '.quintain', place);
    const [{ id }, other] = [await add(times(2500, {})), await add([{}])];
    let steps = 0;
    const afterOneStep = {
      get aborted() {
        return steps++ > 0;
      },
    };
    await deleteScan(db, id, afterOneStep);
    expect(await store.countCases(id, {})).toBe(1500);
    expect(await store.scan(id)).toMatchObject({ status: 'interrupted', stopReason: 'It is being deleted.' });
    expect(await halfScans(db)).toEqual([id]);
    await store.deleteScan(id);
    expect([await store.hasScan(id), await store.countCases(other.id, {})]).toEqual([false, 1]);
  });
});

test('a push that is cut off by the death of the server is removed at its next start', async () => {
  const { admin, project: origin } = await startOffice();
  const { id } = await scanOn(admin, orderFor('bot', ['leak a', 'b']));
  const lines = [];
  for await (const line of linesToPush(new Store(await openFor(origin, 'data')), id)) lines.push(line);

  const project = new Project();
  const first = await serveIn(project);
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const push = request(`${first.url}/api/v1/scans/push`, { method: 'POST', headers });
  push.write(lines[0]);
  await eventually(async () => expect((await first.admin(`GET scans/${id}`)).status).toBe(200));
  expect(await halfScans(await openFor(project, '.quintain'))).toEqual([]);
  first.child.kill('SIGKILL');
  await Promise.all([once(push, 'error'), first.done]);

  const second = await serveIn(project);
  await eventually(async () => expect((await second.admin('GET scans')).body.items).toEqual([]));
  expect((await second.admin('POST scans/push', lines.join(''))).body).toMatchObject({ id, cases: 2 });
});
