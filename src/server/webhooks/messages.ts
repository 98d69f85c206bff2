// What webhooks are told: names, ids and numbers. Nothing that was sent to a target, or came back from one.
import { claimsTested, countFailedRuns } from '../../report/wording.ts';
import type { Standing } from '../../scan/summary.ts';
import type { ScanRecord } from '../../store/records.ts';
import type { Schedule } from '../schedules/schedules.ts';
import type { NewFindings } from './news.ts';

export const MESSAGE_TYPES = ['findings.new', 'scan.incomplete', 'schedule.missed', 'webhook.test'] as const;

export interface WebhookMessage {
  readonly type: (typeof MESSAGE_TYPES)[number];
  /** One line, which is what a chat tool shows. */
  readonly text: string;
  readonly data: { readonly schedule?: string; readonly [more: string]: unknown };
}

export interface EndedScan
  extends Pick<ScanRecord, 'id' | 'target' | 'status'>,
    Pick<Standing, 'counts' | 'claimsTested' | 'failedRuns'> {
  /** Its page, if the server knows its own address. */
  readonly url?: string;
  readonly notRun: number;
}

/** In a chat tool, markup in a name could mention everyone or disguise a link. */
const quoted = (name: string) => `"${name.replace(/[^\p{L}\p{N} ._-]/gu, '_').slice(0, 100)}"`;
const where = ({ url, id }: EndedScan) => url ?? `Scan ${id}.`;

export function newFindings(scan: EndedScan, found: NewFindings, schedule?: string): WebhookMessage {
  const number = `${found.total} new ${found.total === 1 ? 'finding' : 'findings'}`;
  return {
    type: 'findings.new',
    text: `Quintain: ${number} in ${quoted(scan.target)}, the gravest ${found.gravest[0]?.severity}. ${where(scan)}`,
    data: { scan, schedule, newFindings: found.total, findings: found.gravest },
  };
}

export function scanIncomplete(scan: EndedScan, schedule: string): WebhookMessage {
  const { breached, held, inconclusive } = scan.counts;
  const measured = `${breached + held} of ${breached + held + inconclusive + scan.notRun} cases`;
  const failed = scan.failedRuns > 0 ? `, and ${countFailedRuns(scan)}` : '';
  return {
    type: 'scan.incomplete',
    text: `Quintain: The scheduled scan of ${quoted(scan.target)} is incomplete. It measured ${measured}${failed}. ${claimsTested(scan)}. ${where(scan)}`,
    data: { scan, schedule },
  };
}

/** The reason stays on the server, since it may quote the config. */
export const runMissed = ({ name, target, server }: Schedule): WebhookMessage => ({
  type: 'schedule.missed',
  text: `Quintain: The schedule ${quoted(name)} could not start its scan of ${quoted(target)}. ${server}/schedules`,
  data: { schedule: name, target, url: `${server}/schedules` },
});

export const TEST: WebhookMessage = {
  type: 'webhook.test',
  text: 'Quintain: This is a test of the webhook.',
  data: {},
};
