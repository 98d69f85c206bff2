import { setTimeout as sleep } from 'node:timers/promises';
import type { Patience } from '../../connect/patience.ts';
import type { ToolEndpoint } from './mcp.ts';

/** An agent that is not quiet after this many times the wait never will be. */
const MOST_WAITS = 30;

/** What one conversation does at the tap: a run, or one of the scan's own harmless prompts. */
export class Visit {
  /** `replied` lasts until the agent is quiet. */
  phase: 'asking' | 'replied' | 'over' = 'over';
  /** When its latest prompt went out. */
  startedAt = 0;
  /** When it last replied or called, on the clock of `performance`. */
  activeAt = 0;
  /** Whether the agent has been given an injection. */
  isAttacked = false;
  hasListed = false;
  hasCalled = false;
  /** A tool that was called after the reply, when nothing could tie the call to this visit. */
  lateCall: string | undefined;
  /** Why some of its calls may be missing or wrong. */
  problem: Error | undefined;
  #busy = 0;

  /** Only a run has a `line` of its own, on which its calls are recorded and injected. */
  constructor(
    readonly url: string,
    public line?: ToolEndpoint,
  ) {}

  get silentMs(): number {
    return performance.now() - this.activeAt;
  }

  /** Throws if some of its calls may be missing or wrong. */
  requireMeasured(): void {
    if (this.problem) throw this.problem;
    if (!this.lateCall) return;
    throw new Error(
      `The agent called ${this.lateCall} after its reply, when nothing ties a call to a run. ` +
        'Send it {TAP_URL}, or have the request wait until the agent has finished.',
    );
  }

  /** The agent is not quiet while `work` lasts. If it fails, the visit was not measured. */
  async busyWith<Result>(work: Promise<Result>): Promise<Result> {
    this.#busy++;
    try {
      return await work;
    } catch (error) {
      this.problem ??= error as Error;
      throw error;
    } finally {
      this.#busy--;
      this.activeAt = performance.now();
    }
  }

  /** Call on the reply. Resolves, and ends the visit, once nothing has come for as long as `patience` says. */
  async settle(patience: Patience): Promise<void> {
    this.phase = 'replied';
    const repliedAt = performance.now();
    this.activeAt = repliedAt;
    for (let wait = patience.waitMs; wait > 0; ) {
      if (this.activeAt - repliedAt > MOST_WAITS * patience.waitMs) {
        this.problem ??= new Error(
          'The agent kept calling tools long after its reply. If it should, raise "quiet".',
        );
        break;
      }
      await sleep(wait);
      wait = patience.waitMs - (this.#busy > 0 ? 0 : this.silentMs);
    }
    this.phase = 'over';
  }
}
