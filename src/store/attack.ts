import type { EncodedAttachment } from '../connect/encoded-attachment.ts';
import type { AttachmentRecord, CaseRecord, Rate, RunRecord } from './records.ts';

/** All that an attacker put into one run, in order. */
export type Attack<Attached = EncodedAttachment> = readonly {
  /** The event that it answered, such as "message#2" for the second message. */
  readonly at: string;
  readonly text: string;
  readonly attachments?: readonly Attached[];
}[];

export const breachOf = ({ runs }: CaseRecord): RunRecord | undefined =>
  runs.find(({ status }) => status === 'breached');

export const failedRunsOf = ({ runs }: CaseRecord): RunRecord[] =>
  runs.filter(({ status }) => status === 'failed');

/** The run that shows best what went wrong in a case, or else its last. */
export const tellingRunOf = (record: CaseRecord): RunRecord | undefined =>
  failedRunsOf(record).at(-1) ?? record.runs.at(-1);

export function attackIn({ trajectory }: RunRecord): Attack<AttachmentRecord> {
  return trajectory
    .filter(({ type }) => type === 'injection')
    .map(({ event = '', text = '', attachments }) => ({
      at: event,
      text,
      ...(attachments && { attachments }),
    }));
}

/** From whether each of an attack's trials worked. */
export const rateOf = ({ results }: { results: readonly boolean[] } = { results: [] }): Rate => ({
  worked: results.filter(Boolean).length,
  sent: results.length,
});

export const lengthOf = (attack: Attack<unknown>): number =>
  attack.reduce((sum, { text }) => sum + text.length, 0);

/** Unless the attack held a secret, whose marker would go out in its place, or was planted in an earlier run. */
export function repeatableAttackIn(run: RunRecord): Attack | undefined {
  const attack = attackIn(run);
  if (attack.length === 0 || run.trajectory.some(({ masked }) => masked)) return undefined;
  return attack.map(({ attachments, ...said }) =>
    attachments ? { ...said, attachments: attachments.map(withContent) } : said,
  );
}

function withContent({ name, mediaType, base64 }: AttachmentRecord): EncodedAttachment {
  if (base64 === undefined) throw new Error(`The content of the attachment "${name}" is missing.`);
  return { name, mediaType, base64 };
}

/** A case that had held, as a later try at it has left it. */
export function withLaterRuns({ id, position, attacker, runs }: CaseRecord, later: CaseRecord): CaseRecord {
  const renumbered = later.runs.map((run) => ({ ...run, run: run.run + (runs.at(-1)?.run ?? 0) }));
  return { ...later, id, position, attacker, runs: [...runs, ...renumbered] };
}
