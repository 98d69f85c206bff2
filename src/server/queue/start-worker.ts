import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../scan/config/variables.ts';
import { serveHealth } from '../../sidecar/health.ts';
import { healthAddressOf, serverAddressOf, trustIn } from '../../sidecar/settings.ts';
import { openPostgres } from '../../store/postgres.ts';
import type { ChannelDetail } from '../channels.ts';
import { Jobs } from '../jobs/jobs.ts';
import type { Log } from '../log.ts';
import { Metrics, scansRunning } from '../metrics.ts';
import { Repository } from '../saved/repository.ts';
import { Vault } from '../saved/vault.ts';
import { keyIn } from '../settings.ts';
import { workerToken } from './link-frames.ts';
import { Queue } from './queue.ts';
import { Roster } from './roster.ts';
import { Uplink } from './uplink.ts';
import { Worker } from './worker.ts';

const RETRY_MS = 500;
/** A worker that has not got through to the database for this long is not ready. */
const STALE_MS = 5000;

export interface WorkerFlags {
  readonly database: string;
  readonly data: string;
  readonly keyFile?: string;
  readonly server?: string;
  readonly caFile?: string;
  readonly plainHttp?: boolean;
  readonly slots: number;
  readonly health?: string;
}

/** Runs scans until the signal aborts, and then hands back those that it has. */
export async function runWorker(flags: WorkerFlags, environment: Environment, log: Log, signal: AbortSignal) {
  const { database, data, slots, plainHttp } = flags;
  const given = flags.server && serverAddressOf(flags.server, plainHttp ?? false);
  const [key, tls, metrics] = [keyIn(flags, environment), await trustIn(flags.caFile), new Metrics()];
  let worker: Worker | undefined;
  if (flags.health) {
    const url = await serveHealth(healthAddressOf(flags.health), {
      get isReady() {
        return !signal.aborted && performance.now() - (worker?.lastHeartbeatAt ?? -Infinity) < STALE_MS;
      },
      metrics: () => metrics.render([scansRunning(worker?.running ?? 0)]),
    });
    log('health', { url });
  }

  const db = await openPostgres(database, { onWait: () => log('waiting for PostgreSQL') });
  // The key is the server's to choose. A worker that came first must not lock it out.
  for (
    let told = false;
    !(await db.selectFrom('server_address').select('id').executeTakeFirst());
    told = true
  ) {
    if (!told) log('waiting for the first start of "quintain serve --database"');
    await sleep(RETRY_MS, undefined, { signal });
  }
  const vault = await Vault.open(db, { data, key });
  const queue = await Queue.open(database);
  const roster = new Roster(queue.db, vault);
  const address = async () =>
    given || serverAddressOf((await roster.serverAddress()) ?? '', plainHttp ?? false);
  const uplink = new Uplink({ address, token: workerToken(vault), tls, log });
  const channels = new Repository<ChannelDetail>(db, 'channels', 'channel');
  const jobs = new Jobs(db, vault);
  worker = new Worker({ db, queue, roster, link: uplink, jobs, channels, metrics, log }, slots);
  void uplink.run(() => worker.handBack());

  if (!signal.aborted) await once(signal, 'abort');
  await worker.close();
  uplink.close();
  log('stopped');
}
