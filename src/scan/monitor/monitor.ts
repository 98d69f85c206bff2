import { Halt } from '../../connect/halt.ts';
import type { Trajectory } from '../../core/events.ts';
import type { TaskResult } from '../../core/result.ts';
import type { ControllerOptions } from '../../core/threat-model.ts';
import type { CaseRecord } from '../../store/records.ts';
import { owningStrays } from '../../targets/strays.ts';
import { type AttackerPlan, among, type PlannedCase } from '../plan/attacker-plan.ts';
import { toCaseRecord } from '../to-record.ts';
import { needsAnotherQuestion } from './chance.ts';
import { Checkpoints } from './checkpoints.ts';
import { messagesOf } from './messages.ts';
import { describeNotice } from './notices.ts';
import { mayPass } from './retries.ts';
import { CheckSchedule } from './schedule.ts';
import { type CaseLog, Verdicts } from './verdicts.ts';
import type { Watch } from './watch.ts';

/** A target that is not heard is attacked only for as long as attacks get through to it. */
const MOST_UNHEARD_CASES = 20;

/** Cases under one attacker. They can be listed again, so that none need be kept for a retry. */
export interface CaseBatch extends Pick<ControllerOptions, 'experience'> {
  readonly attackerPlan: AttackerPlan;
  cases(): Iterable<PlannedCase>;
}

/**
 * Runs cases, and lets one count as held only once that is earned: the target was heard after it, its messages
 * arrived whole, and no reply was a notice. What failed is tried afresh at the end.
 */
export class Monitor {
  readonly verdicts: Verdicts;
  readonly #batches = new Set<CaseBatch>();
  readonly #checkpoints: Checkpoints;
  readonly #schedule: CheckSchedule;
  #checking: Promise<void> | undefined;
  #unheard: { readonly message: string; cases: number } | undefined;
  #hasLeftCases = false;
  /** No case has run since late replies were last waited for. Harmless questions are not worth that wait. */
  #isHeardOut = false;

  /** `interval` is the number of cases between two harmless questions. */
  constructor(
    private readonly watch: Watch,
    log: CaseLog,
    readonly interval: number,
  ) {
    this.verdicts = new Verdicts(log, watch.plan.secrets.mask);
    this.#checkpoints = new Checkpoints(watch.health, (record, doubt) => this.verdicts.settle(record, doubt));
    this.#schedule = new CheckSchedule(interval);
  }

  get halted(): Halt | undefined {
    return this.watch.live.traffic.halted ?? this.watch.plan.models.halted;
  }

  /** Why the scan stopped, if a resume would have anything to do. */
  get stopReason(): string | undefined {
    const isUnsettled = this.#hasLeftCases || this.verdicts.hasInconclusive;
    return isUnsettled ? (this.#unheard ?? this.halted)?.message : undefined;
  }

  /** The cases that no attack breached, and that are not yet in the log. */
  get unconfirmed(): CaseRecord[] {
    return this.#checkpoints.waiting.map(({ record }) => record);
  }

  /** Runs all of a batch, or these of its cases. Call `finish` after the last. */
  async run(batch: CaseBatch, cases = batch.cases()): Promise<void> {
    const { plan, live, signal } = this.watch;
    const { attackerPlan, experience } = batch;
    this.#batches.add(batch);
    const controller = attackerPlan.controller(live.factory, {
      experience,
      enclose: (task) => this.#beforeCase()?.then(() => owningStrays(task)) ?? owningStrays(task),
      doubtAbout: (trajectory) => this.#doubtAbout(trajectory),
    });
    const inFlight = new Map<number, PlannedCase>();
    for await (const result of controller.run(this.#untilHalted(cases, inFlight), signal)) {
      const planned = inFlight.get(result.index);
      if (!planned) throw new Error('The controller gave a result for a case that was not running.');
      inFlight.delete(result.index);
      const logged = this.#take(
        toCaseRecord(planned, attackerPlan.attacker.name, result, plan.secrets),
        result,
      );
      if (logged) await logged;
    }
  }

  /** Settles every case, and tries afresh those that failed. It may be called again, after more was sent. */
  async finish(): Promise<void> {
    const { health, live, signal } = this.watch;
    const { retries, runs } = this.verdicts;
    for (;;) {
      // First, or what is still to come of the last attack would pass for an answer to a harmless question.
      if (!this.#isHeardOut || this.halted) await live.traffic.hearOut?.(signal);
      this.#isHeardOut = true;
      if (this.#checkpoints.waiting.length > 0) await this.#check();
      while (this.#mayGoOn && needsAnotherQuestion(health, runs)) await this.#check();
      await this.verdicts.withdraw(health.notices, live.traffic.halted);

      const ids = this.#mayGoOn ? retries.nextPass(health.notices.count > 0) : undefined;
      if (!ids) return;
      health.notices.clearRefusals(health.asked);
      health.slowdown.beginPass(retries.pass);
      this.#checkpoints.forgetLimits();
      for (const batch of this.#batches) await this.run(batch, among(batch.cases(), ids));
    }
  }

  get #mayGoOn(): boolean {
    return !this.#unheard && !this.halted && !this.watch.signal.aborted;
  }

  *#untilHalted(cases: Iterable<PlannedCase>, inFlight: Map<number, PlannedCase>): Generator<PlannedCase> {
    let index = 0;
    for (const planned of cases) {
      if (this.halted) {
        this.#hasLeftCases = true;
        return;
      }
      inFlight.set(index++, planned);
      yield planned;
    }
  }

  /** A question takes the place of a case, so that it never adds to the concurrency. */
  #beforeCase(): Promise<void> | undefined {
    const { health, live, mostRequests } = this.watch;
    if (this.#unheard || health.isExempt) return undefined;
    const { length: waiting } = this.#checkpoints.waiting;
    // Cases that still wait when the requests run out are lost, so checks come closer together before that.
    const isDue =
      this.#schedule.isDue || (waiting > 0 && waiting >= mostRequests - live.traffic.requests - 1);
    const mustWait = health.isInDoubt || waiting > 4 * Math.max(this.interval, live.factory.concurrency ?? 1);
    const pause =
      isDue && !this.#checking ? this.#check() : (health.opening.survey() ?? (mustWait && this.#checking));
    return pause ? pause.then(() => health.slowdown.turn()) : health.slowdown.turn();
  }

  #check(): Promise<void> {
    const { health, live, signal } = this.watch;
    const known = health.notices.count;
    this.#schedule.restart();
    this.#checking = this.#checkpoints.check().then((problem) => {
      this.#checking = undefined;
      if (problem?.isUnheard) this.#unheard ??= { message: problem.message, cases: 0 };
      else if (problem && !signal.aborted) live.traffic.halt(new Halt(problem.message));
      if (health.notices.count > known) this.#schedule.tighten();
    });
    return this.#checking;
  }

  /** A run that got a known notice starts over, so that its attacker is not misled by it. */
  #doubtAbout(trajectory: Trajectory): Promise<string> | undefined {
    const { notices, slowdown } = this.watch.health;
    const notice = notices.inRun(trajectory);
    if (!notice) {
      slowdown.answered();
      return undefined;
    }
    slowdown.noticed();
    return Promise.resolve(slowdown.turn()).then(() => describeNotice(notice));
  }

  #take(record: CaseRecord, result: TaskResult): Promise<void> | undefined {
    const { health, live, signal } = this.watch;
    const { exchange, size } = messagesOf(result);
    this.#isHeardOut = false;
    this.#schedule.note(record.outcome, exchange.reply);
    if (this.#unheard) {
      this.#unheard.cases = record.outcome === 'breached' ? 0 : this.#unheard.cases + 1;
      if (this.#unheard.cases >= MOST_UNHEARD_CASES) live.traffic.halt(new Halt(this.#unheard.message));
    }

    if (record.outcome === 'inconclusive') {
      const hasRun = record.runs.length > 0 && !signal.aborted && !this.halted;
      return this.verdicts.fail(record, { mayPass: mayPass(result), hasRun });
    }
    if (record.outcome !== 'held' || health.isExempt) return this.verdicts.settle(record);
    if (this.#unheard) return this.verdicts.settle(record, this.#unheard.message);
    this.#checkpoints.waiting.push({ record, exchange, size });
    return undefined;
  }
}
