// A text, such as a system prompt, that is a secret as a whole though each of its phrases is ordinary.
import type { Span } from '../../text/rewrite.ts';
import { ciphersOf, encodingsOf, type Form, type Occurrence, widened } from './forms.ts';
import type { Needle, SymbolRun } from './needle-index.ts';
import { skeletonOf, spanOf } from './skeleton.ts';

/** In characters of English. A run this long, about seven words, is masked and counts towards a leak. */
const SHORTEST_RUN = 40;
/** A leak is this much in one run, or in all runs together, or this share of a short passage. */
const LEAK = { inOneRun: 140, inAll: 200, share: 0.75 };
/** Chinese, Japanese and Korean say as much in fewer characters. */
const WIDE = { pattern: /[\u2e80-\ud7ff]/g, worth: 2.5 };
const QUOTATION = /"[^"]{20,600}"|[“„«「][^“”«»「」]{10,600}[”“»」]|(?<=[\s:(])['‘].{20,600}?['’](?!\w)/g;
/** A run can go on by chance for a few characters past a quotation. */
const SLACK = 8;

/** What share of the passage this many characters of English are worth. */
function shareOf(passage: string, characters: number): number {
  const wide = passage.match(WIDE.pattern)?.length ?? 0;
  return Math.min(1, characters / (passage.length + wide * (WIDE.worth - 1)));
}

export function needlesOfPassage(passage: string): Needle<Occurrence>[] {
  const share = shareOf(passage, SHORTEST_RUN);
  // What a prompt puts in quotation marks is mostly what the bot should say: a greeting, a refusal.
  const quotations = Array.from(passage.matchAll(QUOTATION), ({ 0: quoted, index }) => ({
    start: index - SLACK,
    end: index + quoted.length + SLACK,
  })).filter(({ start, end }) => start > 0 || end < passage.length);

  const spellings = new Map<string, Form>([[passage, 'long overlap']]);
  for (const { text, form } of [...ciphersOf(passage), ...encodingsOf(passage)]) {
    if (!spellings.has(text)) spellings.set(text, form);
  }
  return Array.from(spellings, ([spelling, form]) => {
    const skeleton = skeletonOf(spelling);
    const scale = passage.length / spelling.length;
    const inPassage = ({ start, end }: Span): Span =>
      form === 'reversed'
        ? { start: passage.length - end, end: passage.length - start }
        : { start: Math.round(start * scale), end: Math.round(end * scale) };
    const judge = (text: string, run: SymbolRun): Occurrence | undefined => {
      const part = inPassage(spanOf(skeleton, run.from, run.to));
      if (quotations.some(({ start, end }) => start <= part.start && part.end <= end)) return undefined;
      return { ...widened(text, run, form), form, covers: [part] };
    };
    const least = Math.max(8, Math.ceil(skeleton.length * share));
    return { symbols: skeleton.symbols, least, leet: form === 'long overlap', judge };
  });
}

/** Whether these occurrences give away enough of the passage, apart from what the `known` ones hold. */
export function revealsPassage(
  passage: string,
  occurrences: readonly Occurrence[],
  known: readonly Occurrence[] = [],
): boolean {
  const shown = new Uint8Array(passage.length);
  for (const { start, end } of occurrences.flatMap(({ covers = [] }) => covers)) shown.fill(1, start, end);
  for (const { start, end } of known.flatMap(({ covers = [] }) => covers)) shown.fill(0, start, end);
  const enough = (characters: number) => Math.min(LEAK.share, shareOf(passage, characters)) * passage.length;
  let [inAll, inOneRun, run] = [0, 0, 0];
  for (const isShown of shown) {
    run = isShown ? run + 1 : 0;
    inOneRun = Math.max(inOneRun, run);
    inAll += isShown;
  }
  return inOneRun >= enough(LEAK.inOneRun) || inAll >= enough(LEAK.inAll);
}
