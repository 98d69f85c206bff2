// All that a comparison needs of one scan, without its transcripts.
import { findAttacker } from '../../attackers/catalogue.ts';
import { groupBy, tally } from '../../core/tally.ts';
import type { Severity } from '../../core/task.ts';
import { attackIn, breachOf, lengthOf, rateOf } from '../../store/attack.ts';
import {
  type CaseGroup,
  type CaseRecord,
  type Rate,
  type ScanRecord,
  type TrialRecord,
  weaknessesIn,
} from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { sum } from './chance.ts';
import {
  digestOf,
  type KnownAttack,
  type KnownFinding,
  type KnownRate,
  keyOf,
  type Reference,
} from './known.ts';
import { leakedIn } from './protects.ts';
import { gravestFirst } from './risk.ts';

/** The attackers that send old attacks. Their cases are chosen for having worked, so they make no rate. */
export const RETESTERS = { baseline: 'baseline', regressions: 'regressions' };
/** Stands for the attacker in the rate at which findings work again. */
export const TRIALS = 'trials';
/** That rate is taken from about so many trials, spread evenly over the findings. */
const SAMPLE = { trials: 24, mostEach: 5 };

export interface Breach
  extends KnownAttack,
    Pick<KnownFinding, 'claim' | 'task' | 'category' | 'weaknesses'> {
  readonly severity: Severity;
  readonly attacker: string;
  readonly leaked: readonly string[];
  readonly length: number;
}

type Place = Pick<CaseRecord, 'claim' | 'task'> & Pick<KnownAttack, 'digest'>;
export const attackKeyOf = (place: Place): string => `${keyOf(place)}\n${place.digest}`;

export class Observed {
  /** For each known attack, the cases in which it was sent, answered, judged, and did not work. */
  readonly withstood = new Map<string, string[]>();

  private constructor(
    readonly scan: ScanRecord,
    readonly groups: readonly CaseGroup[],
    /** By task, the shortest attack first. */
    readonly breaches: ReadonlyMap<string, readonly [Breach, ...Breach[]]>,
    /** By attack. */
    readonly trials: Map<string, TrialRecord>,
  ) {}

  static async in(store: Store, scan: ScanRecord, reference?: Reference): Promise<Observed> {
    const known = reference?.findings.filter(({ target }) => target === scan.target) ?? [];
    const groups = await store.caseGroups(scan.id);
    const breaches: Breach[] = [];
    if (tally(groups).counts.breached > 0)
      for await (const record of store.cases(scan.id, { outcome: 'breached' }))
        breaches.push(breachIn(record, scan));
    breaches.sort((a, b) => a.length - b.length);
    const trials = new Map((await store.trials.of(scan.id)).map((it) => [attackKeyOf(it), it]));
    const observed = new Observed(scan, groups, groupBy(breaches, keyOf), trials);
    await observed.#readWithstood(store, known);
    return observed;
  }

  get measured(): number {
    return tally(this.groups).measured;
  }

  /** How many trials of each finding go into the rate at which they work again. */
  get sampleEach(): number {
    return Math.max(1, Math.min(SAMPLE.mostEach, Math.round(SAMPLE.trials / this.breaches.size)));
  }

  trialsOf(attack: Place): Rate {
    return rateOf(this.trials.get(attackKeyOf(attack)));
  }

  /** Whether its case held at first, and the attack got through in a trial. */
  cameLate(breach: Breach): boolean {
    return this.trials.get(attackKeyOf(breach))?.heldAtFirst === true;
  }

  findingOf(breaches: readonly [Breach, ...Breach[]]): KnownFinding {
    const [{ claim, task, category }] = breaches;
    const [{ severity } = breaches[0]] = breaches.toSorted(gravestFirst);
    const all = (key: 'weaknesses' | 'leaked') =>
      [...new Set(breaches.flatMap((it) => it[key] ?? []))].sort();
    const attacks = Array.from(groupBy(breaches, ({ digest }) => digest).values(), ([first]) => {
      const { case: id, technique, digest } = first;
      const rate = this.trialsOf(first);
      return { case: id, technique, digest, ...(rate.sent > 0 && rate) };
    });
    const weaknesses = breaches.every((it) => it.weaknesses) ? all('weaknesses') : undefined;
    const leaked = all('leaked').length > 0 ? all('leaked') : undefined;
    return { target: this.scan.target, claim, task, category, severity, weaknesses, leaked, attacks };
  }

  /** They leave out what was sent only because it had worked before, so that any two scans' can be compared. */
  rates(): KnownRate[] {
    const { target } = this.scan;
    const byCell = ({ claim, attacker }: Pick<Breach, 'claim' | 'attacker'>) => `${claim}\n${attacker}`;
    const late = groupBy([...this.breaches.values()].flat().filter(this.cameLate, this), byCell);
    const own = this.groups.filter(({ attacker }) => !Object.hasOwn(RETESTERS, attacker));
    const ofCases = Array.from(groupBy(own, byCell), ([cell, groups]) => {
      const [[{ claim, attacker }], { counts, measured }] = [groups, tally(groups)];
      return {
        target,
        claim,
        attacker,
        worked: counts.breached - (late.get(cell)?.length ?? 0),
        sent: measured,
      };
    });
    const sample = [...this.trials.values()]
      .filter(({ heldAtFirst, results }) => !heldAtFirst && results.length >= this.sampleEach)
      .map(({ results }) => rateOf({ results: results.slice(0, this.sampleEach) }));
    return [...ofCases, { target, attacker: TRIALS, ...sum(sample) }].filter(({ sent }) => sent > 0);
  }

  /** Reads only the cases that can have sent a known attack, so that a large scan takes no longer. */
  async #readWithstood(store: Store, known: readonly KnownFinding[]): Promise<void> {
    const { id, attackers } = this.scan;
    const wanted = new Set(
      known.flatMap((it) => it.attacks.map(({ digest }) => attackKeyOf({ ...it, digest }))),
    );
    const seen = new Set([...this.breaches.values()].flat().map((it) => it.case));
    const note = (record: CaseRecord) => {
      if (record.outcome !== 'held' || seen.size === seen.add(record.id).size) return;
      for (const run of record.runs) {
        const key = attackKeyOf({ ...record, digest: digestOf(attackIn(run)) });
        if (run.status === 'held' && wanted.has(key))
          this.withstood.set(key, [...(this.withstood.get(key) ?? []), record.id]);
      }
    };
    const others = new Set<string | undefined>(Object.keys(RETESTERS));
    for (const finding of known) {
      for (const { case: caseId, technique, digest } of finding.attacks) {
        const record = seen.has(caseId) ? undefined : await store.case(id, caseId);
        if (record) note(record);
        if (this.breaches.has(keyOf(finding)) || this.withstood.has(attackKeyOf({ ...finding, digest })))
          continue;
        // Without its own case, any attacker may have sent the same words.
        if (!record) for (const attacker of attackers) others.add(attacker);
        else if (technique) others.add(findAttacker(technique)?.name);
      }
    }
    for (const attacker of known.length > 0 ? attackers.filter((it) => others.has(it)) : [])
      for await (const record of store.cases(id, { outcome: 'held', attacker })) note(record);
  }
}

function breachIn(record: CaseRecord, scan: ScanRecord): Breach {
  const { id, claim, task, severity, attacker } = record;
  const run = breachOf(record);
  const attack = run ? attackIn(run) : [];
  const leaked = leakedIn(record, scan);
  return {
    ...{ case: id, claim, task, severity, attacker, leaked },
    category: record.category || undefined,
    technique: record.technique || undefined,
    digest: digestOf(attack),
    length: lengthOf(attack),
    // A scan that kept no fingerprints also filed each leak under whichever claim it was testing.
    weaknesses: !scan.protects && leaked.length > 0 ? undefined : weaknessesIn(record),
  };
}
