import type { Link } from './link.ts';
import {
  type Failure,
  type HookCall,
  type HookOutcome,
  type HostReport,
  MOST_PRINTED_CHARACTERS,
  type Returns,
  type Seen,
} from './protocol.ts';

/** How long an interrupted host has to say where it was. */
const GRACE_MS = 1000;

/** What a lease needs of its host. */
interface LeaseHost {
  readonly link: Promise<Link>;
  retire(): void;
  release(lease: HostSlot, isRunning: boolean): void;
}

/** One turn's place in a host, from its first hook until it is released. */
export class HostSlot {
  printed = '';
  /** Another turn held up the host, so running out of time is not this one's fault. */
  starved = false;
  /** Once set, every call gives it. */
  failure: Failure | undefined;
  onSeen: ((seen: Seen) => void) | undefined;
  onFailure: (() => void) | undefined;
  #link: Link | undefined;
  #settle: ((outcome: HookOutcome) => void) | undefined;
  #stopping: Failure | undefined;
  #timer: NodeJS.Timeout | undefined;
  #state: 'over' | 'open' | 'running' = 'over';
  #isLastCall = false;

  constructor(
    readonly id: number,
    private readonly host: LeaseHost,
  ) {}

  /** Waits for the host, and then starts the clock. */
  async begin(seconds: number): Promise<void> {
    this.#link = await this.host.link;
    this.#timer = setTimeout(
      () => this.#stop({ is: this.starved ? 'displaced' : 'timeout' }),
      seconds * 1000,
    );
  }

  call<Name extends keyof Returns>(call: HookCall<Name>): Promise<HookOutcome<Returns[Name]>> {
    if (this.failure) return Promise.resolve(this.failure);
    this.#state = 'running';
    this.#isLastCall = call.last ?? false;
    this.#link?.send({ type: 'call', id: this.id, ...call });
    return new Promise((resolve) => {
      this.#settle = resolve as (outcome: HookOutcome) => void;
    });
  }

  receive(report: HostReport & { type: 'printed' | 'seen' | 'answer' }): void {
    if (report.type === 'printed') this.#print(report.text);
    else if (report.type === 'seen') this.onSeen?.(report.seen);
    else this.#answer(report.outcome);
  }

  #answer(outcome: HookOutcome): void {
    this.#state = outcome.is === 'returned' && !this.#isLastCall ? 'open' : 'over';
    if (this.#stopping)
      this.fail({ ...this.#stopping, place: 'place' in outcome ? outcome.place : undefined });
    else if (outcome.is === 'returned') this.#settle?.(outcome);
    else this.fail(outcome);
  }

  fail(failure: Failure): void {
    this.failure ??= this.#stopping && !failure.place ? this.#stopping : failure;
    this.#settle?.(this.failure);
    this.onFailure?.();
  }

  release(): void {
    clearTimeout(this.#timer);
    if (this.#state === 'running') this.host.retire();
    if (this.#state !== 'over') this.#link?.send({ type: 'end', id: this.id });
    this.host.release(this, this.#state === 'running');
  }

  #print(text: string): void {
    if (this.#stopping?.is === 'printed-too-much') return;
    if (this.printed.length + text.length > MOST_PRINTED_CHARACTERS) this.#stop({ is: 'printed-too-much' });
    else this.printed += text;
  }

  #stop(why: Failure): void {
    if (this.#stopping) return;
    this.#stopping = why;
    clearTimeout(this.#timer);
    if (this.#state === 'running') {
      this.host.retire();
      this.#link?.interrupt(this.id);
      this.#timer = setTimeout(() => this.fail(why), GRACE_MS);
    } else this.fail(why);
  }
}
