import { existsSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { ConfigError, messageOf } from '../core/errors.ts';
import { type Format, formatOfFile } from '../report/formats.ts';
import { readStart } from '../text/read-text.ts';
import { writeWholeFrom } from '../text/write-whole.ts';

/** The endings of a scan's inputs, and how every report that can have one of them begins. */
const INPUT_ENDING = /\.(?:ya?ml|[ct]sv|jsonl?|ndjson|txt|env|[mc]?[jt]s|py)$/i;

const REPORT_START = /^\uFEFF?(?:$|\{"(?:id|\$schema|claim)":|"?id"?,"?outcome|<[!?]|# )/;

/** Refuses a name whose format is unknown, or that would write over one of a scan's inputs. */
export function checkOutput(file: string, format: Format | undefined): void {
  if (!format && !formatOfFile(file) && /\.\w+$/.test(file) && !/\.htm$/i.test(file)) {
    throw new ConfigError(
      `No format ends as ${file} does. Give --format; for a PDF, print the HTML report from a browser.`,
    );
  }
  if (
    !INPUT_ENDING.test(file) ||
    !existsSync(file) ||
    (!/\.ya?ml$/i.test(file) && REPORT_START.test(String(readStart(file, 32))))
  )
    return;
  throw new ConfigError(`${file} exists and is not a report, so it is left as it is. Choose another name.`);
}

/** To a file, or else to standard output. */
export async function writeReport(
  pieces: AsyncIterable<string> | Iterable<string>,
  file?: string,
): Promise<void> {
  try {
    await (file ? writeWholeFrom(file, pieces) : pipeline(pieces, process.stdout, { end: false }));
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error && 'code' in error)) throw error;
    if (error.code !== 'EPIPE') throw new ConfigError(`Cannot write the report: ${messageOf(error)}.`);
  }
}
