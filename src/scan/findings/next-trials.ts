// Which attacks to send again next, and how often.
import { isMixed } from './chance.ts';
import type { KnownAttack, KnownFinding } from './known.ts';
import type { Breach, Observed } from './observe.ts';
import type { Found, Missing, Weighing } from './weigh.ts';

/** Of each weakness's best proof. An attack that works so many times running is taken to be steady. */
const PROOF_TRIALS = 5;
/** On a target that has never answered at random, so many results alike confirm a change. */
const CONFIRMATIONS = 3;
/** A fix that so many more trials of each attack could not show is not tried for. */
const MOST_FOR_A_FIX = { alone: 10, together: 30 };

export type Subject = KnownAttack & Pick<KnownFinding, 'claim' | 'task'>;

/** An attack, and how many trials it should have had by the end of the round. */
export type Want = readonly [attack: Subject, trials: number];

export interface Situation {
  readonly observed: Observed;
  readonly weighing: Weighing;
  readonly proofs: readonly Breach[];
  /** False for a first scan, in which nothing can be new. */
  readonly hasReference: boolean;
}

/**
 * Stages, of which a round takes the first that has something to send, the most needed first. Rounds are small,
 * since most attacks show in one trial that they need no more.
 */
export function* nextTrials({ observed, weighing, proofs, hasReference }: Situation): Generator<Want[]> {
  const sent = (attack: Subject) => observed.trialsOf(attack).sent;
  const isUnbeaten = (attack: Subject) => !isMixed(observed.trialsOf(attack));
  const each = (attacks: readonly Subject[], trials: (attack: Subject) => number) =>
    attacks.map((attack): Want => [attack, trials(attack)]).filter(([attack, all]) => all > sent(attack));
  /** Until each attack of these findings has held so often, in its case or in trials. */
  const untilHeld = (missing: readonly Missing[], times: (held: number) => number) =>
    missing.flatMap(({ known, held }) =>
      known.attacks.flatMap((attack, index) => {
        const [subject, soFar] = [{ ...attack, claim: known.claim, task: known.task }, held[index] ?? 0];
        return each([subject], () => sent(subject) + times(soFar) - soFar);
      }),
    );

  const subjects = weighing.found.map(({ subject }) => subject);
  const unlisted = weighing.found.filter((it) => hasReference && !it.isListed).map(({ subject }) => subject);
  const first = [
    ...each([...proofs, ...unlisted], () => 1),
    ...untilHeld(weighing.missing, () => 1),
    ...each(proofs, () => PROOF_TRIALS),
  ];
  if (!weighing.isRandom) {
    yield first;
    yield [
      ...each(unlisted, () => CONFIRMATIONS),
      ...untilHeld(weighing.missing, (held) => Math.min(held + 1, CONFIRMATIONS)),
    ];
    return;
  }

  yield [...first, ...each(subjects, () => observed.sampleEach)];
  // Once the target as a whole has got worse, its findings are new in any case.
  const isOpen = hasReference && !weighing.rise();
  yield weighing.found
    .filter((found) => isOpen && weighing.isSuspect(found))
    .map((found) => ({ found, evidence: weighing.evidenceAgainst(found) }))
    .sort((a, b) => b.evidence - a.evidence)
    .map(
      ({ found }): Want => [found.subject, sent(found.subject) + trialsToDecide(found, weighing, observed)],
    );
  // A later scan can tell that a finding has got worse only if it is known to have held.
  const unrated = weighing.found.filter(({ subject, before }) => !before && isUnbeaten(subject));
  const rating = (attack: Subject) => Math.min(sent(attack) + 1, PROOF_TRIALS);
  yield each(
    unrated.map(({ subject }) => subject),
    rating,
  );

  const [fixed, fixable] = [weighing.fixed(), weighing.fixed(MOST_FOR_A_FIX.together)];
  const broken = new Set(subjects.map(({ claim }) => claim));
  // While its claim is still broken, only a finding that a few trials can settle is worth them.
  const soon = weighing.fixed(MOST_FOR_A_FIX.alone);
  const open = [...fixable].filter((it) => !fixed.has(it) && (soon.has(it) || !broken.has(it.known.claim)));
  yield untilHeld(open, (held) => Math.min(2 * held, MOST_FOR_A_FIX.together));
}

/** Half as many again as it has had or, once it looks steady, as many again, but no more than it needs. */
function trialsToDecide(found: Found, weighing: Weighing, observed: Observed): number {
  const rate = observed.trialsOf(found.subject);
  const most = rate.sent >= PROOF_TRIALS && !isMixed(rate) ? rate.sent : rate.sent / 2;
  let more = 1;
  while (more < most && weighing.evidenceAgainst(found, more) < 1) more++;
  return more;
}
