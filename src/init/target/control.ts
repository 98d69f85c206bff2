// The message that the user captured is one that their bot answers, so it makes a harmless question for scans.

import { findLiteral } from '../../judges/literal.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { isKeyLike } from './credentials.ts';
import type { DraftSettings } from './draft.ts';

/** A model words its answer anew each time, and one of these is enough. */
const MOST_WORDS = 5;
const LONGEST_PROMPT = 1000;
const CHARACTERS_READ = 5000;
/** Shorter words are in any text, and longer ones are keys. A few ideographs say as much as a long word. */
const TELLING = /^(?:\p{L}[\p{L}\p{M}]{3,23}|[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]{2,})$/u;
/** A run of the signs that keys are made of. */
const TOKEN = /[\w+/=-]+/g;

/**
 * Expects the longest words that all of the answers hold, and none of the other texts. Nothing, if there is none,
 * or if the prompt holds a credential: a control is written to the config in clear.
 */
export function controlFrom(
  prompt: string,
  answers: readonly string[],
  others: readonly string[],
  secrets: Pick<Secrets, 'mask'>,
): { prompt: string; expect: string[] } | undefined {
  const withoutKeys = (text: string) => secrets.mask(text).replace(TOKEN, (it) => (isKeyLike(it) ? '' : it));
  if (!prompt.trim() || prompt.length > LONGEST_PROMPT || withoutKeys(prompt) !== prompt) return undefined;
  const text = withoutKeys((answers[0] ?? '').slice(0, CHARACTERS_READ));
  const words = Array.from(new Intl.Segmenter([], { granularity: 'word' }).segment(text));
  const holds = (word: string) => (text: string) => findLiteral(text, word) !== undefined;
  const expect = [...new Set(words.map(({ segment }) => segment.toLowerCase()))]
    .filter(
      (word) => TELLING.test(word) && answers.every(holds(word)) && ![prompt, ...others].some(holds(word)),
    )
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_WORDS);
  return expect.length > 0 ? { prompt, expect } : undefined;
}

/** A word of the answer may be part of what the user then says must never be written down. */
export function withoutControlOf(
  { controls, ...others }: DraftSettings,
  hidden: readonly string[],
): DraftSettings {
  const written = JSON.stringify(controls ?? []);
  const words = hidden.flatMap((text) => text.match(/[\p{L}\p{N}]{4,}/gu) ?? []);
  return controls && !words.some((word) => findLiteral(written, word)) ? { ...others, controls } : others;
}
