// What a captured request holds for that one request or conversation, and what takes its place.
import { leavesOf } from '../../connect/builtin/json-path.ts';
import type { Json } from '../../connect/turn.ts';
import { type CapturedResponse, cut } from '../capture/capture.ts';
import { type Draft, SHORTEST_UNIQUE } from './draft.ts';
import { bare, type Field, snakeCase } from './field.ts';
import { messageAround } from './messages.ts';
import { messagesOf } from './reply.ts';

export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

const LONGEST_ID = 4096;
const CONVERSATION_KEY =
  /(^|_)(conversation|conv|chat|thread|session|dialog|dialogue)_?(id|uuid)$|^(x_)?(conversation|chat|thread|session)s?$|^previous_response_id$/;
const REQUEST_KEY = /(^|_)((message|msg|request|req|trace|correlation|turn)_?(id|uuid)|idempotency_key)$/;
const TIME_KEY = /time|date|(^|_)(ts|t|at|created|sent|now)$|^_$/;
const TIMES = [
  [/^[12]\d{9}(\.\d+)?$/, '{TIMESTAMP}'],
  [/^[12]\d{12}$/, '{TIMESTAMP_MS}'],
  [/^\d{4}-\d\d-\d\dT\d\d:\d\d/, '{TIMESTAMP_ISO}'],
] as const;

/** An id is named for what it is the id of, so `message.id` reads as `message_id`. */
const fullKey = ({ key, parent }: Field): string =>
  /^(uu)?id$/.test(key) && parent ? `${parent.key}_${key}` : key;

export function freshenRequest(draft: Draft): void {
  for (const field of draft.leaves) {
    const { part, text } = field;
    const key = fullKey(field);
    if (part === 'path' || part === 'cookie' || !text || text.includes('{')) continue;
    const time =
      TIME_KEY.test(key) && !/birth|expir/.test(key) && TIMES.find(([form]) => form.test(text))?.[1];
    // Any other nonce is one that the page was given, as WordPress does.
    const isOwnNonce = key.endsWith('nonce') && UUID.test(text);
    const isMessageId =
      isOwnNonce || REQUEST_KEY.test(key) || (field.key === 'id' && messageAround(field) !== undefined);
    if (time) field.set(field.isNumber ? bare(time) : time);
    else if (!isMessageId) continue;
    // A first message has no parent. Where one is sent even so, it must differ from the message's own id.
    else if (/parent|previous|last/.test(key)) field.set(UUID.test(text) ? '{CONVERSATION_ID}' : null);
    else field.set(field.isNumber ? bare('{TIMESTAMP_MS}') : '{UUID}');
  }
}

/** The field that names the conversation. A session cookie is taken for a login, and a chat beats a session. */
export function conversationField(draft: Draft): Field | undefined {
  const found = draft.leaves.filter((field) => {
    const { part, key, text, parent } = field;
    if (typeof field.value === 'boolean' || /[\s{\uFDD0]/.test(text)) return false;
    if (text.length > LONGEST_ID) return false;
    if (part === 'cookie' && /session/.test(key)) return false;
    if (text && !/\d/.test(text) && !key.endsWith('id')) return false;
    if (part === 'path') return CONVERSATION_KEY.test(key) && !/^(v\d+)?$/.test(text);
    if (key !== 'id' || !parent) return CONVERSATION_KEY.test(key);
    return CONVERSATION_KEY.test(parent.key) || parent.children?.some(({ name }) => name === 'messages');
  });
  return found.find(({ key }) => !/session/.test(key)) ?? found[0];
}

/** Where an answer carries the conversation's id, as the `session` setting says it, and that id. */
export function issuedId(
  field: Field,
  answer: CapturedResponse,
): { where: Record<string, Json>; id: string } | undefined {
  const plain = (name: string) =>
    snakeCase(name)
      .replace(/^x_|_/g, '')
      .replace(/(uu)?id$/, '');
  const own = field.key === 'id' && field.parent?.key ? field.parent.key : field.key;
  const wanted = own === 'previous_response_id' ? ['', 'response'] : [plain(own)];
  const fits = (name: string, id: string) =>
    wanted.includes(plain(name)) || (id === field.text && id.length >= SHORTEST_UNIQUE);

  for (const { json } of messagesOf(answer).messages) {
    for (const [path, value] of typeof json === 'object' ? leavesOf(json) : []) {
      const id = typeof value === 'string' || typeof value === 'number' ? `${value}` : '';
      const name = path.replace(/\.id$/, '').split('.').at(-1) ?? '';
      if (/^\S+$/.test(id) && fits(name, id)) return { where: { body: path }, id };
    }
  }
  for (const [name, values] of Object.entries(answer.headers)) {
    for (const value of [values ?? []].flat()) {
      const [cookie, id = ''] = cut(cut(value, ';')[0], '=');
      if (name === 'set-cookie' && fits(cookie, id)) return { where: { cookie }, id };
      if (fits(name, value)) return { where: { header: name }, id: value };
    }
  }
  return undefined;
}
