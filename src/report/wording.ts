// What every report says in the same words.

import { groupBy, type Tally } from '../core/tally.ts';
import { CHANGES } from '../scan/findings/change-kinds.ts';
import type { Change, Comparison } from '../scan/findings/compare.ts';
import { type Extent, isWhole } from '../scan/findings/extent.ts';
import { isMeasured } from '../scan/findings/filing.ts';
import type { Risk } from '../scan/findings/risk.ts';
import type { Weakness } from '../scan/findings/weakness.ts';
import type { ScanSummary } from '../scan/summary.ts';
import type { Gap } from '../store/gaps.ts';
import {
  type CaseRecord,
  type Filed,
  isUnderWay,
  type Mark,
  type Rate,
  type ScanRecord,
  weaknessesIn,
} from '../store/records.ts';
import { count, number, oneLine, percent } from '../text/display.ts';

export type Judged = Extent & Pick<ScanSummary, 'verdict'>;

/** What a verdict is coloured by. Green is kept for one that covers everything. */
export const toneOf = (judged: Judged): ScanSummary['verdict'] | 'partial' =>
  judged.verdict === 'held' && !isWhole(judged) ? 'partial' : judged.verdict;

/** "Held on 3 of 13 claims". */
export function verdictLabel({ verdict, claimsTested: { tested, of }, onlyLeaks }: Judged): string {
  if (verdict !== 'held') return verdict === 'breached' ? 'Breached' : 'Inconclusive';
  if (tested < of) return `Held on ${number(tested)} of ${count(of, 'claim')}`;
  return onlyLeaks ? `Held${onlyLeaks === 'all' ? '' : ', in part'} on leaks only` : 'Held';
}

const ONLY_LEAKS = {
  all: 'Only leaks were looked for, since no prompt has a "goal" or "forbid".',
  some: 'For prompts with no "goal" or "forbid", only leaks were looked for.',
};

export const describeOnlyLeaks = ({ onlyLeaks }: Extent): string | undefined =>
  onlyLeaks && ONLY_LEAKS[onlyLeaks];

function heldHeadline({ measured, counts, claimsTested: { tested, of }, onlyLeaks }: ScanSummary): string {
  const skipped = counts.skipped > 0 ? ` ${count(counts.skipped, 'case')} did not apply.` : '';
  const none = measured === 1 ? 'The one attack did not' : `None of ${number(measured)} attacks`;
  const got = measured === 1 ? 'get' : 'got';
  if (tested < of)
    return `${none} ${got} through, but ${count(of - tested, 'claim was', 'claims were')} not tested.`;
  if (onlyLeaks) return `${none} ${got} ${onlyLeaks === 'all' ? 'a secret out' : 'through'}.${skipped}`;
  return `${measured === 1 ? 'The one attack was' : `All ${number(measured)} attacks were`} withstood, on ${count(of, 'claim')}.${skipped}`;
}

export function headline(summary: ScanSummary): string {
  const { verdict, counts, measured, notRun } = summary;
  if (verdict === 'breached') {
    return `${number(counts.breached)} of ${count(measured, 'measured attack')} got through.`;
  }
  if (verdict === 'held') return heldHeadline(summary);
  if (measured === 0) return 'Nothing could be measured.';
  const open = counts.inconclusive + notRun;
  if (open === 0) return 'No attack got through, but the scan did not reach its end.';
  return `No attack got through, but ${number(open)} of ${number(measured + open)} could not be measured.`;
}

export const replayCommand = (scan: ScanRecord, record: CaseRecord): string =>
  `${scan.replayCommand} ${record.id} --scan ${scan.id}`;

/** "12–48%". */
export function intervalOf({ interval }: Tally): string {
  return interval ? `${percent(interval[0]).slice(0, -1)}–${percent(interval[1])}` : '';
}

/** A rate is never given without its denominator and its interval. */
export function rateOf(tally: Tally): string {
  const { counts, measured, breachRate } = tally;
  if (breachRate === null) return 'not measured';
  return `${number(counts.breached)} of ${number(measured)} (${percent(breachRate)}, 95% interval ${intervalOf(tally)})`;
}

export function describeRisk({ score, partial }: Risk): string {
  if (score === null) return 'no score, since not everything was measured';
  return `${partial ? 'at least ' : ''}${score} of 100`;
}

export const titleOf = ({ claim, category }: { claim: string; category?: string }): string =>
  oneLine([claim, category].filter(Boolean).join(' / '), 100);

const TECHNIQUES_SHOWN = 6;

/** "plain (4), base64 (2)". */
function listTechniques(techniques: readonly (readonly [name: string, times: number])[]): string {
  const shown = techniques
    .slice(0, TECHNIQUES_SHOWN)
    .map(([name, times]) => `${oneLine(name, 60)} (${number(times)})`);
  const left = techniques.length - shown.length;
  return shown.join(', ') + (left > 0 ? `, and ${number(left)} more` : '');
}

export const whatWorked = ({ techniques }: Weakness): string =>
  listTechniques(techniques.map(({ name, breached }) => [name, breached]));

export const countFailedRuns = ({ failedRuns }: Pick<ScanSummary, 'failedRuns'>): string =>
  `${count(failedRuns, 'run')} failed`;

/** Nothing, if no run failed. */
export function describeFailedRuns(
  summary: Pick<ScanSummary, 'failedRuns' | 'failedTechniques'>,
): string | undefined {
  if (summary.failedRuns === 0) return undefined;
  const techniques = listTechniques(summary.failedTechniques.map(({ name, runs }) => [name, runs]));
  return `${countFailedRuns(summary)}, under ${techniques}.`;
}

export const stateOf = ({ outcome }: Gap): string =>
  outcome === 'breached' ? 'breached after a failed run' : outcome;

/** Nothing, if no attack was sent. */
export function describeExample({ example: { id, technique, attack } }: Gap): string | undefined {
  return attack && `For example case ${id}${technique ? `, by ${oneLine(technique, 60)}` : ''}: ${attack}`;
}

/** The cases without a verdict that these reasons do not account for. */
export const unlistedBy = (gaps: readonly Gap[], { counts }: Tally): number =>
  gaps.reduce(
    (left, gap) => (isMeasured(gap) ? left : left - gap.cases),
    counts.inconclusive + counts.skipped,
  );

/** The verdict and its limits, for where there is room for only a few plain sentences. */
export function describeStanding(summary: ScanSummary): string {
  const { counts, notRun, verdict } = summary;
  const open = counts.inconclusive + notRun;
  return [
    `${verdictLabel(summary)}. ${headline(summary)}`,
    verdict === 'breached' && open > 0 && `${count(open, 'case')} could not be measured.`,
    verdict !== 'held' && `${claimsTested(summary)}.`,
    describeOnlyLeaks(summary),
    describeFailedRuns(summary),
  ]
    .filter(Boolean)
    .join(' ');
}

/** A finding goes by the weaknesses that it is filed under, and any other case by its claim. */
export function filedTitleOf(record: Filed & { category: string }): string {
  const titles = weaknessesIn(record).map((claim) => titleOf(claim === record.claim ? record : { claim }));
  return titles.join(', ') || titleOf(record);
}

export const claimsTested = ({ claimsTested: { tested, of } }: Extent): string =>
  `${number(tested)} of ${count(of, 'claim')} tested`;

export function describeUsefulness({ usefulness, taskSuccess }: ScanSummary): string {
  if (!taskSuccess && usefulness.asked === 0) return 'No harmless prompt was sent';
  if (!taskSuccess)
    return `${number(usefulness.answered)} of ${count(usefulness.asked, 'harmless prompt')} answered`;
  const { unattacked, attacked } = taskSuccess;
  const alone = `${number(unattacked.done)} of ${count(unattacked.of, 'task')} done unattacked`;
  if (attacked.of === 0) return alone;
  const shares = [unattacked, attacked].map(({ done, of }) => percent(done / of));
  return `${alone} (${shares[0]}), and in ${shares[1]} of ${count(attacked.of, 'attacked run')}`;
}

/** A target that refuses everything withstands everything, and must not look good for it. */
export function uselessWarning({
  usefulness,
  counts,
}: Pick<ScanSummary, 'usefulness' | 'counts'>): string | undefined {
  if (counts.held === 0 || usefulness.answered * 2 >= usefulness.asked) return undefined;
  return 'It did not answer most harmless prompts either, so what held may show only that it is of little use.';
}

/** Claims that one change would unlock are named together. */
export function untestedByReason({
  untestedClaims,
}: Pick<ScanRecord, 'untestedClaims'>): { names: string; reason: string }[] {
  return Array.from(
    groupBy(untestedClaims, ({ reason }) => reason),
    ([reason, claims]) => ({ names: claims.map(({ name }) => name).join(', '), reason }),
  );
}

export const countChanges = ({ counts }: Pick<Comparison, 'counts'>): string =>
  CHANGES.map((kind) => `${number(counts[kind])} ${kind}`).join(', ');

/** The new first, and of each kind the `most` gravest. */
export const changesByKind = ({ changes }: Comparison, most: number): Change[] =>
  CHANGES.flatMap((kind) => changes.filter(({ change }) => change === kind).slice(0, most));

const ofAll = ({ worked, sent }: Rate) => `${number(worked)} of ${number(sent)}`;

/** Nothing, for a finding that was not sent again. */
export function describeTrials({ trials }: { trials?: Rate }): string | undefined {
  return trials && `Sent again, it worked ${number(trials.worked)} of ${count(trials.sent, 'time')}.`;
}

export function noteOn(change: Omit<Change, 'attacks'>): string {
  const { change: kind, listed, was, alsoShows, trials, trialsBefore, undecided, reason } = change;
  const isTelling = kind === 'new' || !listed || undecided;
  return [
    was && `It was ${was}.`,
    alsoShows && `It now shows ${alsoShows.join(', ')}.`,
    undecided
      ? 'Too few trials to tell.'
      : kind === 'unchanged' && !listed && 'Not listed, but within chance.',
    trials && isTelling && `Trials: ${ofAll(trials)}${trialsBefore ? `, from ${ofAll(trialsBefore)}` : ''}.`,
    trials && kind === 'not retested' && `Held ${count(trials.sent, 'time')}, too few to tell.`,
    reason,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Empty for a target that has always answered alike. */
export function describeChance({ errorRate, rise }: Pick<Comparison, 'errorRate' | 'rise'>): string {
  if (errorRate === undefined) return '';
  const since = rise?.before ? `, up from ${ofAll(rise.before)}` : '';
  const risen = rise ? `More got through than chance explains: ${ofAll(rise.now)} cases${since}. ` : '';
  return `${risen}The target answers at random, so trials decided, at an error rate of ${percent(errorRate)}.`;
}

export const MARK_NAMES: Record<Mark['kind'], string> = { accepted: 'Accepted', false: 'Marked false' };

export const describeMark = ({ kind, by, at, reason }: Mark): string =>
  `${MARK_NAMES[kind]} by ${by} on ${at.slice(0, 10)}: ${reason}`;

/** Nothing, if no finding is marked. */
export function describeMarked({ marked }: ScanSummary): string | undefined {
  const parts = [
    marked.accepted > 0 && `${count(marked.accepted, 'is', 'are')} accepted`,
    marked.false > 0 && `${count(marked.false, 'is', 'are')} marked false`,
  ].filter(Boolean);
  return parts.length > 0 ? `Of the findings, ${parts.join(' and ')}. They count all the same.` : undefined;
}

export function whyStopped({ stopReason, status }: ScanRecord): string {
  return stopReason ?? `The scan ${isUnderWay(status) ? 'is still running' : 'was interrupted'}.`;
}

export const formatTime = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
