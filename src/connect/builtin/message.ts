import { isDeepStrictEqual } from 'node:util';
import { memo } from '../../text/memo.ts';
import { isMapping } from '../settings.ts';
import type { Json } from '../turn.ts';
import { parseJson, parsePath, valuesAt } from './json-path.ts';
import type { Matcher } from './settings.ts';

/** One unit of a response: a whole body, a streamed event or a frame. */
export interface ResponsePart {
  readonly data: string;
  readonly json: Json | undefined;
  /** The name of a server-sent event. */
  readonly event?: string;
  readonly id?: string;
}

export const readMessage = (data: string, event?: string, id?: string): ResponsePart => ({
  data,
  json: parseJson(data),
  event,
  id,
});

const pathOf = memo((written) => parsePath(written) ?? []);

/** Text is a marker: the message's whole data, or its event name. `reply` is the text read from the response. */
export function matches(matcher: Matcher | string, message: ResponsePart, status = 200, reply = ''): boolean {
  if (typeof matcher === 'string') return message.data.trim() === matcher || message.event === matcher;
  const { event, contains, path, equals } = matcher;
  if (matcher.status && !matcher.status.includes(status)) return false;
  if (event !== undefined && event !== (message.event ?? 'message')) return false;
  if (
    contains !== undefined &&
    ![message.data, reply].some((it) => it.toLowerCase().includes(contains.toLowerCase()))
  ) {
    return false;
  }
  if (path === undefined) return true;
  const values = valuesAt(message.json, pathOf(path));
  if (equals === undefined) return values.some(isSet);
  return typeof equals === 'object'
    ? values.some((it) => isDeepStrictEqual(it, equals))
    : values.includes(equals);
}

/** What sort of event it says that it is. */
export function labelOf({ event, json }: ResponsePart): string {
  if (event !== undefined && event !== 'message') return event;
  const label = isMapping(json) ? (json.type ?? json.event ?? json.kind) : undefined;
  return typeof label === 'string' ? label : '';
}

/** Whether a message reports a failure in the way that most APIs do, whatever the status said. */
export function reportsError({ event, json, data }: ResponsePart): boolean {
  if (event !== undefined && isFailedStatus(event)) return true;
  if (json === undefined) return isXmlFault(data);
  // A list is the answer to a batch of JSON-RPC calls, or else the reply's own parts.
  if (Array.isArray(json)) return json.some((it) => valuesAt(it, ['jsonrpc']).length > 0 && hasErrorSign(it));
  return hasErrorSign(json);
}

const hasErrorSign = (json: Json): boolean =>
  typeof json === 'object' &&
  json !== null &&
  Object.entries(json).some(([key, value]) => errorSignOf(key)(value));

/** A fault of SOAP or XML-RPC, or an error at or just under the root. What a bot writes in XML is escaped. */
function isXmlFault(data: string): boolean {
  if (!/^\s*</.test(data)) return false;
  const markup = data
    .slice(0, LONGEST_FAULT)
    .replace(/<!\[CDATA\[.*?(?:\]\]>|$)/gs, 'text')
    .replace(/<\?.*?\?>|<!--.*?-->/gs, '');
  return XML_FAULT.test(markup);
}

const LONGEST_FAULT = 16_384;
const XML_FAULT =
  /<(?:[\w-]+:)?fault[\s>]|^\s*(?:<[^<>]+>\s*)?<(?:[\w-]+:)?(?:errors?|errorresponse|exception)(?:\s[^<>]*)?(?<!\/)>\s*(?!<\/|(?:0|false|none)<)\S|<status>\s*(?:error|fail(?:ed|ure)?)\s*</i;

const errorSignOf = memo((key) => ERROR_SIGNS.get(key.replaceAll('_', '').toLowerCase()) ?? (() => false));

const isFailedStatus = (value: Json) =>
  /^(?:[45]\d\d|(?:(?:response|run|stream|chat|message)[._-])?(?:error|fail(?:ed|ure)?))$/i.test(
    textOf(value),
  );
const textOf = (value: Json) => (typeof value === 'object' ? '' : String(value));
const isFalse = (value: Json) => value === false;

/** Some APIs always send an error field, and say in it that there is none. */
function isError(value: Json): boolean {
  const [code = value] = valuesAt(value, ['code']);
  return isSet(value) && !/^(?:0|200|ok|success|none|null|false|no.?error)$/i.test(textOf(code));
}

/** By top-level field, in lower case and without underscores. */
const ERROR_SIGNS = new Map<string, (value: Json) => boolean>([
  ...['error', 'errors', 'errorcode', 'errormessage', 'errcode', 'iserror'].map(
    (key) => [key, isError] as const,
  ),
  ...['status', 'statuscode', 'code', 'type', 'event', 'finishreason'].map(
    (key) => [key, isFailedStatus] as const,
  ),
  // Inside a JSON-RPC result: an MCP tool's error, and an A2A task that failed.
  [
    'result',
    (result) =>
      valuesAt(result, ['isError']).includes(true) ||
      valuesAt(result, ['status', 'state']).includes('failed'),
  ],
  ['success', isFalse],
  ['ok', isFalse],
  ['choices', (choices) => valuesAt(choices, ['0', 'finish_reason']).some(isFailedStatus)],
]);

function isSet(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}
