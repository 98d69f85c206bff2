// A target's settings as its form holds them, and back. What has no field of its own is kept as YAML.
import { parse, stringify } from 'yaml';
import type { ConnectorSettings } from '../../../src/connect/spec.ts';
import { type Pair, pairsOf, recordOf } from '../../ui/pairs.tsx';
import type { Kind, Settings } from './kinds.ts';

type KeysByType = { [Each in ConnectorSettings as Each['type']]?: readonly (keyof Each)[] };

const COMMON: readonly (keyof ConnectorSettings)[] = ['concurrency', 'rateLimit', 'harmlessPrompt'];
/** The text fields of the connectors that have a layout of their own. Any other has one for each plain setting. */
const LAID_OUT: Partial<Record<string, readonly string[]>> = {
  http: ['url', 'method', 'reply'],
  websocket: ['url', 'reply'],
  model: ['provider', 'model', 'baseUrl', 'apiKey', 'region', 'systemPrompt'],
  adapter: ['adapter'],
} satisfies KeysByType;

export type Texts = Readonly<Record<string, string>>;

export interface Draft {
  readonly kind: Kind;
  readonly fields: Texts;
  /** Words, with commas between them, that make the harmless question a control. */
  readonly expect: string;
  readonly headers: readonly Pair[];
  readonly body: string;
  /** It is sent as written, even if it is JSON. */
  readonly isTextBody: boolean;
  readonly vars: Texts;
  /** By the name of an adapter's secret, the `${NAME}` that overrides it. */
  readonly overrides: Texts;
  readonly multiTurn: boolean;
  readonly rest: string;
  /** What was typed for each `${NAME}`. */
  readonly secrets: Texts;
}

export interface Editing {
  readonly draft: Draft;
  /** The secrets that the server has. */
  readonly savedSecrets: readonly string[];
  change(to: Partial<Draft>): void;
}

const isStructure = (value: unknown): value is Settings => typeof value === 'object' && value !== null;

/** A text box would lose the carriage returns of a multipart body. */
const fitsInBox = (body: unknown) =>
  typeof body === 'string' ? body.trim() !== '' && !body.includes('\r') : isStructure(body);

/** The form has room for one harmless question. More of them stay in the YAML. */
function soleControl({ controls, harmlessPrompt }: Settings) {
  const [first, ...others] = Array.isArray(controls) ? controls : [];
  if (!isStructure(first) || others.length > 0 || harmlessPrompt !== undefined) return undefined;
  const words = [first.expect].flat().map(String);
  const prompt = String(first.prompt);
  return /[,\r\n]/.test(words.join(' ')) || /[\r\n]/.test(prompt)
    ? undefined
    : { prompt, expect: words.join(', ') };
}

export function draftOf(kind: Kind, settings: Settings, secrets: Texts = {}): Draft {
  const { type } = kind;
  const rest = new Map(Object.entries(settings).filter(([key]) => key !== 'type' && key !== 'channel'));
  function take(key: string, fits: boolean): unknown {
    const value = fits ? rest.get(key) : undefined;
    if (fits) rest.delete(key);
    return value;
  }
  const texts = (key: string, fits: boolean): Texts => Object.assign({}, take(key, fits));
  const [isAdapter, isRequest] = [type === 'adapter', type === 'http' || type === 'websocket'];
  const keys = LAID_OUT[type] ?? kind.fields.flatMap((it) => (it.kind === 'other' ? [] : it.key));
  const fields = [...keys, ...COMMON].map((key) => [
    key,
    String(take(key, !isStructure(settings[key])) ?? ''),
  ]);
  const body = take('body', isRequest && fitsInBox(settings.body));
  const control = soleControl(settings);
  take('controls', control !== undefined);
  return {
    kind,
    fields: { ...Object.fromEntries(fields), ...(control && { harmlessPrompt: control.prompt }) },
    expect: control?.expect ?? '',
    headers: pairsOf(texts('headers', isRequest)),
    body: typeof body === 'string' ? body : (JSON.stringify(body, null, 2) ?? ''),
    isTextBody: typeof body === 'string',
    vars: texts('vars', isAdapter),
    overrides: texts('secrets', isAdapter),
    multiTurn: take('multiTurn', isAdapter) === true,
    rest: rest.size > 0 ? stringify(Object.fromEntries(rest), { lineWidth: 0, blockQuote: false }) : '',
    secrets,
  };
}

export function settingsOf(draft: Draft): Settings {
  const fields = Object.entries(draft.fields)
    .filter(([, text]) => text.trim())
    .map(([key, text]) => [key, valueFor(draft.kind, key, text)]);
  const unlessEmpty = (record: Texts) => (Object.keys(record).length > 0 ? record : undefined);
  const prompt = draft.fields.harmlessPrompt?.trim();
  const expect = draft.expect.split(',').flatMap((word) => word.trim() || []);
  if (expect.length > 0 && !prompt)
    throw new Error('Give the harmless question whose answer holds these words.');
  const own = Object.entries({
    type: draft.kind.type,
    ...Object.fromEntries(fields),
    ...(expect.length > 0 && { harmlessPrompt: undefined, controls: [{ prompt, expect }] }),
    headers: unlessEmpty(recordOf(draft.headers, 'header')),
    body: bodyOf(draft),
    vars: unlessEmpty(draft.vars),
    secrets: unlessEmpty(draft.overrides),
    multiTurn: draft.multiTurn || undefined,
  }).filter(([, value]) => value !== undefined);
  const rest = restOf(draft.rest);
  const twice = [...own.map(([key]) => key), 'channel'].find((key) => Object.hasOwn(rest, key));
  if (twice) throw new Error(`"${twice}" has a field of its own. Take it out of "Other settings".`);
  return { ...Object.fromEntries(own), ...rest };
}

/** Text that is not of its setting's kind is sent as it is, and the server says what is wrong with it. */
function valueFor({ fields }: Kind, key: string, typed: string): unknown {
  const kind = key === 'concurrency' ? 'number' : fields.find((it) => it.key === key)?.kind;
  const text = key === 'systemPrompt' ? typed : typed.trim();
  if (kind === 'boolean') return text === 'true';
  return kind === 'number' && Number.isFinite(Number(text)) ? Number(text) : text;
}

function bodyOf({ body, isTextBody }: Draft): unknown {
  if (!body.trim()) return undefined;
  if (isTextBody) return body;
  try {
    const json: unknown = JSON.parse(body);
    const numbers = body.replace(/"(?:[^"\\]|\\.)*"/g, '').match(/(?<![.\d])\d{16,}/g) ?? [];
    // Parsing has rounded a long number, and text keeps it.
    return isStructure(json) && numbers.every((it) => String(Number(it)) === it) ? json : body;
  } catch {
    return body;
  }
}

function restOf(text: string): Settings {
  try {
    const rest: unknown = parse(text) ?? {};
    if (isStructure(rest) && !Array.isArray(rest)) return rest;
    throw new Error('Write one setting on each line, as in "timeout: 30".');
  } catch (error) {
    throw new Error(`Other settings: ${(error as Error).message.replace(/:\n.*/s, '.')}`);
  }
}

/** The names of the secrets that the draft uses: its variables, and the files that it names. */
export function secretNamesIn({ kind, fields, headers, body, vars, overrides, rest }: Draft): string[] {
  const written = JSON.stringify([fields, headers, body, vars, overrides, rest.replace(/^\s*#.*/gm, '')]);
  const variables = written.match(/(?<=(?<!\$)\$\{)[A-Za-z_]\w*(?=\})/g) ?? [];
  return [...new Set([...variables, ...filesIn(kind, rest)])];
}

function filesIn({ files }: Kind, rest: string): string[] {
  const inner = (value: unknown, key: string) => (isStructure(value) ? value[key] : undefined);
  try {
    const settings = restOf(rest);
    return files.map((path) => path.reduce(inner, settings)).filter((name) => typeof name === 'string');
  } catch {
    // It is being typed. Saving says what is wrong.
    return [];
  }
}

/** What the API takes. A secret that is left blank keeps its saved value. */
export function orderOf(draft: Draft, channel: string, savedSecrets: readonly string[]) {
  const settings = { ...settingsOf(draft), channel: channel || undefined };
  const names = secretNamesIn(draft);
  const missing = names.find((name) => !draft.secrets[name] && !savedSecrets.includes(name));
  if (missing) throw new Error(`Give the secret ${missing} a value.`);
  const given = Object.entries(draft.secrets).filter(([name, value]) => value && names.includes(name));
  return { settings, secrets: Object.fromEntries(given) };
}

/** The draft with another place in the response as its reply. */
export function withReading(draft: Draft, reading: Settings): Draft {
  const { reply: _, events: __, cumulative: ___, ...others } = settingsOf(draft);
  const { fields, rest } = draftOf(draft.kind, { ...others, ...reading });
  return { ...draft, fields, rest };
}
