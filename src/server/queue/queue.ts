// graphile-worker hands out the jobs, one at a time for each target. Only its SQL functions and its `jobs` view are
// used here. Its tables are private.
import { EventEmitter } from 'node:events';
import { Logger, runMigrations, runTaskList, type Task, type WorkerPool } from 'graphile-worker';
import { Kysely, type RawBuilder, sql } from 'kysely';
import { openPool } from '../../store/postgres.ts';
import { SqliteAlikeDialect } from '../../store/postgres-dialect.ts';
import type { Tables } from '../../store/schema.ts';

const CONNECTIONS = 4;
const POLL_MS = 1000;
/** Counted in a row, and only those that stored no case. */
export const MOST_ATTEMPTS = 8;
/** Every job has this flag, so a pool that forbids it takes none. */
const EVERY_JOB = 'scan';

/** A job that a graphile-worker pool has locked. */
export interface JobLock {
  readonly job: string;
  readonly pool: string;
  readonly scan: string;
  /** What the scan's row names as its owner. It is new for each attempt, and ends with the pool's id. */
  readonly owner: string;
}

const whileHeld = ({ job, pool }: JobLock) =>
  sql`from graphile_worker.jobs where id = ${job} and locked_by = ${pool}`;

const addJob = (scan: string, settings: RawBuilder<unknown>) => sql`
  graphile_worker.add_job(
    'scan', json_build_object('scan', ${scan}::text), job_key => ${scan}, flags => ${[EVERY_JOB]},
    max_attempts => ${MOST_ATTEMPTS}, ${settings})`;

/** The scans that wait or run. A job's key is its scan's id, and its named queue is the scan's target. */
export class Queue {
  static async open(url: string): Promise<Queue> {
    const queue = new Queue(url);
    await runMigrations({ ...queue.#options, pgPool: queue.#pool });
    return queue;
  }

  /** With connections of its own, so that no heartbeat waits behind a scan's writes. */
  readonly db: Kysely<Tables>;
  readonly #pool;
  /** Its messages quote errors, so failures are logged by our own code. */
  readonly #options = { schema: 'graphile_worker', logger: new Logger(() => () => {}) };

  private constructor(url: string) {
    this.#pool = openPool(url, CONNECTIONS);
    this.db = new Kysely({ dialect: new SqliteAlikeDialect({ pool: this.#pool }) });
  }

  /** Does nothing if the scan has a job already. */
  async add(scan: string, target: string): Promise<void> {
    const job = addJob(scan, sql`queue_name => ${target}, job_key_mode => 'unsafe_dedupe'`);
    await sql`select ${job}`.execute(this.db);
  }

  /** A job that is running is left to its worker, and is not tried again. */
  async remove(scan: string): Promise<void> {
    await sql`select graphile_worker.remove_job(${scan})`.execute(this.db);
  }

  work(slots: number, task: Task, isOpen: () => boolean, onShutdown: () => void): WorkerPool {
    // Without a batch delay, even one of 0, a failure to report a job's end is an unhandled rejection.
    const worker = {
      concurrentJobs: slots,
      pollInterval: POLL_MS,
      completeJobBatchDelay: 0,
      failJobBatchDelay: 0,
    };
    const forbiddenFlags = () => (isOpen() ? null : [EVERY_JOB]);
    const events = new EventEmitter().on('pool:gracefulShutdown', onShutdown);
    const options = { ...this.#options, preset: { worker }, forbiddenFlags, events, noHandleSignals: true };
    return runTaskList(options, { scan: task }, this.#pool);
  }

  /** Makes the lock's owner the scan's only writer. False if the lock is lost, or the scan is not wanted. */
  async claim(lock: JobLock): Promise<boolean> {
    const { scan, owner } = lock;
    const mayRun = sql`
      exists (select ${whileHeld(lock)}) and exists (select from jobs where scan_id = ${scan} and wanted = 1)`;
    await this.#evictWriter(scan, mayRun);
    const { numAffectedRows } = await sql`
      update scans set owner = ${owner}, status = 'queued', stop_reason = null
      where id = ${scan} and ${mayRun}`.execute(this.db);
    return numAffectedRows === 1n;
  }

  /** Undoes `claim`. */
  async putBack({ scan, owner }: JobLock): Promise<void> {
    await sql`
      update scans set owner = '', status = 'queued', stop_reason = null
      where id = ${scan} and owner = ${owner}`.execute(this.db);
  }

  /**
   * Gives the scan a new job with no failed attempts, which can run once this one has ended. After progress it goes
   * first at its target. Otherwise it waits a second, as its channel may be offline. Throws if the lock is lost.
   */
  requeue(lock: JobLock, hasProgressed: boolean): Promise<void> {
    const turn = hasProgressed
      ? sql`priority => -1`
      : sql`priority => priority, run_at => now() + interval '1 second'`;
    return this.#asHolder(lock, addJob(lock.scan, sql`queue_name => queue_name, ${turn}`));
  }

  /** Leaves the scan no job that could run. Throws if the lock is lost. */
  finish(lock: JobLock): Promise<void> {
    return this.#asHolder(lock, sql`graphile_worker.remove_job(${lock.scan})`);
  }

  /** A job is old after three hours. After four, graphile-worker would unlock it, even for a live pool. */
  async lockedBy(pool: string): Promise<{ job: string; isOld: boolean }[]> {
    const { rows } = await sql<{ job: string; isOld: boolean }>`
      select id::text as job, locked_at < now() - interval '3 hours' as "isOld"
      from graphile_worker.jobs where locked_by = ${pool}`.execute(this.db);
    return rows;
  }

  /** The pools that hold jobs, and have for this long neither taken one nor sent a heartbeat. */
  silentPools(seconds: number): Promise<string[]> {
    const since = sql`now() - make_interval(secs => ${seconds})`;
    return this.#ids(sql`
      select locked_by as id from graphile_worker.jobs group by locked_by having max(locked_at) < ${since}
      except select id from workers where to_timestamp(seen_at / 1000.0) >= ${since}`);
  }

  /** Frees the jobs and targets of a pool that has stopped sending, and gives the scans that it was running. */
  async unlock(pool: string): Promise<string[]> {
    const scans = await this.#ids(sql`
      update scans set owner = '', status = 'queued' where id in (
        select id from scans where status = 'running' and owner like ${`%:${pool}`} for update skip locked)
      returning id`);
    await sql`select graphile_worker.force_unlock_workers(${[pool]})`.execute(this.db);
    return scans;
  }

  /** Ends a scan that no worker is ending, and shuts its writer out. */
  async stop(scan: string, status: 'interrupted' | 'stopped'): Promise<void> {
    await this.#evictWriter(scan, sql`true`);
    await sql`
      update scans set owner = '', status = ${status}
      where id = ${scan} and status in ('queued', 'running')`.execute(this.db);
  }

  /** The wanted scans that have no job. */
  missing(): Promise<string[]> {
    return this.#ids(sql`
      select scan_id as id from jobs
      where wanted = 1 and not exists (select from graphile_worker.jobs where key = scan_id)
      order by scan_id`);
  }

  async unwanted(scans: readonly string[]): Promise<string[]> {
    if (scans.length === 0) return [];
    return this.#ids(
      sql`select unnest(${scans}::text[]) as id except select scan_id from jobs where wanted = 1`,
    );
  }

  /** The scans whose jobs have used up their attempts. */
  exhausted(): Promise<string[]> {
    return this.#ids(sql`
      select key as id from graphile_worker.jobs
      where attempts >= max_attempts and locked_at is null and key is not null`);
  }

  /** A job that is replaced or removed while it runs loses its key, and stays in the table if it then fails. */
  async dropReplaced(): Promise<void> {
    await sql`
      select graphile_worker.complete_jobs(array[id]) from graphile_worker.jobs
      where key is null and locked_at is null`.execute(this.db);
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #ids(query: RawBuilder<{ id: string }>): Promise<string[]> {
    return (await query.execute(this.db)).rows.map(({ id }) => id);
  }

  async #asHolder(lock: JobLock, call: RawBuilder<unknown>): Promise<void> {
    const { rows } = await sql`select ${call} ${whileHeld(lock)}`.execute(this.db);
    if (rows.length === 0) throw new Error('the job is no longer locked by this worker');
  }

  /** A worker that was paused in the middle of a write would keep the scan's row locked for as long. */
  async #evictWriter(scan: string, provided: RawBuilder<unknown>): Promise<void> {
    await sql`
      select pg_terminate_backend(pid) from pg_stat_activity
      where usename = current_user and wait_event = 'ClientRead'
        and backend_xid = (select xmax from scans where id = ${scan} and ${provided})`.execute(this.db);
  }
}
