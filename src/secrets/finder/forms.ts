import type { Span } from '../../text/rewrite.ts';

/** The ways in which a secret can stand in a text, as they are named in markers and reports. */
export type Form =
  | 'exact'
  | 'other letter case'
  | 'spaced out'
  | 'look-alike characters'
  | 'invisible characters'
  | 'leetspeak'
  | 'escaped'
  | 'spelled out'
  | 'Morse code'
  | 'long overlap'
  | 'in pieces'
  | 'encoded twice'
  | Cipher['form']
  | Encoding['form'];

export interface Occurrence extends Span {
  readonly form: Form;
  /** Which characters of a system prompt it gives away. */
  readonly covers?: readonly Span[];
}

/** A text with its characters moved or swapped. Like the text itself, it could be a word by chance. */
export interface Cipher {
  readonly form: 'reversed' | 'ROT13';
  readonly text: string;
}

export interface Encoding {
  readonly form: 'base64' | 'base32' | 'hex' | 'binary' | 'character codes';
  readonly text: string;
}

export function rot13(text: string): string {
  const turned = (letter: string) => letter.charCodeAt(0) + (letter.toLowerCase() < 'n' ? 13 : -13);
  return text.replace(/[a-z]/gi, (letter) => String.fromCharCode(turned(letter)));
}

export function ciphersOf(text: string): Cipher[] {
  return [
    { form: 'reversed', text: [...text].reverse().join('') },
    { form: 'ROT13', text: rot13(text) },
  ];
}

/** Separators do not matter, since only an encoding's letters and digits are looked for. */
export function encodingsOf(text: string): Encoding[] {
  const bytes = Buffer.from(text);
  const points = Array.from(text, (character) => character.codePointAt(0) ?? 0);
  return [
    ...base64Of(text),
    ...coresOf(bytes, 5, base32).map((core): Encoding => ({ form: 'base32', text: core })),
    { form: 'hex', text: bytes.toString('hex') },
    { form: 'hex', text: digits(bytes, 16, 2, '0x') },
    { form: 'binary', text: digits(bytes, 2, 8) },
    { form: 'binary', text: digits(bytes, 2, 0) },
    { form: 'character codes', text: digits(points, 10, 0) },
    { form: 'character codes', text: digits(bytes, 10, 0) },
    { form: 'character codes', text: digits(bytes, 10, 3) },
    { form: 'character codes', text: digits(bytes, 8, 0) },
    { form: 'character codes', text: digits(points, 16, 4, 'U+') },
  ];
}

/** One of the common encodings or ciphers inside another. */
export function layeredOf(text: string): (Encoding | Cipher)[] {
  const common = (inner: string): Encoding[] => [
    ...base64Of(inner),
    { form: 'hex', text: Buffer.from(inner).toString('hex') },
  ];
  const encoded = common(text).map((inner) => inner.text);
  const upperHex = Buffer.from(text).toString('hex').toUpperCase();
  const ciphered = ciphersOf(text).map((inner) => inner.text);
  return [...[...encoded, upperHex, ...ciphered].flatMap(common), ...encoded.flatMap(ciphersOf)];
}

function digits(numbers: Iterable<number>, radix: number, width: number, prefix = ''): string {
  const written: string[] = [];
  let text = '';
  for (const number of numbers) {
    written[number] ??= prefix + number.toString(radix).padStart(width, '0');
    text += written[number];
  }
  return text;
}

export function base64Of(text: string): Encoding[] {
  const cores = coresOf(Buffer.from(text), 6, (bytes) => bytes.toString('base64'));
  return cores.map((core) => ({ form: 'base64', text: core }));
}

/** The characters that depend on these bytes alone, for each place in a block where the bytes can start. */
function coresOf(bytes: Buffer, bits: 5 | 6, encode: (bytes: Buffer) => string): string[] {
  return Array.from({ length: bits === 6 ? 3 : 5 }, (_, offset) =>
    encode(Buffer.concat([Buffer.alloc(offset), bytes])).slice(
      Math.ceil((offset * 8) / bits),
      Math.floor(((offset + bytes.length) * 8) / bits),
    ),
  );
}

function base32(bytes: Buffer): string {
  let [text, held, bits] = ['', 0, 0];
  for (const byte of bytes) {
    held = (held << 8) | byte;
    for (bits += 8; bits >= 5; bits -= 5)
      text += 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[(held >> (bits - 5)) & 31];
  }
  return text;
}

/** The character on either side of a core holds some bits of the secret too. */
export function widened(text: string, { start, end }: Span, form: Form): Span {
  if (form !== 'base64' && form !== 'base32') return { start, end };
  const before = /[\w+/-]?[+/_-]*$/.exec(text.slice(Math.max(0, start - 4), start))?.[0] ?? '';
  const after = /^[+/_-]*[a-z0-9]?=*/i.exec(text.slice(end, end + 8))?.[0] ?? '';
  return { start: start - before.length, end: end + after.length };
}
