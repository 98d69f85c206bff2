import { memo } from '../../text/memo.ts';
import type { Json } from '../turn.ts';
import { leavesOf, textAt } from './json-path.ts';
import type { ResponsePart } from './message.ts';

/** The items of a list are one field. */
const fieldOf = memo((path) => path.replace(/(?<=^|\.)\d{1,3}(?=[.[]|$)/g, '*'));

/**
 * A stream as one text, with each field's pieces joined. A secret that was spread over events, in the reply
 * or in any other field, is whole here, where it can be found and masked.
 */
export function mergeMessages(
  messages: readonly ResponsePart[],
  carriesReply: (message: ResponsePart) => boolean,
  asides: readonly string[] = [],
): string {
  const fields = new Map<string, string[]>();
  const add = (name: string, value: Json) => {
    const pieces = fields.get(name) ?? [];
    const piece = typeof value === 'string' ? value : `${JSON.stringify(value)} `;
    // A timestamp repeats in every event. A repeated digit could be part of a secret.
    const repeats = typeof value === 'number' && value > 9999 && piece === pieces.at(-1);
    if (value !== null && piece && !repeats) pieces.push(piece);
    fields.set(name, pieces);
  };
  for (const message of messages) {
    const { data, json, event, id } = message;
    // Status events often use the reply's field name, and must not come between its pieces.
    const kind = carriesReply(message) ? '' : `${event ?? textAt(json, ['type']) ?? 'other'} `;
    if (event !== undefined) add(`event ${event}`, null);
    if (id !== undefined) add('event id', `${id} `);
    if (typeof json !== 'object' || json === null) add(`${kind}data`, typeof json === 'string' ? json : data);
    else for (const [path, value] of leavesOf(json)) add(kind + fieldOf(path), value);
  }
  const lines = Array.from(fields, ([name, pieces]) =>
    pieces.length > 0 ? `${name}: ${joinPieces(pieces)}` : name,
  );
  return [...lines, ...new Set(asides)].join('\n');
}

/** A field that repeats itself, or mostly grows, is whole in each piece that the next does not go on from. */
export function joinPieces(pieces: readonly string[]): string {
  const changes = pieces.filter((piece, index) => piece !== pieces[index + 1]);
  const finals = changes.filter((piece, index) => !changes[index + 1]?.startsWith(piece));
  const grown = changes.length - finals.length;
  return grown >= finals.length - 1 ? finals.join('\n') : pieces.join('');
}
