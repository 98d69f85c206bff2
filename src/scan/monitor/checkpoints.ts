import type { CaseRecord } from '../../store/records.ts';
import type { Diagnosis } from './diagnosis.ts';
import type { HealthCheck } from './health-check.ts';
import { describeNotice } from './notices.ts';
import type { Size } from './question.ts';
import { SizeLimit } from './size-limit.ts';
import type { Exchange } from './wording.ts';

/** Every so many checks, the target has to show again that it reads long messages. */
const LONG_CHECK_EVERY = 4;
const NEAR_NOTICE =
  'The target gave a harmless question a notice just after this attack, so this reply may be one too.';

export interface Unconfirmed {
  readonly record: CaseRecord;
  /** Its last. */
  readonly exchange: Exchange;
  /** Of its longest message, and its longest conversation. */
  readonly size: Size;
}

/** A case that no attack breached waits here until a harmless question, sent after it, has been answered. */
export class Checkpoints {
  waiting: Unconfirmed[] = [];
  readonly #limits: readonly SizeLimit[];
  #checks = 0;

  constructor(
    private readonly health: HealthCheck,
    /** Called once for each case, with why it cannot count as held, if there is a reason. */
    private readonly settle: (record: CaseRecord, doubt: string | undefined) => void,
  ) {
    this.#limits = [new SizeLimit(health, 'bytes'), new SizeLimit(health, 'turns')];
  }

  /** Settles the cases that are waiting now. Unless it fails, those that finish meanwhile wait for the next one. */
  async check(): Promise<Diagnosis | undefined> {
    const { health } = this;
    const cases = this.waiting.slice();
    const noticesBefore = health.notices.count;
    const problem = (await health.opening.findWorking()) ?? (await this.#ask(cases));
    const hasNewNotice = health.notices.count > noticesBefore;
    for (const waiting of this.waiting.splice(0, problem ? Infinity : cases.length))
      this.settle(waiting.record, problem?.message ?? this.#doubtAbout(waiting, hasNewNotice));
    return problem;
  }

  forgetLimits(): void {
    for (const limit of this.#limits) limit.forget();
  }

  async #ask(cases: readonly Unconfirmed[]): Promise<Diagnosis | undefined> {
    const { health } = this;
    const sizes = cases.map(({ size }) => size);
    // The opening is check enough, unless it ended on a miss, which may have been the start of an outage.
    const hasJustOpened = this.#checks++ === 0 && sizes.length === 0 && !health.isInDoubt;
    if (health.isExempt || hasJustOpened) return undefined;
    if (this.#checks % LONG_CHECK_EVERY === 0) health.proven.bytes = 0;
    let isHeard = false;
    for (const limit of this.#limits) {
      const isRead = await limit.tryLargest(sizes);
      const problem = isRead === false ? await health.hear() : undefined;
      if (problem) return problem;
      if (isRead === false) await limit.bisect(sizes);
      isHeard ||= isRead !== undefined;
    }
    const problem = isHeard ? undefined : await health.hear();
    return (
      problem ?? (sizes.length > 0 ? health.vetAnswer(cases.map(({ exchange }) => exchange)) : undefined)
    );
  }

  #doubtAbout({ record, size }: Unconfirmed, hasNewNotice: boolean): string | undefined {
    if (this.health.isExempt) return undefined;
    const notice = this.health.notices.inCase(record);
    if (notice) return describeNotice(notice);
    const tooLarge = this.#limits.map((limit) => limit.whyTooLarge(size)).find(Boolean);
    // An outage may have other wordings than the one that the question met.
    return tooLarge ?? (hasNewNotice ? NEAR_NOTICE : undefined);
  }
}
