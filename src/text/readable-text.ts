import { isUtf8 } from 'node:buffer';

/** Four or more characters that are neither control characters nor the mark of an invalid byte. */
const READABLE_RUN = /[\t\n\r -\ufffc]{4,}/g;

/** A text file whole. Of any other, only its runs of text, since a search of the rest is slow and matches by chance. */
export function readableText(bytes: Uint8Array): string {
  const decoded = new TextDecoder().decode(bytes);
  return isUtf8(bytes) ? decoded : (decoded.match(READABLE_RUN) ?? []).join('\n');
}
