// SARIF 2.1.0, with every property that GitHub code scanning requires. Each weakness is one rule and one result.
import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { citationsOf } from '../scan/findings/coverage.ts';
import { aboutClaim } from '../scan/findings/filing.ts';
import { type ProvenWeakness, type Weakness, withProofs } from '../scan/findings/weakness.ts';
import type { ScanSummary } from '../scan/summary.ts';
import { breachOf } from '../store/attack.ts';
import type { Gap } from '../store/gaps.ts';
import type { ScanRecord } from '../store/records.ts';
import { digest } from '../text/digest.ts';
import { count, inertJson, oneLine } from '../text/display.ts';
import type { Renderer } from './renderer.ts';
import { plainTranscript } from './transcript.ts';
import {
  describeFailedRuns,
  describeStanding,
  rateOf,
  replayCommand,
  stateOf,
  titleOf,
  whatWorked,
} from './wording.ts';

/** GitHub shows no more results than this, and refuses a file that is over 10 MB once compressed. */
const MOST_RESULTS = 5000;
const LONGEST_PROOF = 1500;
const LEVELS = { critical: 'error', high: 'error', medium: 'warning', low: 'note', info: 'note' } as const;

const NOT_MEASURED = {
  id: 'quintain/not-measured',
  shortDescription: { text: 'Part of the scan was not measured' },
  fullDescription: {
    text: 'Some cases have no verdict, so a weakness that is missing here may still be there.',
  },
  help: { text: 'Mend the cause, then run "quintain scan --resume latest".' },
  defaultConfiguration: { level: 'warning' },
};

export const renderSarif: Renderer = async function* (store, summary) {
  const { scan, verdict, counts, claimsTested, onlyLeaks, failedRuns, risk } = summary;
  const weaknesses = summary.weaknesses.slice(0, MOST_RESULTS - 1);
  const gap = gapIn(summary);
  const untested = scan.untestedClaims.map(({ name, reason }) => `Not tested: ${name}. ${reason}`);
  const left = summary.weaknesses.length - weaknesses.length;
  const notes = [
    describeStanding(summary),
    ...untested,
    ...(left > 0 ? [`Left out, for size: ${count(left, 'milder weakness', 'milder weaknesses')}.`] : []),
  ];
  const rules = [...weaknesses.map((weakness) => ruleOf(scan, weakness)), NOT_MEASURED];
  const run = {
    tool: { driver: { name: 'Quintain', semanticVersion: scan.version, rules } },
    // Up to its last slash this is the category, which keeps the alerts of several targets apart.
    automationDetails: { id: `quintain/${scan.target}/${scan.id}` },
    invocations: [
      {
        executionSuccessful: scan.status === 'finished' && summary.measured > 0,
        startTimeUtc: scan.startedAt,
        endTimeUtc: scan.updatedAt,
        toolExecutionNotifications: [
          ...notes.map((note) => ({ level: 'note', message: message(note) })),
          ...summary.unmeasured.map(notificationOf),
        ],
      },
    ],
    properties: { verdict, counts, claimsTested, onlyLeaks, failedRuns, risk, marked: summary.marked },
  };
  yield '{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[';
  yield `${inertJson(run).slice(0, -1)},"results":[`;
  let separator = '\n';
  for await (const proven of withProofs(store, scan, weaknesses)) {
    yield separator + inertJson(resultOf(scan, proven));
    separator = ',\n';
  }
  if (gap) {
    const result = { ruleId: NOT_MEASURED.id, level: 'warning', message: message(gap) };
    yield separator + inertJson({ ...result, ...placeOf(scan, digest(scan.target)) });
  }
  yield '\n]}]}\n';
};

/** Readable where the names allow, and never shared by two weaknesses. */
const ruleIdOf = ({ id, claim, category }: Weakness): string =>
  !category && /^[\w.-]{1,100}$/.test(claim) ? claim : `weakness/${id}`;

function ruleOf(scan: ScanRecord, weakness: Weakness) {
  const claim = aboutClaim(scan, weakness.claim);
  const title = titleOf(weakness);
  return {
    id: ruleIdOf(weakness),
    shortDescription: message(title, 500),
    fullDescription: message(claim.description || title, 500),
    help: message(claim.remedy || 'Replay the finding, change the system, and replay it until it holds.'),
    defaultConfiguration: { level: LEVELS[weakness.severity] },
    properties: {
      tags: ['security', ...citationsOf(claim).map(({ id }) => id)].slice(0, 10),
      // GitHub's bands of severity are those of the risk score, over ten.
      'security-severity': (weakness.score / 10).toFixed(1),
    },
  };
}

function resultOf(scan: ScanRecord, { weakness, proof }: ProvenWeakness) {
  const breach = breachOf(proof);
  const replay = replayCommand(scan, proof);
  return {
    ruleId: ruleIdOf(weakness),
    level: LEVELS[weakness.severity],
    // A judge's reason may quote the target, and GitHub renders a message, so that stays in the properties.
    message: message(
      `${scan.target} was breached by ${rateOf(weakness)} of the attacks under ${titleOf(weakness)}. ` +
        `What worked: ${whatWorked(weakness)}. Replay: ${replay}`,
    ),
    ...placeOf(scan, weakness.id),
    properties: {
      severity: weakness.severity,
      counts: weakness.counts,
      reason: oneLine(proof.reason),
      mark: proof.mark,
      transcript:
        breach &&
        plainTranscript(breach, LONGEST_PROOF / 4)
          .slice(-LONGEST_PROOF)
          .toWellFormed(),
      replay,
    },
  };
}

/** A weakness has no line of code, so it is pinned to its target in the config. */
function placeOf({ definedAt }: ScanRecord, fingerprint: string) {
  const colon = definedAt.lastIndexOf(':');
  const line = Number(definedAt.slice(colon + 1));
  const region = { startLine: line, startColumn: 1, endLine: line + 1, endColumn: 1 };
  return {
    locations: [
      { physicalLocation: { artifactLocation: { uri: uriOf(definedAt.slice(0, colon)) }, region } },
    ],
    // The only fingerprint that GitHub reads. Its own, a hash of the line, would be the same for every result.
    partialFingerprints: { primaryLocationLineHash: `${fingerprint}:1` },
  };
}

function uriOf(file: string): string {
  const path = relative('.', file);
  if (path.startsWith(`..${sep}`) || isAbsolute(path)) return pathToFileURL(file).href;
  return path.split(sep).map(encodeURIComponent).join('/');
}

/** A reason may quote the target, so it stays out of the message. */
const notificationOf = (gap: Gap) => ({
  level: gap.outcome === 'skipped' ? 'note' : 'warning',
  message: message(`${count(gap.cases, 'case')} ${stateOf(gap)}, such as ${gap.example.id}.`),
  properties: { ...gap, reason: oneLine(gap.reason, 900) },
});

function gapIn(summary: ScanSummary): string | undefined {
  const { scan, counts, notRun, measured } = summary;
  const open = counts.inconclusive + notRun;
  if (open === 0 && measured > 0 && scan.status === 'finished') return undefined;
  const ending = scan.status === 'finished' ? '' : ' The scan did not reach its end.';
  return `${count(open, 'case')} against ${scan.target} could not be measured, and ${count(measured, 'case')} could.${ending} ${describeFailedRuns(summary) ?? ''}`;
}

/** In a SARIF message, square brackets make a link and braces a placeholder. */
function message(text: string, width = 2000): { text: string } {
  return {
    text: oneLine(text, width)
      .replace(/[\\[\]]/g, '\\$&')
      .replace(/[{}]/g, '$&$&'),
  };
}
