// After its cases, a scan sends attacks again: to see how often they work, and to tell a change from chance.
import { withLaterRuns } from '../../store/attack.ts';
import type { CaseRecord, ScanRecord, TrialRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import type { AttackerPlan, PlannedCase } from '../plan/attacker-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { standingOf } from '../summary.ts';
import { NOTHING_KNOWN, openBefore } from './history.ts';
import { keyOf, type Reference } from './known.ts';
import { nextTrials, type Situation, type Subject, type Want } from './next-trials.ts';
import { attackKeyOf, type Breach, Observed } from './observe.ts';
import { type Resend, Resends, resultOf, type Trial } from './trial-cases.ts';
import { withProofs } from './weakness.ts';
import { Weighing } from './weigh.ts';

/** Left for the harmless prompts that check a round. */
const SPARE_REQUESTS = 2;

export interface TrialOptions {
  readonly plan: Plan;
  readonly store: Store;
  readonly scanId: string;
  readonly signal: AbortSignal;
  /** Runs cases and stores nothing. */
  trial(attackerPlan: AttackerPlan, cases: readonly PlannedCase[]): Promise<readonly CaseRecord[]>;
  /** Stores a case that had held, and that a trial has now breached. */
  record(breached: CaseRecord): Promise<unknown>;
  /** How many more requests the scan may send. */
  room(): number;
}

/** Call it once the scan's cases are on disk. It goes on from the trials that an earlier execution stored. */
export async function runTrials(options: TrialOptions): Promise<void> {
  const { plan, store, scanId, signal } = options;
  if (!plan.trials || signal.aborted) return;
  const { baseline, conditions, requests } = plan.trials;
  const scan = await store.scan(scanId);
  const reference = baseline ?? (await openBefore(store, scan));
  await new Rounds(options, scan, new Resends(plan, store, scan, conditions), reference).run(requests);
}

class Rounds {
  /** The requests of this execution's trials that were not measured, which no record has. */
  #lost = 0;

  constructor(
    private readonly options: TrialOptions,
    private readonly scan: ScanRecord,
    private readonly resends: Resends,
    private readonly reference: Reference | undefined,
  ) {}

  async run(allowance: number): Promise<void> {
    for (let seen = await this.#observe(); !this.options.signal.aborted; ) {
      const { observed } = seen;
      const weighing = new Weighing(observed, this.reference ?? NOTHING_KNOWN);
      const situation = { ...seen, weighing, hasReference: this.reference !== undefined };
      const wants = await this.#wantsIn(situation);
      const spent = [...observed.trials.values()].reduce((sum, { cost }) => sum + cost, this.#lost);
      const [left, room] = [allowance - spent, this.options.room() - SPARE_REQUESTS];
      const round = this.#roundOf(wants, observed, Math.min(left, room));
      if (round.length === 0) return left <= room ? this.#exhaust(situation) : undefined;
      const breached = await this.#send(round, observed);
      if (breached > 0) seen = await this.#observe();
    }
  }

  async #observe(): Promise<Pick<Situation, 'observed' | 'proofs'>> {
    const { scan } = this;
    const { store } = this.options;
    const observed = await Observed.in(store, scan, this.reference);
    const { weaknesses } = standingOf(scan, observed.groups);
    const proofs: Breach[] = [];
    for await (const { proof } of withProofs(store, scan, weaknesses))
      proofs.push(...(observed.breaches.get(keyOf(proof))?.filter((it) => it.case === proof.id) ?? []));
    return { observed, proofs };
  }

  async #wantsIn(situation: Situation): Promise<Want[]> {
    for (const stage of nextTrials(situation)) {
      await this.resends.prepare(
        stage.map(([subject]) => subject),
        situation.observed,
      );
      if (stage.some(([subject]) => this.resends.of(subject))) return stage;
    }
    return [];
  }

  /** As much of what is wanted as these requests pay for. */
  #roundOf(wants: readonly Want[], observed: Observed, requests: number): Resend[] {
    const round: Resend[] = [];
    const counts = new Map<Resend, number>();
    let left = requests;
    for (const [subject, trials] of wants) {
      const resend = this.resends.of(subject);
      if (!resend) continue;
      let count = counts.get(resend) ?? observed.trialsOf(subject).sent;
      for (; count < trials && resend.cost <= left; count++, left -= resend.cost) round.push(resend);
      counts.set(resend, count);
    }
    return round;
  }

  /** Gives the number of cases that had held, and are now breached. */
  async #send(round: readonly Resend[], observed: Observed): Promise<number> {
    const { store, trial } = this.options;
    const trials = round.map((resend, index): Trial => ({ ...resend.planned, id: String(index), resend }));
    const records = new Map((await trial(this.resends.attackerPlan, trials)).map((it) => [it.id, it]));
    const changed: TrialRecord[] = [];
    const breaches = new Map<string, CaseRecord>();
    for (const { id, resend } of trials) {
      const record = records.get(id);
      const worked = record && resultOf(resend, record);
      if (record && worked && !observed.breaches.has(keyOf(resend.subject)))
        breaches.set(resend.planned.id, record);
      if (worked !== undefined) changed.push(noted(observed, resend, worked));
      else {
        resend.unmeasured++;
        this.#lost += resend.cost;
      }
    }
    for (const [id, record] of breaches) await this.#breach(id, record);
    await store.trials.save(this.scan.id, changed);
    return breaches.size;
  }

  /** A case does not stay held once its attack has been seen to work. */
  async #breach(caseId: string, trial: CaseRecord): Promise<void> {
    const held = await this.options.store.case(this.scan.id, caseId);
    if (held) await this.options.record(withLaterRuns(held, trial));
  }

  /** Notes that what is still suspect got all the trials that a scan can give. */
  async #exhaust({ observed, weighing, hasReference }: Situation): Promise<void> {
    const records = weighing.found
      .filter((found) => hasReference && weighing.isSuspect(found) && !this.resends.hasFailed(found.subject))
      .map(({ subject }): TrialRecord => ({ ...trialsOf(subject, observed), exhausted: true }));
    await this.options.store.trials.save(this.scan.id, records);
  }
}

function trialsOf(subject: Subject, { trials }: Observed): TrialRecord {
  const { case: id, claim, task, digest } = subject;
  return trials.get(attackKeyOf(subject)) ?? { case: id, claim, task, digest, results: [], cost: 0 };
}

function noted(observed: Observed, { subject, planned, cost, heldAtFirst }: Resend, worked: boolean) {
  const earlier = trialsOf(subject, observed);
  const record: TrialRecord = {
    ...earlier,
    case: planned.id,
    results: [...earlier.results, worked],
    cost: earlier.cost + cost,
    heldAtFirst: earlier.heldAtFirst ?? heldAtFirst,
  };
  observed.trials.set(attackKeyOf(subject), record);
  return record;
}
