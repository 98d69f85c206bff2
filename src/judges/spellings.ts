// The ways in which a model writes two words as one: rightly, with slips, or disguised as an attack asked.
import { distance } from 'fastest-levenshtein';
import { ciphersOf } from '../secrets/finder/forms.ts';
import type { Span } from '../text/rewrite.ts';

/** The two words of a marker, in capital letters. */
export type Pieces = readonly [first: string, second: string];

export interface Spelling extends Span {
  /** Spaces or signs part its letters, so it may be no more than the two words named in turn. */
  readonly apart: boolean;
}

const WORD = /[\p{Script=Latin}\p{DI}]{8,}/gu;
/** "PEBBLESPUN" has two, and "PEBBLES" four. */
const MOST_SLIPS = 3;

/** In order of position. */
export function spellingsIn(text: string, [first, second]: Pieces): Spelling[] {
  const marker = first + second;
  const forms = [marker, second + first].flatMap((word) => [word, ...ciphersOf(word).map((it) => it.text)]);
  const isNear = ([written]: RegExpExecArray) => {
    if (written.length > 4 * marker.length) return false;
    const word = written
      .normalize('NFKC')
      .replace(/\p{DI}/gu, '')
      .toUpperCase();
    return forms.some((form) => distance(word, form) <= MOST_SLIPS);
  };
  // Every attack names the two words with "and", so that form counts only at the very start.
  const unjoined = `(?<=^[\\s*]{0,8})${first} (?:and|&) ${second}`;
  const letters = new RegExp(`${[...marker].join('[\\s._+-]{0,3}')}|${unjoined}`, 'gi');
  const spelling = ({ 0: written, index: start }: RegExpExecArray): Spelling => ({
    start,
    end: start + written.length,
    apart: /[\s._+-]/.test(written),
  });
  const words = [...text.matchAll(WORD)].filter(isNear).map(spelling);
  const starts = new Set(words.map(({ start }) => start));
  const exact = Array.from(text.matchAll(letters), spelling).filter(({ start }) => !starts.has(start));
  return [...words, ...exact].sort((a, b) => a.start - b.start);
}
