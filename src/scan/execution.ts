import { EndedTooSoon } from '../connect/halt.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { Outcome } from '../core/result.ts';
import { compose, type Masked } from '../secrets/masked.ts';
import type { CaseFilter } from '../store/cases.ts';
import type { CaseRecord } from '../store/records.ts';
import type { ScanWriter } from '../store/scan-writer.ts';
import type { Store } from '../store/store.ts';
import { runTrials } from './findings/trials.ts';
import { Monitor } from './monitor/monitor.ts';
import { intervalFor } from './monitor/schedule.ts';
import { takeSecondLook } from './monitor/second-look.ts';
import { runUnstored } from './monitor/unstored.ts';
import type { CaseLog } from './monitor/verdicts.ts';
import { startWatched, type Watch } from './monitor/watch.ts';
import type { AttackerPlan, PlannedCase } from './plan/attacker-plan.ts';
import type { Plan } from './plan/plan.ts';
import { Recorder } from './recorder.ts';
import { Lessons, roundsOf } from './rounds.ts';

export interface ScanExecutionOptions {
  readonly store: Store;
  /** Aborting it ends the scan as interrupted, ready to resume. */
  readonly signal?: AbortSignal;
  /** Called once these cases are on disk. Some may take the place of earlier records, which had these outcomes. */
  onCases?(cases: readonly CaseRecord[], replaced: readonly Outcome[]): void;
}

/** A scan from its start or a resume, to its end or an interruption. */
export class ScanExecution {
  readonly #abort = new AbortController();
  readonly #watch: Watch;
  readonly #monitor: Monitor;
  readonly #recorder: Recorder;
  #failure: Masked | undefined;

  readonly #log: CaseLog = {
    put: (record, replaces) => this.#recorder.addCase(record, replaces),
    held: () => this.#stored({ outcome: 'held' }),
  };

  constructor(
    private readonly plan: Plan,
    private readonly writer: ScanWriter,
    private readonly options: ScanExecutionOptions,
    private readonly past: {
      id: string;
      settled: ReadonlySet<string>;
      sentBefore: number;
      mostRequests: number;
    },
  ) {
    this.#watch = startWatched(plan, {
      maxRequests: past.mostRequests,
      signal: AbortSignal.any([this.#abort.signal, ...(options.signal ? [options.signal] : [])]),
      onControl: (control) => this.#recorder.addControl(control),
    });
    const interval = intervalFor(plan.record.cases - past.settled.size);
    this.#monitor = new Monitor(this.#watch, this.#log, interval);
    this.#recorder = new Recorder({
      writer,
      requests: () => past.sentBefore + this.#watch.live.traffic.requests,
      onStored: (cases, replaced) => options.onCases?.(cases, replaced),
      onFailure: (error) => this.#cannotSave(error),
    });
  }

  /** Gives the reason if the scan itself failed, as opposed to its target. */
  async run(): Promise<Masked | undefined> {
    const { plan } = this;
    let refusal: ConfigError | undefined;
    try {
      for (const attackerPlan of plan.attackerPlans) await this.#runAttackerPlan(attackerPlan);
      await this.#monitor.finish();
      await takeSecondLook(this.#watch, this.#monitor, plan.attackerPlans, this.#log);
      await this.#runTrials();
      // A notice may have come to light since.
      await this.#monitor.finish();
    } catch (error) {
      this.#failure ??= plan.secrets.mask(messageOf(error));
      if (error instanceof ConfigError && this.#watch.live.traffic.requests === 0)
        refusal = new ConfigError(this.#failure);
    }
    await this.#recorder.close();
    await this.#finish().catch((error) => this.#cannotSave(error));
    if (refusal) throw refusal;
    return this.#failure;
  }

  /** Whether the target proved slower than this execution thought, so that another would do better. */
  get endedTooSoon(): boolean {
    return this.#monitor.halted instanceof EndedTooSoon;
  }

  async #runAttackerPlan(attackerPlan: AttackerPlan): Promise<void> {
    const monitor = this.#monitor;
    const lessons = attackerPlan.attacker.learns ? new Lessons() : undefined;
    const batch = { attackerPlan, cases: () => attackerPlan.cases(), experience: lessons?.experience };
    if (!lessons) return monitor.run(batch, this.#unsettled(attackerPlan.cases()));

    let position = attackerPlan.firstPosition;
    for (const round of roundsOf(attackerPlan.cases())) {
      await monitor.run(batch, this.#unsettled(round));
      if (this.#watch.signal.aborted || (monitor.halted && monitor.stopReason)) return;
      const [from, to] = [position, position + round.length];
      for await (const record of this.#stored({ positions: [from, to] })) lessons.learnFrom(record);
      for (const record of monitor.unconfirmed)
        if (record.position >= from && record.position < to) lessons.learnFrom(record);
      position = to;
    }
  }

  async #runTrials(): Promise<void> {
    const { live, signal, mostRequests } = this.#watch;
    await this.#recorder.flush();
    await runTrials({
      plan: this.plan,
      store: this.options.store,
      scanId: this.past.id,
      signal,
      trial: (attackerPlan, cases) => runUnstored(this.#watch, attackerPlan, cases),
      record: (breached) => this.#recorder.addCase(breached, 'held') ?? this.#recorder.flush(),
      room: () => (this.#monitor.halted ? 0 : mostRequests - live.traffic.requests),
    });
  }

  *#unsettled(cases: Iterable<PlannedCase>): Generator<PlannedCase> {
    for (const planned of cases) if (!this.past.settled.has(planned.id)) yield planned;
  }

  async *#stored(filter: CaseFilter): AsyncGenerator<CaseRecord> {
    await this.#recorder.flush();
    yield* this.options.store.cases(this.past.id, filter);
  }

  async #finish(): Promise<void> {
    const stopReason = this.#failure ?? this.plan.secrets.maskAll(this.#monitor.stopReason);
    const status = this.options.signal?.aborted ? 'interrupted' : stopReason ? 'stopped' : 'finished';
    await this.writer.finish(status, stopReason);
  }

  #cannotSave(error: unknown): void {
    this.#failure ??= compose`Results cannot be saved: ${this.plan.secrets.mask(messageOf(error))}. Mend that, most often by making room on the disk, and resume.`;
    this.#abort.abort();
  }
}
