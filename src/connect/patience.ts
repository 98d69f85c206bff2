/** The next pause may be longer than any so far. */
const MARGIN = 1.5;

/** How long a silence must last before a target is taken to have finished. It grows with each longer pause. */
export class Patience {
  #waitMs: number;

  constructor(seconds: number) {
    this.#waitMs = seconds * 1000;
  }

  get waitMs(): number {
    return this.#waitMs;
  }

  /** Call when the target has gone on after a silence of this length. */
  learn(pauseMs: number): void {
    this.raiseTo(MARGIN * pauseMs);
  }

  raiseTo(waitMs: number): void {
    this.#waitMs = Math.max(this.#waitMs, waitMs);
  }
}
