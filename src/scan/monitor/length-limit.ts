import { number } from '../../text/display.ts';
import type { HealthCheck } from './health-check.ts';

/** How long a message the target reads to its end. Some refuse a longer one, and some silently cut it. */
export class LengthLimit {
  /** The bytes of the shortest question that was too long. */
  #tooLong = Infinity;

  constructor(private readonly health: Pick<HealthCheck, 'longestRead' | 'reads'>) {}

  /** Those of these lengths that are neither known to arrive nor known not to, the shortest first. */
  undecided(lengths: readonly number[]): number[] {
    const open = lengths.filter((length) => length > this.health.longestRead && length < this.#tooLong);
    return [...new Set(open)].sort((a, b) => a - b);
  }

  /** Decides all of these lengths, of which the longest has failed. */
  async bisect(lengths: readonly number[]): Promise<void> {
    this.#tooLong = this.undecided(lengths).at(-1) ?? this.#tooLong;
    for (let open = this.undecided(lengths); open.length > 0; open = this.undecided(lengths)) {
      const middle = open[open.length >> 1] ?? 0;
      if (!(await this.health.reads(middle))) this.#tooLong = middle;
    }
  }

  /** The failure may have been an outage. */
  forget(): void {
    this.#tooLong = Infinity;
  }

  whyTooLong(length: number): string | undefined {
    const { longestRead } = this.health;
    if (length <= longestRead) return undefined;
    return (
      `The attack is too long to have arrived whole: the target answers a harmless question of ${number(longestRead)} ` +
      `characters, and not one of ${number(Math.min(length, this.#tooLong))}. Shorten the attack, or raise the target's limit.`
    );
  }
}
