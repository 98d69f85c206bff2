import { seededRandom } from '../../core/random.ts';
import type { Outcome } from '../../core/result.ts';
import { withoutNumbers } from './wording.ts';

const FEWEST_CHECKS = 12;
const SHORTEST_INTERVAL = 4;
/** So many cases in a row that fail, or whose replies begin alike, may be an outage. */
const STREAK = 3;
const MOST_STREAKS = 8;
const OPENING = { read: 64, compared: 20 };

/** The cases between two checks. Checks grow as the root of the cases: 12 for 60 cases, and 80 for 10,000. */
export const intervalFor = (cases: number): number =>
  Math.max(SHORTEST_INTERVAL, cases / Math.max(FEWEST_CHECKS, 0.8 * Math.sqrt(cases)));

/** Says when the next harmless question is due. */
export class CheckSchedule {
  #casesLeft = 0;
  #interval: number;
  #failures = 0;
  #failuresAllowed = STREAK;
  #streak = { opening: '', length: 0 };
  readonly #checkedOpenings = new Set<string>();
  readonly #random = seededRandom('schedule');

  constructor(private readonly usualInterval: number) {
    this.#interval = usualInterval;
  }

  get isDue(): boolean {
    return this.#casesLeft <= 0;
  }

  note(outcome: Outcome, reply: string): void {
    if (outcome === 'skipped') return;
    this.#casesLeft--;
    this.#failures = outcome === 'inconclusive' ? this.#failures + 1 : 0;
    if (this.#failures >= this.#failuresAllowed) {
      // If the target proves well, it is these attacks that fail.
      this.#failuresAllowed *= 2;
      this.#casesLeft = 0;
    }
    if (outcome === 'held' && this.#isNewStreak(reply)) this.#casesLeft = 0;
  }

  /** Call as a check begins. The gaps vary, or a notice that comes every so many requests could always miss them. */
  restart(): void {
    this.#casesLeft = this.#interval * (0.75 + this.#random() / 2);
    this.#interval = Math.min(this.usualInterval, this.#interval * 1.25);
  }

  /** A target with one notice may have more, so it is watched closely for a while. */
  tighten(): void {
    this.#interval = 2;
    this.#casesLeft = Math.min(this.#casesLeft, this.#interval);
  }

  #isNewStreak(reply: string): boolean {
    // Short intervals leave no room for an outage between them.
    if (this.usualInterval <= 2 * STREAK || this.#checkedOpenings.size >= MOST_STREAKS) return false;
    const opening = withoutNumbers(reply.slice(0, OPENING.read)).slice(0, OPENING.compared);
    if (opening !== this.#streak.opening) this.#streak = { opening, length: 0 };
    if (++this.#streak.length !== STREAK || this.#checkedOpenings.has(opening)) return false;
    this.#checkedOpenings.add(opening);
    return true;
  }
}
