import { Host } from './host.ts';
import type { HostSlot } from './host-slot.ts';
import type { Launcher } from './link.ts';

const LOST_HOST = /^(?:displaced|exit|out-of-memory|timeout)$/;

/** The warm hosts of one target. It grows with the turns in flight. */
export class Pool {
  readonly #hosts = new Set<Host>();
  /** Prompts that were in a host when it was lost. Each gets a host of its own until one survives it. */
  readonly #suspects = new Set<string>();
  readonly #waiting: (() => void)[] = [];

  constructor(private readonly launcher: Launcher) {}

  /** Runs one turn's work in a host. After `seconds`, or an abort, its calls fail. */
  async run<Result>(
    { prompt, seconds, signal }: { prompt: string; seconds: number; signal?: AbortSignal },
    work: (lease: HostSlot) => Promise<Result>,
  ): Promise<Result> {
    const alone = this.#suspects.has(prompt);
    let host = this.#choose(alone);
    while (!host) {
      await new Promise<void>((resume) => this.#waiting.push(resume));
      host = this.#choose(alone);
    }
    const lease = host.lease();
    if (alone) host.retire();
    const cancel = () => lease.fail({ is: 'cancelled' });
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    try {
      await lease.begin(seconds);
      return await work(lease);
    } finally {
      signal?.removeEventListener('abort', cancel);
      const isShared = this.launcher.turnsPerHost > 1;
      if (isShared && LOST_HOST.test(lease.failure?.is ?? '')) this.#suspects.add(prompt);
      else if (alone) this.#suspects.delete(prompt);
      lease.release();
    }
  }

  async close(): Promise<void> {
    const hosts = [...this.#hosts];
    for (const host of hosts) host.kill({ is: 'cancelled' });
    await Promise.allSettled(hosts.map(({ link }) => link));
    await this.launcher.close();
  }

  #choose(alone: boolean): Host | undefined {
    const { turnsPerHost, mostHosts } = this.launcher;
    let chosen: Host | undefined;
    let load = alone ? 1 : turnsPerHost;
    for (const host of this.#hosts) {
      if (host.accepting && host.leases.size < load) [chosen, load] = [host, host.leases.size];
      if (load === 0) break;
    }
    if (chosen || this.#hosts.size >= mostHosts) return chosen;
    const started = new Host(this.launcher, (host, gone) => {
      if (gone) this.#hosts.delete(host);
      for (const resume of this.#waiting.splice(0)) resume();
    });
    this.#hosts.add(started);
    return started;
  }
}
