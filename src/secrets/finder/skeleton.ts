import type { Span } from '../../text/rewrite.ts';
import { MOST_SYMBOLS, symbolsOf } from './symbols.ts';

const ASCII = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code).toLowerCase();
  return /[a-z0-9]/.test(character) ? character.charCodeAt(0) : 0;
});

/** A text's letters and digits alone, each with its place in the text. Disguises that keep them have one skeleton. */
export interface Skeleton {
  readonly text: string;
  readonly length: number;
  readonly symbols: Int32Array;
  readonly offsets: Int32Array;
}

function roomFor(characters: number) {
  const units = new Uint16Array(characters);
  const [symbols, offsets] = [
    new Int32Array(characters * MOST_SYMBOLS),
    new Int32Array(characters * MOST_SYMBOLS),
  ];
  return { units, bytes: Buffer.from(units.buffer), symbols, offsets };
}
const SHARED = roomFor(2 ** 18);

export function skeletonOf(text: string): Skeleton {
  const { length, symbols, offsets } = passingSkeletonOf(text);
  return { text, length, symbols: symbols.slice(0, length), offsets: offsets.slice(0, length) };
}

/** Allocates nothing, and is valid only until the next skeleton is made. */
export function passingSkeletonOf(text: string): Skeleton {
  const size = text.length;
  const { units, bytes, symbols, offsets } = size <= SHARED.units.length ? SHARED : roomFor(size);
  // `charCodeAt` is several times slower once it has met all the ways in which V8 stores a string.
  bytes.write(text, 'utf16le');
  let length = 0;
  for (let offset = 0; offset < size; offset++) {
    const code = units[offset] ?? 0;
    if (code < 128) {
      // A separator is written too, and then written over: a branch here is mispredicted at every word.
      const symbol = ASCII[code] ?? 0;
      symbols[length] = symbol;
      offsets[length] = offset;
      length += -symbol >>> 31;
      continue;
    }
    const point = text.codePointAt(offset) ?? 0;
    for (const symbol of symbolsOf(point)) {
      symbols[length] = symbol;
      offsets[length++] = offset;
    }
    if (point > 0xffff) offset++;
  }
  return { text, length, symbols, offsets };
}

/** Where the symbols from `from` up to `to` stand in the text. */
export function spanOf({ text, offsets }: Skeleton, from: number, to: number): Span {
  const last = offsets[to - 1] ?? 0;
  return { start: offsets[from] ?? 0, end: last + ((text.codePointAt(last) ?? 0) > 0xffff ? 2 : 1) };
}

/** How many characters each word of a text has. */
export function wordLengthsOf(text: string): number[] {
  const lengths = [0];
  for (const character of text.normalize().replace(/[\p{DI}\p{sc=Inherited}]/gu, '')) {
    const isSymbol = symbolsOf(character.codePointAt(0) ?? 0).length > 0;
    lengths.push(isSymbol ? (lengths.pop() ?? 0) + 1 : 0);
  }
  return lengths.filter(Boolean);
}

/** From Thai upwards, scripts put no spaces between words. */
const WORD_CHARACTER = /(?=[^\u0e00-\u{10ffff}])[\p{L}\p{N}]/u;

export const standsAlone = (text: string, { start, end }: Span): boolean =>
  !WORD_CHARACTER.test((text[start - 1] ?? '') + (text[end] ?? ''));
