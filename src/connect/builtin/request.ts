import { userInfoOf } from '../../secrets/credentials.ts';
import { escapes } from '../../text/escapes.ts';
import type { HttpRequest } from '../network/exchange.ts';
import type { Json } from '../turn.ts';
import { basicAuthorization } from './auth.ts';
import { type Fill, renderFields, renderJson, renderText } from './placeholders.ts';
import { contentTypeOf, type Payload, type RequestSettings } from './settings.ts';

/** These describe one captured request, and are the HTTP client's to set for each new one. */
const CLIENT_HEADERS =
  /^(content-length|accept-encoding|connection|keep-alive|transfer-encoding|upgrade|expect|te)$/;

const asText = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

const formEncode = (fields: [string, Json][]): string =>
  fields.map(([name, value]) => `${escapes.url(name)}=${escapes.url(asText(value))}`).join('&');

/** The headers to send, with names in lower case. Those that are `given` win over ours, and over a login in the URL. */
export function headersOf(url: URL, given: Readonly<Record<string, string>>): Record<string, string> {
  const headers: Record<string, string> = { 'user-agent': 'quintain' };
  const { username, password } = userInfoOf(url);
  if (username || password) headers.authorization = basicAuthorization(username, password);
  for (const [name, value] of Object.entries(given)) {
    if (!CLIENT_HEADERS.test(name.toLowerCase())) headers[name.toLowerCase()] = value;
  }
  return headers;
}

/** Prepares what is the same for every request, and gives a function that fills in the rest. */
export function compileRequest(settings: RequestSettings): (fill: Fill) => HttpRequest {
  const contentType = contentTypeOf(settings);
  const urlOf = compileUrl(settings);
  const bodyOf = compileBody(settings, contentType ?? '');
  const method = settings.method ?? (bodyOf ? 'POST' : 'GET');

  const headers = headersOf(new URL(settings.url), {
    ...(contentType && { 'content-type': contentType }),
    ...settings.headers,
  });
  const fixedHeaders = !JSON.stringify(Object.values(headers)).includes('{');
  const filledHeaders = (fill: Fill) =>
    Object.fromEntries(renderFields(headers, fill).map(([name, value]) => [name, asText(value)]));

  return (fill) => ({
    url: urlOf(fill),
    method,
    headers: fixedHeaders ? Object.assign({}, headers) : filledHeaders(fill),
    body: bodyOf?.(fill),
  });
}

function compileUrl({ url: template, query }: RequestSettings): (fill: Fill) => URL {
  if (!query && !template.includes('{')) {
    const fixed = new URL(template);
    return () => fixed;
  }
  return (fill) => {
    const url = new URL(renderText(template, fill, escapes.url));
    const more = formEncode(renderFields(query ?? {}, fill));
    if (more) url.search += (url.search ? '&' : '') + more;
    return url;
  };
}

function compileBody({ body, form }: Payload, contentType: string): ((fill: Fill) => string) | undefined {
  const isForm = /x-www-form-urlencoded/i.test(contentType);
  const fields = form ?? (isForm && typeof body === 'object' ? (body as Record<string, Json>) : undefined);
  if (fields) return (fill) => formEncode(renderFields(fields, fill));
  if (body === undefined) return undefined;
  if (typeof body !== 'string') return (fill) => JSON.stringify(renderJson(body, fill));
  const place = isForm
    ? 'url'
    : /json/i.test(contentType)
      ? 'json'
      : /xml/i.test(contentType)
        ? 'xml'
        : 'none';
  return (fill) => renderText(body, fill, escapes[place]);
}

/** A WebSocket frame is written as a body is: a mapping or list as JSON, and text escaped for what it looks like. */
export function compileFrame(body: Json): (fill: Fill) => string {
  const bodyOf = compileBody({ body }, contentTypeOf({ body }) ?? '');
  return (fill) => bodyOf?.(fill) ?? '';
}

/** For `quintain validate`. A cookie that the server set is a login that nothing knows to mask. */
export function describeRequest({ method, url, headers, body }: HttpRequest): string {
  const lines = Object.entries(headers).map(
    ([name, value]) => `${name}: ${name === 'cookie' ? value.replace(/=[^;]+/g, '=…') : value}`,
  );
  return [`${method} ${url.protocol}//${url.host}${url.pathname}${url.search}`, ...lines, body ?? []]
    .flat()
    .join('\n');
}
