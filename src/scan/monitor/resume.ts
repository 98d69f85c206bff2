// A held case is stored together with the harmless question that vouches for it, so the stored questions are a
// scan's checkpoints. A resume trusts no case that they do not cover.
import { compose, type Masked } from '../../secrets/masked.ts';
import type { CaseRecord, ControlRecord } from '../../store/records.ts';
import type { ScanWriter } from '../../store/scan-writer.ts';
import type { Store } from '../../store/store.ts';
import { describeNotice, Notices, noticeOf } from './notices.ts';
import { unmeasured } from './verdicts.ts';

const CASES_PER_WRITE = 500;
const UNCHECKED = compose`No harmless question had shown that the reply to this attack was an answer.`;

/** Makes inconclusive what held with no checkpoint, or on a notice that the last execution died before applying. */
export async function withdrawUnconfirmed(store: Store, writer: ScanWriter, scanId: string): Promise<void> {
  const { requests } = await store.scan(scanId);
  const controls = await store.controls(scanId);
  const hasCheckpoint = controls.some(({ at }) => at !== undefined);
  const seen = controls.filter(({ notice }) => notice);
  if (hasCheckpoint && seen.length === 0) return;

  const doubtAbout = hasCheckpoint ? noticeFinder(seen) : () => UNCHECKED;
  const cases: CaseRecord[] = [];
  const write = () => writer.write({ cases: cases.splice(0), controls: [], requests });
  for await (const record of store.cases(scanId, { outcome: 'held' })) {
    const doubt = doubtAbout(record);
    if (doubt && cases.push(unmeasured(record, doubt)) >= CASES_PER_WRITE) await write();
  }
  await write();
}

/** A later execution was checked by its own questions, so only what came before the last notice is in doubt. */
function noticeFinder(seen: readonly ControlRecord[]): (record: CaseRecord) => Masked | undefined {
  const notices = new Notices();
  for (const control of seen) notices.add(noticeOf(control));
  const until = seen.at(-1)?.at ?? '';
  return (record) => {
    const notice = record.finishedAt <= until ? notices.inCase(record) : undefined;
    return notice && describeNotice(notice);
  };
}
