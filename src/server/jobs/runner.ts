import { setTimeout as sleep } from 'node:timers/promises';
import { Halt } from '../../connect/halt.ts';
import { type Replay, type ReplayOptions, replay } from '../../scan/replay.ts';
import { newScanId, type ScanStart } from '../../scan/run-scan.ts';
import type { Masked } from '../../secrets/masked.ts';
import { logFault } from '../log.ts';
import { type Gauge, scansRunning } from '../metrics.ts';
import { Refusal, refusalFor } from '../refusal.ts';
import { configOf, type Job } from './job.ts';
import { maskProblem } from './job-secrets.ts';
import type { JobDetail } from './jobs.ts';
import { type JobContext, runJob } from './run-job.ts';

const RETRY_MS = 1000;

/** Runs a server's scans: in its own process on SQLite, and through a queue on PostgreSQL. */
export interface ScanRunner {
  /** What to tell of a scan that is queued. */
  readonly whyQueued?: string;
  gauges(): Promise<Gauge[]>;
  /** Resolves once the scan has begun or is queued. If it cannot be, nothing of it is kept. */
  start(job: Job, detail: JobDetail): Promise<ScanStart>;
  resume(id: string, job: Job): Promise<ScanStart>;
  replay(job: Job, options: ReplayOptions): Promise<Replay>;
  /** Resolves once the scan has ended. */
  abort(id: string): Promise<void>;
  /** Goes on with the scans that the last process left. Call it once the server listens at `url`. */
  recover(url: string): Promise<void>;
  close(): Promise<void>;
}

type Work = (signal: AbortSignal, onStart: (start: ScanStart) => void) => Promise<void>;

/** Runs jobs in this process. A job stays wanted until its scan ends, so that the next start takes it up. */
export class InProcessRunner implements ScanRunner {
  readonly #running = new Map<string, { abort: AbortController; done: Promise<void> }>();
  #replays = 0;
  #closing = false;

  constructor(
    private readonly context: JobContext,
    private readonly mostAtOnce: number,
  ) {}

  async gauges(): Promise<Gauge[]> {
    return [scansRunning(this.#running.size)];
  }

  start(job: Job, detail: JobDetail): Promise<ScanStart> {
    const { jobs, store } = this.context;
    const id = newScanId();
    this.#requireRoom();
    return this.#launch(id, async (signal, onStart) => {
      await jobs.add(id, job, detail);
      await runJob(job, this.context, { id, signal, onStart }).catch(async (error) => {
        if (!(await store.hasScan(id))) await jobs.remove(id);
        throw error;
      });
    });
  }

  resume(id: string, job: Job): Promise<ScanStart> {
    if (this.#running.has(id)) throw new Refusal(409, 'The scan is still running.');
    this.#requireRoom();
    return this.#launch(id, async (signal, onStart) => {
      await this.context.jobs.want(id, job);
      await runJob(job, this.context, { resume: id, signal, onStart });
    });
  }

  /** Takes a scan's place among those that run at once. */
  async replay(job: Job, options: ReplayOptions): Promise<Replay> {
    this.#requireRoom();
    this.#replays++;
    try {
      return await replay(configOf(job, this.context, options.signal), options);
    } catch (error) {
      throw error instanceof Halt ? new Refusal(409, error.message) : error;
    } finally {
      this.#replays--;
    }
  }

  async abort(id: string): Promise<void> {
    const running = this.#running.get(id);
    if (!running) throw new Refusal(409, 'The scan is not running on this server.');
    running.abort.abort();
    await running.done;
  }

  async recover(): Promise<void> {
    for (const { id } of await this.context.jobs.wanted()) {
      // Nobody waits for these. What goes wrong is kept with the job.
      if (!this.#running.has(id)) this.#launch(id, (signal) => this.#takeUp(id, signal)).catch(() => {});
    }
  }

  async close(): Promise<void> {
    this.#closing = true;
    await Promise.all([...this.#running.keys()].map((id) => this.abort(id)));
  }

  #requireRoom(): void {
    if (this.#closing) throw new Refusal(503, 'The server is stopping.');
    if (this.#running.size + this.#replays < this.mostAtOnce) return;
    throw new Refusal(
      429,
      `The server runs ${this.mostAtOnce} scans at most (--max-scans). Wait for one to end.`,
    );
  }

  #launch(id: string, work: Work): Promise<ScanStart> {
    const { jobs, log } = this.context;
    const abort = new AbortController();
    return new Promise((resolve, reject) => {
      const run = async () => {
        let problem: Masked | undefined;
        try {
          await work(abort.signal, resolve);
        } catch (error) {
          if (!abort.signal.aborted)
            problem = await maskProblem(id, refusalFor(error, log, { scan: id }).message, this.context);
          return error;
        } finally {
          if (!this.#closing)
            await jobs.release(id, problem).catch((error) => logFault(log, error, { scan: id }));
          this.#running.delete(id);
        }
        return undefined;
      };
      this.#running.set(id, { abort, done: run().then(reject) });
    });
  }

  async #takeUp(id: string, signal: AbortSignal): Promise<void> {
    const { jobs, store } = this.context;
    if (!(await store.hasScan(id))) return jobs.remove(id);
    // A process on another host counts as alive until its heartbeat is old, and sidecars take a while to rejoin.
    for (; ; await sleep(RETRY_MS, undefined, { signal })) {
      if ((await store.scan(id)).status === 'running') continue;
      const job = (await jobs.state(id))?.wanted && (await jobs.open(id));
      try {
        return job ? await runJob(job, this.context, { resume: id, signal }) : undefined;
      } catch (error) {
        if (!(error instanceof Halt)) throw error;
      }
    }
  }
}
