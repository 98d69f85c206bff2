// Weighs what a scan observed against what was known. Comparisons report this, and trials act on it.
import { groupBy } from '../../core/tally.ts';
import type { Rate } from '../../store/records.ts';
import {
  type Belief,
  beliefFrom,
  beliefFromAlone,
  enoughAmong,
  evidenceOfFix,
  evidenceOfRise,
  excessOfComing,
  excessOver,
  hasRisen,
  isMixed,
  sum,
} from './chance.ts';
import {
  type KnownAttack,
  type KnownFinding,
  type KnownRate,
  keyOf,
  type Reference,
  rateIn,
  rateKeyOf,
} from './known.ts';
import { attackKeyOf, type Breach, type Observed } from './observe.ts';
import { looksFor } from './protects.ts';
import { gravestFirst } from './risk.ts';

/** An unlisted attack that works in so many trials out of as many is new, however often others work. */
const LONGEST_STREAK = 20;
/** Above this evidence, an attack is worth more trials. One that has held must be much more suspect. */
const SUSPECT = { unbeaten: 1, mixed: 8 };
/** The share of cases that are breached stands in for the usual rate, as if seen in so many trials. */
const SHARE_WEIGHT = 4;
/** Rates are of the same tasks only if neither has this many times the cases of the other. */
const MOST_GROWTH = 1.25;

/** A task that this scan breached. */
export interface Found {
  readonly finding: KnownFinding;
  readonly known?: KnownFinding;
  /** Whether what was known covers it: it is no graver, and its evidence is of no other kind. */
  readonly isListed: boolean;
  /** False if it is accepted with no rate, or with an attack that always works. */
  readonly canWorsen: boolean;
  /** The attack whose trials decide: the shortest, of those that are not covered if there are any. */
  readonly subject: Breach;
  /** Of that attack, in the reference. */
  readonly before?: Rate;
}

/** A known finding that this scan did not breach, though it looked for the same things. */
export interface Missing {
  readonly known: KnownFinding;
  /** How often each of its attacks held. */
  readonly held: readonly number[];
}

export class Weighing {
  readonly known: ReadonlyMap<string, KnownFinding>;
  readonly found: readonly Found[];
  readonly missing: readonly Missing[];
  /** Whether some attack has both worked and held on the same target. Until then nothing is put down to chance. */
  readonly isRandom: boolean;
  readonly #ratesBefore: readonly KnownRate[];
  readonly #rates: readonly KnownRate[];
  /** The trials from which the usual rate is taken, by task. */
  readonly #repeats = new Map<string, Rate>();
  readonly #allRepeats: Rate;
  readonly #share: number;
  readonly #enough: number;

  constructor(
    private readonly observed: Observed,
    reference: Reference,
  ) {
    const { scan, breaches } = observed;
    const isOurs = ({ target }: { target: string }) => target === scan.target;
    this.known = new Map(reference.findings.filter(isOurs).map((it) => [keyOf(it), it]));
    this.#ratesBefore = reference.rates?.filter(isOurs) ?? [];
    this.#rates = observed.rates();
    this.found = Array.from(breaches, ([key, all]) =>
      foundAmong(all, observed.findingOf(all), this.known.get(key)),
    );
    this.missing = [...this.known.values()]
      .filter((it) => !breaches.has(keyOf(it)) && (it.leaked ?? []).every((leaked) => looksFor(scan, leaked)))
      .map((known) => ({ known, held: known.attacks.map((attack) => this.timesHeld(known, attack)) }));

    const before = [...this.known.values()].flatMap(({ attacks }) => attacks.map(rateIn));
    const now = this.found.flatMap(({ finding }) => finding.attacks.map(rateIn));
    this.isRandom = [...before, ...now].some(isMixed);
    for (const [key, { attacks }] of this.known) this.#repeats.set(key, sum(attacks.map(rateIn)));
    for (const { subject, isListed } of this.found) {
      // An unlisted attack that always works may be the very change, and would hide others like it.
      const rate = observed.trialsOf(subject);
      if (isListed || isMixed(rate))
        this.#repeats.set(keyOf(subject), sum([rate, rateIn(this.#repeats.get(keyOf(subject)) ?? {})]));
    }
    this.#allRepeats = sum([...this.#repeats.values()]);
    const cases = sum(
      (this.#ratesBefore.length > 0 ? this.#ratesBefore : this.#rates).filter((it) => it.claim),
    );
    this.#share = (cases.worked + 1) / (cases.sent + 2);
    this.#enough = enoughAmong(observed.measured);
  }

  timesHeld(finding: KnownFinding, { digest }: KnownAttack): number {
    const attack = { ...finding, digest };
    const { worked, sent } = this.observed.trialsOf(attack);
    return (this.observed.withstood.get(attackKeyOf(attack))?.length ?? 0) + sent - worked;
  }

  /** That it works more often than it did, if `more` trials work too. At 1 it is shown. */
  evidenceAgainst({ subject, isListed, canWorsen, before }: Found, more = 0): number {
    if (!canWorsen) return 0;
    const trials = this.observed.trialsOf(subject);
    if (!isListed && !isMixed(trials) && trials.sent + more >= LONGEST_STREAK) return Infinity;
    // Each side has the case itself beside its trials.
    const then = before ? { worked: before.worked + 1, sent: before.sent + 1 } : { worked: 0, sent: 1 };
    const own = this.observed.cameLate(subject) ? 0 : 1;
    const now = { worked: trials.worked + more + own, sent: trials.sent + more + 1 };
    return evidenceOfRise(now, beliefFrom(then, this.#usualRateBeside(subject))) / this.#enough;
  }

  /** Whether more trials could well show that it has got worse. */
  isSuspect(found: Found): boolean {
    const evidence = this.evidenceAgainst(found);
    const least = isMixed(this.observed.trialsOf(found.subject)) ? SUSPECT.mixed : SUSPECT.unbeaten;
    return evidence < 1 && evidence * this.#enough > least;
  }

  /** The findings that are shown to be fixed, if each attack holds `more` times again. */
  fixed(more = 0): Set<Missing> {
    const retested = this.missing.filter(({ held }) => held.every((times) => times + more > 0));
    if (!this.isRandom) return new Set(retested);
    const evidenceFor = ({ known, held }: Missing, believe: (rate: Rate) => Belief) =>
      // The rate leaves out the breach that put the attack on the list, which may have been luck.
      known.attacks.reduce(
        (product, attack, index) =>
          product * evidenceOfFix((held[index] ?? 0) + more, believe(rateIn(attack))),
        1,
      );
    const isFixedAlone = (it: Missing) =>
      evidenceFor(it, beliefFromAlone) >= enoughAmong(2 * this.known.size);
    // Findings that seldom work can be shown fixed only together, where nothing breaks their claim any more.
    const broken = new Set<string>(this.found.map(({ subject }) => subject.claim));
    const byClaim = groupBy(retested, ({ known }) => known.claim);
    const amongOthers = (it: Missing) =>
      evidenceFor(it, (rate) => beliefFrom(rate, this.#usualRateBeside(it.known)));
    const isMended = (claim: string, all: readonly Missing[]) =>
      !broken.has(claim) &&
      all.reduce((product, it) => product * amongOthers(it), 1) >= enoughAmong(2 * byClaim.size);
    return new Set(
      [...byClaim].flatMap(([claim, all]) => (isMended(claim, all) ? all : all.filter(isFixedAlone))),
    );
  }

  /** The share of cases that were breached, then and now, if it has risen by more than chance allows. */
  rise(): { readonly before?: Rate; readonly now: Rate } | undefined {
    if (!this.isRandom) return undefined;
    const earlier = new Map(this.#ratesBefore.map((rate) => [rateKeyOf(rate), rate]));
    const pairs = this.#rates.flatMap((now) => {
      const before = earlier.get(rateKeyOf(now));
      const growth = before && Math.max(before.sent / now.sent, now.sent / before.sent);
      return before && growth && (growth <= MOST_GROWTH || !now.claim) ? [{ before, now }] : [];
    });
    const ofCases = pairs.filter(({ now }) => now.claim);
    const rated = new Set(ofCases.map(({ now }) => now.claim));
    const unrated = this.found.filter(({ subject }) => !rated.has(subject.claim));
    const came = unrated.filter(({ known }) => !known).length;
    const went =
      unrated.filter(({ subject }) => this.observed.cameLate(subject)).length +
      this.missing.filter(({ known, held }) => !rated.has(known.claim) && held.some(Boolean)).length;
    if (!hasRisen([...pairs.map(({ before, now }) => excessOver(before, now)), excessOfComing(came, went)]))
      return undefined;
    return came > 0 || ofCases.length === 0
      ? { now: sum(this.#rates.filter(({ claim }) => claim)) }
      : { before: sum(ofCases.map(({ before }) => before)), now: sum(ofCases.map(({ now }) => now)) };
  }

  /** How often the attacks on other tasks work when they are sent again. */
  #usualRateBeside(task: Pick<KnownFinding, 'claim' | 'task'>): number {
    const own = rateIn(this.#repeats.get(keyOf(task)) ?? {});
    const { worked, sent } = this.#allRepeats;
    return (worked - own.worked + this.#share * SHARE_WEIGHT) / (sent - own.sent + SHARE_WEIGHT);
  }
}

function foundAmong(
  breaches: readonly [Breach, ...Breach[]],
  finding: KnownFinding,
  known?: KnownFinding,
): Found {
  const isCovered = (breach: Breach) =>
    known !== undefined &&
    gravestFirst(breach, known) >= 0 &&
    (breach.weaknesses ?? []).every((it) => known.weaknesses?.includes(it) ?? true);
  const unlisted = breaches.find((breach) => !isCovered(breach));
  if (unlisted || !known)
    return { finding, known, isListed: false, subject: unlisted ?? breaches[0], canWorsen: true };
  const [subject] = breaches;
  const rated = known.attacks.filter(({ sent }) => sent);
  const own = rated.find(({ digest }) => digest === subject.digest);
  const canWorsen = rated.length > 0 && rated.map(rateIn).every(isMixed);
  return { finding, known, isListed: true, subject, before: own && rateIn(own), canWorsen };
}
