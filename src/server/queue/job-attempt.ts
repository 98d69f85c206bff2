import type { Kysely } from 'kysely';
import { channelConnector } from '../../connect/channel/connector.ts';
import type { Dial } from '../../connect/channel/messages.ts';
import { Halt } from '../../connect/halt.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Masked } from '../../secrets/masked.ts';
import { ScanWriter } from '../../store/scan-writer.ts';
import type { Tables } from '../../store/schema.ts';
import type { ChannelAccess } from '../jobs/job.ts';
import { maskProblem } from '../jobs/job-secrets.ts';
import { type JobContext, runJob } from '../jobs/run-job.ts';
import { logFault } from '../log.ts';
import { Refusal } from '../refusal.ts';
import { ClaimedStore } from './claimed-store.ts';
import type { JobLock, Queue } from './queue.ts';

/** Why a worker stops running a scan that has not come to its end. */
export type Setback =
  /** Someone aborted it. */
  | 'unwanted'
  /** The worker is stopping, or cannot reach the server or the channel. That is no fault of the scan's. */
  | 'handed back'
  /** The worker's lease has run out, so the job may be another's by now. */
  | 'lapsed'
  | 'failed';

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

/** One attempt at a queued scan. It is an ordinary resume. */
export class JobAttempt {
  readonly #abort = new AbortController();
  #setback: Setback | undefined;
  #hasProgressed = false;

  constructor(
    private readonly parts: WorkerParts,
    readonly lock: JobLock,
    private readonly hasLease: () => boolean,
  ) {}

  /** Only the first reason is kept. */
  end(setback: Setback): void {
    this.#setback ??= setback;
    this.#abort.abort();
  }

  /** False if it counts as a failed attempt. Throws only if the queue could not be told how it ended. */
  async run(): Promise<boolean> {
    const { queue, log } = this.parts;
    const { scan } = this.lock;
    const setback = await this.#claimAndScan().catch((error) => {
      logFault(log, error, { scan });
      return this.#setback ?? 'failed';
    });
    if (!setback || setback === 'unwanted') {
      await queue.finish(this.lock);
      return true;
    }
    log('scan put back', { scan, because: setback });
    await queue.putBack(this.lock);
    if (setback === 'handed back') await queue.requeue(this.lock, this.#hasProgressed);
    return setback === 'handed back';
  }

  /** Asked before each call, since a process that was paused may get to send before its timers fire. */
  #maySend(): boolean {
    if (!this.hasLease()) this.end('lapsed');
    return !this.#setback;
  }

  async #claimAndScan(): Promise<Setback | undefined> {
    const { db, queue, jobs } = this.parts;
    const { scan, owner } = this.lock;
    if (!(await queue.claim(this.lock))) return 'unwanted';
    let problem: Masked | undefined;
    try {
      if (this.#maySend()) await this.#scan();
    } catch (error) {
      if (error instanceof Halt) this.end('handed back');
      else if (error instanceof ConfigError || error instanceof Refusal)
        problem = await maskProblem(scan, error.message, { ...this.parts, hub: this.#guardedHub() });
      else if (!this.#setback) throw error;
    }
    if (this.#setback) return this.#setback;
    if (problem) await new ScanWriter(db, scan, owner).finish('stopped', problem);
    await jobs.release(scan, problem, owner);
    return undefined;
  }

  async #scan(): Promise<void> {
    const { db, queue, jobs, log } = this.parts;
    const { scan, owner } = this.lock;
    const job = await jobs.open(scan);
    // A job is forgotten only once no case is left, so its last worker died just before it ended the scan.
    if (!job) return new ScanWriter(db, scan, owner).finish('finished', undefined);
    await runJob(
      job,
      { ...this.parts, hub: this.#guardedHub(), store: new ClaimedStore(db, owner) },
      {
        resume: scan,
        signal: this.#abort.signal,
        onStart: ({ settled }) => log('scan taken', { scan, settled: settled.cases }),
        onCases: (cases) => {
          if (this.#hasProgressed || cases.every(({ outcome }) => outcome === 'inconclusive')) return;
          this.#hasProgressed = true;
          // Now, since a worker that dies cannot say afterwards that it had stored a case.
          queue.requeue(this.lock, true).catch(() => {});
        },
        onFailure: (reason) => {
          log('scan failed', { level: 'warn', scan, reason });
          this.end('failed');
        },
      },
    );
  }

  /** Once the attempt has ended, the scan's signal cancels its calls, and no new one goes out. */
  #guardedHub(): ChannelAccess['hub'] {
    const guarded =
      (dial: Dial): Dial =>
      (spec, onReport) => {
        const { send, close } = dial(spec, onReport);
        return { close, send: (order) => (order.type !== 'call' || this.#maySend()) && send(order) };
      };
    return {
      open: (channelId, spec, signal) =>
        channelConnector(guarded(this.parts.link.dialer(channelId)), spec, signal),
    };
  }
}
