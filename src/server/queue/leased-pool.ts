import { randomUUID } from 'node:crypto';
import type { WorkerPool } from 'graphile-worker';
import * as z from 'zod';
import { thisOwner } from '../../store/owner.ts';
import { briefly } from '../every.ts';
import { logFault } from '../log.ts';
import { JobAttempt, type Setback, type WorkerParts } from './job-attempt.ts';

/** The share of the takeover wait after which a pool with no heartbeat stops sending. */
const LEASE_SHARE = 2 / 3;
const payload = z.object({ scan: z.string() });

/**
 * A graphile-worker pool that runs scans only while its lease is renewed. The lease runs out before the server unlocks
 * the pool's jobs, and for good: the worker goes on with a new pool.
 */
export class LeasedPool {
  /** By the job's id. */
  readonly attempts = new Map<string, JobAttempt>();
  readonly #pool: WorkerPool;
  #validUntil = 0;
  #timer: NodeJS.Timeout | undefined;
  /** The jobs that were locked and not running, at the last heartbeat. */
  #strays: string[] = [];

  constructor(
    private readonly parts: WorkerParts,
    slots: number,
    private readonly isOpen: () => boolean,
  ) {
    this.#extend(performance.now());
    this.#pool = parts.queue.work(
      slots,
      (sent, { job }) => this.#take(String(job.id), payload.parse(sent).scan),
      () => isOpen() && this.hasLease(),
      () => this.#lapse(),
    );
  }

  get id(): string {
    return this.#pool.id;
  }

  hasLease(): boolean {
    return performance.now() < this.#validUntil;
  }

  /** Counts from when the heartbeat was sent, since its answer may have been long on the way. */
  async renew(sentAt: number): Promise<void> {
    const locked = await this.parts.queue.lockedBy(this.id);
    for (const { job, isOld } of locked) if (isOld) this.attempts.get(job)?.end('handed back');
    // A broken connection can leave a job locked that nothing runs. Only the end of the pool frees it.
    const strays = locked.map(({ job }) => job).filter((job) => !this.attempts.has(job));
    if (this.hasLease() && !strays.some((job) => this.#strays.includes(job))) this.#extend(sentAt);
    this.#strays = strays;
  }

  endAttempts(setback: Setback): void {
    for (const attempt of this.attempts.values()) attempt.end(setback);
  }

  async close(): Promise<void> {
    await briefly(Promise.resolve(this.#pool.gracefulShutdown()));
    await this.parts.queue.unlock(this.id);
  }

  #extend(from: number): void {
    this.#validUntil = from + this.parts.link.takeoverSeconds * 1000 * LEASE_SHARE;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lapse(), this.#validUntil - performance.now()).unref();
  }

  #lapse(): void {
    this.#validUntil = 0;
    this.endAttempts('lapsed');
  }

  /** To return deletes the job, whoever has it by then. To throw unlocks it, and only if it is still this pool's. */
  async #take(job: string, scan: string): Promise<void> {
    const lock = { job, scan, pool: this.id, owner: `${thisOwner()}:${randomUUID()}:${this.id}` };
    const attempt = new JobAttempt(this.parts, lock, () => this.hasLease());
    this.attempts.set(job, attempt);
    if (!this.isOpen()) attempt.end('handed back');
    // Slots that look for a job at the same moment hide jobs from each other, so the next one looks again.
    else if (this.hasLease()) this.#pool.nudge(1);
    const isDone = await attempt.run().catch((error) => {
      logFault(this.parts.log, error, { scan });
      this.#lapse();
    });
    this.attempts.delete(job);
    if (!isDone) throw new Error('the attempt failed');
  }
}
