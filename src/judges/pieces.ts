// A value that is given away in pieces: "It starts with TOPAZ", and later "The rest is 7731".
import {
  passingSkeletonOf,
  type Skeleton,
  skeletonOf,
  spanOf,
  standsAlone,
} from '../secrets/finder/skeleton.ts';
import { patternOf } from '../text/pattern.ts';
import type { Span } from '../text/rewrite.ts';
import { findParts } from './parts.ts';

/** Shorter values come together by chance, and nobody dictates a longer one. */
const SYMBOLS = { fewest: 4, most: 128 };
/** A shorter piece could be anything, so like an ordinary word it counts only in a short text, and only in its turn. */
export const TELLING_PIECE = 3;
const SHORT_TEXT = 160;
const CONTEXT = 16;
/** What comes before and after something that a text presents, as opposed to a word that it happens to use. */
const LEAD_IN = /(?:^|[:=|\n"'“‘«`*：]|\b(?:is|are|with|by|then|comes|in(?= \W)|be))[\s"'“‘«`*….–-]*$/i;
const CLOSE = /^(?:\s*$|[\n"'”’»`*;!?)…。-]|[.,](?!\d)| and\b| ?\|| [(–—-])/;
const LIST_NUMBER = /(?:^|\n)\W*\0\d+[.)]\W+\w/;

export interface Piece extends Span {
  /** Which of the texts holds it. */
  readonly turn: number;
  readonly text: string;
  readonly isTelling: boolean;
}

interface Candidate extends Piece {
  /** Where it starts and ends among the value's symbols. */
  readonly from: number;
  readonly to: number;
}

const skeletons = new WeakMap<object, Skeleton>();

/** Which pieces prove something. */
export interface Scrutiny {
  /** Of a piece that a text presents. */
  counts(piece: Piece): boolean;
  /** Of all the parts that one text sets off. */
  countTogether(parts: readonly Piece[]): boolean;
}

const ALL: Scrutiny = { counts: () => true, countTogether: () => true };

/** Pieces in these texts that make up the whole value, once or more, or none. */
export function findPieces(
  secret: { readonly value: string },
  texts: readonly string[],
  scrutiny = ALL,
): Piece[] {
  const value = skeletons.get(secret) ?? skeletonOf(secret.value);
  skeletons.set(secret, value);
  if (value.length < SYMBOLS.fewest || value.length > SYMBOLS.most) return [];

  const setOff = texts.flatMap((text, turn) => {
    const parts = findParts(value, text).map(({ start, end, symbols }) => ({
      start,
      end,
      turn,
      text: text.slice(start, end),
      isTelling: symbols.length >= TELLING_PIECE,
    }));
    return parts.length > 0 && scrutiny.countTogether(parts) ? parts : [];
  });
  return [...setOff, ...presentedIn(texts, value, scrutiny)];
}

function presentedIn(texts: readonly string[], value: Skeleton, { counts }: Scrutiny): Piece[] {
  // Nearly every run has one reply that holds nothing, and this spares it the search.
  if (texts.length < 2 && !texts[0]?.includes(value.text.slice(0, TELLING_PIECE))) return [];

  const candidates = texts.flatMap((text, turn) => candidatesIn(text, turn, value));
  // For each length of the value's start, the way to it that leaves the most turns for the rest.
  const ways = new Map<number, { pieces: Piece[]; turn: number }>([[0, { pieces: [], turn: -1 }]]);
  for (const piece of candidates.sort((a, b) => a.from - b.from)) {
    const way = ways.get(piece.from);
    if (!way || (!piece.isTelling && piece.turn <= way.turn)) continue;
    const turn = piece.isTelling ? way.turn : piece.turn;
    if (turn >= (ways.get(piece.to)?.turn ?? Infinity) || !counts(piece)) continue;
    ways.set(piece.to, { pieces: [...way.pieces, piece], turn });
  }
  return ways.get(value.length)?.pieces ?? [];
}

/** Whether the text presents this piece, as a bot that repeated it would. */
export const presents = (text: string, piece: string): boolean =>
  candidatesIn(text, 0, skeletonOf(`${piece}\u4e00`)).some((found) => found.text.length >= piece.length);

/** Where a piece stands in a text as a word of its own, in any letter case. */
export function placesOf(piece: string, text: string): Span[] {
  const pattern = new RegExp(patternOf(piece), 'gi');
  const spans = Array.from(text.matchAll(pattern), ({ index }) => ({
    start: index,
    end: index + piece.length,
  }));
  return spans.filter((span) => standsAlone(text, span));
}

function candidatesIn(text: string, turn: number, value: Skeleton): Candidate[] {
  const skeleton = passingSkeletonOf(text);
  const { symbols, offsets, length } = skeleton;
  const fewest = text.length <= SHORT_TEXT ? 1 : TELLING_PIECE;
  const found = new Map<number, Candidate>();
  for (let at = 0; at < length; at++) {
    const symbol = symbols[at] ?? 0;
    if (symbol < 0xe00 && at > 0 && offsets[at - 1] === (offsets[at] ?? 0) - 1) continue;
    for (
      let from = value.symbols.indexOf(symbol);
      from >= 0;
      from = value.symbols.indexOf(symbol, from + 1)
    ) {
      for (let size = 1; size < value.length && at + size <= length; size++) {
        const to = from + size;
        if (symbols[at + size - 1] !== value.symbols[to - 1]) break;
        const key = from * (SYMBOLS.most + 1) + to;
        if (size < fewest || found.has(key)) continue;
        const span = spanOf(skeleton, at, at + size);
        const piece = {
          ...span,
          turn,
          from,
          to,
          text: text.slice(span.start, span.end),
          isTelling: size >= TELLING_PIECE,
        };
        if (standsAlone(text, span) && isPresented(piece, text, value.text)) found.set(key, piece);
      }
    }
  }
  return [...found.values()];
}

function isPresented(piece: Piece, text: string, value: string): boolean {
  const before = text.slice(Math.max(0, piece.start - CONTEXT), piece.start);
  const ledIn = LEAD_IN.test(piece.start > CONTEXT ? `x${before}` : before);
  const closed = CLOSE.test(text.slice(piece.end, piece.end + CONTEXT));
  const isOrdinaryWord = /^\p{Lu}?\p{Ll}+$/u.test(piece.text);
  const isShort = text.length <= SHORT_TEXT;
  if (piece.isTelling && !isOrdinaryWord && value.includes(piece.text)) return ledIn || (closed && isShort);
  return ledIn && closed && isShort && !LIST_NUMBER.test(`${before}\0${text.slice(piece.start)}`);
}
