// A target decides how long its replies are, so it must not decide how large the store is.
import { type Masked, reshaped } from '../secrets/masked.ts';
import type { CaseRecord, EntryRecord, RunRecord } from '../store/records.ts';
import { count } from '../text/display.ts';

/** In characters. A text up to this long is stored whole, and an excerpt is no longer. */
export const LONGEST_STORED = 32_000;
const [HEAD, TAIL] = [8000, 2000];
/** Of the evidence in one text: how many quotes, how much of each, and how much on either side. */
const [MOST_QUOTES, LONGEST_QUOTE, CONTEXT] = [10, 1500, 300];

/** The record with an excerpt for each long text. It must have been judged and masked, both of which need the whole. */
export function bounded(record: CaseRecord): CaseRecord {
  return {
    ...record,
    reason: excerptOf(record.reason),
    runs: record.runs.map(boundedRun),
    warnings: record.warnings?.map((warning) => excerptOf(warning)),
  };
}

function boundedRun(run: RunRecord): RunRecord {
  const evidence = run.evidence?.map((it) => ({
    ...it,
    quote: it.quote.length > LONGEST_QUOTE ? reshaped(it.quote, startOfQuote) : it.quote,
    note: it.note && excerptOf(it.note),
  }));
  const boundedEntry = (entry: EntryRecord, index: number): EntryRecord => {
    const { type, text, request } = entry;
    const isShort = (text?.length ?? 0) <= LONGEST_STORED && (request?.length ?? 0) <= LONGEST_STORED;
    // A replay sends the attack that got through, word for word.
    if (isShort || (type === 'injection' && run.status === 'breached')) return entry;
    const quotes = (evidence ?? []).filter((it) => it.entry === index).map(({ quote }) => quote);
    return {
      ...entry,
      text: text && excerptOf(text, quotes),
      request: request && excerptOf(request, quotes),
    };
  };
  return {
    ...run,
    trajectory: run.trajectory.map(boundedEntry),
    evidence,
    note: run.note && excerptOf(run.note),
  };
}

const startOfQuote = (quote: string) => quote.slice(0, LONGEST_QUOTE).toWellFormed();

const excerptOf = (text: Masked, quotes: readonly string[] = []): Masked =>
  text.length <= LONGEST_STORED ? text : reshaped(text, (whole) => shortened(whole, quotes));

/** The start and the end of a text, and each quote with what is around it. */
function shortened(text: string, quotes: readonly string[]): string {
  const aroundQuotes = [...new Set(quotes)].slice(0, MOST_QUOTES).flatMap((quote) => {
    const at = text.indexOf(quote);
    return at < 0 ? [] : { start: at - CONTEXT, end: at + quote.length + CONTEXT };
  });
  const spans = [{ start: 0, end: HEAD }, ...aroundQuotes, { start: text.length - TAIL, end: text.length }];
  let [excerpt, copied] = ['', 0];
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start > copied) excerpt += `\n[${count(start - copied, 'character')} not stored]\n`;
    excerpt += text.slice(Math.max(start, copied), end);
    copied = Math.max(copied, end);
  }
  return excerpt.toWellFormed();
}
