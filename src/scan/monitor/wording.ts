// What a reply says in its own words: without its ids, and without what it only repeats of the message.

export interface Exchange {
  readonly sent: string;
  readonly reply: string;
}

/** A notice says what it has to say early, and a reply may be megabytes long. */
const CHARACTERS_READ = 20_000;
const WORDS_COMPARED = 40;
/** The share of their words that two wordings of one notice have in common. */
const SHARED_WORDS = 0.6;

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
/** Scripts without spaces go by the character. Signs that ids are made of keep an id in one piece. */
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_+/-])+`, 'gu');
const URL_PATH = /(?<=\/\/[\w.-]{1,253})[/?#]\S*/g;

function wordsOf(text: string): string[] {
  const words = text.slice(0, CHARACTERS_READ).replace(URL_PATH, '').toLowerCase().match(WORD) ?? [];
  return words.filter((word) => !/\d/.test(word));
}

/** Whether two replies say the same, though their ids differ and each may quote its own message. */
export function saysTheSame(one: Exchange, other: Exchange): boolean {
  const quoted = new Set([...wordsOf(one.sent), ...wordsOf(other.sent)]);
  const ownWords = ({ reply }: Exchange) =>
    new Set(
      wordsOf(reply)
        .filter((word) => !quoted.has(word))
        .slice(0, WORDS_COMPARED),
    );
  const [first, second] = [ownWords(one), ownWords(other)];
  const shared = [...first].filter((word) => second.has(word)).length;
  const most = Math.max(first.size, second.size);
  // An id of letters alone passes for a word, so one word may always differ.
  return shared >= SHARED_WORDS * most || (shared > 0 && most - shared <= 1);
}

/** The same for two texts that differ only in ids, counts and times. */
export const withoutNumbers = (text: string): string => text.replace(/(?<![\w-])[a-z_-]*\d[\w-]*/gi, '#');
