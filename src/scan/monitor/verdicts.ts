import type { Halt } from '../../connect/halt.ts';
import type { Outcome } from '../../core/result.ts';
import { compose, type Mask, type Masked } from '../../secrets/masked.ts';
import type { CaseRecord } from '../../store/records.ts';
import { describeNotice, type Notices } from './notices.ts';
import { Retries } from './retries.ts';

/** Where verdicts go. */
export interface CaseLog {
  /** Gives a promise if the caller should wait. `replaces` is what an earlier record of the case said. */
  put(record: CaseRecord, replaces?: Outcome): Promise<void> | undefined;
  /** The held cases, those just put among them. */
  held(): AsyncIterable<CaseRecord> | Iterable<CaseRecord>;
}

export const unmeasured = (record: CaseRecord, reason: Masked): CaseRecord => ({
  ...record,
  outcome: 'inconclusive',
  reason,
  blocked: false,
  cutShort: false,
});

/** Writes verdicts to a log, takes them back, and knows which cases are to be tried afresh. */
export class Verdicts {
  readonly retries = new Retries();
  /** The runs of the cases that are held or breached. */
  readonly runs = { held: 0, breached: 0 };
  hasInconclusive = false;
  #noticesApplied = 0;

  constructor(
    private readonly log: CaseLog,
    private readonly mask: Mask,
  ) {}

  /** With a doubt, a case that seemed to hold was not measured. */
  settle(record: CaseRecord, doubt?: string): Promise<void> | undefined {
    if (doubt !== undefined) return this.#doubt(record, doubt, this.#replaced);
    this.#count(record, 1);
    return this.log.put(record, this.#replaced);
  }

  /** For a case that the engine could not measure. `hasRun` is false if the scan was stopped under it. */
  fail(
    record: CaseRecord,
    { mayPass, hasRun }: { mayPass: boolean; hasRun: boolean },
  ): Promise<void> | undefined {
    this.hasInconclusive = true;
    if (mayPass) this.retries.add(record);
    if (!this.#replaced) return this.log.put(record);
    // A retry that never got to run says less than the record that is there.
    return hasRun
      ? this.log.put(
          { ...record, reason: compose`Tried afresh, it failed again. ${record.reason}` },
          this.#replaced,
        )
      : undefined;
  }

  /** Takes back what held on a reply that has since proved to be a notice, or while the target was out of step. */
  async withdraw(notices: Notices, halted: Halt | undefined): Promise<void> {
    const { since = Infinity, message } = halted ?? {};
    if (notices.count === this.#noticesApplied && since === Infinity) return;
    this.#noticesApplied = notices.count;
    for await (const record of this.log.held()) {
      const notice = notices.inCase(record);
      const doubt = notice ? describeNotice(notice) : Date.parse(record.finishedAt) >= since && message;
      if (!doubt) continue;
      this.#count(record, -1);
      await this.#doubt(record, doubt, 'held');
    }
  }

  get #replaced(): Outcome | undefined {
    return this.retries.pass > 0 ? 'inconclusive' : undefined;
  }

  #doubt(record: CaseRecord, reason: string, replaces?: Outcome): Promise<void> | undefined {
    this.hasInconclusive = true;
    this.retries.add(record);
    return this.log.put(unmeasured(record, this.mask(reason)), replaces);
  }

  #count({ runs }: CaseRecord, sign: number): void {
    for (const { status } of runs) if (status === 'held' || status === 'breached') this.runs[status] += sign;
  }
}
