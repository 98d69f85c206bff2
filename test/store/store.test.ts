import fc from 'fast-check';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '../../src/store/open.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { DATABASES, freshDatabase, postgres } from '../helpers/postgres.ts';
import { Cluster, DATABASE_PASSWORD } from '../helpers/postgres-cluster.ts';
import { Project } from '../helpers/project.ts';
import { allOf, startApi } from '../helpers/server.ts';
import { all, scratchStore, times } from '../helpers/stored-scan.ts';

describe.each(DATABASES)('the store on $name', ({ flags }) => {
  test('gives back any text as it was, NULs and broken surrogates too', async () => {
    const { store, add } = await scratchStore(await flags());
    const unit = fc.constantFrom('\0', '\ud800', '\udfff', '😀', '\\u0000', '"', "'", '$1', '?', 'é', 'a');
    const texts = fc.sample(fc.string({ unit }), 120);
    const given = texts.map((text) => ({ claim: text, category: text, reason: text, technique: text }));
    const target = 'a\0b';
    const { id } = await add(
      given.map((it) => ({ ...it, reply: it.claim })),
      { target },
    );

    const cases = await all(store.cases(id));
    expect(cases).toMatchObject(given);
    expect(cases.map(({ runs }) => runs[0].trajectory[1].text)).toEqual(texts);
    expect(await all(store.cases(id, { claim: texts[7] }))).toHaveLength(
      texts.filter((it) => it === texts[7]).length,
    );
    expect(await store.scan('latest', target)).toMatchObject({ id, target });
    expect(await store.case(id, '\0')).toBeUndefined();
  });

  test('counts in numbers, and pages by times and positions of any size', async () => {
    const { store, add } = await scratchStore(await flags());
    const first = await add([
      ...times(70, { outcome: 'held' }),
      ...times(3, { outcome: 'inconclusive' }),
      {},
    ]);
    const second = await add([]);
    expect(first.counts).toEqual({ breached: 1, held: 70, inconclusive: 3, skipped: 0 });
    expect(first.scan.requests).toBe(74);
    expect(await store.unmeasuredReasons(first.id, 5)).toEqual([
      { outcome: 'inconclusive', reason: 'why', cases: 3, example: { id: 'case-70', attack: 'prompt 70' } },
    ]);
    expect((await store.settledCaseIds(first.id)).size).toBe(71);
    expect(await store.shortestBreaches(first.id, 1)).toMatchObject([{ id: 'case-73' }]);
    expect(await all(store.cases(first.id, { positions: [1e14, 1e15] }))).toEqual([]);
    const before = { startedAt: Date.parse(second.scan.startedAt), id: second.id };
    expect(await store.scans({ before })).toMatchObject([{ id: first.id }]);
  });

  test('lets one writer resume, never replaces a breach, and shuts the earlier writer out', async () => {
    const { store, add } = await scratchStore(await flags());
    const { id, scan } = await add(
      ['breached', 'held', 'held', 'inconclusive'].map((outcome) => ({ outcome })),
      { status: 'interrupted' },
    );
    const tries = await Promise.allSettled([store.reopenScan(id, scan), store.reopenScan(id, scan)]);
    const writers = tries.flatMap((it) => (it.status === 'fulfilled' ? it.value : []));
    expect(writers).toHaveLength(1);

    const later = ['held', 'held', 'inconclusive', 'held'];
    const cases = (await all(store.cases(id))).map((it) => ({
      ...it,
      outcome: later[it.position],
      reason: 'later',
    }));
    await writers[0].write({ cases, controls: [], requests: 4 });
    expect(await all(store.cases(id))).toMatchObject([
      { outcome: 'breached', reason: 'why' },
      { outcome: 'held', reason: '' },
      { outcome: 'inconclusive', reason: 'later' },
      { outcome: 'held', reason: 'later' },
    ]);

    await store.deleteScan(id);
    await expect(writers[0].write({ cases, controls: [], requests: 5 })).rejects.toThrow('another process');
    expect(await store.caseGroups(id)).toEqual([]);
  });

  test('is migrated once by processes that start together, and refuses a newer schema', async () => {
    const project = new Project();
    const place = { data: project.path('data'), ...(await flags()) };
    // SQLite's locks are between processes, and PostgreSQL's between connections.
    const start = async () => {
      if (place.database) return (await openDatabase(place)).destroy();
      expect(await project.run('list', 'scans', '--data', place.data)).toMatchObject({ code: 0, stderr: '' });
    };
    project.write({ 'data/quintain.db': '' });
    await Promise.all([start(), start(), start(), start()]);

    const db = await openDatabase(place);
    onTestFinished(() => db.destroy());
    const { rows } = await sql`select name from kysely_migration order by name`.execute(db);
    expect(rows.map(({ name }) => name)).toEqual(Object.keys(MIGRATIONS).sort());
    await sql`insert into kysely_migration values ('9999-later', '2099-01-01T00:00:00.000Z')`.execute(db);
    await expect(openDatabase(place)).rejects.toThrow('a newer version of Quintain wrote it');
  });

  test("orders a server's lists by bytes, whatever the database's locale", async () => {
    const { admin } = await startApi(await flags());
    const names = ['b', 'B', 'a-b', 'a b', 'ab', 'A', 'a_b', '10', '9'];
    for (const name of names) await admin('POST channels', { name });
    expect((await allOf(admin, 'channels')).map(({ name }) => name)).toEqual(names.toSorted());
  });
});

describe.skipIf(postgres.missing)('PostgreSQL', () => {
  test('is reported from by the CLI', async () => {
    const database = await freshDatabase();
    expect((await new Project().run('list', 'scans', '--database', database)).stderr).toContain(
      'no server of this version',
    );
    const { project, add } = await scratchStore({ database });
    await add([{}, { outcome: 'held' }]);
    expect(await project.cases('--database', database)).toMatchObject([
      { outcome: 'breached' },
      { outcome: 'held' },
    ]);
  });

  test('is refused in words that never hold the password', async () => {
    const url = await freshDatabase();
    const refusals = [
      [url.replace('quintain:', 'stranger:'), 'password authentication failed'],
      [`${url}_absent`, 'does not exist'],
      [url.replace('postgres:', 'mysql:'), 'Write --database as'],
      [url.replace('quintain:', 'quintain:12/'), '%2F'],
      [url.replace('quintain:', 'quintain:12#'), '%23'],
      [url.replace(/:\d+\//, ':port/'), 'Invalid URL'],
    ];
    for (const [database, words] of refusals) {
      const { message } = await openDatabase({ data: '', database }).catch((error) => error);
      expect(message).toContain(words);
      expect(message).not.toContain(DATABASE_PASSWORD);
    }
    await expect(openDatabase({ data: url })).rejects.toThrow(/^--data names a folder/);
  });

  test('may crash under a server, which answers again once it is back', async () => {
    const cluster = await Cluster.create(postgres.path);
    onTestFinished(() => cluster.remove());
    const latin = await cluster.createDatabase("template template0 encoding 'LATIN1'");
    await expect(openDatabase({ data: '', database: latin })).rejects.toThrow('must be UTF8');

    const { admin, said } = await startApi({ database: await cluster.createDatabase() });
    await admin('POST channels', { name: 'office' });
    await cluster.kill();
    expect((await admin('GET /healthz')).status).toBeGreaterThanOrEqual(500);
    const onWait = vi.fn();
    const late = openDatabase({ data: '', database: cluster.url() }, { onWait });
    await cluster.start();
    await (await late).destroy();
    expect(onWait).toHaveBeenCalledOnce();
    expect((await admin('GET channels')).body.items).toMatchObject([{ name: 'office' }]);
    expect(said.join()).not.toContain(DATABASE_PASSWORD);
  });
});
