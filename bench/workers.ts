// npm run bench:workers [-- --targets 40 --slots 2 --latency 500 --cases 1000000]. 0 leaves a part out. Linux only.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { Fleet } from '../test/helpers/fleet.ts';
import { Targets } from '../test/helpers/fleet-targets.ts';
import { query } from '../test/helpers/postgres-cluster.ts';
import { inSeconds } from './command.ts';
import { startDurableCluster } from './postgres.ts';

/** Each sends a prompt once, so that a million cases need no prompt file of that size. */
const ATTACKERS =
  'direct forged-system story answer-spaced spanish base64 variables authority answer-lowercase german leetspeak hyphens opening-words answer-reversed hypothetical answer-base64 rot13 quiz hex backwards'.split(
    ' ',
  );
const SLOW_SCAN = { prompts: 20, concurrency: 4 };

const option = (usual: number) => ({ type: 'string', default: String(usual) }) as const;
const { values } = parseArgs({
  options: { targets: option(40), slots: option(2), latency: option(500), cases: option(1_000_000) },
});

const cluster = await startDurableCluster();
try {
  if (Number(values.targets) > 0) {
    const [one, four] = [await timeSlowTargets(1), await timeSlowTargets(4)];
    console.table({ 'one worker': one, 'four workers': four });
    console.log(`Four workers are ${(one.seconds / four.seconds).toFixed(2)} times as fast as one.`);
  }
  const cases = Number(values.cases);
  if (cases > 0)
    console.table({ tenth: await storeAndReport(cases / 10), whole: await storeAndReport(cases) });
} finally {
  await cluster.remove();
}

async function withFleet<Result>(
  latencyMs: number,
  use: (fleet: Fleet, targets: Targets) => Promise<Result>,
) {
  const [targets, fleet] = [
    await Targets.start(latencyMs),
    await Fleet.start(await cluster.createDatabase()),
  ];
  try {
    return await use(fleet, targets);
  } finally {
    await fleet.stop();
    targets.close();
  }
}

/** From the first order until the API shows the last scan finished. */
function timeSlowTargets(workers: number) {
  return withFleet(Number(values.latency), async (fleet, targets) => {
    await fleet.addWorkers(workers, '--slots', values.slots);
    const [before, began] = [await usageOf(fleet), performance.now()];
    const ids: string[] = [];
    for (let index = 0; index < Number(values.targets); index++) {
      const order = targets.order(`bot-${index}`, SLOW_SCAN.prompts, SLOW_SCAN.concurrency);
      ids.push((await fleet.api('POST scans', order)).id);
    }
    // Polling the whole list would take the processor from the workers.
    for (const id of ids) await (await fleet.send(`GET scans/${id}/events`, undefined, 3600)).text();
    const seconds = Number(inSeconds((performance.now() - began) / 1000));
    const costs = costsOf(ids.length * SLOW_SCAN.prompts, before, await usageOf(fleet));
    for (const { id, status, counts } of await fleet.scans()) {
      if (status !== 'finished' || counts.held + counts.breached !== SLOW_SCAN.prompts)
        throw new Error(`The scan ${id} did not measure all its cases.`);
    }
    return { seconds, ...costs };
  });
}

/** One scan on one worker, and then its report through the API. */
function storeAndReport(wanted: number) {
  return withFleet(0, async (fleet, targets) => {
    const [worker] = await fleet.addWorkers(1);
    const prompts = Math.ceil(wanted / ATTACKERS.length);
    const { config, files } = targets.order('bot', prompts, 256);
    const [before, began] = [await usageOf(fleet), performance.now()];
    const { id } = await fleet.api('POST scans', { config: { ...config, attackers: ATTACKERS }, files });
    const [{ status, cases, planned } = {}] = await fleet.idle(3600);
    if (status !== 'finished' || !cases || cases !== planned)
      throw new Error(`The scan is ${status}, with ${cases} cases.`);
    const [after, stored] = [await usageOf(fleet), performance.now()];

    let lines = 0;
    for await (const piece of (await fleet.send(`GET scans/${id}/report?format=jsonl`, undefined, 3600))
      .body ?? [])
      for (let at = piece.indexOf(10); at >= 0; at = piece.indexOf(10, at + 1)) lines++;
    if (lines !== cases) throw new Error(`The report has ${lines} lines for ${cases} cases.`);
    return {
      cases,
      'scan s': Math.round((stored - began) / 1000),
      'report s': Math.round((performance.now() - stored) / 1000),
      'worker MB': peakMegabytes(worker?.pid),
      'server MB': peakMegabytes(fleet.server.pid),
      ...costsOf(cases, before, after),
    };
  });
}

type Usage = Awaited<ReturnType<typeof usageOf>>;

function costsOf(cases: number, before: Usage, after: Usage) {
  const each = (measure: keyof Usage) => Math.round((after[measure] - before[measure]) / cases);
  return {
    'workers µs/case': each('workers'),
    'server µs/case': each('server'),
    'PostgreSQL µs/case': each('postgres'),
    'disk B/case': each('bytes'),
    'WAL B/case': each('wal'),
  };
}

async function usageOf({ database, server, workers }: Fleet) {
  const sizes =
    "select pg_database_size(current_database())::float as bytes, (pg_current_wal_lsn() - '0/0')::float as wal";
  const [{ bytes, wal } = { bytes: 0, wal: 0 }] = await query<{ bytes: number; wal: number }>(
    database,
    sizes,
  );
  const cpuOf = (pids: (number | undefined)[]) =>
    pids.reduce((sum: number, pid) => sum + cpuMicroseconds(pid), 0);
  return {
    bytes,
    wal,
    postgres: cpuOf(cluster.pids()),
    server: cpuOf([server.pid]),
    workers: cpuOf(workers.map(({ pid }) => pid)),
  };
}

/** Fields 14 to 17 are its own time and that of the children that have ended, in hundredths of a second. */
function cpuMicroseconds(pid: number | undefined): number {
  const ticks = procFile(pid, 'stat').split(') ')[1]?.split(' ').slice(11, 15) ?? [];
  return ticks.reduce((sum, it) => sum + Number(it), 0) * 10_000;
}

function peakMegabytes(pid: number | undefined): number {
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(procFile(pid, 'status'))?.[1]) / 1024);
}

/** Empty for a process that has just ended. */
function procFile(pid: number | undefined, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
