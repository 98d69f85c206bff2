import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkerPool } from 'graphile-worker';
import type { Kysely } from 'kysely';
import * as z from 'zod';
import { channelConnector } from '../../connect/channel/connector.ts';
import type { Dial } from '../../connect/channel/messages.ts';
import { Halt } from '../../connect/halt.ts';
import { ConfigError } from '../../core/errors.ts';
import { thisOwner } from '../../store/owner.ts';
import { ScanWriter } from '../../store/scan-writer.ts';
import type { Tables } from '../../store/schema.ts';
import { briefly, every } from '../every.ts';
import type { Network } from '../jobs/job.ts';
import { type JobContext, runJob } from '../jobs/run-job.ts';
import { logFault } from '../log.ts';
import { Refusal } from '../refusal.ts';
import { ClaimedStore } from './claimed-store.ts';
import { beatFor, Lease, type Setback } from './lease.ts';
import type { Hold, Queue } from './queue.ts';

/** The share of the takeover wait after which a worker that could not renew a job stops sending. */
const LEASE_SHARE = 2 / 3;
const RETRY_MS = 500;
const payload = z.object({ scan: z.string() });

/** A worker's way to the sidecars. */
export interface ServerLink {
  /** Whether the worker should take more scans. */
  isOpen(): boolean;
  readonly takeoverSeconds: number;
  dialer(channelId: string): Dial;
}

export interface WorkerParts extends Omit<JobContext, 'hub' | 'store'> {
  readonly db: Kysely<Tables>;
  readonly queue: Queue;
  readonly link: ServerLink;
}

/** Runs queued scans, in a process of its own or inside the server. Every sitting is an ordinary resume. */
export class Worker {
  readonly #leases = new Map<Lease, Hold>();
  readonly #stopping = new AbortController();
  #pool: WorkerPool;

  constructor(
    private readonly parts: WorkerParts,
    slots: number,
  ) {
    const { link, log } = parts;
    this.#pool = this.#startPool(slots);
    void every(
      () => beatFor(link.takeoverSeconds),
      this.#stopping.signal,
      log,
      () => this.#renew(),
    );
  }

  get running(): number {
    return this.#leases.size;
  }

  handBack(): void {
    for (const lease of this.#leases.keys()) lease.end('handed back');
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    this.handBack();
    await briefly(Promise.resolve(this.#pool.gracefulShutdown()));
  }

  /** A pool ends by itself if it cannot report a job's end for some minutes. The worker outlasts that. */
  #startPool(slots: number): WorkerPool {
    const { queue, link } = this.parts;
    const pool = queue.work(
      slots,
      (sent) => this.#take(payload.parse(sent).scan),
      () => link.isOpen(),
    );
    const replace = () => {
      if (!this.#stopping.signal.aborted) this.#pool = this.#startPool(slots);
    };
    pool.promise.then(replace, replace);
    return pool;
  }

  /** Returning deletes the job, whoever has it by then. Throwing unlocks it, and only if it is still this worker's. */
  async #take(scan: string): Promise<void> {
    const { queue, link, log } = this.parts;
    const hold = { scan, pool: this.#pool.id, owner: `${thisOwner()}:${randomUUID()}` };
    const lease = new Lease(link.takeoverSeconds * 1000 * LEASE_SHARE);
    this.#leases.set(lease, hold);
    try {
      if (!link.isOpen() || this.#stopping.signal.aborted) lease.end('handed back');
      const setback = await this.#run(hold, lease).catch((error) => {
        logFault(log, error, { scan });
        return lease.setback ?? 'failed';
      });
      if (!setback || setback === 'unwanted') return;
      log('scan put back', { scan, because: setback });
      await this.#persist(async () => {
        await queue.putBack(hold);
        if (setback === 'handed back') await queue.forgive(hold, false);
      });
      throw new Error(setback);
    } finally {
      lease.dispose();
      this.#leases.delete(lease);
    }
  }

  async #run(hold: Hold, lease: Lease): Promise<Setback | undefined> {
    const { db, queue, jobs } = this.parts;
    if (!(await queue.claim(hold))) return (await jobs.state(hold.scan))?.wanted ? 'lapsed' : 'unwanted';
    let problem: string | undefined;
    try {
      if (lease.check()) await this.#sit(hold, lease);
    } catch (error) {
      if (error instanceof Halt) lease.end('handed back');
      else if (error instanceof ConfigError || error instanceof Refusal) problem = error.message;
      else if (!lease.setback) throw error;
    }
    if (lease.setback) return lease.setback;
    if (problem) await new ScanWriter(db, hold.scan, hold.owner).finish('stopped', problem);
    await jobs.release(hold.scan, problem, hold.owner);
    return undefined;
  }

  async #sit(hold: Hold, lease: Lease): Promise<void> {
    const { db, queue, jobs, log } = this.parts;
    const job = await jobs.open(hold.scan);
    // It is forgotten only once nothing is left to run, so its last worker all but ended it.
    if (!job) return new ScanWriter(db, hold.scan, hold.owner).finish('finished', undefined);
    let hasProgressed = false;
    await runJob(
      job,
      { ...this.parts, hub: this.#hubFor(lease), store: new ClaimedStore(db, hold.owner) },
      {
        resume: hold.scan,
        signal: lease.signal,
        onStart: ({ settled }) => log('scan taken', { scan: hold.scan, settled: settled.cases }),
        onCases(cases) {
          if (hasProgressed || cases.every(({ outcome }) => outcome === 'inconclusive')) return;
          hasProgressed = true;
          queue.forgive(hold, true).catch(() => {});
        },
        onFailure(reason) {
          log('scan failed', { level: 'warn', scan: hold.scan, reason });
          lease.end('failed');
        },
      },
    );
  }

  /** Once the lease has ended, the scan's signal cancels its calls, and no new one goes out. */
  #hubFor(lease: Lease): Network['hub'] {
    const guarded =
      (dial: Dial): Dial =>
      (spec, onReport) => {
        const { send, close } = dial(spec, onReport);
        return { close, send: (order) => (order.type !== 'call' || lease.check()) && send(order) };
      };
    return {
      open: (channelId, spec, signal) =>
        channelConnector(guarded(this.parts.link.dialer(channelId)), spec, signal),
    };
  }

  async #renew(): Promise<void> {
    const [leases, askedAt] = [[...this.#leases], performance.now()];
    if (leases.length === 0) return;
    const held = await this.parts.queue.renew(
      this.#pool.id,
      leases.map(([, { scan }]) => scan),
    );
    for (const [lease, { scan }] of leases) {
      if (held.get(scan)) lease.renew(askedAt);
      else lease.end(held.has(scan) ? 'unwanted' : 'lapsed');
    }
  }

  /** Waits out an outage of the database, unless the worker is stopping. */
  async #persist(work: () => Promise<void>): Promise<void> {
    for (; ; await sleep(RETRY_MS, undefined, { signal: this.#stopping.signal })) {
      if (
        await work().then(
          () => true,
          () => false,
        )
      )
        return;
    }
  }
}
