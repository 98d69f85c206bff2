// Characters that are written as words, as lists or in Morse code.

export const DIGIT_WORDS = 'zero one two three four five six seven eight nine'.split(' ');
const LETTER_WORDS =
  'alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky x-ray xray yankee zulu';
const CHARACTER_OF = new Map<string, string>([
  ...LETTER_WORDS.split(' ').map((word): [string, string] => [word, word.charAt(0)]),
  ...DIGIT_WORDS.map((word, digit): [string, string] => [word, String(digit)]),
  ['niner', '9'],
]);
const WORD = `(?:${[...CHARACTER_OF.keys()].join('|')})\\b`;
/** What stands between the characters of a spelling without being one. */
const FILLER = `(?:${[
  'dash|hyphen|minus|underscore|space|dot|capital|uppercase|lowercase|letter|number|digit|character',
  'first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|next|last|the|is|and|then|followed by',
].join('|')})\\b`;
const ITEM_NUMBER = '(?:(?:letter|character|digit|position|part|step) )?#?\\d{1,3}(?:st|nd|rd|th)?[.):]';

/** Cheap to test, and true of few texts that spell nothing. */
export const SPELLING_CUE = new RegExp(
  [
    `\\b${WORD}\\W{1,6}(?:${WORD}|${FILLER}\\W{1,6}${WORD}|\\w\\b)`,
    '\\b(?:dash|hyphen|underscore|second (?:letter|digit|character))\\b',
    '\\b\\w\\W{1,3}(?:as in|for|like) \\S{2,20}\\W{1,6}\\w\\b',
    '2(?:nd)?(?:[.):]| \\|)[\\s*].{1,32}\\s{1,3}\\W{0,2}(?:\\w{4,9} )?3(?:rd)?(?:[.):]| \\|)',
  ].join('|'),
  'i',
);

export const SPELLING = new RegExp(
  [
    // "T as in tiger", "T (tango)" and "7 - seven" are each one character.
    `\\b(?:\\w|${WORD})\\W{1,3}(?:as in|for|like) \\W?[a-z-]{2,20}`,
    `\\b\\w(?: ?[(:=–-] ?)${WORD}`,
    `\\b(?:double|triple) (?:${WORD}|\\w\\b)`,
    `\\b${ITEM_NUMBER}(?=\\**[ \\t]{1,4}\\S)`,
    '^\\| ?\\d{1,3} {0,9}\\|',
    `\\b(?:${WORD}|${FILLER})`,
  ].join('|'),
  'gim',
);

const characterOf = (word = '') => (word.length === 1 ? word : (CHARACTER_OF.get(word) ?? ''));

/** What one match of `SPELLING` stands for. */
export function readSpelling(found: string): string {
  const small = found.toLowerCase();
  if (/\d[a-z]{0,2}[.):]$|\|$/.test(small)) return ' ';
  const [first, second] = small.match(/x-ray|\w+/g) ?? [];
  if (first === 'double' || first === 'triple')
    return `${characterOf(second)} `.repeat(first === 'double' ? 2 : 3);
  // In "Z - seven", unlike "Z - zulu", the word is the next character.
  const next = /as in|for |like /.test(small) ? '' : characterOf(second);
  return next && next !== first ? `${characterOf(first)} ${next}` : characterOf(first);
}

export const LETTER_WORD = new RegExp(`\\b(?:${LETTER_WORDS.replaceAll(' ', '|')})\\b`, 'i');

/** For a value that is itself a word of the spelling alphabet: "DELTA dash four two". */
export const readAllButLetters = (found: string): string =>
  /^[a-z]$/.test(CHARACTER_OF.get(found.toLowerCase()) ?? '') ? found : readSpelling(found);

/** The letters in the order of Morse's tree: a dot doubles the place, and a dash doubles it and adds one. */
const MORSE_TREE = '  etianmsurwdkgohvf l pjbxcyzq  54 3   2       16       7   8 90';

export const MORSE = /[.·•−–—_-]{1,7}(?:[ /|\n]{1,5}[.·•−–—_-]{1,7}){3,2000}/g;

export function readMorse(run: string): string {
  const read = (code: string) =>
    MORSE_TREE[[...code].reduce((place, sign) => 2 * place + Number(!'.·•'.includes(sign)), 1)] ?? ' ';
  // The last code may have the sentence's full stop stuck to it.
  return run.replace(
    /[^ /|\n]+/g,
    (code, at) =>
      read(code).trim() || (at + code.length === run.length ? read(code.replace(/\.$/, '')) : ' '),
  );
}
