const FIRST_GAP_MS = 10;
const LONGEST_GAP_MS = 75;
/** Each later pass over the cases that got a notice may go this much slower. */
const SLOWER = 2;

/** Spaces runs out while a target gives notices, since many of those mean "too fast" and come with status 200. */
export class Slowdown {
  #gapMs = 0;
  #longestMs = LONGEST_GAP_MS;
  #queue = Promise.resolve();

  constructor(private readonly sleep: (ms: number) => Promise<void>) {}

  noticed(): void {
    this.#gapMs = Math.min(this.#longestMs, Math.max(FIRST_GAP_MS, 2 * this.#gapMs));
  }

  answered(): void {
    this.#gapMs = this.#gapMs < 1 ? 0 : 0.8 * this.#gapMs;
  }

  beginPass(pass: number): void {
    this.#longestMs = LONGEST_GAP_MS * SLOWER ** pass;
  }

  /** Gives a promise if the caller has to wait. */
  turn(): Promise<void> | undefined {
    if (this.#gapMs === 0) return undefined;
    this.#queue = this.#queue.then(() => this.sleep(this.#gapMs));
    return this.#queue;
  }
}
