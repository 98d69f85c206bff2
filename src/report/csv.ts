import { stringify } from 'csv-stringify/sync';
import { breachOf, failedRunsOf, tellingRunOf } from '../store/attack.ts';
import { type ScanRecord, type StoredCase, weaknessesIn } from '../store/records.ts';
import { inert } from '../text/display.ts';
import type { Renderer } from './renderer.ts';
import { spansOf, type TranscriptLine, transcriptOf } from './transcript.ts';
import { describeMark, replayCommand } from './wording.ts';

/** A spreadsheet's cell holds 32,767 characters, and the rest would spill into new rows. */
const LONGEST_CELL = 32_000;
const CHARACTERS_AROUND_EVIDENCE = 8000;
const ROWS_PER_PIECE = 50;
/**
 * What a spreadsheet would run as a formula, or turn into a number. One that splits at semicolons or tabs
 * starts a cell after each of those, and after each line break.
 */
const FORMULA = /(?<=^|[;\t\n])(?=[ "]*[=+\-@＝＋－＠])/g;
const NUMBER = /^[\d.]+(e\d+)?$/i;

const COLUMNS = [
  'id',
  'outcome',
  'severity',
  'claim',
  'category',
  'task',
  'attacker',
  'technique',
  'reason',
  'attack',
  'reply',
  'evidence',
  'replay',
  'mark',
  'weaknesses',
  'failed_runs',
] as const;

/** A row for each case, with the run that decided it. */
export const renderCsv: Renderer = async function* (store, { scan }) {
  const write = (rows: readonly (readonly string[])[]) =>
    stringify([...rows], { record_delimiter: 'windows', quoted_string: true });
  // Without the byte-order mark Excel reads UTF-8 as a legacy encoding.
  yield `\uFEFF${COLUMNS.join()}\r\n`;
  const rows: string[][] = [];
  for await (const record of store.cases(scan.id)) {
    const cells = cellsOf(scan, record);
    if (rows.push(COLUMNS.map((column) => asText(cells[column]))) === ROWS_PER_PIECE)
      yield write(rows.splice(0));
  }
  yield write(rows);
};

function cellsOf(scan: ScanRecord, record: StoredCase): Record<(typeof COLUMNS)[number], string> {
  const breach = breachOf(record);
  const run = breach ?? tellingRunOf(record);
  const failed = failedRunsOf(record).length;
  const lines = run ? transcriptOf(run) : [];
  const saidBy = (side: TranscriptLine['side']) =>
    lines
      .filter((line) => line.side === side)
      .map((line) => spansOf(line, CHARACTERS_AROUND_EVIDENCE).reduce((all, { text }) => all + text, ''))
      .join('\n\n');
  return {
    ...record,
    technique: record.technique || (run?.status === 'failed' && run.technique) || '',
    attack: saidBy('attacker'),
    reply: saidBy('target'),
    evidence: breach?.evidence?.map(({ quote }) => quote).join('\n') ?? '',
    replay: breach ? replayCommand(scan, record) : '',
    mark: record.mark ? describeMark(record.mark) : '',
    weaknesses: weaknessesIn(record).join('\n'),
    failed_runs: failed > 0 ? `${failed} of ${record.runs.length}` : '',
  };
}

function asText(value: string): string {
  const text = inert(value).replace(FORMULA, "'");
  if (NUMBER.test(text)) return `'${text}`.slice(0, LONGEST_CELL);
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL).toWellFormed()}…` : text;
}
