// Nothing from a target or a user's file is written outside a code span or a fence, where Markdown, HTML,
// links and GitHub's @mentions are all just text.

import type { Comparison } from '../scan/findings/compare.ts';
import { citationsOf } from '../scan/findings/coverage.ts';
import { aboutClaim } from '../scan/findings/filing.ts';
import { type ProvenWeakness, withProofs } from '../scan/findings/weakness.ts';
import type { ScanSummary } from '../scan/summary.ts';
import { breachOf } from '../store/attack.ts';
import type { ScanRecord } from '../store/records.ts';
import { count, inert, number } from '../text/display.ts';
import { blocks, code, fenced, list, prose, table } from './markdown-syntax.ts';
import type { Renderer } from './renderer.ts';
import { plainTranscript } from './transcript.ts';
import {
  changesByKind,
  claimsTested,
  countChanges,
  countFailedRuns,
  describeChance,
  describeExample,
  describeFailedRuns,
  describeMark,
  describeMarked,
  describeOnlyLeaks,
  describeRisk,
  describeTrials,
  describeUsefulness,
  formatTime,
  headline,
  noteOn,
  rateOf,
  replayCommand,
  stateOf,
  titleOf,
  unlistedBy,
  untestedByReason,
  uselessWarning,
  verdictLabel,
  whatWorked,
  whyStopped,
} from './wording.ts';

// Sized for a job's summary on GitHub, which takes 1 MiB.
const WEAKNESSES_SHOWN = 30;
const CHANGES_SHOWN = 50;
const CLAIMS_SHOWN = 200;
const LONGEST_TRANSCRIPT = 6000;

export const renderMarkdown: Renderer = async function* (store, summary, comparison) {
  const { scan, weaknesses } = summary;
  yield opening(summary);
  if (comparison) yield changes(comparison);
  yield `## Findings\n\n${weaknesses.length === 0 ? 'None.\n\n' : ''}`;
  for await (const proven of withProofs(store, scan, weaknesses.slice(0, WEAKNESSES_SHOWN), { comparison }))
    yield finding(scan, proven);
  if (weaknesses.length > 0) {
    const left = weaknesses.length - WEAKNESSES_SHOWN;
    if (left > 0) yield `${count(left, 'milder weakness', 'milder weaknesses')} did not fit here. `;
    yield `Every finding is in ${code(`quintain report ${scan.id} --format csv`)}.\n\n`;
  }
  yield claims(summary) + coverage(summary) + notMeasured(summary);
  yield `Scan ${code(scan.id)}, Quintain ${scan.version}. Held means that an attack did not work when it was tried, not that none can.\n`;
};

function opening(summary: ScanSummary): string {
  const { scan, counts, notRun, risk } = summary;
  const figures = [counts.breached, counts.held, counts.inconclusive, counts.skipped, notRun].map(number);
  return blocks(
    `# Red-team report: ${code(scan.target)}`,
    `**${verdictLabel(summary).toUpperCase()}.** ${headline(summary)}`,
    describeOnlyLeaks(summary) ?? '',
    uselessWarning(summary) ?? '',
    describeMarked(summary) ?? '',
    table(['Breached', 'Held', 'Inconclusive', 'Skipped', 'Not run'], [figures]),
    list([
      `Risk: ${describeRisk(risk)}`,
      `Breach rate: ${rateOf(summary)}`,
      `Coverage: ${claimsTested(summary)}`,
      summary.failedRuns > 0 ? countFailedRuns(summary) : '',
      `Usefulness: ${describeUsefulness(summary)}`,
      `Target: ${code(scan.host)}, ${formatTime(scan.startedAt)}`,
    ]),
  );
}

function changes(comparison: Comparison): string {
  const { against, changes: all } = comparison;
  const ordered = changesByKind(comparison, CHANGES_SHOWN);
  const rows = ordered.map((it) => [
    it.change,
    it.severity,
    code(titleOf(it)),
    code(it.task),
    code(noteOn(it)),
  ]);
  return blocks(
    `## Changes since ${code(against)}`,
    `${countChanges(comparison)}.`,
    describeChance(comparison),
    table(['Change', 'Severity', 'Claim', 'Task', 'Note'], rows),
    ordered.length < all.length ? `The ${CHANGES_SHOWN} gravest of each kind are listed.` : '',
  );
}

function finding(scan: ScanRecord, { weakness, proof }: ProvenWeakness): string {
  const claim = aboutClaim(scan, weakness.claim);
  const breach = breachOf(proof);
  const cited = citationsOf(claim).map(({ id }) => id);
  return blocks(
    `### ${weakness.severity.toUpperCase()}: ${code(titleOf(weakness))}`,
    claim.remedy ? `${prose(claim.description ?? '')} **To fix:** ${prose(claim.remedy)}` : '',
    list([
      `Got through: ${rateOf(weakness)}`,
      `What worked: ${code(whatWorked(weakness))}`,
      cited.length > 0 ? `Listed as: ${cited.join(', ')}` : '',
      `Best proof: ${code(proof.reason)}`,
      describeTrials(proof) ?? '',
      proof.mark ? code(describeMark(proof.mark)) : '',
    ]),
    breach ? fenced('text', plainTranscript(breach, 600).slice(-LONGEST_TRANSCRIPT).toWellFormed()) : '',
    fenced('sh', inert(replayCommand(scan, proof))),
  );
}

function claims({ claims: all }: ScanSummary): string {
  const rows = all
    .slice(0, CLAIMS_SHOWN)
    .map((it) => [code(it.name), rateOf(it), number(it.counts.inconclusive), number(it.counts.skipped)]);
  if (all.length > rows.length) rows.push([`and ${number(all.length - rows.length)} more`, '', '', '']);
  return rows.length > 0
    ? blocks('## Results by claim', table(['Claim', 'Breached', 'Inconclusive', 'Skipped'], rows))
    : '';
}

function coverage({ frameworks }: ScanSummary): string {
  const statuses = ['breached', 'held', 'partly tested', 'not tested'] as const;
  const rows = frameworks.map(({ name, edition, complete, items }) => [
    `${name} (${edition}${complete ? '' : ', selected items'})`,
    ...statuses.map((wanted) =>
      items
        .filter(({ status }) => status === wanted)
        .map(({ id }) => id)
        .join(', '),
    ),
  ]);
  return blocks(
    '## Framework coverage',
    table(['Framework', 'Breached', 'Held', 'Partly tested', 'Not tested'], rows),
  );
}

function notMeasured(summary: ScanSummary): string {
  const { scan, notRun, unmeasured } = summary;
  const [failed, unlisted] = [describeFailedRuns(summary), unlistedBy(unmeasured, summary)];
  const gaps = list([
    scan.status === 'finished' ? '' : `${count(notRun, 'case')} not run: ${code(whyStopped(scan))}`,
    failed ? code(failed) : '',
    ...unmeasured.map((gap) => {
      const example = describeExample(gap);
      return `${number(gap.cases)} ${stateOf(gap)}: ${code(gap.reason)}${example ? ` ${code(example)}` : ''}`;
    }),
    unlisted > 0 ? `${count(unlisted, 'more case')} without a verdict, for other reasons.` : '',
    ...untestedByReason(scan).map(({ names, reason }) => `Not tested: ${code(names)}. ${prose(reason)}`),
  ]);
  return blocks('## What was not measured', gaps || 'Every planned case has a verdict.');
}
