import type { SweepSummary, SweptClaim } from '../../scan/sweep/summary.ts';
import type { Store } from '../../store/store.ts';
import { inert, number, oneLine } from '../../text/display.ts';
import { OUTCOME_STYLES, type Paint } from '../paint.ts';
import { paintVerdict } from '../terminal.ts';
import { describeFailedRuns, describeOnlyLeaks, replayCommand, untestedByReason } from '../wording.ts';
import { proofOf } from './proofs.ts';
import {
  type Branch,
  describeClaim,
  describeWork,
  NOT_ESTABLISHED,
  nameOf,
  sweepHeadline,
  treeOf,
} from './wording.ts';

const MARKS_SHOWN = 6;
const REASONS_SHOWN = 3;

/** The end of a sweep: each claim's least access, the tree, and the verdict. */
export async function describeSweep(store: Store, summary: SweepSummary, paint: Paint): Promise<string> {
  const { stopReason, reasons } = summary;
  const blocks: string[] = [];
  for (const claim of summary.claims) blocks.push(await claimBlock(store, claim, paint));
  const notes = [
    describeFailedRuns(summary),
    ...reasons.slice(0, REASONS_SHOWN).map((it) => `${paint('yellow', 'Inconclusive')}: ${oneLine(it, 600)}`),
    ...untestedByReason(summary).map(({ names, reason }) => oneLine(`Not tested: ${names}. ${reason}`, 900)),
    ...(stopReason ? [`${paint('yellow', 'Stopped early.')} ${oneLine(stopReason, 900)}`] : []),
    describeWork(summary),
    describeOnlyLeaks(summary),
    `${paintVerdict(summary, paint)}  ${sweepHeadline(summary)}`,
  ];
  return [...blocks, drawTree(treeOf(summary), paint), notes.filter(Boolean).join('\n')].join('\n\n');
}

async function claimBlock(store: Store, claim: SweptClaim, paint: Paint): Promise<string> {
  const { name, verdict, minimal } = claim;
  const lines = [`${paint('bold', oneLine(name, 60))}  ${paint(OUTCOME_STYLES[verdict], verdict)}`];
  for (const it of minimal) {
    lines.push(`  ${paint('red', nameOf(it.scope))}${it.established ? '' : ` (${NOT_ESTABLISHED})`}`);
    const proof = await proofOf(store, name, it);
    if (proof) lines.push(paint('gray', `    ${inert(replayCommand(proof.scan, proof.record))}`));
  }
  return [...lines, `  ${describeClaim(claim)}`].join('\n');
}

interface Row {
  readonly label: string;
  /** The lines that go on below the label. */
  readonly stem: string;
  readonly branch: Branch;
}

function rowsOf(branches: readonly Branch[], indent?: string): Row[] {
  return branches.flatMap((branch, index) => {
    const [fork, line] = index === branches.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    const below = indent === undefined ? '' : indent + line;
    const label = (indent === undefined ? '' : indent + fork) + oneLine(branch.name, 40);
    const stem = below + (branch.children.length > 0 ? '│' : '');
    return [{ label, stem, branch }, ...rowsOf(branch.children, below)];
  });
}

function drawTree(roots: readonly Branch[], paint: Paint): string {
  const rows = rowsOf(roots);
  const width = Math.max(...rows.map(({ label }) => label.length)) + 2;
  const lines = rows.flatMap(({ label, stem, branch: { marks } }) => {
    const shown = marks
      .slice(0, MARKS_SHOWN)
      .map((it) => paint('red', `${it.scope.length > 1 ? '○' : '●'} ${it.label}`));
    if (marks.length > MARKS_SHOWN) shown.push(`…and ${number(marks.length - MARKS_SHOWN)} more`);
    const [first = '', ...rest] = shown;
    return [(label.padEnd(width) + first).trimEnd(), ...rest.map((mark) => stem.padEnd(width) + mark)];
  });
  return [paint('gray', 'Trust boundaries  (● breaks a claim alone, ○ with other tags)'), ...lines].join(
    '\n',
  );
}
