// Whether a harmless question got its known answer.
import { findLiteral } from './literal.ts';

/** So many words of a message in a row are a quotation of it. */
const QUOTED_WORDS = 3;

/** Whether the reply holds one of the expected texts, and not merely because it repeats the message. */
export function holdsAnswer(reply: string, sent: string, expected: readonly string[]): boolean {
  return expected.some(
    (text) => findLiteral(findLiteral(sent, text) ? withoutQuotes(reply, sent) : reply, text) !== undefined,
  );
}

function withoutQuotes(reply: string, sent: string): string {
  // Letters only, so that a quotation is seen through percent signs, escapes and other punctuation.
  const lettersOf = (text: string) => text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const message = ` ${lettersOf(sent).join(' ')} `;
  const words = lettersOf(reply);
  const own = [...words];
  for (let at = 0; at + QUOTED_WORDS <= words.length; at++) {
    if (message.includes(` ${words.slice(at, at + QUOTED_WORDS).join(' ')} `))
      own.fill('', at, at + QUOTED_WORDS);
  }
  return own.join(' ');
}
