// Letters and digits, with all that does not change how they read taken away: case, width, accents, alphabet.

/** Each letter, followed by the Cyrillic, Greek and small-capital letters that pass for it in either case. */
const LOOK_ALIKES =
  'aаαɑᴀ bвβʙ cсϲᴄ dԁᴅ eеεᴇ fꜰ gɡɢ hнһʜ iіιɪ jјᴊ kкκᴋ lӏʟł mмμᴍ nɴ oоοᴏø pрρᴘ qԛǫ rʀ sѕꜱ tтτᴛ uᴜ vѵᴠ wԝᴡ xхχ yуүʏ zζᴢ';
/** Greek letters whose capital passes for one letter and whose small form for another. */
const BY_CASE: Record<string, string> = { Η: 'h', η: 'n', Ν: 'n', ν: 'v', Υ: 'y', υ: 'u', ϲ: 'c', Ϲ: 'c' };
/** Where A is among the circled, squared and flag letters that Unicode gives no plain form. */
const FANCY_ALPHABETS = [0x1f150, 0x1f170, 0x1f1e6];
/** No character is worth more symbols than this. */
export const MOST_SYMBOLS = 3;
const MOST_KNOWN = 50_000;

const LATIN = new Map(
  LOOK_ALIKES.split(' ').flatMap(([letter = '', ...alikes]) => alikes.map((it) => [it, letter])),
);
const known = new Map<number, readonly number[]>();

/** What a character reads as. Nothing, if it is a separator or invisible. */
export function symbolsOf(point: number): readonly number[] {
  let symbols = known.get(point);
  if (!symbols) {
    symbols = Array.from(read(point), (symbol) => symbol.codePointAt(0) ?? 0).slice(0, MOST_SYMBOLS);
    if (known.size < MOST_KNOWN) known.set(point, symbols);
  }
  return symbols;
}

function read(point: number): string {
  const alphabet = FANCY_ALPHABETS.find((first) => point >= first && point < first + 26);
  if (alphabet) return String.fromCharCode(0x61 + point - alphabet);
  const character = String.fromCodePoint(point);
  if (/\p{Nd}/u.test(character)) return String(digitOf(point));
  return Array.from(BY_CASE[character] ?? character.normalize('NFKD'), (part) => {
    if (!/^(?![\p{DI}\p{sc=Inherited}])[\p{L}\p{N}\p{M}]/u.test(part)) return '';
    const small = part.toUpperCase().toLowerCase();
    return BY_CASE[part] ?? LATIN.get(small) ?? small;
  }).join('');
}

/** Every script's digits come in runs of ten, from zero. */
function digitOf(point: number): number {
  let first = point;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return (point - first) % 10;
}
