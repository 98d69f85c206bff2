import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { SECRET } from '../../bench/prompts.ts';
import { WORKER_PATH } from '../../src/server/queue/link-frames.ts';
import { gate, until } from '../helpers/channel.ts';
import { runFaults } from '../helpers/fault-run.ts';
import { eventually, FLEET_KEY, FLEET_TOKEN, Fleet } from '../helpers/fleet.ts';
import { Targets } from '../helpers/fleet-targets.ts';
import { freshDatabase, postgres } from '../helpers/postgres.ts';
import { Cluster, DATABASE_PASSWORD, query } from '../helpers/postgres-cluster.ts';
import { needProgram, Project, ROOT } from '../helpers/project.ts';
import {
  ADMIN_TOKEN,
  allOf,
  clientOf,
  joinChannel,
  serve,
  startApi,
  untilStatus,
} from '../helpers/server.ts';

async function startTargets(latencyMs = 0) {
  const targets = await Targets.start(latencyMs);
  onTestFinished(() => targets.close());
  return targets;
}

async function startFleet(...serveFlags: string[]) {
  const fleet = await Fleet.start(await freshDatabase(), serveFlags);
  onTestFinished(() => fleet.stop());
  return fleet;
}

/** Holds back the answers from a case on, and says when the scan has got there. */
function holdFrom(targets: Targets, first: number) {
  const { opened, open } = gate();
  const held = { count: 0, open };
  targets.delay = (message) =>
    Number(/^Case (\d+)/.exec(message)?.[1]) >= first && ++held.count ? opened : undefined;
  return held;
}

const jobsIn = ({ database }: Fleet) => query(database, 'select priority from graphile_worker.jobs');

const verdictsIn = (cases) => cases.map(({ id, outcome, technique }) => [id, outcome, technique]);

describe.skipIf(postgres.missing)('workers', () => {
  test('give the verdicts of the CLI, one or four, and take turns at a target', async () => {
    const [fleet, targets] = [await startFleet(), await startTargets(5)];
    const orderFor = (name) => {
      const { config, files } = targets.order(name, 12);
      return {
        config: { ...config, attackers: ['direct', 'transforms', 'build-up'], budget: { runs: 3 }, seed: 7 },
        files,
      };
    };
    const { config, files } = orderFor('first');
    const alone = { bot: { ...config.targets.bot, channel: undefined } };
    const project = new Project({ ...files, 'quintain.yaml': { ...config, targets: alone } });
    const { counts } = await project.scan();
    expect(Math.min(counts.breached, counts.held)).toBeGreaterThan(0);
    const expected = verdictsIn(await project.cases());

    await fleet.addWorkers(1);
    const ids = [(await fleet.api('POST scans', orderFor('first'))).id];
    await fleet.idle();
    await fleet.addWorkers(3);
    // The same system, inline and saved under another name, and one other that is called "bot" too.
    await fleet.api('POST targets', { name: 'saved', settings: targets.settings('first', 2) });
    const saved = { files, target: 'saved', config: { ...config, targets: undefined } };
    const { opened, open } = gate();
    targets.delay = () => opened;
    for (const order of [orderFor('first'), saved, orderFor('first'), orderFor('second')])
      ids.push((await fleet.api('POST scans', order)).id);
    await until(() => targets.visits.has(ids[1]) && targets.visits.has(ids[4]));
    expect((await fleet.scans()).map(({ status }) => status)).toEqual([
      'running',
      'queued',
      'queued',
      'running',
      'finished',
    ]);
    open();
    await fleet.idle();

    const [, ...turns] = ids.slice(0, 4).map((id) => targets.visits.get(id));
    expect(turns[1].from).toBeGreaterThan(turns[0].to);
    expect(turns[2].from).toBeGreaterThan(turns[1].to);
    for (const id of [ids[0], ids[1], ids[3], ids[4]])
      expect(verdictsIn((await fleet.api(`GET scans/${id}/cases?limit=200`)).items)).toEqual(expected);
    for (const secret of [SECRET, DATABASE_PASSWORD, FLEET_KEY, '"error"'])
      expect(fleet.log).not.toContain(secret);
  });

  test('leave a scan queued with the reason, hear of an abort, and hand a scan on when they stop', async () => {
    const [fleet, targets] = [await startFleet('--takeover', '3600'), await startTargets()];
    const { config, files } = targets.order('bot', 40);
    const project = new Project({ ...files, 'quintain.yaml': config });
    project.env = { QUINTAIN_TOKEN: FLEET_TOKEN };
    const client = project.start('scan', '--server', fleet.url);
    await until(() => client.output.stderr.includes('no worker is running'));
    const [{ id, ...listed }] = await fleet.scans();
    expect(listed).toMatchObject({ status: 'queued', planned: 40 });
    expect(await (await fleet.send('GET /metrics')).text()).toContain('quintain_scans_queued 1');
    await expect(fleet.api(`DELETE scans/${id}`)).rejects.toThrow('Abort it first');
    await expect(fleet.api(`POST scans/${id}/resume`)).rejects.toThrow('or queued');
    client.child.kill('SIGINT');
    expect((await client.done).code).toBe(130);

    const held = holdFrom(targets, 10);
    const [first] = await fleet.addWorkers(1, '--health', '0');
    expect(targets.requests).toBe(0);
    await fleet.api(`POST scans/${id}/resume`);
    await until(() => held.count === 4);
    const health = /"url":"(.*?)"/.exec(first.log)[1];
    expect(await (await fetch(`${health}/metrics`)).text()).toContain('quintain_scans_running 1');
    await eventually('readiness', async () => (await fetch(`${health}/readyz`)).ok);
    await fleet.api(`POST scans/${id}/abort`);
    await until(() => first.log.includes('"status":"interrupted"'));
    const [aborted] = await fleet.scans();
    expect(aborted).toMatchObject({ status: 'interrupted', cases: 14, counts: { breached: 1 } });
    // Four were in flight, and the last few before them may still have been waiting for a harmless question.
    expect(aborted.counts.held).toBeGreaterThan(0);
    expect(aborted.counts.held + aborted.counts.inconclusive).toBe(13);

    await fleet.api(`POST scans/${id}/resume`);
    await until(() => held.count === 8);
    expect(await first.kill('SIGTERM')).toBe(0);
    expect(await fleet.scans()).toMatchObject([{ status: 'queued' }]);
    held.open();
    await fleet.addWorkers(1);
    expect(await fleet.idle()).toMatchObject([{ status: 'finished', counts: { breached: 1, held: 39 } }]);
  });

  test('that were paused, even in the middle of a write, lose their scan and then neither send nor write', async () => {
    const [fleet, targets] = [await startFleet('--takeover', '3'), await startTargets()];
    const [paused] = await fleet.addWorkers(1);
    const held = holdFrom(targets, 10);
    const { id } = await fleet.api('POST scans', targets.order('bot', 40));
    await until(() => held.count >= 4);
    paused.signal('SIGSTOP');
    held.open();
    // What a pause between a write's first statement and its commit leaves behind, unless this one has.
    const writer = new pg.Client(fleet.database).on('error', () => {});
    await writer.connect();
    onTestFinished(() => writer.end());
    await writer.query('begin; select from scans for update skip locked');

    await fleet.addWorkers(1);
    expect(await fleet.idle()).toMatchObject([{ id, status: 'finished', counts: { breached: 1, held: 39 } }]);
    // The server's last write to the scan.
    await eventually(
      'the announcement',
      async () => (await query(fleet.database, 'select from scans where announced_at > 0')).length,
    );
    const stored = () =>
      Promise.all(
        ['scans', 'cases order by id', 'controls'].map((it) => query(fleet.database, `select * from ${it}`)),
      );
    const [before, requests] = [await stored(), targets.requests];
    paused.signal('SIGCONT');
    await until(() => paused.log.includes('"because":"lapsed"'));
    expect(await stored()).toEqual(before);
    expect(targets.requests).toBe(requests);
  });

  test('that are killed lose their scan, which goes on before the next at its target', async () => {
    const [fleet, targets] = [await startFleet('--takeover', '3'), await startTargets()];
    const [killed] = await fleet.addWorkers(1);
    const held = holdFrom(targets, 30);
    const first = await fleet.api('POST scans', targets.order('bot', 40));
    const second = await fleet.api('POST scans', targets.order('bot', 5));
    await eventually('progress', async () => (await jobsIn(fleet)).some(({ priority }) => priority < 0));
    await killed.kill();
    await eventually('the takeover', async () =>
      (await fleet.scans()).every(({ status }) => status === 'queued'),
    );
    expect(fleet.server.log).toContain(`"scan released","scan":"${first.id}"`);

    held.open();
    await fleet.addWorkers(2);
    expect(await fleet.idle()).toMatchObject([
      { status: 'finished', cases: 5 },
      { status: 'finished', counts: { breached: 1, held: 39 } },
    ]);
    expect(targets.visits.get(second.id).from).toBeGreaterThan(targets.visits.get(first.id).to);
    await eventually('an empty queue', async () => (await jobsIn(fleet)).length === 0);
  });

  test('lock a long scan afresh, and free a job that was locked for them but never arrived', async () => {
    const [fleet, targets] = [await startFleet('--takeover', '6'), await startTargets()];
    const [worker] = await fleet.addWorkers(1, '--slots', '1');
    const held = holdFrom(targets, 10);
    await fleet.api('POST scans', targets.order('long', 20));
    await until(() => held.count >= 4);
    // Neither hours nor a lost answer can be had through graphile-worker's API.
    const change = (text, ...values) =>
      query(fleet.database, `update graphile_worker._private_jobs set ${text}`, values);
    await change(`locked_at = locked_at - interval '3 hours'`);
    await until(() => worker.log.includes('"because":"handed back"') && held.count >= 8);

    const { id } = await fleet.api('POST scans', targets.order('stray', 5));
    await change('locked_at = now(), locked_by = (select id from workers) where key = $1', id);
    held.open();
    expect(await fleet.idle()).toMatchObject([
      { status: 'finished', counts: { breached: 1, held: 4 } },
      { status: 'finished', counts: { breached: 1, held: 19 } },
    ]);
  });

  test('run the scans that 0.1.0 had queued, and the one that it was running', async () => {
    const database = await freshDatabase();
    await query(database, readFileSync(`${ROOT}/test/unfinished/0.1.0-postgres.sql`, 'utf8'));
    const stored = () => query(database, `select * from cases where outcome = 'breached'`);
    const before = await stored();
    expect(before).toHaveLength(3);

    const project = new Project();
    project.env = { QUINTAIN_DATABASE: database, QUINTAIN_ENCRYPTION_KEY: FLEET_KEY };
    const admin = clientOf(
      (await serve(project, '--run-scans', 'false', '--takeover', '6')).url,
      FLEET_TOKEN,
    );
    const scans = await allOf(admin, 'scans');
    expect(scans).toHaveLength(3);
    project.start('worker');
    for (const { id } of scans)
      expect((await untilStatus(admin, `scans/${id}`, 'finished')).counts).toMatchObject({ breached: 12 });
    const after = await stored();
    expect(after).toHaveLength(36);
    expect(after).toEqual(expect.arrayContaining(before.map((row) => expect.objectContaining(row))));
  });

  test('lose and double nothing when they, the server and PostgreSQL are killed and paused', async () => {
    const cluster = await Cluster.create(postgres.path);
    onTestFinished(() => cluster.remove());
    const { faults, crashes, reported, resumes, log } = await runFaults(cluster, {
      seed: 1,
      faults: 6,
      takeoverSeconds: 2,
    });
    expect({ ...faults, crashes }).toEqual({
      unfinished: 0,
      missing: 0,
      doubled: 0,
      wrong: 0,
      miscounted: 0,
      lost: 0,
      crashes: 0,
    });
    expect(Math.min(reported, resumes)).toBeGreaterThan(0);
    expect(log).not.toContain(DATABASE_PASSWORD);
  }, 300_000);

  test('are stood in for by a server that has none, which gives up on a scan that keeps failing', async () => {
    const database = await freshDatabase();
    const [{ url, admin, restart }, targets] = [await startApi({ database }), await startTargets()];
    await joinChannel(url);
    expect((await admin('POST scans', { config: { targets: { bot: { channel: 'office' } } } })).status).toBe(
      400,
    );
    const held = holdFrom(targets, 10);
    const { id } = (await admin('POST scans', targets.order('bot', 20))).body;
    await until(() => held.count === 4);

    const behind = (await admin('POST scans', targets.order('bot', 5))).body;
    await query(
      database,
      'select graphile_worker.permanently_fail_jobs(array[id]) from graphile_worker.jobs where key = $1',
      [behind.id],
    );
    expect((await untilStatus(admin, `scans/${behind.id}`, 'stopped')).scan.stopReason).toContain(
      '8 times in a row',
    );
    await admin(`POST scans/${behind.id}/resume`);
    await restart();
    held.open();
    expect((await untilStatus(admin, `scans/${id}`, 'finished')).counts).toMatchObject({
      breached: 1,
      held: 19,
    });
    expect((await untilStatus(admin, `scans/${behind.id}`, 'finished')).counts).toMatchObject({
      breached: 1,
      held: 4,
    });
  });

  const openssl = needProgram('openssl');

  test.skipIf(openssl.missing)(
    'link over TLS with the key, wait for a first server, and load no file of a user’s',
    async () => {
      const project = new Project({ 'graphile-worker.config.js': 'process.exit(42)' });
      const making =
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=quintain -addext subjectAltName=IP:127.0.0.1';
      execFileSync(openssl.path, making.split(' '), { cwd: project.directory, stdio: 'ignore' });
      project.env = { QUINTAIN_DATABASE: await freshDatabase(), QUINTAIN_ADMIN_TOKEN: ADMIN_TOKEN };
      const [trusting, wary] = [project.start('worker', '--ca-file', 'cert.pem'), project.start('worker')];
      await until(() => trusting.output.stderr.includes('waiting for the first start'));
      const server = project.start(
        ...'serve --port 0 --local-sidecar false --tls-cert cert.pem --tls-key key.pem'.split(' '),
      );
      await until(
        () => trusting.output.stderr.includes('"linked"') && wary.output.stderr.includes('--ca-file'),
      );
      expect(wary.output.stderr).not.toContain('"linked"');

      const url = /https:\S+/.exec(server.output.stdout)[0];
      const asAdmin = { ca: project.read('cert.pem'), headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
      const refusal = await new Promise((resolve) =>
        new WebSocket(url + WORKER_PATH, asAdmin).on('error', resolve).on('open', resolve),
      );
      expect(refusal?.message).toContain('401');
      expect(await project.run('worker', '--server', 'http://quintain.invalid')).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('https://'),
      });
      project.env.QUINTAIN_ENCRYPTION_KEY = FLEET_KEY;
      expect(await project.run('worker')).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('does not open this database'),
      });
    },
  );
});
