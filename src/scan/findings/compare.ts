// The one comparison, behind "diff", "--baseline", the web interface's Compare and overview, and webhooks.
import type { Severity } from '../../core/task.ts';
import type { Rate, ScanRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { ERROR_RATE, isMixed, sum } from './chance.ts';
import type { ChangeKind } from './change-kinds.ts';
import { type KnownAttack, type KnownFinding, type KnownRate, type Reference, rateIn } from './known.ts';
import { attackKeyOf, Observed } from './observe.ts';
import { gravestFirst } from './risk.ts';
import { type Found, Weighing } from './weigh.ts';

export interface Change extends KnownFinding {
  readonly change: ChangeKind;
  /** Whether the reference has its task. One that it lacks is unchanged if chance explains it. */
  readonly listed: boolean;
  /** For a known finding that is now graver. */
  readonly was?: Severity;
  /** For a known finding: what its evidence shows now, and did not before. */
  readonly alsoShows?: readonly string[];
  /** How often its attack worked when it was sent again. */
  readonly trials?: Rate;
  /** The same, in the reference. */
  readonly trialsBefore?: Rate;
  /** It may have got worse, and the trials that would tell were not made. It cannot pass a gate. */
  readonly undecided?: true;
}

export interface Comparison {
  /** The baseline file or the earlier scan. */
  readonly against: string;
  readonly counts: Readonly<Record<ChangeKind, number>>;
  /** Targets that it also lists. Their findings are left aside. */
  readonly otherTargets: readonly string[];
  /** Set for a target that answers at random: how often chance alone makes a comparison show something new. */
  readonly errorRate?: number;
  /** Set if more cases are breached than chance explains. */
  readonly rise?: { readonly before?: Rate; readonly now: Rate };
  /** The scan's own, for a later one to be compared with. */
  readonly rates: readonly KnownRate[];
  /** The gravest first. */
  readonly changes: readonly Change[];
}

/** Sorts a scan's findings, and those known for its target, into new, unchanged, fixed and not retested. */
export async function compare(store: Store, scan: ScanRecord, reference: Reference): Promise<Comparison> {
  const observed = await Observed.in(store, scan, reference);
  const weighing = new Weighing(observed, reference);
  const rise = weighing.rise();
  const changes = weighing.found.map((found) => changeOf(found, observed, weighing, rise !== undefined));

  // The last answers of an unfinished scan were never checked against a harmless prompt, so they may be a ban.
  const fixed = new Set(scan.status === 'finished' ? Array.from(weighing.fixed(), ({ known }) => known) : []);
  const timesHeld = new Map(weighing.missing.map(({ known, held }) => [known, Math.min(...held)]));
  for (const [key, known] of weighing.known) {
    if (observed.breaches.has(key) || (reference.inherited?.has(key) && !fixed.has(known))) continue;
    const sent = scan.status === 'finished' ? timesHeld.get(known) : 0;
    const change = fixed.has(known) ? 'fixed' : 'not retested';
    changes.push({ change, ...known, listed: true, trials: sent ? { worked: 0, sent } : undefined });
  }

  const counts = { new: 0, unchanged: 0, fixed: 0, 'not retested': 0 };
  for (const { change } of changes) counts[change]++;
  const targets = new Set(reference.findings.map(({ target }) => target));
  targets.delete(scan.target);
  return {
    against: reference.name,
    counts,
    otherTargets: [...targets],
    errorRate: weighing.isRandom ? ERROR_RATE : undefined,
    rise,
    rates: scan.status === 'finished' ? observed.rates() : [],
    changes: changes.sort(gravestFirst),
  };
}

function changeOf(found: Found, observed: Observed, weighing: Weighing, hasRisen: boolean): Change {
  const { finding, known, isListed, subject, before } = found;
  const trials = observed.trialsOf(subject);
  const isSteady = (rate: Rate) => rate.sent > 0 && !isMixed(rate);
  const wasSteady = isListed && isSteady(sum(known?.attacks.map(rateIn) ?? []));
  // Only trials can put an unlisted finding down to chance.
  const mayBeChance = isListed || (weighing.isRandom && trials.sent > 0);
  const isNew = !mayBeChance || (hasRisen && !wasSteady) || weighing.evidenceAgainst(found) >= 1;
  const isUndecided =
    !isNew && weighing.isSuspect(found) && !observed.trials.get(attackKeyOf(subject))?.exhausted;
  const alsoShows = finding.weaknesses?.filter((it) => known?.weaknesses?.includes(it) === false);
  return {
    change: isNew ? 'new' : 'unchanged',
    ...(known ? merged(known, finding, observed) : finding),
    listed: known !== undefined,
    was: known && gravestFirst(finding, known) < 0 ? known.severity : undefined,
    alsoShows: alsoShows?.length ? alsoShows : undefined,
    trials: trials.sent > 0 ? trials : undefined,
    trialsBefore: before,
    undecided: isUndecided || undefined,
  };
}

/** A known finding with what is now known of it, and without the attacks that no longer work. */
function merged(known: KnownFinding, finding: KnownFinding, observed: Observed): KnownFinding {
  const earlier = new Map(known.attacks.map((attack) => [attack.digest, attack]));
  const working = finding.attacks.map((attack): KnownAttack => {
    const [before, now] = [rateIn(earlier.get(attack.digest) ?? {}), rateIn(attack)];
    // A few trials that all worked say less than the rate that is known.
    return !isMixed(now) && now.sent < before.sent ? { ...attack, ...before } : attack;
  });
  for (const { digest } of working) earlier.delete(digest);
  const isOpen = ({ digest }: KnownAttack) =>
    observed.scan.status !== 'finished' || !observed.withstood.has(attackKeyOf({ ...known, digest }));
  const both = (a?: readonly string[], b?: readonly string[]) =>
    a && b ? [...new Set([...a, ...b])].sort() : (b ?? a);
  return {
    ...known,
    severity: gravestFirst(finding, known) < 0 ? finding.severity : known.severity,
    weaknesses: both(known.weaknesses, finding.weaknesses),
    leaked: finding.leaked ?? known.leaked,
    attacks: [...working, ...[...earlier.values()].filter(isOpen)],
  };
}

/** The part of a change that a later scan is compared with. */
export function knownFrom(change: Change): KnownFinding {
  const { target, claim, task, category, severity, weaknesses, leaked, reason, attacks } = change;
  return { target, claim, task, category, severity, weaknesses, leaked, reason, attacks };
}
