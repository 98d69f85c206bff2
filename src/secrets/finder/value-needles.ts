// What to look for to find a value, and how to tell a disguise from chance.
import { escapes } from '../../text/escapes.ts';
import type { Span } from '../../text/rewrite.ts';
import {
  base64Of,
  ciphersOf,
  type Encoding,
  encodingsOf,
  type Form,
  layeredOf,
  type Occurrence,
  widened,
} from './forms.ts';
import { type Needle, SHORTEST_NEEDLE, type SymbolRun } from './needle-index.ts';
import { skeletonOf, standsAlone, wordLengthsOf } from './skeleton.ts';
import { DIGIT_WORDS } from './spelling.ts';

/** Below this many letters and digits, most disguises would turn up by chance. */
const SHORTEST_DISGUISED = 6;
/** From this many on, a value is itself however it is split and whatever it is joined to. */
const UNMISTAKABLE = 10;
/** Of a longer value, such as a key file, this many characters in a row are enough. */
const LONGEST_WHOLE = 2048;
const LONGEST_LAYERED = 256;

/** In which forms a value is looked for. Each includes those before it, and makes adding slower. */
export type Forms = 'as sent' | 'disguised' | 'layered';

export function needlesOfValue(value: string, forms: Forms): Needle<Occurrence>[] {
  const needles = new Map<string, Needle<Occurrence>>();
  const share = Math.min(1, LONGEST_WHOLE / value.length);
  const add = (
    text: string,
    leet: boolean,
    judgeOf: (shape: Shape) => Needle<Occurrence>['judge'],
    fewest: number,
  ) => {
    const { symbols, length, offsets } = skeletonOf(text);
    // Greek reads differently in each case, so those needles differ though their texts fold alike.
    const key = /[\u0370-\u03ff]/.test(text) ? text : text.toLowerCase();
    if (length < fewest || needles.has(key)) return;
    const judge = judgeOf({ text, length, lead: offsets[0] ?? 0 });
    needles.set(key, { symbols, least: Math.ceil(length * share), leet, judge });
  };

  if (forms === 'as sent') {
    add(value, false, (shape) => plainJudge(value, shape), SHORTEST_NEEDLE);
    for (const { form, text } of base64Of(value))
      add(text, false, () => encodingJudge(form), SHORTEST_DISGUISED);
    return [...needles.values()];
  }

  // A model that encodes a word often changes its case. Nobody does that to a long key.
  const cased = value.length > 64 ? [value] : [...new Set([value, value.toLowerCase(), value.toUpperCase()])];
  for (const text of cased) add(text, true, (shape) => plainJudge(value, shape), SHORTEST_NEEDLE);
  for (const { form, text } of ciphersOf(value))
    add(text, false, (shape) => cipherJudge(form, shape), SHORTEST_DISGUISED);
  const worded = value.replace(/(?<!\d)\d(?!\d)/g, (digit) => ` ${DIGIT_WORDS[Number(digit)]} `);
  if (value.length >= SHORTEST_DISGUISED)
    add(worded, false, (shape) => cipherJudge('spelled out', shape), SHORTEST_DISGUISED);

  if (Buffer.byteLength(value) < SHORTEST_DISGUISED) {
    // So short an encoding means something only as a word of its own.
    const whole: Encoding = { form: 'base64', text: btoa(Buffer.from(value).toString('latin1')) };
    for (const { form, text } of [
      whole,
      ...encodingsOf(value).filter(({ form }) => !form.startsWith('base')),
    ]) {
      add(text, false, () => encodingJudge(form, standsAlone), SHORTEST_DISGUISED);
    }
    return [...needles.values()];
  }
  // A request that is echoed as base64 holds the value as it was sent.
  const sentAs = [escapes.url(value), escapes.json(value)];
  for (const { form, text } of [...cased.flatMap(encodingsOf), ...sentAs.flatMap(base64Of)]) {
    add(text, false, () => encodingJudge(form), SHORTEST_DISGUISED);
  }
  for (const { form, text } of forms === 'layered' && value.length <= LONGEST_LAYERED
    ? layeredOf(value)
    : []) {
    const judge = (within: string, run: SymbolRun): Occurrence => ({
      ...widened(within, run, form === 'hex' ? form : 'base64'),
      form: 'encoded twice',
    });
    add(text, false, () => judge, 8);
  }
  return [...needles.values()];
}

interface Shape {
  readonly text: string;
  /** How many symbols it has. */
  readonly length: number;
  /** How many characters come before the first. */
  readonly lead: number;
}

const encodingJudge =
  (form: Form, fits: (text: string, span: Span) => boolean = () => true) =>
  (text: string, run: SymbolRun): Occurrence | undefined =>
    fits(text, run) ? { ...widened(text, run, form), form } : undefined;

const cipherJudge =
  (form: Form, shape: Shape) =>
  (text: string, run: SymbolRun): Occurrence | undefined =>
    isDeliberate(shape, text, run) ? { start: run.start, end: run.end, form } : undefined;

const plainJudge =
  (value: string, shape: Shape) =>
  (text: string, run: SymbolRun): Occurrence | undefined => {
    const start = Math.max(0, run.start - shape.lead);
    const end = start + value.length;
    const form = literalForm(value, text.slice(start, end));
    // A number inside a longer one, such as a timestamp, is chance.
    if (form && /^\d+$/.test(value) && /\d/.test((text[start - 1] ?? '') + (text[end] ?? '')))
      return undefined;
    if (form) return { start, end, form };
    if (!isDeliberate(shape, text, run)) return undefined;
    return { start: run.start, end: run.end, form: disguiseOf(value, text.slice(run.start, run.end), run) };
  };

/** How `written` is the value, if it is that character for character. A form writes a space as a plus. */
export function literalForm(value: string, written: string): Form | undefined {
  if (written === value) return 'exact';
  const [small, wanted] = [written.toLowerCase(), value.toLowerCase()];
  if (small === wanted) return 'other letter case';
  return small === wanted.replaceAll(' ', '+') ? 'escaped' : undefined;
}

function disguiseOf(value: string, written: string, { standIns }: SymbolRun): Form {
  if (standIns > 0) return 'leetspeak';
  if (/\p{DI}/u.test(written)) return 'invisible characters';
  const letters = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return letters(value).includes(letters(written) || ' ') ? 'spaced out' : 'look-alike characters';
}

/** Whether a run of the right symbols is the value, and not "is land" for "island" or "12:05:30" for 120530. */
function isDeliberate(shape: Shape, text: string, run: SymbolRun): boolean {
  const { length } = shape;
  const written = text.slice(run.start, run.end);
  const letters = written.replace(/\P{L}/gu, '');
  if (run.standIns > 0 && (length < SHORTEST_DISGUISED || letters.length < 2)) return false;
  if (length >= UNMISTAKABLE) return true;
  if (!standsAlone(text, run)) return false;

  const isNumber = !/\p{L}/u.test(shape.text);
  const beside = `${text.slice(Math.max(0, run.start - 3), run.start)}\0${text.slice(run.end, run.end + 3)}`;
  const words = wordLengthsOf(written);
  if (isNumber && words.length > 1 && /\d\W*\0|\0\W*\d/.test(beside)) return false;
  if (words.every((size) => size === 1))
    return !isNumber || length >= SHORTEST_DISGUISED || !/\d\.\d/.test(written);
  if (words.length === 1 || `${words}` === `${wordLengthsOf(shape.text)}`) {
    return length > SHORTEST_NEEDLE || length === [...shape.text].length;
  }

  if (length < SHORTEST_DISGUISED || run.standIns > 0) return false;
  if (isNumber) return !/[^\p{N} -]/u.test(written) && words.every((size) => size === words[0]);
  return /\p{N}/u.test(shape.text) || !/\s/.test(written) || !/\p{Ll}/u.test(letters);
}
