import { setTimeout as sleep } from 'node:timers/promises';
import type { Kysely } from 'kysely';
import type { Hub } from '../../connect/channel/hub.ts';
import type { Replay, ReplayOptions } from '../../scan/replay.ts';
import { queueScan, type ScanStart } from '../../scan/run-scan.ts';
import { compose } from '../../secrets/masked.ts';
import type { Tables } from '../../store/schema.ts';
import { briefly, every } from '../every.ts';
import { configOf, type Job } from '../jobs/job.ts';
import type { JobDetail } from '../jobs/jobs.ts';
import type { JobContext } from '../jobs/run-job.ts';
import { InProcessRunner, type ScanRunner } from '../jobs/runner.ts';
import { type Gauge, gauge, scansRunning } from '../metrics.ts';
import { Refusal } from '../refusal.ts';
import type { Vault } from '../saved/vault.ts';
import type { ServerSettings } from '../settings.ts';
import { MOST_ATTEMPTS, Queue } from './queue.ts';
import { heartbeatMs, Roster } from './roster.ts';
import { destinationOf } from './same-target.ts';
import { Worker } from './worker.ts';

const ABORT = { patienceMs: 4000, pollMs: 50 };
const GIVEN_UP = compose`It failed ${MOST_ATTEMPTS} times in a row. See the workers' logs, and resume it.`;

export interface QueueParts extends JobContext {
  readonly db: Kysely<Tables>;
  readonly hub: Hub;
  readonly vault: Vault;
  readonly settings: ServerSettings;
}

/** The server's side of the queue: it plans scans, leaves them to workers, and takes them from silent ones. */
export class QueueRunner implements ScanRunner {
  static async open(parts: QueueParts, url: string): Promise<QueueRunner> {
    return new QueueRunner(parts, await Queue.open(url));
  }

  readonly #roster: Roster;
  readonly #replays: InProcessRunner;
  readonly #stopping = new AbortController();
  readonly #startedAt = performance.now();
  /** Of each worker, at the last heartbeat. */
  #slots: readonly number[] = [];
  #standIn: Worker | undefined;

  private constructor(
    private readonly parts: QueueParts,
    private readonly queue: Queue,
  ) {
    this.#roster = new Roster(queue.db, parts.vault);
    this.#replays = new InProcessRunner(parts, parts.settings.maxScans);
  }

  get whyQueued(): string {
    return this.#slots.length > 0 || this.#standIn
      ? 'Queued until a slot is free, its channel is online, and no other scan of its target runs.'
      : 'Queued, and no worker is running. Start "quintain worker", or the server with --run-scans true.';
  }

  async gauges(): Promise<Gauge[]> {
    const { queued } = await this.parts.db
      .selectFrom('jobs')
      .innerJoin('scans', 'scans.id', 'scan_id')
      .where((row) => row.and({ wanted: 1, status: 'queued' }))
      .select(({ fn }) => fn.countAll<number>().as('queued'))
      .executeTakeFirstOrThrow();
    return [
      scansRunning(this.#standIn?.running ?? 0),
      gauge('quintain_scans_queued', 'Scans that wait for a worker.', queued),
      gauge('quintain_workers', 'Workers that can take scans.', this.#slots.length),
      gauge(
        'quintain_worker_slots',
        'Scans that they can run at once.',
        this.#slots.reduce((a, b) => a + b, 0),
      ),
    ];
  }

  async start(job: Job, detail: JobDetail): Promise<ScanStart> {
    const start = await this.#plan(job);
    await this.parts.jobs.add(start.id, job, detail);
    return this.#offer(start, job);
  }

  async resume(id: string, job: Job): Promise<ScanStart> {
    const { jobs } = this.parts;
    if ((await jobs.state(id))?.wanted) throw new Refusal(409, 'The scan is still running, or queued.');
    const start = await this.#plan(job, id);
    await jobs.want(id, job);
    return this.#offer(start, job);
  }

  replay(job: Job, options: ReplayOptions): Promise<Replay> {
    return this.#replays.replay(job, options);
  }

  /** Its worker hears of it at the next heartbeat, and gets a moment to save what it has. */
  async abort(id: string): Promise<void> {
    const { jobs, store } = this.parts;
    if (!(await jobs.state(id))?.wanted) throw new Refusal(409, 'The scan is neither running nor queued.');
    await jobs.release(id);
    await this.queue.remove(id);
    const deadline = Date.now() + ABORT.patienceMs;
    while (Date.now() < deadline && (await store.scan(id)).status === 'running') await sleep(ABORT.pollMs);
    await this.queue.stop(id, 'interrupted');
  }

  async recover(url: string): Promise<void> {
    const { settings, hub, log } = this.parts;
    await this.#roster.announce(url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, '//127.0.0.1:'));
    this.#slots = await this.#roster.slots();
    void every(
      () => heartbeatMs(settings.takeover),
      this.#stopping.signal,
      log,
      () => this.#tend(),
    );
    if (!settings.runScans) return;
    const link = {
      isOpen: () => this.#slots.length === 0,
      takeoverSeconds: settings.takeover,
      dialer: (channelId: string) => hub.dialer(channelId),
    };
    this.#standIn = new Worker(
      { ...this.parts, queue: this.queue, roster: this.#roster, link, isInServer: true },
      settings.maxScans,
    );
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    await this.#standIn?.close();
    await briefly(this.queue.close());
  }

  #plan(job: Job, resume?: string): Promise<ScanStart> {
    return queueScan(configOf(job, this.parts, this.#stopping.signal), { store: this.parts.store, resume });
  }

  async #offer(start: ScanStart, job: Job): Promise<ScanStart> {
    // The scan is wanted by now, so the heartbeat makes up for a failure here.
    await this.#add(start.id, job).catch(() => {});
    return start;
  }

  async #add(id: string, job: Job): Promise<void> {
    const { channels, vault } = this.parts;
    const { channel, address } = destinationOf(job);
    await this.queue.add(id, vault.nameFor(['target', (await channels.find(channel))?.id, address]));
  }

  async #tend(): Promise<void> {
    const { jobs, store, log, settings } = this.parts;
    for (const pool of await this.queue.silentPools(settings.takeover))
      for (const scan of await this.queue.unlock(pool)) log('scan released', { scan });
    // Workers fall silent while the server is away, and need a moment to find it again.
    if (performance.now() - this.#startedAt > settings.takeover * 1000)
      await this.#roster.dropSilent(settings.takeover);
    this.#slots = await this.#roster.slots();

    await this.queue.dropReplaced();
    for (const id of await this.queue.exhausted()) {
      await this.queue.stop(id, 'stopped');
      await this.queue.remove(id);
      await jobs.release(id, GIVEN_UP);
    }
    for (const id of await this.queue.missing()) {
      const job = (await store.hasScan(id)) && (await jobs.open(id));
      await (job ? this.#add(id, job) : jobs.release(id));
    }
  }
}
