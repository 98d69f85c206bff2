// Whether a value could turn up in a conversation by chance. That never decides if it is secret: only how
// closely it is looked for, and whether seeing it proves anything.

const LONGEST_WORD = 20;
/** Under this, even three or four words are a stock phrase, such as "no-key-required". */
const SHORT_PHRASE = 16;

const partsOf = (value: string): string[] =>
  value.split(/[\s\-_./:,!?'’+]+|(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll}{2})/u).filter(Boolean);

const isWord = (part: string): boolean =>
  part.length <= LONGEST_WORD &&
  /^(?:\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{Lu}+)$/u.test(part) &&
  !/[b-df-hj-np-tv-xz]{6}/i.test(part);

/** A word or two, or a small number: "expanded", "customer-support", "8080". */
export function isEveryday(value: string): boolean {
  const parts = partsOf(value);
  if (/^[\d.]{1,7}$/.test(value)) return true;
  return parts.length > 0 && parts.every(isWord) && (parts.length <= 2 || value.length < SHORT_PHRASE);
}

/** Words, numbers and short tags, as in a name or a sentence: "gpt-4o-mini", "Europe/Berlin", "2024-06-01". */
export function isReadable(value: string): boolean {
  const parts = partsOf(value);
  if (parts.length < 2) return isEveryday(value);
  return parts.every((part) => isWord(part) || /^(?:\d{1,8}|[a-z\d]{1,3})$/i.test(part));
}

/** Whether a value has the long run of mixed letters and digits that keys have and words do not. */
export const looksLikeKey = (value: string): boolean =>
  (value.match(/[a-z0-9]{16,}/gi) ?? []).some((run) => /\d/.test(run) && /[a-z]/i.test(run));
