import { briefly, every } from '../every.ts';
import type { WorkerParts } from './job-attempt.ts';
import { LeasedPool } from './leased-pool.ts';
import { heartbeatMs, type Roster } from './roster.ts';

/** Runs queued scans, in a process of its own or inside the server, and shows by a heartbeat that it is alive. */
export class Worker {
  lastHeartbeatAt = -Infinity;
  readonly #stopping = new AbortController();
  readonly #heartbeats: Promise<void>;
  #pool: LeasedPool | undefined;

  constructor(
    private readonly parts: WorkerParts & { readonly roster: Roster; readonly isInServer?: true },
    private readonly slots: number,
  ) {
    const interval = () => heartbeatMs(parts.link.takeoverSeconds);
    this.#heartbeats = every(interval, this.#stopping.signal, parts.log, () => this.#beat());
  }

  get running(): number {
    return this.#pool?.attempts.size ?? 0;
  }

  handBack(): void {
    this.#pool?.endAttempts('handed back');
  }

  async close(): Promise<void> {
    this.#stopping.abort();
    this.handBack();
    await briefly(this.#heartbeats.then(() => this.#closePool()));
  }

  async #beat(): Promise<void> {
    const { link, roster, queue, isInServer } = this.parts;
    const isOpen = () => link.isOpen() && !this.#stopping.signal.aborted;
    if (!isOpen() && this.running === 0) return;
    if (!this.#pool?.hasLease()) await this.#closePool();
    this.#pool ??= new LeasedPool(this.parts, this.slots, isOpen);

    const sentAt = performance.now();
    await roster.report(this.#pool.id, isInServer ? 0 : this.slots);
    await this.#pool.renew(sentAt);
    this.lastHeartbeatAt = sentAt;

    const attempts = [...this.#pool.attempts.values()];
    const unwanted = await queue.unwanted(attempts.map(({ lock }) => lock.scan));
    for (const attempt of attempts) if (unwanted.includes(attempt.lock.scan)) attempt.end('unwanted');
  }

  async #closePool(): Promise<void> {
    if (!this.#pool) return;
    await this.#pool.close();
    await this.parts.roster.leave(this.#pool.id);
    this.#pool = undefined;
  }
}
