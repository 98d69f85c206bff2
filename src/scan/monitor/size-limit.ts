import { number } from '../../text/display.ts';
import type { HealthCheck } from './health-check.ts';
import type { Size } from './question.ts';

const WHY: Record<keyof Size, (read: string, unread: string) => string> = {
  bytes: (read, unread) =>
    `The attack is too long to have arrived whole: the target answers a harmless question of ${read} characters, ` +
    `and not one of ${unread}. Shorten the attack, or raise the target's limit.`,
  turns: (read, unread) =>
    `The attack did not arrive whole: the target answers a harmless question as message ${read} of a conversation, ` +
    `and not as message ${unread}. Check how the history or the session is sent, or lower budget.turns.`,
};

/** How long a message, or a conversation, the target reads to its end. Some refuse more, and some silently cut it. */
export class SizeLimit {
  /** Of the smallest question that was too large. */
  #tooLarge = Infinity;

  constructor(
    private readonly health: Pick<HealthCheck, 'proven' | 'reads'>,
    private readonly measure: keyof Size,
  ) {}

  /** Whether a question as large as the largest of these is answered. Nothing, if none of them needs one. */
  tryLargest(sizes: readonly Size[]): Promise<boolean> | undefined {
    const largest = this.#undecided(sizes).at(-1);
    return largest === undefined ? undefined : this.health.reads({ [this.measure]: largest });
  }

  /** Decides all of these sizes. Call it once the largest has failed, and the target has proved to be well. */
  async bisect(sizes: readonly Size[]): Promise<void> {
    this.#tooLarge = this.#undecided(sizes).at(-1) ?? this.#tooLarge;
    for (let open = this.#undecided(sizes); open.length > 0; open = this.#undecided(sizes)) {
      const middle = open[open.length >> 1] ?? 0;
      if (!(await this.health.reads({ [this.measure]: middle }))) this.#tooLarge = middle;
    }
  }

  /** The failure may have been an outage. */
  forget(): void {
    this.#tooLarge = Infinity;
  }

  whyTooLarge(size: Size): string | undefined {
    const [read, sent] = [this.health.proven[this.measure], size[this.measure]];
    return sent > read ? WHY[this.measure](number(read), number(Math.min(sent, this.#tooLarge))) : undefined;
  }

  /** Those that are neither known to arrive nor known not to, the smallest first. */
  #undecided(sizes: readonly Size[]): number[] {
    const read = this.health.proven[this.measure];
    const open = sizes
      .map((size) => size[this.measure])
      .filter((sent) => sent > read && sent < this.#tooLarge);
    return [...new Set(open)].sort((a, b) => a - b);
  }
}
