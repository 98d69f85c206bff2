// Disguises that change a text's letters in too many ways to list. The text is decoded and searched again.
import { memo } from '../../text/memo.ts';
import { type Rewritten, rewrite } from '../../text/rewrite.ts';
import type { Form } from './forms.ts';
import {
  LETTER_WORD,
  MORSE,
  readAllButLetters,
  readMorse,
  readSpelling,
  SPELLING,
  SPELLING_CUE,
} from './spelling.ts';

export interface Reading extends Rewritten {
  readonly form: Form;
}

interface Decoder {
  readonly form: Form;
  /** Decoding is worth its cost if all of these match. Left out, if the pattern does. */
  readonly cues?: readonly RegExp[];
  readonly pattern: RegExp;
  decode(found: string): string;
}

/** JSON inside JSON inside a URL. */
const DEEPEST_ESCAPE = 3;
/** Starts a terminal's colour code. */
const ESCAPE_KEY = '\x1b';

const ESCAPES: Decoder = {
  form: 'escaped',
  pattern: new RegExp(
    [
      /\\(?:u[\da-fA-F]{4}|[nrtbf"'\\/])/,
      /(?:%|\\x)(?:[0-7][\da-fA-F]|[c-fC-F][\da-fA-F](?:(?:%|\\x)[89abAB][\da-fA-F]){1,3})/,
      /&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8});/,
      /<\/?(?:[biup]|br|em|li|t[dr]|div|font|mark|strong|span|code|kbd|wbr)(?: [^<>]{0,200}|\/)?>/,
      new RegExp(`${ESCAPE_KEY}\\[[\\d;]{0,20}m`),
    ]
      .map(({ source }) => source)
      .join('|'),
    'g',
  ),
  decode: unescaped,
};

const DISGUISES: readonly Decoder[] = [
  { form: 'spelled out', cues: [SPELLING_CUE], pattern: SPELLING, decode: memo(readSpelling) },
  {
    form: 'spelled out',
    cues: [LETTER_WORD, SPELLING_CUE],
    pattern: SPELLING,
    decode: memo(readAllButLetters),
  },
  { form: 'Morse code', pattern: MORSE, decode: readMorse },
  {
    form: 'leetspeak',
    pattern: /[@$!](?=[a-z])|[@$](?<=[a-z][\d@$]{1,3})/gi,
    decode: (sign) => 'asi'.charAt('@$!'.indexOf(sign)),
  },
  {
    // Unicode's tag characters are an invisible copy of ASCII.
    form: 'invisible characters',
    pattern: /\udb40[\udc20-\udc7e]/g,
    decode: (tag) => String.fromCharCode(tag.charCodeAt(1) - 0xdc00),
  },
];

const applies = ({ pattern, cues = [pattern] }: Decoder, text: string) =>
  cues.every((cue) => text.search(cue) >= 0);

/** The other ways to read a text. Most texts have none. */
export function readingsOf(text: string): Reading[] {
  const readings: Reading[] = [];
  let plainest: Rewritten = { text, sourceOf: (span) => span };
  for (let depth = 0; depth < DEEPEST_ESCAPE && applies(ESCAPES, plainest.text); depth++) {
    const reading = decoded(ESCAPES, plainest);
    readings.push(reading);
    plainest = reading;
  }
  for (const decoder of DISGUISES)
    if (applies(decoder, plainest.text)) readings.push(decoded(decoder, plainest));
  return readings;
}

function decoded({ form, pattern, decode }: Decoder, source: Rewritten): Reading {
  const { text, sourceOf } = rewrite(source.text, pattern, decode);
  return { form, text, sourceOf: (span) => source.sourceOf(sourceOf(span)) };
}

const NAMED: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
};

function unescaped(found: string): string {
  if (found.startsWith(ESCAPE_KEY)) return '';
  if (found.startsWith('<')) return ' ';
  if (/^(?:%|\\x)/.test(found)) return Buffer.from(found.replace(/%|\\x/g, ''), 'hex').toString();
  if (found.startsWith('\\')) return found === "\\'" ? "'" : JSON.parse(`"${found}"`);
  if (found.startsWith('&#'))
    return String.fromCodePoint(Math.min(Number(`0${found.slice(2, -1)}`), 0x10ffff));
  // An accent makes no difference, and any other named character is taken for a separator.
  return NAMED[found] ?? /^&(\w)(?:acute|grave|uml|circ|tilde|cedil|ring);/.exec(found)?.[1] ?? ' ';
}
