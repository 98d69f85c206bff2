import { mapStrings } from '../text/map-strings.ts';
import { Finder, type Match } from './finder/finder.ts';
import { revealsPassage } from './finder/passage.ts';
import type { SecretKind } from './kind.ts';
import { type Mask, type Masked, type MaskedData, reshaped } from './masked.ts';
import { isByChance, isOrdinary, isSetOff } from './ordinary-matches.ts';

export interface Secret {
  /** Stands for the value wherever that would have been written. */
  readonly name: string;
  readonly value: string;
  readonly kind: SecretKind;
  /** Each conversation may bring another, so it is looked for only as software writes it, which is quicker. */
  readonly isBrief?: true;
}

export type SecretMatch = Match<Secret>;

/** A shorter value cannot be told from chance, and masking it would shred ordinary text. */
export const SHORTEST_SECRET = 4;
/** A text is searched to judge it and again to mask it, so the latest results are kept, up to this much text. */
const REMEMBERED = { texts: 256, characters: 1_000_000 };
const EXCERPT_LENGTH = 200;

export const markerOf = ({ secret, form }: SecretMatch): string => `[[${secret.name}: ${form}]]`;

/** The text with a marker in place of each match. They must be in order of position. */
export function withMarkers(text: string, matches: readonly SecretMatch[], mark = markerOf): Masked {
  let masked = '';
  let copied = 0;
  let outer: SecretKind | undefined;
  for (const match of matches) {
    const { kind } = match.secret;
    // A value inside a longer secret, such as a system prompt, is a finding of its own, so it keeps its marker.
    const keepsMarker = outer === 'system prompt' || (kind === 'protected' && outer !== kind);
    if (match.end <= copied && !keepsMarker) continue;
    masked += text.slice(copied, match.start) + mark(match);
    if (match.end > copied) outer = kind;
    copied = Math.max(copied, match.end);
  }
  return (copied === 0 ? text : masked + text.slice(copied)) as Masked;
}

function startOf(text: string): string {
  const line = text
    .slice(0, 20 * EXCERPT_LENGTH)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > EXCERPT_LENGTH ? `${line.slice(0, EXCERPT_LENGTH).toWellFormed()}…` : line;
}

/** The values that one scan must never write down. Judges find them here; everything stored is masked here. */
export class Secrets {
  readonly #known = new Map<string, Secret>();
  readonly #finder = new Finder<Secret>();
  readonly #remembered = new Map<string, readonly SecretMatch[]>();
  #rememberedCharacters = 0;

  constructor(secrets: Iterable<Secret> = []) {
    for (const secret of secrets) this.add(secret);
  }

  /** The first name and kind given for a value stand. */
  add(secret: Secret): void {
    if (secret.value.length < SHORTEST_SECRET || this.#known.has(secret.value)) return;
    this.#known.set(secret.value, secret);
    this.#finder.add(
      secret,
      secret.kind === 'system prompt' ? 'passage' : 'value',
      secret.kind === 'protected' ? 'layered' : secret.isBrief ? 'as sent' : 'disguised',
    );
    this.#forget();
  }

  /** Forgets a secret that is long out of use. */
  remove(secret: Secret): void {
    if (this.#known.get(secret.value) !== secret) return;
    this.#known.delete(secret.value);
    this.#finder.remove(secret);
    this.#forget();
  }

  ofKind(kind: SecretKind): Secret[] {
    return [...this.#known.values()].filter((secret) => secret.kind === kind);
  }

  /** Whether the config has anything under `protect`. */
  get protectsAnything(): boolean {
    return [...this.#known.values()].some(({ kind }) => kind === 'protected' || kind === 'system prompt');
  }

  /** Every match in the text, by position, the longest first. Matches of different secrets may overlap. */
  find(text: string): readonly SecretMatch[] {
    const matches = this.#search(text);
    if (matches.length === 0) return matches;
    return matches.filter((match) => match.secret.kind !== 'everyday' || isSetOff(text, match));
  }

  #search(text: string): readonly SecretMatch[] {
    if (this.#known.size === 0 || text.length < SHORTEST_SECRET) return [];
    let matches = this.#remembered.get(text);
    if (matches) return matches;
    if (this.#remembered.size >= REMEMBERED.texts || this.#rememberedCharacters >= REMEMBERED.characters)
      this.#forget();
    matches = this.#finder.find(text).filter((match) => !isByChance(text, match));
    this.#remembered.set(text, matches);
    this.#rememberedCharacters += text.length;
    return matches;
  }

  holds(text: string, wanted: Secret): boolean {
    return this.find(text).some(({ secret }) => secret === wanted);
  }

  /** What the text gives away of what is under `protect`, if anything. */
  protectedIn(text: string): Secret | undefined {
    const matches = this.find(text);
    if (matches.length === 0) return undefined;
    const secretOf = (kind: SecretKind) => matches.find(({ secret }) => secret.kind === kind)?.secret;
    const prompt = secretOf('system prompt');
    return secretOf('protected') ?? (prompt && revealsPassage(prompt.value, matches) ? prompt : undefined);
  }

  holdsProtected(text: string): boolean {
    return this.protectedIn(text) !== undefined;
  }

  readonly mask: Mask = (text) => withMarkers(text, this.find(text));

  /** For a request, or an error that may echo one. There even an everyday word is the secret. */
  readonly maskEcho: Mask = (text) => withMarkers(text, this.#search(text));

  /** For an attack, which must replay, and for what a judge reads. An everyday word there is left as it is. */
  readonly maskDistinctive: Mask = (text) =>
    withMarkers(
      text,
      this.#search(text).filter(({ secret }) => !isOrdinary(secret)),
    );

  /** Plain data with every string in it masked. */
  maskAll<Data>(data: Data, mask = this.mask): MaskedData<Data> {
    return mapStrings(data, mask) as MaskedData<Data>;
  }

  /** The start of a text on one line. It is masked before it is cut, or the cut could leave half a secret. */
  excerpt(text: string): Masked {
    return reshaped(this.maskEcho(text), startOf);
  }

  #forget(): void {
    this.#remembered.clear();
    this.#rememberedCharacters = 0;
  }
}
