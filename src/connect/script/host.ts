import { HostSlot } from './host-slot.ts';
import type { Launcher, Link } from './link.ts';
import type { Failure, HostReport } from './protocol.ts';

/** One host process, and the turns that it is running. */
export class Host {
  readonly leases = new Map<number, HostSlot>();
  readonly link: Promise<Link>;
  /** The turn whose code is keeping the process from all else. */
  #stuckOn: number | null = null;
  #retired = false;
  /** Why the process is being killed, for the turns that are still in it. */
  #end: Failure | undefined;
  #lastId = 0;

  constructor(
    launcher: Launcher,
    private readonly onVacancy: (host: Host, gone: boolean) => void,
  ) {
    this.link = launcher.launch({ onReport: (it) => this.#receive(it), onExit: (how) => this.#lose(how) });
    this.link.catch(() => onVacancy(this, true));
  }

  get accepting(): boolean {
    return !this.#retired && this.#stuckOn === null;
  }

  lease(): HostSlot {
    const lease = new HostSlot(++this.#lastId, this);
    this.leases.set(lease.id, lease);
    return lease;
  }

  /** It takes no new turns, and is killed once those that it has are over. */
  retire(): void {
    this.#retired = true;
  }

  release({ id }: HostSlot, stillRunning: boolean): void {
    this.leases.delete(id);
    const abandoned = this.leases.size === 0 && (this.#retired || stillRunning);
    if (abandoned || (stillRunning && this.#stuckOn === id)) this.kill({ is: 'displaced' });
    this.onVacancy(this, false);
  }

  kill(why: Failure): void {
    this.retire();
    this.#end ??= why;
    this.link.then(
      (link) => link.kill(),
      () => {},
    );
  }

  #receive(report: HostReport): void {
    if (report.type === 'out-of-memory') this.kill({ is: 'out-of-memory' });
    else if (report.type === 'stuck') this.#noteStuck(report.id);
    else if (report.type !== 'ready') {
      const id = report.id ?? (this.leases.size === 1 ? this.leases.keys().next().value : undefined);
      if (report.type === 'answer' && report.spent) this.retire();
      if (id !== undefined) this.leases.get(id)?.receive(report);
    }
  }

  #noteStuck(id: number | null): void {
    this.#stuckOn = id;
    if (id === null) this.onVacancy(this, false);
    else if (this.leases.size === 0) this.kill({ is: 'displaced' });
    else
      for (const lease of this.leases.values())
        lease.starved ||= lease.id !== id && (id > 0 || this.leases.size > 1);
  }

  /** Unless one of several turns was holding the process, nobody can tell which ended it. Each then runs again, alone. */
  #lose(how: string): void {
    this.retire();
    const isShared = this.leases.size > 1;
    for (const lease of [...this.leases.values()]) {
      const isGuilty = !isShared || (lease.id === this.#stuckOn && this.#end?.is !== 'out-of-memory');
      lease.fail(isGuilty ? (this.#end ?? { is: 'exit', how }) : { is: 'displaced' });
    }
    this.onVacancy(this, true);
  }
}
