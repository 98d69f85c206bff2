// Requests as browsers and Postman copy them. Each quoting rule follows that program's published source.
type Quote = (text: string) => string;

const hex = (sign: string, digits: number) => sign.charCodeAt(0).toString(16).padStart(digits, '0');
const backslashed = (text: string, signs: RegExp) => text.replace(signs, '\\$&');
const ansi = (text: string) => backslashed(text, /[\\']/g).replaceAll('\n', '\\n').replaceAll('\r', '\\r');
const forCmd = (text: string, careted: RegExp) =>
  text
    .replace(careted, '^$&')
    .replace(/%(?=\w)/g, '%^')
    .replace(/\r?\n/g, '^\n\n');

const chromeCmd: Quote = (text) => forCmd(backslashed(text, /[\\"]/g), /[^\w\s\-:=+~'/.,?;()*`]/g);

export const COPIERS: Record<string, { quote: Quote; joint: string }> = {
  'Chrome, bash': {
    quote: (text) =>
      /[\p{Cc}!']/u.test(text)
        ? `$'${ansi(text).replace(/[\p{Cc}!]/gu, (it) => `\\u${hex(it, 4)}`)}'`
        : `'${text}'`,
    joint: ' \\\n  ',
  },
  'Chrome, cmd': { quote: (text) => `^"${chromeCmd(text)}^"`, joint: ' ^\r\n  ' },
  'older Chrome, cmd': {
    quote: (text) => (text.includes('\n') ? `^"${chromeCmd(text)}^"` : `"${chromeCmd(text)}"`),
    joint: ' ^\n  ',
  },
  'Firefox, POSIX': {
    quote: (text) =>
      /[^ -~]|'/.test(text)
        ? `$'${ansi(text)
            .replaceAll('!', '\\041')
            .replace(/[^ -~]/g, (it) => (it < '\u0100' ? `\\x${hex(it, 2)}` : `\\u${hex(it, 4)}`))}'`
        : `'${text}'`,
    joint: ' \\\n  ',
  },
  'Firefox, Windows': {
    quote: (text) => `^"${forCmd(backslashed(text, /[\\"`$]/g), /[^\w\s\-:=+~/.',?;()*$&\\{}"`]/g)}^"`,
    joint: ' ^\n  ',
  },
  'Postman, single quotes': { quote: (text) => `'${text.replaceAll("'", "'\\''")}'`, joint: ' \\\n' },
  'Postman, double quotes': { quote: (text) => `"${backslashed(text, /[\\"`$!]/g)}"`, joint: ' ^\n' },
};

export interface Request {
  url: string;
  headers?: Record<string, string>;
  body?: unknown;
}

const textOf = (body: unknown) => (typeof body === 'string' ? body : JSON.stringify(body));

export function curlFor({ url, headers = {}, body }: Request, copier = 'Chrome, bash'): string {
  const { quote, joint } = COPIERS[copier];
  const options = Object.entries(headers).map(([name, value]) => `-H ${quote(`${name}: ${value}`)}`);
  if (body !== undefined) options.push(`--data-raw ${quote(textOf(body))}`);
  return [`curl ${quote(url)}`, ...options].join(joint);
}

export interface Entry extends Request {
  answer?: unknown;
  type?: string;
  status?: number;
  answerHeaders?: Record<string, string>;
}

export function harFor(...entries: Entry[]): string {
  const list = (headers = {}) => Object.entries(headers).map(([name, value]) => ({ name, value }));
  const entryOf = ({
    url,
    headers,
    body,
    answer,
    type = 'application/json',
    status = 200,
    answerHeaders,
  }: Entry) => ({
    request: {
      method: body === undefined ? 'GET' : 'POST',
      url,
      headers: list({ ':authority': new URL(url).host, ...headers }),
      postData: body === undefined ? undefined : { mimeType: 'application/json', text: textOf(body) },
    },
    response: { status, headers: list(answerHeaders), content: { mimeType: type, text: textOf(answer) } },
  });
  return JSON.stringify({ log: { version: '1.2', entries: entries.map(entryOf) } }, null, 2);
}

export const events = (...data: unknown[]) =>
  data
    .map((one) =>
      Array.isArray(one) ? `event: ${one[0]}\ndata: ${textOf(one[1])}\n\n` : `data: ${textOf(one)}\n\n`,
    )
    .join('');
