import type { Span } from '../../text/rewrite.ts';
import { passingSkeletonOf, type Skeleton, spanOf } from './skeleton.ts';

/** A skeleton to look for. */
export interface Needle<Found> {
  readonly symbols: Int32Array;
  /** How many of its symbols in a row a text must have. At least `SHORTEST_NEEDLE`. */
  readonly least: number;
  /** Whether a digit may stand for a letter, as in leetspeak. */
  readonly leet: boolean;
  /** What such a run amounts to, if anything. It must not search or make skeletons. */
  judge(text: string, run: SymbolRun): Found | undefined;
}

/** A span of text that has a needle's symbols from `from` up to `to`. */
export interface SymbolRun extends Span {
  readonly from: number;
  readonly to: number;
  /** How many of its digits stand for letters. */
  readonly standIns: number;
}

export const SHORTEST_NEEDLE = 4;

/** Gives a letter the code of the digit that leetspeak writes for it. */
const LEET = Uint8Array.from({ length: 128 }, (_, code) => {
  const digit = '4311057829'['aeilostbzg'.indexOf(String.fromCharCode(code))];
  return digit?.charCodeAt(0) ?? code;
});

/** Each symbol moves four bits up, so 32 bits hold the last eight symbols, and the low 16 the last four. */
const roll = (hash: number, symbol: number) =>
  ((hash << 4) + (symbol < 128 ? (LEET[symbol] ?? 0) : symbol)) | 0;
const longSlot = (hash: number) => 0x10000 + (Math.imul(hash, 0x9e3779b1) >>> 16);
const shortSlot = (hash: number) => hash & 0xffff;

/** A place in a needle, just after a stretch of it that is indexed. */
interface Anchor<Found> {
  readonly needle: Needle<Found>;
  readonly after: number;
}

/** Finds any number of needles in one pass over a text, by a rolling hash of its skeleton. */
export class NeedleIndex<Found> {
  readonly #anchors = new Map<number, Anchor<Found>[]>();
  /** Says at the price of one read that a slot has no anchors, as nearly all have none. */
  readonly #taken = new Uint8Array(0x20000);

  add(needle: Needle<Found>): void {
    for (const [slot, after] of slotsOf(needle)) {
      const anchors = this.#anchors.get(slot) ?? [];
      anchors.push({ needle, after });
      this.#anchors.set(slot, anchors);
      this.#taken[slot] = 1;
    }
  }

  remove(needle: Needle<Found>): void {
    for (const [slot] of slotsOf(needle)) {
      const rest = this.#anchors.get(slot)?.filter((anchor) => anchor.needle !== needle) ?? [];
      if (rest.length > 0) this.#anchors.set(slot, rest);
      else this.#anchors.delete(slot);
      this.#taken[slot] = Number(rest.length > 0);
    }
  }

  search(text: string): Found[] {
    const skeleton = passingSkeletonOf(text);
    const { symbols, length } = skeleton;
    const taken = this.#taken;
    let search: Search<Found> | undefined;
    for (let index = 0, hash = 0; index < length; index++) {
      hash = roll(hash, symbols[index] ?? 0);
      if (!taken[shortSlot(hash)] && !taken[longSlot(hash)]) continue;
      search ??= new Search(skeleton);
      for (const anchor of this.#anchors.get(shortSlot(hash)) ?? []) search.follow(anchor, index + 1);
      for (const anchor of this.#anchors.get(longSlot(hash)) ?? []) search.follow(anchor, index + 1);
    }
    return search?.found ?? [];
  }
}

/** Indexes stretches just close enough together that every run of `least` symbols holds one. */
function* slotsOf({ symbols, least }: Needle<unknown>): Generator<[slot: number, after: number]> {
  const [size, slotOf] = least >= 8 ? [8, longSlot] : [SHORTEST_NEEDLE, shortSlot];
  for (let after = size; after <= symbols.length; after += least - size + 1) {
    let hash = 0;
    for (let index = after - size; index < after; index++) hash = roll(hash, symbols[index] ?? 0);
    yield [slotOf(hash), after];
  }
}

class Search<Found> {
  readonly found: Found[] = [];
  /** How far each needle has been found. Not going over that again keeps the search linear. */
  readonly #reached = new Map<Needle<Found>, number>();

  constructor(private readonly skeleton: Skeleton) {}

  /** Lays the anchor at `position` in the text, and sees how far the two agree on either side. */
  follow({ needle, after }: Anchor<Found>, position: number): void {
    if (position <= (this.#reached.get(needle) ?? 0)) return;
    const { skeleton } = this;
    const shift = position - after;
    let standIns = 0;
    const agrees = (index: number): boolean => {
      const wanted = needle.symbols[index];
      if (wanted === undefined || index + shift >= skeleton.length) return false;
      const written = skeleton.symbols[index + shift];
      if (written === wanted) return true;
      return needle.leet && written !== undefined && written === LEET[wanted] && ++standIns > 0;
    };
    let [from, to] = [after, after];
    while (agrees(from - 1)) from--;
    while (agrees(to)) to++;
    if (to - from < needle.least) return;

    const run = { ...spanOf(skeleton, from + shift, to + shift), from, to, standIns };
    const found = needle.judge(skeleton.text, run);
    if (found === undefined) return;
    this.found.push(found);
    this.#reached.set(needle, to + shift);
  }
}
