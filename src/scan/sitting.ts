import { direct } from '../attackers/direct.ts';
import { Connection } from '../connect/connection.ts';
import { EndedTooSoon } from '../connect/halt.ts';
import type { Controller } from '../core/controller.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { CaseRecord } from '../store/records.ts';
import type { ScanWriter } from '../store/scan-writer.ts';
import { runControls } from './controls.ts';
import { runTrials } from './findings/trials.ts';
import type { Campaign, PlannedCase } from './plan/campaign.ts';
import type { Plan } from './plan/plan.ts';
import { Recorder } from './recorder.ts';
import { Lessons, roundsOf } from './rounds.ts';
import type { ScanOptions } from './run-scan.ts';
import type { LiveTarget } from './targets/scan-target.ts';
import { toCaseRecord, toControlRecord } from './to-record.ts';

/** One process's share of a scan: from its start or a resume, to its end or an interruption. */
export class Sitting {
  readonly #abort = new AbortController();
  readonly #live: LiveTarget;
  readonly #recorder: Recorder;
  #failure: string | undefined;
  /** Whether a resume would have anything to do. */
  #unsettled = false;

  constructor(
    private readonly plan: Plan,
    private readonly writer: ScanWriter,
    private readonly options: ScanOptions,
    private readonly past: {
      id: string;
      settled: ReadonlySet<string>;
      sentBefore: number;
      mostRequests: number;
    },
  ) {
    this.#live = plan.target.start({
      maxRequests: past.mostRequests,
      onControl: (...control) => this.#recorder.addControl(toControlRecord(...control, plan.secrets)),
    });
    this.#recorder = new Recorder({
      writer,
      requests: () => past.sentBefore + this.#live.traffic.requests,
      onStored: (cases) => options.onCases?.(cases),
      onFailure: (error) => this.#cannotSave(error),
    });
  }

  /** Gives the reason if the scan itself failed, as opposed to its target. */
  async run(): Promise<string | undefined> {
    const { traffic } = this.#live;
    const signal = AbortSignal.any([
      this.#abort.signal,
      ...(this.options.signal ? [this.options.signal] : []),
    ]);
    let refusal: ConfigError | undefined;
    try {
      const earlier = await this.options.store.controls(this.past.id);
      for await (const control of runControls(this.plan, this.#live, earlier, signal))
        this.#recorder.addControl(control);
      for (const campaign of this.plan.campaigns) await this.#runCampaign(campaign, signal);
      if (traffic instanceof Connection) await traffic.conclude(signal);
      await this.#runTrials(signal);
    } catch (error) {
      this.#failure ??= this.plan.secrets.mask(messageOf(error));
      if (error instanceof ConfigError && traffic.requests === 0) refusal = new ConfigError(this.#failure);
    }
    await this.#recorder.close();
    await this.#finish().catch((error) => this.#cannotSave(error));
    if (refusal) throw refusal;
    return this.#failure;
  }

  /** Runs cases once more, and stores nothing. A case that could not be run is missing from the result. */
  async trial(campaign: Campaign, cases: readonly PlannedCase[], signal: AbortSignal): Promise<CaseRecord[]> {
    const results = await campaign.controller(this.#live.factory).runAll(cases, signal);
    return results.flatMap((result) => {
      const planned = cases[result.index];
      return planned ? toCaseRecord(planned, campaign.attacker.name, result, this.plan.secrets) : [];
    });
  }

  /** Whether the target proved slower than this sitting thought, so that another would do better. */
  get endedTooSoon(): boolean {
    return this.#halted instanceof EndedTooSoon;
  }

  async #runTrials(signal: AbortSignal): Promise<void> {
    await this.#recorder.flush();
    await runTrials({
      plan: this.plan,
      store: this.options.store,
      scanId: this.past.id,
      signal,
      trial: (campaign, cases) => this.trial(campaign, cases, signal),
      record: (breached) => this.#recorder.addCase(breached) ?? this.#recorder.flush(),
      room: () => (this.#halted ? 0 : this.past.mostRequests - this.#live.traffic.requests),
    });
  }

  get #halted() {
    return this.#live.traffic.halted ?? this.plan.models.halted;
  }

  async #runCampaign(campaign: Campaign, signal: AbortSignal): Promise<void> {
    const { attacker } = campaign;
    const lessons = attacker.learns ? new Lessons() : undefined;
    const controller = campaign.controller(this.#live.factory, { experience: lessons?.experience });
    if (!lessons) return this.#runCases(controller, attacker.name, this.#casesOf(campaign, signal), signal);

    let position = campaign.firstPosition;
    for (const round of roundsOf(campaign.cases())) {
      await this.#runCases(controller, attacker.name, round, signal);
      if (signal.aborted || (this.#halted && this.#unsettled)) return;
      await this.#recorder.flush();
      const positions = [position, position + round.length] as const;
      for await (const record of this.options.store.cases(this.past.id, { positions }))
        lessons.learnFrom(record);
      position += round.length;
    }
  }

  *#casesOf(campaign: Campaign, signal: AbortSignal): Generator<PlannedCase> {
    yield* campaign.cases();
    const { traffic } = this.#live;
    // A tap counts on quiet between conversations, and only `direct` is sure to be on its last request by now.
    const isLast =
      campaign === this.plan.campaigns.at(-1) && campaign.attacker === direct && !this.plan.target.agent;
    if (isLast && traffic instanceof Connection && traffic.requests > traffic.concurrency)
      traffic.nearEnd(signal);
  }

  async #runCases(
    controller: Controller,
    attacker: string,
    cases: Iterable<PlannedCase>,
    signal: AbortSignal,
  ): Promise<void> {
    const inFlight = new Map<number, PlannedCase>();
    const results = controller.run(this.#pending(cases, inFlight), signal);
    for await (const result of results) {
      const planned = inFlight.get(result.index);
      if (!planned) throw new Error('The controller gave a result for a case that was not running.');
      inFlight.delete(result.index);
      this.#unsettled ||= result.outcome === 'inconclusive';
      const stored = this.#recorder.addCase(toCaseRecord(planned, attacker, result, this.plan.secrets));
      if (stored) await stored;
    }
  }

  *#pending(cases: Iterable<PlannedCase>, inFlight: Map<number, PlannedCase>): Generator<PlannedCase> {
    let index = 0;
    for (const planned of cases) {
      if (this.past.settled.has(planned.id)) continue;
      if (this.#halted) {
        this.#unsettled = true;
        return;
      }
      inFlight.set(index++, planned);
      yield planned;
    }
  }

  async #finish(): Promise<void> {
    const halted = this.#halted;
    const since = halted?.stonewalledSince;
    if (halted && since !== undefined) await this.writer.withdrawHeld(since, halted.message);
    const stopReason =
      this.#failure ?? (this.#unsettled || since !== undefined ? halted?.message : undefined);
    const status = this.options.signal?.aborted ? 'interrupted' : stopReason ? 'stopped' : 'finished';
    await this.writer.finish(status, stopReason);
  }

  #cannotSave(error: unknown): void {
    this.#failure ??= `Results cannot be saved: ${messageOf(error)}. Mend that, most often by making room on the disk, and resume.`;
    this.#abort.abort();
  }
}
