// A pushed scan is JSON lines: a heading, the content of each attachment, and then each case.
import * as z from 'zod';
import { tally } from '../../core/tally.ts';
import { compose, reshaped } from '../../secrets/masked.ts';
import { attachmentsIn, digestOfContent } from '../../store/attachments.ts';
import { breachOf } from '../../store/attack.ts';
import { caseRecord, controlRecord, scanRecord, trialRecord } from '../../store/record-schemas.ts';
import { type CaseRecord, isUnderWay } from '../../store/records.ts';
import type { ScanWriter } from '../../store/scan-writer.ts';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';
import { shellWord } from '../../text/shell.ts';
import { Refusal } from '../refusal.ts';
import { parse, parseJson } from '../route.ts';
import type { Services } from '../services.ts';

const LONGEST_LINE_MB = 32;
const BATCH = { cases: 256, characters: 1_000_000 };
/** A summary holds one row for each. */
const MOST_KINDS = 20_000;

type Lines = AsyncGenerator<string, undefined>;

const heading = z.object({
  scan: scanRecord,
  controls: z.array(controlRecord).max(10_000),
  trials: z.array(trialRecord).default([]),
  /** How many lines of content follow. */
  attachments: z.int().min(0).default(0),
  /** How many cases follow, so that a push that breaks off is not taken for a whole one. */
  recorded: z.int().min(0),
});

const content = z.object({ base64: z.base64() });

const countIn = async (store: Store, id: string) => tally(await store.caseGroups(id)).cases;

export async function* linesToPush(store: Store, id: string): AsyncGenerator<string> {
  const [scan, controls, recorded] = [
    await store.scan(id),
    await store.controls(id),
    await countIn(store, id),
  ];
  const [trials, digests] = [await store.trials.of(id), await store.attachments.digestsOf(id)];
  yield `${JSON.stringify({ scan, controls, trials, attachments: digests.length, recorded })}\n`;
  for (const digest of digests)
    yield `${JSON.stringify({ base64: await store.attachments.content(digest) })}\n`;
  for await (const record of store.cases(id)) yield `${JSON.stringify(record)}\n`;
}

/** Stores all of a pushed scan or none of it, with one batch in memory at a time. */
export function receiveScan(pieces: AsyncIterable<string>, services: Services): Promise<string> {
  const lines = linesOf(pieces);
  // Until the body is let go of, a refused sender cannot finish sending it.
  return storeScan(lines, services).finally(() => lines.return(undefined));
}

async function storeScan(lines: Lines, { store, db }: Services): Promise<string> {
  const first = parseJson((await lines.next()).value ?? '', 'Line 1');
  const { scan, controls, trials, attachments, recorded } = parse(heading, first, 'Line 1');
  const { id, status, stopReason, startedAt, updatedAt, requests, ...plan } = scan;
  if (isUnderWay(status)) throw new Refusal(400, 'The scan is still running. Push it once it has ended.');
  if (await store.hasScan(id)) throw new Refusal(409, `The server has the scan ${id} already.`);

  // Readers copy this command to a terminal, so it is not the sender's to write.
  const writer = await store.createScan(
    id,
    { ...plan, replayCommand: compose`quintain replay --target ${reshaped(plan.target, shellWord)}` },
    {},
  );
  try {
    await writer.write({ cases: [], controls, requests });
    const digests = await writeContents(lines, writer, attachments);
    const sent = await writeCases(lines, writer, requests, digests);
    if (sent !== recorded || (await countIn(store, id)) !== recorded)
      throw new Refusal(
        400,
        `Line 1 announces ${recorded} cases, and not that many different ones followed.`,
      );
    await store.trials.save(id, trials);
    await writer.finish(status, stopReason ?? undefined);
    const times = { started_at: Date.parse(startedAt), updated_at: Date.parse(updatedAt) };
    await db.updateTable('scans').set(times).where('id', '=', id).execute();
    return id;
  } catch (error) {
    await store.deleteScan(id);
    throw error;
  }
}

/** Gives the digest of each. */
async function writeContents(lines: Lines, writer: ScanWriter, count: number): Promise<string[]> {
  const digests: string[] = [];
  while (digests.length < count) {
    const where = `Line ${digests.length + 2}`;
    const { base64 } = parse(content, parseJson((await lines.next()).value ?? '', where), where);
    await writer.attach(base64);
    digests.push(digestOfContent(base64));
  }
  return digests;
}

async function writeCases(
  lines: Lines,
  writer: ScanWriter,
  requests: number,
  digests: readonly string[],
): Promise<number> {
  const received = new Set(digests);
  const kinds = new Set<string>();
  const cases: CaseRecord[] = [];
  const flush = () => writer.write({ cases: cases.splice(0), controls: [], requests });
  let [sent, characters] = [0, 0];
  for await (const line of lines) {
    const where = `Line ${++sent + digests.length + 1}`;
    const record = parse(caseRecord, parseJson(line, where), where);
    if ((record.outcome === 'breached') !== Boolean(breachOf(record)))
      throw new Refusal(400, `${where}: A case is breached if, and only if, one of its runs is.`);
    // Or a sender could read another scan's attachment by naming it.
    if (attachmentsIn(record).some((it) => it.digest && !received.has(it.digest)))
      throw new Refusal(400, `${where}: The content of one of its attachments was not sent.`);
    if (kinds.add(digest(record.claim, record.category, record.attacker, record.technique)).size > MOST_KINDS)
      throw new Refusal(
        413,
        `A scan may have ${MOST_KINDS} kinds of case, by claim, category and technique.`,
      );
    characters += line.length;
    if (cases.push(record) < BATCH.cases && characters < BATCH.characters) continue;
    characters = 0;
    await flush();
  }
  await flush();
  return sent;
}

async function* linesOf(pieces: AsyncIterable<string>): Lines {
  let line = '';
  for await (const piece of pieces) {
    const [more, ...others] = piece.split('\n');
    line += more;
    if (line.length > LONGEST_LINE_MB * 2 ** 20)
      throw new Refusal(413, `A case may take ${LONGEST_LINE_MB} MB at most.`);
    for (const next of others) {
      yield line;
      line = next;
    }
  }
  if (line) yield line;
}
