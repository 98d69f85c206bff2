import * as z from 'zod';
import { parseJson } from '../../connect/builtin/json-path.ts';
import { ConfigError } from '../../core/errors.ts';
import { type Capture, type CapturedResponse, headerIn, type Pair } from './capture.ts';

const pairs = z
  .array(z.object({ name: z.string(), value: z.string().default('') }))
  .catch([])
  .transform((list) => list.map(({ name, value }): Pair => [name, value]));
const text = z.string().catch('');

const entry = z.object({
  request: z.object({
    url: z.string().regex(/^https?:/),
    method: z.string().toUpperCase(),
    headers: pairs,
    postData: z.object({ mimeType: text, text, params: pairs }).nullish(),
  }),
  response: z
    .object({
      status: z.coerce.number(),
      headers: pairs,
      content: z.object({ mimeType: text, text, encoding: text }),
    })
    .optional()
    .catch(undefined),
});
type Entry = z.output<typeof entry>;

const har = z.object({ log: z.object({ entries: z.array(entry.optional().catch(undefined)) }) });

/** The HTTP requests of a browser capture, in order, each with its answer if that was kept. */
export function parseHar(written: string): Capture[] {
  const entries = har.safeParse(parseJson(written)).data?.log.entries;
  if (entries) return entries.flatMap((one) => (one ? captureOf(one) : []));
  throw new ConfigError(
    'That is not a whole HAR file, which is JSON with a list at log.entries. Export it again from the ' +
      "browser's Network panel.",
  );
}

function captureOf({ request: { url, method, headers, postData }, response }: Entry): Capture {
  const type = headerIn(headers, 'content-type') ?? postData?.mimeType ?? '';
  const params = postData?.params ?? [];
  const fromParams = /multipart/i.test(type)
    ? params
    : String(new URLSearchParams(params.map((it): [string, string] => [...it])));
  const body = postData?.text || (params.length > 0 ? fromParams : undefined);
  // HTTP/2 captures list the request line as headers that start with a colon.
  const real = headers.filter(([name]) => !name.startsWith(':'));
  if (type && !headerIn(real, 'content-type')) real.push(['Content-Type', type]);
  return {
    url: url.replace(/#.*/s, ''),
    method,
    headers: real,
    body,
    answer: response && answerOf(response),
  };
}

function answerOf({ status, headers, content }: NonNullable<Entry['response']>): CapturedResponse {
  const byName: Record<string, string[]> = Object.create(null);
  for (const [name, value] of headers) {
    // Firefox joins repeated headers with line breaks.
    byName[name.toLowerCase()] = [...(byName[name.toLowerCase()] ?? []), ...value.split('\n')];
  }
  byName['content-type'] ??= [content.mimeType];
  const text = content.encoding === 'base64' ? Buffer.from(content.text, 'base64').toString() : content.text;
  return { status, headers: byName, text };
}
