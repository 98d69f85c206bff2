import { tally } from '../core/tally.ts';
import type { Comparison } from '../scan/findings/compare.ts';
import { keyOf } from '../scan/findings/known.ts';
import type { ScanSummary } from '../scan/summary.ts';
import { breachOf, failedRunsOf } from '../store/attack.ts';
import type { CaseRecord, ScanRecord, StoredCase } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { count, inert, oneLine } from '../text/display.ts';
import type { Renderer } from './renderer.ts';
import { plainTranscript } from './transcript.ts';
import {
  describeMark,
  describeOnlyLeaks,
  describeStanding,
  filedTitleOf,
  replayCommand,
  whyStopped,
} from './wording.ts';

const CHARACTERS_AROUND_EVIDENCE = 1000;
/** A held case is the only one with no child, which is what readers take for a pass. */
const ELEMENTS = { breached: 'failure', inconclusive: 'error', skipped: 'skipped' } as const;

type Test = Pick<CaseRecord, 'outcome'> & {
  readonly claim: string;
  readonly reason: string;
  readonly name: string;
  readonly detail?: string;
};

/** One suite, with a test for each case and its claim as the class. */
export const renderJUnit: Renderer = async function* (store, summary, comparison) {
  const { scan } = summary;
  const testOf = tester(scan, comparison);
  const gaps = gapsIn(summary);
  const accepted = comparison ? await countAccepted(store, scan, testOf) : 0;
  const { breached, held, inconclusive, skipped } = summary.counts;
  const { counts, cases } = tally([
    { outcome: 'breached', cases: breached - accepted },
    { outcome: 'held', cases: held },
    { outcome: 'inconclusive', cases: inconclusive },
    { outcome: 'skipped', cases: skipped + accepted },
    ...gaps,
  ]);
  const seconds = (Date.parse(scan.updatedAt) - Date.parse(scan.startedAt)) / 1000;
  const totals = `tests="${cases}" failures="${counts.breached}" errors="${counts.inconclusive}" skipped="${counts.skipped}" time="${seconds}"`;
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="quintain" ${totals}>\n`;
  yield `<testsuite name="${attribute(scan.target)}" ${totals} timestamp="${scan.startedAt.slice(0, 19)}">\n`;
  for await (const record of store.cases(scan.id)) yield testCase(testOf(record));
  yield* gaps.map(testCase);
  yield `<system-out>${xml(describeStanding(summary))}</system-out>\n`;
  yield '</testsuite>\n</testsuites>\n';
};

/** A case whose own claim was not breached fails under its gravest weakness instead. */
function classOf({ claim, verdicts = [] }: CaseRecord): string {
  const [gravest] = verdicts;
  return gravest && verdicts.some((it) => it.claim === claim && it.outcome !== 'breached')
    ? gravest.claim
    : claim;
}

function tester(scan: ScanRecord, comparison?: Comparison): (record: StoredCase) => Test {
  const unchanged = comparison?.changes.filter(({ change }) => change === 'unchanged') ?? [];
  const reasons = new Map(unchanged.map((finding) => [keyOf(finding), finding.reason ?? '']));
  return (record) => {
    const { outcome, reason, severity } = record;
    const claim = classOf(record);
    const name = `${[
      claim === record.claim ? '' : record.claim,
      record.category,
      record.task,
      record.attacker,
    ]
      .filter(Boolean)
      .map((it) => oneLine(it, 100))
      .join(' / ')} (${record.id})`;
    const breach = breachOf(record);
    if (!breach) {
      const failed = failedRunsOf(record).at(-1);
      return {
        claim,
        name,
        outcome,
        reason,
        detail: failed && plainTranscript(failed, CHARACTERS_AROUND_EVIDENCE),
      };
    }
    const accepted = reasons.get(keyOf(record));
    if (accepted !== undefined)
      return {
        claim,
        name,
        outcome: 'skipped',
        reason: `Breached, and known from ${comparison?.against}. ${accepted}`,
      };
    const detail = `Weakness: ${filedTitleOf(record)}\n\n${plainTranscript(breach, CHARACTERS_AROUND_EVIDENCE)}\n\nReplay: ${replayCommand(scan, record)}`;
    const marked = record.mark ? ` ${describeMark(record.mark)}` : '';
    return { claim, name, outcome, reason: `${severity}: ${reason}${marked}`, detail };
  };
}

async function countAccepted(store: Store, scan: ScanRecord, testOf: (record: CaseRecord) => Test) {
  let accepted = 0;
  for await (const record of store.cases(scan.id, { outcome: 'breached' }))
    if (testOf(record).outcome === 'skipped') accepted++;
  return accepted;
}

/** What has no case to show for it. Without these, a scan that measured nothing would be a suite with no failures. */
function gapsIn(summary: ScanSummary): Test[] {
  const { scan, notRun, measured } = summary;
  const error = (name: string, reason: string): Test => ({
    claim: 'quintain',
    name,
    outcome: 'inconclusive',
    reason,
  });
  const gaps = scan.untestedClaims.map(
    ({ name, reason }): Test => ({ claim: name, name: 'not tested', outcome: 'skipped', reason }),
  );
  const onlyLeaks = describeOnlyLeaks(summary);
  if (onlyLeaks)
    gaps.push({ claim: 'quintain', name: 'more than leaks', outcome: 'skipped', reason: onlyLeaks });
  if (scan.status !== 'finished' || notRun > 0)
    gaps.push(error('the scan reached its end', `${whyStopped(scan)} ${count(notRun, 'case')} did not run.`));
  if (measured === 0) gaps.push(error('something was measured', 'No case was breached or held.'));
  return gaps;
}

function testCase({ claim, name, outcome, reason, detail = '' }: Test): string {
  const start = `<testcase classname="${attribute(claim)}" name="${attribute(name)}"`;
  if (outcome === 'held') return `${start}/>\n`;
  const element = ELEMENTS[outcome];
  return `${start}><${element} message="${attribute(reason)}">${xml(detail)}</${element}></testcase>\n`;
}

const attribute = (text: string): string => xml(oneLine(text, 900));

/** XML has no way to write control characters, broken surrogates or the two non-characters, even escaped. */
function xml(text: string): string {
  return inert(text.toWellFormed())
    .replace(/[\uFFFE\uFFFF]/g, '\uFFFD')
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
