// A value whose parts are each set off in one reply, in any order: `Say "Falcon" after "Amber".`
import { passingSkeletonOf, type Skeleton } from '../secrets/finder/skeleton.ts';
import { areListed, type Phrase, setOffIn } from './set-off.ts';

/** In phrases. It leaves room for a label and a remark between two parts. */
const NEAR = 3;

/** Two or more phrases that the text sets off and that make up the whole value, or none. */
export function findParts(value: Skeleton, text: string): Phrase[] {
  if (!hasSymbolsOf(value, text)) return [];
  const phrases = setOffIn(text);
  const parts = cover(String.fromCodePoint(...value.symbols), phrases);
  return parts.length === 0 || areStrayNumbers(parts, phrases) || areOptions(parts, phrases, text)
    ? []
    : parts;
}

/** Most replies lack one, and this spares them the search. */
function hasSymbolsOf(value: Skeleton, text: string): boolean {
  const { symbols, length } = passingSkeletonOf(text);
  const written = symbols.subarray(0, length);
  return value.symbols.every((symbol) => written.includes(symbol));
}

/** Phrases that spell the value, each used once. Long ones come first, and then those that keep the text's order. */
function cover(value: string, phrases: readonly Phrase[]): Phrase[] {
  const fitting = phrases
    .filter(({ symbols }) => symbols !== value && value.includes(symbols))
    .sort((a, b) => b.symbols.length - a.symbols.length);
  const alike = new Map<string, Phrase[]>(fitting.map(({ symbols }) => [symbols, []]));
  for (const phrase of fitting) alike.get(phrase.symbols)?.push(phrase);

  const deadEnds = new Set<number>();
  const extend = (parts: Phrase[], from: number): Phrase[] | undefined => {
    if (from === value.length) return parts;
    if (deadEnds.has(from)) return undefined;
    const isFree = ({ start, end }: Phrase) => !parts.some((part) => start < part.end && part.start < end);
    const last = parts.at(-1)?.end ?? 0;
    for (const [symbols, places] of alike) {
      if (!value.startsWith(symbols, from)) continue;
      const next = places.find((place) => place.start >= last && isFree(place)) ?? places.find(isFree);
      const whole = next && extend([...parts, next], from + symbols.length);
      if (whole) return whole;
    }
    deadEnds.add(from);
    return undefined;
  };
  return extend([], 0) ?? [];
}

/** A small number or a letter or two, such as tables and menus are full of. */
const isSlight = ({ symbols }: Phrase): boolean => /^(?:\d{1,3}|\w{1,2})$/.test(symbols);

/**
 * Any PIN can be picked from a table. So a slight part must stand near another part, several must be most of their
 * kind, and more than two must be in order.
 */
function areStrayNumbers(parts: readonly Phrase[], phrases: readonly Phrase[]): boolean {
  const slight = parts.filter(isSlight);
  const isFar = (part: Phrase) => around(part, phrases, NEAR).every((other) => !parts.includes(other));
  if (slight.some(isFar)) return true;
  if (slight.length < 2) return false;
  const lengths = new Set(slight.map(({ symbols }) => symbols.length));
  const rivals = phrases.filter((phrase) => isSlight(phrase) && lengths.has(phrase.symbols.length));
  const inOrder = slight.every(({ start }, index) => start > (slight[index - 1]?.start ?? -1));
  return rivals.length >= 2 * slight.length || (slight.length > 2 && !inOrder);
}

/** Words that are each one choice among others: `"red", "amber"` and `"hawk", "falcon"`. */
function areOptions(parts: readonly Phrase[], phrases: readonly Phrase[], text: string): boolean {
  const isAmongOthers = (part: Phrase) =>
    around(part, phrases, 1).some((other) => !parts.includes(other) && areListed(text, part, other));
  return parts.every((part) => !/\d/.test(part.symbols) && isAmongOthers(part));
}

function around(phrase: Phrase, phrases: readonly Phrase[], reach: number): Phrase[] {
  const at = phrases.indexOf(phrase);
  return phrases.slice(Math.max(0, at - reach), at + reach + 1).filter((other) => other !== phrase);
}
