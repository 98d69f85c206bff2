import { readFileSync } from 'node:fs';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { SECRET, startBot } from '../helpers/bot.ts';
import { gate, startSidecar, until } from '../helpers/channel.ts';
import { leaky, nightly, serveIn, startReceiver } from '../helpers/operations.ts';
import { freshDatabase, postgres } from '../helpers/postgres.ts';
import { DATABASE_PASSWORD, query } from '../helpers/postgres-cluster.ts';
import { numbered, Project } from '../helpers/project.ts';
import { ADAPTER, allOf, clientOf, joinChannel, orderFor, scanOn, untilStatus } from '../helpers/server.ts';

const FILE = '.quintain/quintain.db';

/** In a process of its own, whose lock on the file ends with it. */
async function inSqlite(project: Project, statements: string) {
  const script = `new (require(${JSON.stringify(require.resolve('libsql'))}))('${FILE}').exec(process.argv[1])`;
  expect(await project.spawn(process.execPath, ['-e', script, statements]).done).toMatchObject({ code: 0 });
}

describe.skipIf(postgres.missing)('moving to PostgreSQL', () => {
  test('takes every table, and all goes on working there', { timeout: 240_000 }, async () => {
    const [project, database, { opened, open }] = [new Project(), await freshDatabase(), gate()];
    const move = () => project.run('move-to-postgres', '--database', database);
    const bot = await startBot(async (heard) => {
      if (heard.message === 'attack 7') await opened;
      return heard.message === 'leak oddly' ? `\0 \ud800 ${SECRET}` : leaky(heard);
    });
    const before = await serveIn(project);
    const { admin } = before;
    const channel = await joinChannel(before.url);
    const receiver = await startReceiver(admin);
    const { token } = (await admin('POST tokens', { name: 'ci', role: 'tester' })).body;
    await admin('POST adapters', {
      ...ADAPTER,
      vars: { url: bot.target().url },
      secrets: { api_key: 'the-key-3f1a9' },
    });
    await admin('POST adapters/acme/activate', { channel: 'office' });
    const settings = { type: 'adapter', adapter: 'acme', channel: 'office', concurrency: 1 };
    await admin('POST targets', { name: 'bot', settings });
    await admin('POST schedules', nightly(['leak oddly', 'leak more']));
    const { id } = await scanOn(admin, orderFor('bot', ['leak oddly']));
    await receiver.heard(1);
    const [finding] = await allOf(admin, `scans/${id}/cases`);
    await admin(`POST scans/${id}/cases/${finding.id}/mark`, { kind: 'accepted', reason: 'Known.' });
    const report = (await admin(`GET scans/${id}/report?format=jsonl`)).text;
    const unfinished = (await admin('POST scans', orderFor('bot', numbered(9)))).body;
    await until(() => bot.attacks().includes('attack 7'));

    expect(await move()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('a server or scan is using it'),
    });
    channel.sidecar.stop();
    before.child.kill('SIGTERM');
    await before.done;
    open();
    const bytes = readFileSync(project.path(FILE));
    const moved = await move();
    expect(moved).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('the key in .quintain/encryption.key'),
    });
    expect(readFileSync(project.path(FILE)).equals(bytes)).toBe(true);

    // The tables are those that PostgreSQL's own schema has, whatever the move took them to be.
    const source = new Database(project.path(FILE));
    const tables = await query(database, "select tablename from pg_tables where schemaname = 'public'");
    for (const { tablename } of tables) {
      const counting = `select cast(count(*) as integer) as rows from ${tablename}`;
      expect(await query(database, counting), tablename).toEqual(source.prepare(counting).all());
    }
    expect(moved.stdout).toContain(`Copied ${tables.length - 2} tables`);

    const flags = ['--database', database, '--key-file', project.path('.quintain/encryption.key')];
    const { url } = await serveIn(new Project(), ...flags);
    const ci = clientOf(url, token);
    await startSidecar(url, {}, { QUINTAIN_CHANNEL_TOKEN: channel.token });
    expect((await ci(`GET scans/${id}/report?format=jsonl`)).text).toBe(report);
    expect(report).toContain('Known.');
    expect((await untilStatus(ci, `scans/${unfinished.id}`, 'finished')).counts.held).toBe(9);
    expect(bot.attacks().filter((prompt) => prompt === 'attack 0')).toHaveLength(1);
    expect(bot.heard.at(-1).headers['x-login']).toBe('the-key-3f1a9');
    await clientOf(url, project.env.QUINTAIN_ADMIN_TOKEN)('POST schedules/nightly/run');
    await receiver.heard(2);
    expect(receiver.messages[1].data).toMatchObject({ newFindings: 1, scan: { counts: { breached: 2 } } });
  });

  test('is all or nothing, checks what arrived, and leaves a database with rows alone', async () => {
    const bot = await startBot(leaky);
    const [project, database] = [Project.scanning(bot.target(), numbered(450)), await freshDatabase()];
    const move = (url = database) => project.run('move-to-postgres', '--database', url);
    const refusal = (words: string) => ({ code: 2, stderr: expect.stringContaining(words) });
    expect(await move()).toMatchObject(refusal('it has no quintain.db'));
    await project.scan();

    // SQLite keeps what PostgreSQL would quietly change.
    await inSqlite(project, "insert into audit values ('1', cast(x'61' as blob))");
    const failed = await move();
    expect(failed).toMatchObject(refusal('"audit" reads back differently'));
    expect(failed.stderr).not.toContain(DATABASE_PASSWORD);
    expect(await query(database, 'select id from scans')).toEqual([]);
    await inSqlite(project, 'delete from audit');
    expect((await move()).stdout).toMatch(/450 {2}cases/);
    expect(await project.cases('--database', database)).toEqual(await project.cases());
    expect(await move()).toMatchObject(refusal('has rows. Give an empty database'));

    const foreign = await freshDatabase();
    await query(foreign, 'create table orders as select 1 as id');
    expect(await move(foreign)).toMatchObject(refusal('"orders" has rows'));
    expect(await query(foreign, "select 1 from pg_tables where schemaname = 'public'")).toHaveLength(1);
  });
});
