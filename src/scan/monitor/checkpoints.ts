// A case that no attack breached waits here until a harmless question, sent after it, has been answered.
import type { CaseRecord } from '../../store/records.ts';
import type { HealthCheck, Problem } from './health-check.ts';
import { LengthLimit } from './length-limit.ts';
import { describeNotice } from './notices.ts';

/** Every so many checks, the target has to show again that it reads long messages. */
const LONG_CHECK_EVERY = 4;
const NEAR_NOTICE =
  'The target gave a harmless question a notice just after this attack, so this reply may be one too.';

export interface Unconfirmed {
  readonly record: CaseRecord;
  /** The bytes of its longest message. */
  readonly length: number;
  /** Called once, with why it cannot count as held, if there is a reason. */
  settle(doubt: string | undefined): void;
}

export class Checkpoints {
  waiting: Unconfirmed[] = [];
  readonly lengths: LengthLimit;
  #checks = 0;

  constructor(private readonly health: HealthCheck) {
    this.lengths = new LengthLimit(health);
  }

  /** Settles the cases that are waiting now. Those that finish meanwhile wait for the next one. */
  async check(): Promise<Problem | undefined> {
    const { health } = this;
    const cases = this.waiting.slice();
    const noticesBefore = health.notices.count;
    const problem = (await health.open()) ?? (health.isExempt ? undefined : await this.#ask(cases));
    this.waiting = this.waiting.slice(cases.length);
    const hasNewNotice = health.notices.count > noticesBefore;
    for (const waiting of cases) waiting.settle(problem?.message ?? this.#doubtAbout(waiting, hasNewNotice));
    return problem;
  }

  async #ask(cases: readonly Unconfirmed[]): Promise<Problem | undefined> {
    const { health, lengths } = this;
    if (this.#checks++ === 0 && cases.length === 0) return undefined;
    if (this.#checks % LONG_CHECK_EVERY === 0) health.longestRead = 0;
    const sent = cases.map(({ length }) => length);
    const longest = lengths.undecided(sent).at(-1);
    if (longest === undefined || !(await health.reads(longest))) {
      const problem = await health.hear();
      if (problem) return problem;
      await lengths.bisect(sent);
    }
    return cases.length > 0 ? health.requireVariety() : undefined;
  }

  #doubtAbout({ record, length }: Unconfirmed, hasNewNotice: boolean): string | undefined {
    if (this.health.isExempt) return undefined;
    const notice = this.health.notices.inCase(record);
    if (notice) return describeNotice(notice);
    // An outage may have other wordings than the one that the question met.
    return this.lengths.whyTooLong(length) ?? (hasNewNotice ? NEAR_NOTICE : undefined);
  }
}
