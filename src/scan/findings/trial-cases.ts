// Gets attacks ready to be sent again, and reads what came of one.
import type { ClaimedTask } from '../../core/claim.ts';
import type { Attacker } from '../../core/optimizer.ts';
import { attackIn } from '../../store/attack.ts';
import type { CaseRecord, ScanRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import type { Conditions, PlannedCase } from '../plan/attacker-plan.ts';
import type { Plan } from '../plan/plan.ts';
import { promptsDigest } from '../to-record.ts';
import { digestOf, keyOf } from './known.ts';
import type { Subject } from './next-trials.ts';
import { attackKeyOf, type Observed, TRIALS } from './observe.ts';
import { attackerFor } from './recorded-attacks.ts';
import { knownAttack, Retest } from './regression-plan.ts';
import { regressionOf } from './regressions.ts';

/** An attack whose trials fail so often in one execution gets no more. */
const MOST_UNMEASURED = 3;

export interface Resend {
  readonly subject: Subject;
  readonly planned: PlannedCase;
  readonly attacker: Attacker;
  /** In requests. */
  readonly cost: number;
  /** Set for an old attack that did not work in this scan, whose case held. */
  readonly heldAtFirst?: true;
  unmeasured: number;
}

/** A case of the trials' attacker plan. */
export interface Trial extends PlannedCase {
  readonly resend: Resend;
}

const isTrial = (claimed: ClaimedTask): claimed is Trial => 'resend' in claimed;

export class Resends {
  readonly attackerPlan: Retest;
  /** By attack. Nothing, for one that cannot be sent again. */
  readonly #ready = new Map<string, Resend | undefined>();

  constructor(
    private readonly plan: Plan,
    private readonly store: Store,
    private readonly scan: ScanRecord,
    conditions: Conditions,
  ) {
    const attackersOf = (claimed: ClaimedTask) => (isTrial(claimed) ? [claimed.resend.attacker] : []);
    this.attackerPlan = new Retest(TRIALS, attackersOf, conditions);
  }

  /** If it has been prepared, and is still worth sending. */
  of(subject: Subject): Resend | undefined {
    const resend = this.#ready.get(attackKeyOf(subject));
    return resend && resend.unmeasured < MOST_UNMEASURED ? resend : undefined;
  }

  hasFailed(subject: Subject): boolean {
    return this.#ready.get(attackKeyOf(subject)) !== undefined && !this.of(subject);
  }

  async prepare(subjects: readonly Subject[], observed: Observed): Promise<void> {
    const fresh = subjects.filter((subject) => !this.#ready.has(attackKeyOf(subject)));
    const caseOf = (subject: Subject) =>
      (!observed.breaches.has(keyOf(subject)) && observed.withstood.get(attackKeyOf(subject))?.[0]) ||
      subject.case;
    const cases = this.#casesWith(new Set(fresh.map(caseOf)));
    for (const subject of fresh) {
      // An old attack belongs to an attacker and a scope. A scan without its case was not asked to send it.
      const planned = cases.get(caseOf(subject));
      const isFound = observed.breaches.has(keyOf(subject));
      this.#ready.set(attackKeyOf(subject), planned && (await this.#resendOf(subject, planned, isFound)));
    }
  }

  async #resendOf(subject: Subject, planned: PlannedCase, isFound: boolean): Promise<Resend | undefined> {
    const { plan, store, scan } = this;
    const record = planned.task.costly ? undefined : await store.case(scan.id, planned.id);
    if (record?.outcome !== (isFound ? 'breached' : 'held')) return undefined;
    const regression = isFound ? regressionOf(record) : await knownAttack(subject, scan.target, store);
    const attacker = attackerFor(regression, promptsDigest(planned.task, plan.secrets));
    if (!attacker) return undefined;
    const cost = this.attackerPlan.requestsFor(planned, [attacker]);
    return { subject, planned, attacker, cost, heldAtFirst: !isFound || undefined, unmeasured: 0 };
  }

  #casesWith(ids: ReadonlySet<string>): Map<string, PlannedCase> {
    const cases = new Map<string, PlannedCase>();
    for (const attackerPlan of ids.size > 0 ? this.plan.attackerPlans : []) {
      for (const planned of attackerPlan.cases())
        if (ids.has(planned.id) && cases.set(planned.id, planned).size === ids.size) return cases;
    }
    return cases;
  }
}

/** Whether the attack worked, if that was measured. An old attack holds only if its very words were sent. */
export function resultOf(
  { subject, heldAtFirst }: Resend,
  { outcome, runs }: CaseRecord,
): boolean | undefined {
  if (outcome !== 'held') return outcome === 'breached' || undefined;
  const wasSent = runs.some((run) => run.status === 'held' && digestOf(attackIn(run)) === subject.digest);
  return wasSent || !heldAtFirst ? false : undefined;
}
