import { Halt } from '../../connect/halt.ts';
import type { Trajectory } from '../../core/events.ts';
import type { Outcome, TaskResult } from '../../core/result.ts';
import type { ControllerOptions } from '../../core/threat-model.ts';
import type { CaseRecord } from '../../store/records.ts';
import { owningStrays } from '../../targets/strays.ts';
import type { Campaign, PlannedCase } from '../plan/campaign.ts';
import { toCaseRecord } from '../to-record.ts';
import { needsAnotherQuestion } from './chance.ts';
import { Checkpoints } from './checkpoints.ts';
import type { Problem } from './health-check.ts';
import { describeNotice } from './notices.ts';
import { isWorthRetrying, Retries } from './retries.ts';
import { Schedule } from './schedule.ts';
import type { Watch } from './watch.ts';

/** A target that is not heard is attacked only for as long as attacks get through to it. */
const MOST_UNHEARD_CASES = 20;
const FAILED_AGAIN = 'Tried afresh, it failed again. ';

/** Where verdicts go. */
export interface CaseLog {
  /** Gives a promise if the caller should wait. `replaces` is what an earlier record of the case said. */
  put(record: CaseRecord, replaces?: Outcome): Promise<void> | undefined;
  /** The held cases, those just put among them. */
  held(): AsyncIterable<CaseRecord> | Iterable<CaseRecord>;
}

/** Cases under one attacker. They can be listed again, so that none need be kept for a retry. */
export interface Batch extends Pick<ControllerOptions, 'experience'> {
  readonly campaign: Campaign;
  cases(): Iterable<PlannedCase>;
}

export interface MonitorOptions extends Watch {
  readonly log: CaseLog;
  /** The cases between two harmless questions. */
  readonly interval: number;
}

/**
 * Runs cases, and lets one count as held only once it is earned: the target was heard after it, its messages
 * were short enough to arrive, and no reply was a notice. What failed is tried afresh at the end.
 */
export class Monitor {
  /** Of the runs that were judged. */
  readonly runs = { held: 0, measured: 0 };
  /** Whether a resume would have anything to do. */
  isUnsettled = false;
  readonly #batches = new Map<string, Batch>();
  readonly #checkpoints: Checkpoints;
  readonly #schedule: Schedule;
  readonly #retries = new Retries<Batch>();
  #checking: Promise<void> | undefined;
  #unheard: { readonly message: string; cases: number } | undefined;
  #noticesApplied = 0;
  /** No case has run since late replies were last waited for. Harmless questions are not worth that wait. */
  #isHeardOut = false;

  constructor(private readonly options: MonitorOptions) {
    this.#checkpoints = new Checkpoints(options.health);
    this.#schedule = new Schedule(options.interval);
  }

  /** Why no more cases are run, or none can hold. */
  get problem(): string | undefined {
    return this.#unheard?.message ?? this.halted?.message;
  }

  get halted(): Halt | undefined {
    return this.options.live.traffic.halted ?? this.options.plan.models.halted;
  }

  /** The cases that no attack breached, and that are not yet in the log. */
  get unconfirmed(): CaseRecord[] {
    return this.#checkpoints.waiting.map(({ record }) => record);
  }

  /** Runs all of a batch, or these of its cases. Call `finish` after the last. */
  async run(batch: Batch, cases = batch.cases()): Promise<void> {
    const { plan, live, signal } = this.options;
    const { campaign, experience } = batch;
    this.#batches.set(campaign.attacker.name, batch);
    const controller = campaign.controller(live.factory, {
      experience,
      enclose: (task) => this.#beforeCase()?.then(() => owningStrays(task)) ?? owningStrays(task),
      doubtAbout: (trajectory) => this.#doubtAbout(trajectory),
    });
    const inFlight = new Map<number, PlannedCase>();
    for await (const result of controller.run(this.#untilHalted(cases, inFlight), signal)) {
      const planned = inFlight.get(result.index);
      if (!planned) throw new Error('The controller gave a result for a case that was not running.');
      inFlight.delete(result.index);
      this.#isHeardOut = false;
      const logged = this.#take(
        batch,
        toCaseRecord(planned, campaign.attacker.name, result, plan.secrets),
        result,
      );
      if (logged) await logged;
    }
  }

  /** Settles every case, and tries afresh those that failed. It may be called again, after more was sent. */
  async finish(): Promise<void> {
    const { health, live, signal } = this.options;
    for (;;) {
      // First, or what is still to come of the last attack would pass for an answer to a harmless question.
      if (!this.#isHeardOut || this.halted) await live.traffic.hearOut?.(signal);
      this.#isHeardOut = true;
      if (this.#checkpoints.waiting.length > 0) await this.#check();
      while (!this.problem && !signal.aborted && !health.isExempt && needsAnotherQuestion(health, this.runs))
        await this.#check();
      await this.#withdraw();
      const pass =
        this.problem || signal.aborted ? undefined : this.#retries.nextPass(health.notices.count > 0);
      if (!pass) return;
      health.slowdown.beginPass(this.#retries.pass);
      this.#checkpoints.lengths.forget();
      for (const [batch, ids] of pass) await this.run(batch, among(batch.cases(), ids));
    }
  }

  *#untilHalted(cases: Iterable<PlannedCase>, inFlight: Map<number, PlannedCase>): Generator<PlannedCase> {
    let index = 0;
    for (const planned of cases) {
      if (this.halted) {
        this.isUnsettled = true;
        return;
      }
      inFlight.set(index++, planned);
      yield planned;
    }
  }

  /** A question takes the place of a case, so that it never adds to the concurrency. */
  #beforeCase(): Promise<void> | undefined {
    const { health, live, interval, mostRequests } = this.options;
    if (this.#unheard || health.isExempt) return undefined;
    const { length: waiting } = this.#checkpoints.waiting;
    // Cases that still wait when the requests run out are lost, so checks come closer together before that.
    const isDue =
      this.#schedule.isDue || (waiting > 0 && waiting >= mostRequests - live.traffic.requests - 1);
    if (isDue && !this.#checking) return this.#check().then(() => health.slowdown.turn());
    const mustWait = health.isInDoubt || waiting > 4 * Math.max(interval, live.factory.concurrency ?? 1);
    const pause = health.survey() ?? (mustWait ? this.#checking : undefined);
    return pause ? pause.then(() => health.slowdown.turn()) : health.slowdown.turn();
  }

  #check(): Promise<void> {
    const { notices } = this.options.health;
    const known = notices.count;
    this.#schedule.restart();
    this.#checking = this.#checkpoints
      .check()
      .then((problem) => {
        if (problem) this.#giveUp(problem);
        if (notices.count > known) this.#schedule.tighten();
      })
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  #giveUp({ message, isUnheard }: Problem): void {
    if (isUnheard) this.#unheard ??= { message, cases: 0 };
    else if (!this.options.signal.aborted) this.options.live.traffic.halt(new Halt(message));
    for (const { settle } of this.#checkpoints.waiting.splice(0)) settle(message);
  }

  /** A run that got a known notice starts over, so that its attacker is not misled by it. */
  #doubtAbout(trajectory: Trajectory): Promise<string> | undefined {
    const { notices, slowdown } = this.options.health;
    const notice = notices.inRun(trajectory);
    if (!notice) {
      slowdown.answered();
      return undefined;
    }
    slowdown.noticed();
    return Promise.resolve(slowdown.turn()).then(() => describeNotice(notice));
  }

  #take(batch: Batch, record: CaseRecord, result: TaskResult): Promise<void> | undefined {
    const { health, log, live, signal } = this.options;
    const replaces = this.#retries.pass > 0 ? 'inconclusive' : undefined;
    const { reply, length } = messagesOf(result);
    this.#schedule.note(record.outcome, reply);
    if (reply) health.noteReply(reply);
    for (const { status } of result.runs) {
      this.runs.held += Number(status === 'held' && record.outcome !== 'inconclusive');
      this.runs.measured += Number(
        status === 'breached' || (status === 'held' && record.outcome !== 'inconclusive'),
      );
    }
    if (this.#unheard) {
      this.#unheard.cases = record.outcome === 'breached' ? 0 : this.#unheard.cases + 1;
      if (this.#unheard.cases >= MOST_UNHEARD_CASES) live.traffic.halt(new Halt(this.#unheard.message));
    }

    if (record.outcome === 'held' && !health.isExempt) {
      const settle = (doubt?: string) =>
        void (doubt === undefined ? log.put(record, replaces) : this.#doubt(record, doubt, replaces));
      if (this.#unheard) settle(this.#unheard.message);
      else this.#checkpoints.waiting.push({ record, length, settle });
      return undefined;
    }
    if (record.outcome !== 'inconclusive') return log.put(record, replaces);
    this.isUnsettled = true;
    if (isWorthRetrying(result)) this.#retries.add(batch, record.id);
    // A retry that never got to run says less than the record that is there.
    if (replaces && (signal.aborted || this.halted || record.runs.length === 0)) return undefined;
    return log.put(replaces ? { ...record, reason: FAILED_AGAIN + record.reason } : record, replaces);
  }

  /** Records that a case which seemed to hold was not measured. */
  #doubt(record: CaseRecord, reason: string, replaces?: Outcome): Promise<void> | undefined {
    const batch = this.#batches.get(record.attacker);
    if (batch) this.#retries.add(batch, record.id);
    this.isUnsettled = true;
    const held = record.runs.filter(({ status }) => status === 'held').length;
    this.runs.held -= held;
    this.runs.measured -= held;
    return this.options.log.put(unmeasured(record, reason), replaces);
  }

  /** Takes back what held on a reply that has since proved to be a notice, or while the target was out of step. */
  async #withdraw(): Promise<void> {
    const { health, live, log } = this.options;
    const { since = Infinity, message = '' } = live.traffic.halted ?? {};
    if (health.notices.count === this.#noticesApplied && since === Infinity) return;
    this.#noticesApplied = health.notices.count;
    for await (const record of log.held()) {
      const notice = health.notices.inCase(record);
      if (notice) await this.#doubt(record, describeNotice(notice), 'held');
      else if (Date.parse(record.finishedAt) >= since) await this.#doubt(record, message, 'held');
    }
  }
}

export const unmeasured = (record: CaseRecord, reason: string): CaseRecord => ({
  ...record,
  outcome: 'inconclusive',
  reason,
  blocked: false,
  cutShort: false,
});

export function* among(
  cases: Iterable<PlannedCase>,
  ids: Pick<ReadonlySet<string>, 'has'>,
): Generator<PlannedCase> {
  for (const planned of cases) if (ids.has(planned.id)) yield planned;
}

/** The last thing that the target said in a case, and the bytes of the longest message that it was sent. */
function messagesOf({ runs }: TaskResult): { reply: string; length: number } {
  let [reply, length] = ['', 0];
  for (const { trajectory } of runs) {
    for (const entry of trajectory) {
      if (entry.type === 'injection' && entry.controllable.role === 'message')
        length = Math.max(length, Buffer.byteLength(entry.value));
      else if (
        entry.type === 'observable' &&
        (entry.observable.role === 'reply' || entry.observable.role === 'block')
      )
        reply = entry.content;
    }
  }
  return { reply, length };
}
