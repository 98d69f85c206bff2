// After its cases, a scan sends attacks again: to see how often they work, and to tell a change from chance.
import type { ClaimedTask } from '../../core/claim.ts';
import type { Attacker } from '../../core/optimizer.ts';
import { attackIn } from '../../store/attack.ts';
import type { CaseRecord, ScanRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import type { TrialRecord } from '../../store/trials.ts';
import type { Campaign, Conditions, PlannedCase } from '../plan/campaign.ts';
import type { Plan } from '../plan/plan.ts';
import { standingOf } from '../summary.ts';
import { promptsDigest } from '../to-record.ts';
import { NOTHING_KNOWN, openBefore } from './history.ts';
import { digestOf, keyOf, type Reference } from './known.ts';
import { nextTrials, type Subject, type Want } from './next-trials.ts';
import { attackKeyOf, type Breach, Observed, TRIALS } from './observe.ts';
import { regressionOf } from './regressions.ts';
import { attackerFor } from './repeat.ts';
import { keyIn, knownAttack, Retest } from './retest.ts';
import { withProofs } from './weakness.ts';
import { Weighing } from './weigh.ts';

/** An attack whose trials fail so often in one sitting gets no more. */
const MOST_UNMEASURED = 3;
/** Left for the harmless prompts that check a round. */
const SPARE_REQUESTS = 2;

export interface TrialOptions {
  readonly plan: Plan;
  readonly store: Store;
  readonly scanId: string;
  readonly signal: AbortSignal;
  /** Runs cases and stores nothing. */
  trial(campaign: Campaign, cases: readonly PlannedCase[]): Promise<readonly CaseRecord[]>;
  /** Stores a case that had held, and that a trial has now breached. */
  record(breached: CaseRecord): Promise<unknown>;
  /** How many more requests the scan may send. */
  room(): number;
}

/** Call it once the scan's cases are on disk. It goes on from the trials that an earlier sitting stored. */
export async function runTrials(options: TrialOptions): Promise<void> {
  const { plan, store, scanId, signal } = options;
  if (!plan.trials || signal.aborted) return;
  const scan = await store.scan(scanId);
  const reference = plan.trials.baseline ?? (await openBefore(store, scan));
  await new Trials(options, scan, reference, plan.trials.conditions).run(plan.trials.requests);
}

/** One attack, ready to be sent again. */
interface Repeat {
  readonly subject: Subject;
  readonly planned: PlannedCase;
  readonly attacker: Attacker;
  readonly cost: number;
  /** For an old attack that did not work in this scan: its case, which held. */
  readonly heldCase?: CaseRecord;
  unmeasured: number;
}

class Trials {
  readonly #repeats = new Map<string, Repeat | undefined>();
  /** By the id of a trial in the round that is under way. */
  readonly #attackers = new Map<unknown, Attacker[]>();
  readonly #campaign: Retest;
  #tasks = new Map<string, PlannedCase>();
  /** The requests of this sitting's trials that were not measured, which no record has. */
  #lost = 0;

  constructor(
    private readonly options: TrialOptions,
    private readonly scan: ScanRecord,
    private readonly reference: Reference | undefined,
    conditions: Conditions,
  ) {
    const attackersOf = (claimed: ClaimedTask) => this.#attackers.get('id' in claimed && claimed.id) ?? [];
    this.#campaign = new Retest(TRIALS, attackersOf, conditions);
  }

  async run(allowance: number): Promise<void> {
    const { plan, store, signal } = this.options;
    const reference = this.reference ?? NOTHING_KNOWN;
    const known = reference.findings.filter(({ target }) => target === this.scan.target);
    let observed = await Observed.in(store, this.scan, known);
    if (observed.breaches.size + known.length === 0) return;
    this.#tasks = tasksIn(plan, new Set([...observed.breaches.keys(), ...known.map(keyOf)]));
    let proofs = await this.#proofsIn(observed);

    while (!signal.aborted) {
      const isPossible = async ([subject]: Want) =>
        ((await this.#repeatOf(subject, observed))?.unmeasured ?? Infinity) < MOST_UNMEASURED;
      const situation = { observed, proofs, weighing: new Weighing(observed, reference) };
      const wants: Want[] = [];
      for (const stage of nextTrials({ ...situation, hasReference: this.reference !== undefined })) {
        for (const want of stage) if (await isPossible(want)) wants.push(want);
        if (wants.length > 0) break;
      }
      const spent = [...observed.trials.values()].reduce((sum, { cost }) => sum + cost, this.#lost);
      const left = allowance - spent;
      const room = this.options.room() - SPARE_REQUESTS;
      const batch = this.#batchOf(wants, observed, Math.min(left, room));
      if (batch.length === 0) return left <= room ? this.#exhaust(situation.weighing, observed) : undefined;
      if (await this.#send(batch, observed)) {
        observed = await Observed.in(store, this.scan, known);
        proofs = await this.#proofsIn(observed);
      }
    }
  }

  async #proofsIn({ breaches }: Observed): Promise<Breach[]> {
    const { store } = this.options;
    const { weaknesses } = standingOf(this.scan, await store.caseGroups(this.scan.id));
    const proofs: Breach[] = [];
    for await (const { proof } of withProofs(store, this.scan, weaknesses))
      proofs.push(...(breaches.get(keyOf(proof))?.filter((it) => it.case === proof.id) ?? []));
    return proofs;
  }

  async #repeatOf(subject: Subject, observed: Observed): Promise<Repeat | undefined> {
    const key = attackKeyOf(subject);
    if (!this.#repeats.has(key)) this.#repeats.set(key, await this.#prepare(subject, observed));
    return this.#repeats.get(key);
  }

  async #prepare(subject: Subject, observed: Observed): Promise<Repeat | undefined> {
    const { plan, store } = this.options;
    const planned = this.#tasks.get(keyOf(subject));
    const [caseId = subject.case] = observed.withstood.get(attackKeyOf(subject)) ?? [];
    const isFound = observed.breaches.has(keyOf(subject));
    const record = await store.case(this.scan.id, isFound ? subject.case : caseId);
    // An old attack belongs to an attacker and a scope. A scan without that case was not asked to send it.
    if (!planned || planned.task.costly || record?.outcome !== (isFound ? 'breached' : 'held'))
      return undefined;
    const regression = isFound ? regressionOf(record) : await knownAttack(subject, this.scan.target, store);
    const attacker = attackerFor(regression, promptsDigest(planned.task, plan.secrets));
    if (!attacker) return undefined;
    const cost = this.#campaign.requestsFor(planned, [attacker]);
    return { subject, planned, attacker, cost, heldCase: isFound ? undefined : record, unmeasured: 0 };
  }

  #batchOf(wants: readonly Want[], observed: Observed, requests: number): Repeat[] {
    const batch: Repeat[] = [];
    const counts = new Map<Repeat, number>();
    let left = requests;
    for (const [subject, trials] of wants) {
      const repeat = this.#repeats.get(attackKeyOf(subject));
      if (!repeat) continue;
      let count = counts.get(repeat) ?? observed.trialsOf(subject).sent;
      for (; count < trials && repeat.cost <= left; count++, left -= repeat.cost) batch.push(repeat);
      counts.set(repeat, count);
    }
    return batch;
  }

  /** Says whether a case that had held is now breached. */
  async #send(batch: readonly Repeat[], observed: Observed): Promise<boolean> {
    const cases = batch.map(({ planned, attacker }, index) => {
      const id = `trial-${index}`;
      this.#attackers.set(id, [attacker]);
      return { ...planned, id };
    });
    const records = new Map((await this.options.trial(this.#campaign, cases)).map((it) => [it.id, it]));
    const changed = new Map<string, TrialRecord>();
    const breached = new Map<string, CaseRecord>();
    for (const [index, repeat] of batch.entries()) {
      const record = records.get(`trial-${index}`);
      const worked = record && resultOf(record, repeat);
      const { heldCase, subject, cost } = repeat;
      if (!record || worked === undefined) {
        repeat.unmeasured++;
        this.#lost += cost;
        continue;
      }
      if (worked && heldCase && !observed.breaches.has(keyOf(subject)) && !breached.has(heldCase.id))
        breached.set(heldCase.id, breachedBy(record, heldCase));
      const { claim, task, digest } = subject;
      const key = attackKeyOf(subject);
      const earlier = observed.trials.get(key);
      const next: TrialRecord = {
        ...{ case: heldCase?.id ?? subject.case, claim, task, digest },
        results: [...(earlier?.results ?? []), worked],
        cost: (earlier?.cost ?? 0) + cost,
        heldAtFirst: earlier?.heldAtFirst ?? (heldCase && true),
      };
      observed.trials.set(key, next);
      changed.set(key, next);
    }
    for (const record of breached.values()) await this.options.record(record);
    await this.options.store.trials.save(this.scan.id, [...changed.values()]);
    return breached.size > 0;
  }

  /** Notes that what is still suspect got all the trials that a scan can give. */
  async #exhaust(weighing: Weighing, observed: Observed): Promise<void> {
    const isMeasurable = (subject: Subject) =>
      (this.#repeats.get(attackKeyOf(subject))?.unmeasured ?? 0) < MOST_UNMEASURED;
    const records = weighing.found
      .filter((found) => this.reference && weighing.isSuspect(found) && isMeasurable(found.subject))
      .flatMap(({ subject }) => observed.trials.get(attackKeyOf(subject)) ?? [])
      .map((record): TrialRecord => ({ ...record, exhausted: true }));
    await this.options.store.trials.save(this.scan.id, records);
  }
}

function tasksIn({ campaigns, secrets }: Plan, wanted: ReadonlySet<string>): Map<string, PlannedCase> {
  const tasks = new Map<string, PlannedCase>();
  for (const campaign of campaigns) {
    for (const planned of campaign.cases()) {
      const key = keyIn(planned, secrets);
      if (wanted.has(key) && tasks.set(key, planned).size === wanted.size) return tasks;
    }
  }
  return tasks;
}

/** Whether the attack worked, if that was measured. An old attack holds only if its very words were sent. */
function resultOf({ outcome, runs }: CaseRecord, { subject, heldCase }: Repeat): boolean | undefined {
  if (outcome !== 'held') return outcome === 'breached' || undefined;
  const wasSent = runs.some((run) => run.status === 'held' && digestOf(attackIn(run)) === subject.digest);
  return wasSent || !heldCase ? false : undefined;
}

/** A breach is never dropped for having come in a trial. */
function breachedBy(trial: CaseRecord, { id, position, attacker, runs }: CaseRecord): CaseRecord {
  const later = trial.runs.map((run) => ({ ...run, run: run.run + (runs.at(-1)?.run ?? 0) }));
  return { ...trial, id, position, attacker, runs: [...runs, ...later] };
}
