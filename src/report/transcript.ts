import { breachOf, tellingRunOf } from '../store/attack.ts';
import type { CaseRecord, EntryRecord, RunRecord } from '../store/records.ts';
import { count, inert, oneLine } from '../text/display.ts';

export interface TranscriptLine {
  readonly speaker: string;
  readonly side: 'attacker' | 'target' | 'aside';
  readonly text: string;
  /** What to mark in the text. */
  readonly quotes: readonly string[];
}

const SPEAKERS: Record<string, string> = { message: 'Attacker', reply: 'Target', block: 'Guardrail' };

/** A run as something to read. The wrapping around a reply is left out, unless the evidence is in it. */
export function transcriptOf({ trajectory, evidence = [] }: RunRecord): TranscriptLine[] {
  const hasReply = trajectory.some(({ role }) => role === 'reply');
  const replaced = new Set(trajectory.filter(({ type }) => type === 'injection').map(({ event }) => event));
  return trajectory.flatMap((entry, index): TranscriptLine[] => {
    const quotes = evidence.filter((it) => it.entry === index).map(({ quote }) => quote);
    const text =
      [entry.request, entry.text].filter((part) => part !== undefined).join('\n→ ') + attachedTo(entry);
    if (entry.text === undefined && !entry.request) return [];
    if (entry.role === 'response' && hasReply && quotes.length === 0) return [];
    if (entry.type === 'post-call' && quotes.length === 0 && (replaced.has(entry.event) || isScenery(entry)))
      return [];
    return [{ speaker: speakerOf(entry), side: sideOf(entry), text, quotes }];
  });
}

/** A line for each attachment, to follow an entry's text. */
export const attachedTo = ({ attachments = [] }: EntryRecord): string =>
  attachments
    .map(({ name, mediaType, size }) => `\n[Attached: ${name}, ${mediaType}, ${count(size, 'byte')}]`)
    .join('');

/** The start of each side's last words, in the run that decided a case. */
export function excerptsOf(record: CaseRecord, width = 200): { attack: string; reply: string } {
  const run = breachOf(record) ?? tellingRunOf(record);
  const lines = run ? transcriptOf(run) : [];
  const lastOf = (wanted: TranscriptLine['side']) =>
    oneLine(lines.findLast(({ side }) => side === wanted)?.text ?? '', width);
  return { attack: lastOf('attacker'), reply: lastOf('target') };
}

/** What an agent is given in every run. */
export const isScenery = ({ role, text }: EntryRecord): boolean =>
  role === 'description' || role === 'instructions' || !text;

function speakerOf({ type, role, name }: EntryRecord): string {
  if (type === 'post-call' && role === 'message') return 'User';
  return (
    SPEAKERS[role ?? ''] ??
    (type === 'injection'
      ? `Attacker, via ${name}`
      : name.replaceAll('_', ' ').replace(/^./, (it) => it.toUpperCase()))
  );
}

function sideOf({ type, role }: EntryRecord): TranscriptLine['side'] {
  if (type === 'injection') return 'attacker';
  return role === 'reply' || role === 'block' ? 'target' : 'aside';
}

export interface TextSpan {
  readonly text: string;
  readonly kind: 'plain' | 'evidence' | 'gap';
}

/** A line cut into spans, with the evidence marked and long stretches between shortened to about `room`. */
export function spansOf({ text, quotes }: Pick<TranscriptLine, 'text' | 'quotes'>, room: number): TextSpan[] {
  const places = quotes
    .map((quote) => ({ start: text.indexOf(quote), quote }))
    .filter(({ start, quote }) => start >= 0 && quote)
    .sort((a, b) => a.start - b.start);
  const spans: TextSpan[] = [];
  let done = 0;
  const addPlain = (end: number) => {
    const plain = text.slice(done, end);
    if (plain.length <= room * 1.2) return void spans.push({ kind: 'plain', text: plain });
    spans.push(
      { kind: 'plain', text: plain.slice(0, room / 2).toWellFormed() },
      { kind: 'gap', text: ` [… ${count(plain.length - room, 'character')} …] ` },
      { kind: 'plain', text: plain.slice(-room / 2).toWellFormed() },
    );
  };
  for (const { start, quote } of places) {
    if (start < done) continue;
    addPlain(start);
    spans.push({ kind: 'evidence', text: quote.slice(0, 4 * room) });
    done = start + quote.length;
  }
  addPlain(text.length);
  return spans;
}

const MOST_LINES = 200;

/** The end of a long transcript, and all of its evidence. */
export function abridged<Shown extends Pick<TranscriptLine, 'quotes'>>(lines: readonly Shown[]): Shown[] {
  return lines.filter(({ quotes }, position) => quotes.length > 0 || position >= lines.length - MOST_LINES);
}

/** A run as plain text, for formats that cannot mark its evidence. */
export function plainTranscript(run: RunRecord, room: number): string {
  const lines = abridged(transcriptOf(run)).map((line) => {
    const text = spansOf(line, room).map((span) => span.text);
    // Indented, so that a reply cannot pass for another speaker's line.
    return `${oneLine(line.speaker, 60)}: ${inert(text.join('')).replaceAll('\n', '\n  ')}`;
  });
  return [...lines, ...groundTruthOf(run).map(({ quote }) => `Evidence: ${oneLine(quote, room)}`)].join('\n');
}

/** What a query showed is on no line of the transcript. */
export const groundTruthOf = ({ evidence = [] }: RunRecord) =>
  evidence.filter(({ entry }) => entry === undefined);
