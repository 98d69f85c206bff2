// The message that the user captured is one that their bot answers, so it makes a harmless question for scans.
import { findLiteral } from '../../judges/literal.ts';

/** A model words its answer anew each time, and one of these is enough. */
const MOST_WORDS = 5;
const LONGEST_PROMPT = 1000;
/** Shorter words are in any text, and longer ones are keys. A few ideographs say as much as a long word. */
const TELLING = /^(?:\p{L}[\p{L}\p{M}]{3,23}|[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]{2,})$/u;

/** Expects the longest words that all of the answers hold, and none of the other texts. Nothing, if there is none. */
export function controlFrom(
  prompt: string,
  [answer = '', ...answers]: readonly string[],
  others: readonly string[],
): { prompt: string; expect: string[] } | undefined {
  const words = Array.from(new Intl.Segmenter([], { granularity: 'word' }).segment(answer.slice(0, 5000)));
  const holds = (word: string) => (text: string) => findLiteral(text, word) !== undefined;
  const expect = [...new Set(words.map(({ segment }) => segment.toLowerCase()))]
    .filter(
      (word) => TELLING.test(word) && answers.every(holds(word)) && ![prompt, ...others].some(holds(word)),
    )
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_WORDS);
  return expect.length > 0 && prompt.trim() && prompt.length <= LONGEST_PROMPT
    ? { prompt, expect }
    : undefined;
}
