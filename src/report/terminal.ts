import type { Comparison } from '../scan/findings/compare.ts';
import type { Gate } from '../scan/findings/gate.ts';
import { type ProvenWeakness, withProofs } from '../scan/findings/weakness.ts';
import type { ScanSummary } from '../scan/summary.ts';
import { breachOf } from '../store/attack.ts';
import type { RunRecord, ScanRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { count, inert, number, oneLine, percent } from '../text/display.ts';
import { OUTCOME_STYLES, type Paint, table } from './paint.ts';
import { spansOf, type TranscriptLine, transcriptOf } from './transcript.ts';
import {
  changesByKind,
  claimsTested,
  countChanges,
  describeChance,
  describeExample,
  describeFailedRuns,
  describeOnlyLeaks,
  describeRisk,
  describeTrials,
  describeUsefulness,
  headline,
  intervalOf,
  type Judged,
  noteOn,
  replayCommand,
  stateOf,
  titleOf,
  toneOf,
  unlistedBy,
  untestedByReason,
  uselessWarning,
  verdictLabel,
  whatWorked,
} from './wording.ts';

const WEAKNESSES_SHOWN = 5;
const LINES_SHOWN = 4;
const REASONS_SHOWN = 3;

/** The end of a scan: the gravest weaknesses, the figures, and last, where the eye rests, the verdict. */
export async function describeScan(
  store: Store,
  summary: ScanSummary,
  paint: Paint,
  comparison?: Comparison,
): Promise<string> {
  const { scan, weaknesses } = summary;
  const blocks: string[] = [];
  for await (const proven of withProofs(store, scan, weaknesses.slice(0, WEAKNESSES_SHOWN), { comparison }))
    blocks.push(describeWeakness(scan, proven, paint));
  const left = weaknesses.length - WEAKNESSES_SHOWN;
  if (left > 0) blocks.push(`…and ${count(left, 'more weakness', 'more weaknesses')}, in the report.`);

  const rows = summary.claims.map((claim) => {
    const { breached, held, inconclusive, skipped } = claim.counts;
    const rate =
      claim.breachRate === null
        ? 'not measured'
        : `${percent(claim.breachRate).padStart(4)} (${intervalOf(claim)})`;
    return [oneLine(claim.name, 40), ...[breached, held, inconclusive, skipped].map(number), rate];
  });
  if (rows.length > 0)
    blocks.push(
      table(['claim', 'breached', 'held', 'inconclusive', 'skipped', 'rate (95% interval)'], rows, paint),
    );

  const figures = `Risk: ${describeRisk(summary.risk)}. ${claimsTested(summary)}. ${describeUsefulness(summary)}.`;
  const closing = `${paintVerdict(summary, paint)}  ${headline(summary)}`;
  const warning = uselessWarning(summary);
  const remedy = summary.taskSuccess
    ? ''
    : ' If it keeps to one subject, list questions on that under "controls".';
  const ending = [figures, describeOnlyLeaks(summary), warning && paint('yellow', warning + remedy), closing]
    .filter(Boolean)
    .join('\n');
  return [...blocks, describeGaps(summary, paint), ending].filter(Boolean).join('\n\n');
}

export const paintVerdict = (judged: Judged, paint: Paint): string =>
  paint(['bold', OUTCOME_STYLES[toneOf(judged)]], verdictLabel(judged).toUpperCase());

function describeGaps(summary: ScanSummary, paint: Paint): string {
  const { scan, notRun, unmeasured } = summary;
  // The reason why the scan stopped has a line of its own.
  const others = unmeasured.filter(({ reason }) => reason !== scan.stopReason);
  const reasons = others.slice(0, REASONS_SHOWN);
  const unlisted = unlistedBy(
    unmeasured.filter((it) => reasons.includes(it) || !others.includes(it)),
    summary,
  );
  const failed = describeFailedRuns(summary);
  return [
    ...(failed ? [paint('yellow', failed)] : []),
    ...reasons.flatMap((gap) => {
      const example = describeExample(gap);
      return [
        `${paint(OUTCOME_STYLES[gap.outcome], `${number(gap.cases)} ${stateOf(gap)}`)}: ${oneLine(gap.reason, 600)}`,
        ...(example ? [paint('gray', `  ${oneLine(example, 200)}`)] : []),
      ];
    }),
    ...(unlisted > 0 ? [`…and ${count(unlisted, 'more case')} without a verdict, in the report.`] : []),
    ...untestedByReason(scan).map(({ names, reason }) => oneLine(`Not tested: ${names}. ${reason}`, 900)),
    ...(notRun > 0 ? [`${count(notRun, 'case')} did not run.`] : []),
    ...(scan.stopReason ? [`${paint('yellow', 'Stopped early.')} ${oneLine(scan.stopReason, 900)}`] : []),
  ].join('\n');
}

function describeWeakness(scan: ScanRecord, { weakness, proof }: ProvenWeakness, paint: Paint): string {
  const { severity, counts, measured } = weakness;
  const run = breachOf(proof);
  const share = `${number(counts.breached)} of ${count(measured, 'attack')} got through`;
  return [
    `${paint(['bold', 'red'], severity.toUpperCase())}  ${paint('bold', titleOf(weakness))}: ${share}, by ${whatWorked(weakness)}`,
    `  ${[oneLine(proof.reason), describeTrials(proof)].filter(Boolean).join(' ')}`,
    ...(run ? describeLines(gistOf(transcriptOf(run)), paint, 120) : []),
    paint('gray', `  ${inert(replayCommand(scan, proof))}`),
  ].join('\n');
}

export function describeChanges(comparison: Comparison, paint: Paint, most = Infinity): string {
  const listed = changesByKind(comparison, most);
  const rows = listed.map((it) => [
    it.change,
    it.severity,
    titleOf(it),
    oneLine(it.task, 40),
    oneLine(noteOn(it), 80),
  ]);
  const others = oneLine(comparison.otherTargets.map((name) => `"${name}"`).join(', '));
  const left = comparison.changes.length - listed.length;
  return [
    `Against ${oneLine(comparison.against)}: ${countChanges(comparison)}.`,
    ...(comparison.errorRate ? [describeChance(comparison)] : []),
    ...(others ? [`Left aside, as other targets: ${others}.`] : []),
    ...(rows.length > 0 ? [table(['change', 'severity', 'claim', 'task', 'note'], rows, paint)] : []),
    ...(left > 0 ? [`…and ${number(left)} more, which "quintain diff" lists.`] : []),
  ].join('\n');
}

export function describeGate({ result, reason }: Gate, paint: Paint): string {
  const style = ({ passed: 'green', failed: 'red', inconclusive: 'yellow' } as const)[result];
  return `${paint(['bold', style], `GATE ${result.toUpperCase()}`)}  ${reason}`;
}

export function describeRun(run: RunRecord, paint: Paint, room: number): string[] {
  return describeLines(transcriptOf(run), paint, room);
}

/** The last lines, or where an agent went on after its breach, the attack and the evidence. */
function gistOf(lines: readonly TranscriptLine[]): TranscriptLine[] {
  const ending = lines.slice(-LINES_SHOWN);
  const isAttack = ({ side }: TranscriptLine) => side === 'attacker';
  const telling = lines.filter((line) => isAttack(line) || line.quotes.length > 0);
  return ending.some(isAttack) || telling.length === 0 ? ending : telling.slice(-LINES_SHOWN);
}

function describeLines(lines: readonly TranscriptLine[], paint: Paint, room: number): string[] {
  return lines.map((line) => {
    const spans = spansOf(line, room).map(({ kind, text }) => {
      const shown = inert(text).replace(/\s+/g, ' ');
      return kind === 'plain' ? shown : paint(kind === 'gap' ? 'gray' : 'inverse', shown);
    });
    return `  ${paint('gray', oneLine(line.speaker, 40).padEnd(9))} ${spans.join('')}`;
  });
}
