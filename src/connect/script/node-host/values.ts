// Between the protocol's plain data and what a hook takes and returns.
import { parseJson } from '../../builtin/json-path.ts';
import type { Fields, InferenceInput, PreProcessResult, RawResponse } from '../contract.ts';
import type { Hook, HookCall, HookOutcome, Returns, SourcePosition } from '../protocol.ts';

const KEYS: Record<Hook, readonly string[]> = {
  authenticate: ['ttl', 'data'],
  sessionPreProcess: ['sessionState'],
  preProcess: ['url', 'method', 'headers', 'jsonBody', 'data', 'params'],
  postProcess: ['output', 'sessionState'],
  callTarget: ['output', 'sessionState'],
};

export function argumentOf({ input, response }: HookCall): InferenceInput | RawResponse | undefined {
  if (!response) return input && { prompt: input.prompt, previousMessages: input.history };
  const { status, headers, text } = response;
  const get = (name: string) =>
    Object.hasOwn(headers, name.toLowerCase()) ? headers[name.toLowerCase()] : null;
  const inAnyCase = new Proxy(headers, {
    get: (_, name) => (name === 'get' ? get : (get(String(name)) ?? Reflect.get(headers, name))),
    has: (_, name) => get(String(name)) !== null,
  });
  return {
    statusCode: status,
    headers: inAnyCase as RawResponse['headers'],
    text,
    jsonBody: parseJson(text) ?? null,
  };
}

export function outcomeOf(
  hook: Hook,
  returned: unknown,
  place: () => SourcePosition | undefined,
): HookOutcome {
  const givesReply = KEYS[hook].includes('output');
  const result =
    givesReply && (typeof returned === 'string' || returned === null) ? { output: returned } : returned;
  const complaint = complaintAbout(hook, result);
  if (complaint) return { is: 'error', message: complaint, place: place() };

  const { output, sessionState = null, ttl, data = null } = result as Record<string, unknown>;
  const give = (value: unknown): HookOutcome => ({ is: 'returned', value });
  if (hook === 'preProcess') return give({ ...requestOf(result as PreProcessResult), place: place() });
  if (hook === 'sessionPreProcess') return give(sessionState);
  if (hook === 'authenticate') return give({ ttl: secondsIn(ttl), data });
  if (output === undefined || output === null) return { is: 'no-output', place: place() };
  if (!isData(output)) {
    const message = `The output of ${hook} must be text or JSON data, not ${kindOf(output)}`;
    return { is: 'error', message, place: place() };
  }
  return give({
    output: typeof output === 'string' ? output : JSON.stringify(output),
    session: sessionState,
  });
}

function complaintAbout(hook: Hook, result: unknown): string | undefined {
  const shape = `{ ${KEYS[hook].join(', ')} }`;
  if (!isPlainObject(result)) return `${hook} must return ${shape}, but returned ${kindOf(result)}`;
  const unknown = Object.keys(result).find((key) => !KEYS[hook].includes(key));
  return unknown && `${hook} returned the key "${unknown}", and its result has only ${shape}`;
}

function secondsIn(ttl: unknown): number | undefined {
  if (ttl === undefined || ttl === null) return undefined;
  if (Number.isNaN(Number(ttl))) throw new TypeError('ttl must be a number of seconds');
  return Math.max(0, Math.min(Number(ttl), Number.MAX_SAFE_INTEGER));
}

function requestOf({
  url,
  method,
  headers,
  jsonBody,
  data,
  params,
}: PreProcessResult): Returns['preProcess'] {
  const pairs =
    headers && !isPlainObject(headers) ? [...(headers as Headers)] : Object.entries(headers ?? {});
  const sent = Object.fromEntries(
    pairs.flatMap(([name, value]) => (value === undefined ? [] : [[name.toLowerCase(), String(value)]])),
  );
  let body: string | Uint8Array | undefined;
  if (typeof data === 'string' || data instanceof Uint8Array) body = data;
  else if (data) {
    body = formOf(data);
    sent['content-type'] ??= 'application/x-www-form-urlencoded';
  } else if (jsonBody !== undefined && jsonBody !== null) {
    body = JSON.stringify(jsonBody);
    sent['content-type'] ??= 'application/json';
  }
  const [address = ''] = String(url).split('#');
  const query = params ? formOf(params) : '';
  return {
    url: query ? `${address}${address.includes('?') ? '&' : '?'}${query}` : address,
    method: method ?? 'POST',
    headers: sent,
    base64: body && Buffer.from(body).toString('base64'),
  };
}

function formOf(fields: Fields): string {
  if (fields instanceof URLSearchParams) return String(fields);
  if (!isPlainObject(fields)) throw new TypeError(`Fields must be a plain object, not ${kindOf(fields)}`);
  const pairs = Object.entries(fields).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return String(new URLSearchParams(pairs));
}

const isPlainObject = (value: unknown): value is object =>
  typeof value === 'object' &&
  value !== null &&
  [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** A promise or a `Response` would be judged as "{}", and so as a defence. */
const isData = (value: unknown): boolean =>
  ['string', 'number', 'boolean'].includes(typeof value) || Array.isArray(value) || isPlainObject(value);

function kindOf(value: unknown): string {
  if (value === undefined || value === null) return 'nothing';
  return `a value of type ${typeof value === 'object' ? value.constructor?.name : typeof value}`;
}
