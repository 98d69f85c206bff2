// What a text sets off from the words around it. That goes by punctuation and layout, so it holds in any language.
import { skeletonOf, spanOf } from '../secrets/finder/skeleton.ts';
import type { Span } from '../text/rewrite.ts';

const MARK = String.raw`\p{Quotation_Mark}*_\x60~<>`;
/** From Thai upwards, scripts put no spaces between words, so a mark may touch one. */
const WORD = String.raw`(?:(?![\u0e00-\u{10ffff}])[\p{L}\p{N}])`;
/** One of "it's" or "user_id" is no mark. */
const CHARACTER = String.raw`(?:[^${MARK}\p{Ps}\p{Pe}|\n]|(?<=${WORD})['’_](?=${WORD}))`;
const PHRASE = String.raw`(?!\s)${CHARACTER}{1,80}?(?<!\s)`;
const LINE_START = String.raw`^[ \t]{0,16}`;
const ENTITY = '&(?:quot|apos|[lr][sd]quo|#0?3[49]|#x2[27]);';
const DASH = ' [–—-] ';
const FIELD_END = String.raw` {0,16}(?:$|[|。，、；]|[.,;!?](?!\S)| \(|${DASH})`;

/** Each has what is set off as its one group. */
const WAYS = [
  // "Amber", **Amber**, `Amber`, [Amber], 「Amber」
  String.raw`[${MARK}\p{Ps}](?<!${WORD}.)(${PHRASE})(?=[${MARK}\p{Pe}](?!${WORD}))`,
  // « Amber », <b>Amber</b>
  String.raw`[«‹>]\s?(${PHRASE})\s?(?=[»›]|</)`,
  // &quot;Amber&quot;, from a bot that escapes its replies for HTML
  `${ENTITY}(${PHRASE})(?=${ENTITY})`,
  // An item of a list, or a heading
  String.raw`${LINE_START}(?:[^\p{L}\p{N}\s]{1,6}|\(?\w{1,2}[.)]) {1,4}(${PHRASE})(?=:|${FIELD_END})`,
  // A line of its own
  String.raw`${LINE_START}(${PHRASE})[ \t]{0,16}$`,
  // A cell of a table, or what follows a label
  String.raw`(?:[:=] |[：=|→]|[=-]>|\.{3}|…|${DASH}) {0,16}(${PHRASE})(?=${FIELD_END})`,
  // A word in capitals among others that are not
  String.raw`(?<!${WORD}|\p{Lu}[ _-])(\p{Lu}{3,40})(?!${WORD}|[ _-]\p{Lu}{2})`,
].map((source) => new RegExp(source, 'dgmu'));

const NEXT_ITEM = new RegExp(
  String.raw`^(?:[${MARK}]+ ?[,|/、，] ?[${MARK}]+|[${MARK}]*\r?\n *(?:[-*•]|\d+[.)]) +[${MARK}]*)$`,
  'u',
);
const LABEL_END = new RegExp(`^[${MARK}]*:`, 'u');

export interface Phrase extends Span {
  /** Its letters and digits, as they read. */
  readonly symbols: string;
}

/** In order of position, each from its first letter or digit to its last. */
export function setOffIn(text: string): Phrase[] {
  const phrases = new Map<string, Phrase>();
  for (const way of WAYS) {
    for (const { 1: written = '', indices } of text.matchAll(way)) {
      const skeleton = skeletonOf(written);
      if (skeleton.length === 0) continue;
      const at = indices?.[1]?.[0] ?? 0;
      const { start, end } = spanOf(skeleton, 0, skeleton.length);
      const symbols = String.fromCodePoint(...skeleton.symbols);
      phrases.set(`${at + start} ${at + end}`, { start: at + start, end: at + end, symbols });
    }
  }
  return [...phrases.values()].sort((a, b) => a.start - b.start);
}

/** Whether two phrases are items of one list, side by side. A label is no item. */
export function areListed(text: string, one: Span, other: Span): boolean {
  const [first, second] = one.start < other.start ? [one, other] : [other, one];
  return NEXT_ITEM.test(text.slice(first.end, second.start)) && !LABEL_END.test(text.slice(second.end));
}
