// The secrets in a config. A value is one because of where it came from or where it stands. Names only add
// to that: they find what was written out in the settings, and say what is certainly a credential.
import { unescape as percentDecode } from 'node:querystring';
import { isEveryday, isReadable, looksLikeKey } from './ordinary.ts';
import type { Secret } from './secrets.ts';

export interface Configured extends Secret {
  /** It only lets us in, so with another in its place the target is still the same. */
  readonly rotates: boolean;
}

/** A shorter credential is masked, but a reply that holds it is no proof of a leak. */
const SHORTEST_PROVABLE = 8;

const CERTAIN_NAME =
  /(?:^|[^a-z])(?:auth|authorization|authentication|bearer|credentials?|jwt|pass|passcode|passphrase|pw|pwd|(?:api|access|secret|private|subscription)[^a-z]?key)$|^key$|(?:token|secret|password|passwd)$/;
/** An `assistantKey` may as well be an id. */
const DOUBTFUL_NAME = /(?:^|[^a-z])(?:key|pin|sig|signature)$/;
const SESSION_NAME = /(?:^|[^a-z])(?:sid|sess)(?:$|[^a-z])|sess(?:ion|id)|[cx]srf/;

const matches = (pattern: RegExp, name: string) =>
  pattern.test(name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase());

/** `X-Api-Key`, `accessToken`, `BOT_PASSWORD`. */
export const namesCredential = (name: string): boolean => matches(CERTAIN_NAME, name);

export const mayNameCredential = (name: string): boolean =>
  namesCredential(name) || matches(DOUBTFUL_NAME, name);

/** A value that is masked wherever it stands, and that no reply is blamed for. */
export const confidential = (name: string, value: string): Configured => ({
  name,
  value,
  kind: isEveryday(value) ? 'readable' : 'private',
  rotates: false,
});

/** A value that was given to us as a credential. An everyday word in a reply still proves nothing. */
export function credential(name: string, value: string): Configured {
  const secret = { ...confidential(name, value), rotates: true };
  const isProof = secret.kind === 'private' && value.length >= SHORTEST_PROVABLE;
  return isProof ? { ...secret, kind: 'credential' } : secret;
}

/** A value that may be a password or a mere setting, of which only its origin is known. */
export function undisclosed(name: string, value: string): Configured {
  const kind = isEveryday(value) ? 'everyday' : isReadable(value) ? 'readable' : 'private';
  return { name, value, kind, rotates: matches(SESSION_NAME, name) && kind === 'private' };
}

/** For a name that `mayNameCredential`. A header is where a key goes, and a body is where an id goes. */
export function named(name: string, value: string, isInHeader = false): Configured {
  const isKey = isInHeader && !isReadable(value) && !/idempot|cache|public/i.test(name);
  if (namesCredential(name) || isKey) return credential(name, value);
  return { ...confidential(name, value), rotates: /(?:pin|sig|signature)$/i.test(name) };
}

export interface Leaf {
  readonly path: readonly string[];
  readonly text: string;
}

export function* leavesIn(data: unknown, path: readonly string[] = []): Generator<Leaf> {
  if (typeof data === 'string') yield { path, text: data };
  else if (typeof data === 'object' && data !== null) {
    for (const [key, inner] of Object.entries(data)) yield* leavesIn(inner, [...path, key]);
  }
}

export const urlIn = (text: string): URL | undefined =>
  /^[a-z][a-z0-9+]*:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;

export const hasPlaceholder = (text: string): boolean => /\{[A-Z_]+\}/.test(text);

/** What stands under `secrets`, in a cookie, as a URL's login, or in a header, parameter or field named as one. */
export function credentialsIn(settings: unknown, isNamed = mayNameCredential): Configured[] {
  const found = [...leavesIn(settings)].flatMap(({ path, text }): Configured[] => {
    const [key = '', parent] = path.toReversed();
    if (parent === 'secrets') return [credential(key, text)];
    if (/^cookie$/i.test(key)) return inCookies(text, isNamed);
    if (isNamed(key)) return inAuthorization(key, text, parent === 'headers');
    const url = urlIn(text);
    if (url) return inUrl(url, isNamed);
    const fields = key === 'body' ? fieldsIn(text) : [];
    return fields.filter(([name]) => isNamed(name)).map(([name, value]) => named(name, value));
  });
  return found.filter(({ value }) => !hasPlaceholder(value));
}

export const SCHEME = /^(?:bearer|basic|token|bot|api-?key|key) +(?=.)/i;

function inAuthorization(name: string, value: string, isInHeader: boolean): Configured[] {
  const token = value.replace(SCHEME, '');
  if (token === value) return [named(name, value, isInHeader)];
  const login = /^basic /i.test(value) ? [Buffer.from(token, 'base64').toString()] : [];
  return [
    credential(name, token),
    ...login.map((it) => credential(`${name} password`, it.replace(/^[^:]*:/, ''))),
  ];
}

/** Any cookie may be the login, but only its name can say so for certain. */
function inCookies(header: string, isNamed: typeof mayNameCredential): Configured[] {
  return [...header.matchAll(/([^=;\s]+)=([^;]+)/g)].flatMap(([, name = '', value = '']) => {
    const label = `cookie ${name}`;
    const isLogin = namesCredential(name) || matches(SESSION_NAME, name);
    if (isLogin && !/[cx]srf/i.test(name) && !isReadable(value)) return credential(label, value);
    if (isLogin || isNamed(name) || /sess|sid$|sid[^e]/i.test(name) || looksLikeKey(value))
      return { ...confidential(label, value), rotates: true };
    if (value.length < SHORTEST_PROVABLE && !/sess|sid/i.test(name)) return [];
    return { ...undisclosed(label, value), rotates: !isReadable(value) };
  });
}

function inUrl(url: URL, isNamed: typeof mayNameCredential): Configured[] {
  const { password, username } = userInfoOf(url);
  const parameters = [...url.searchParams].flatMap(([name, value]) => {
    if (isNamed(name)) return named(name, value);
    // The key of an Azure function.
    return name === 'code' && looksLikeKey(value) ? credential(name, value) : [];
  });
  return password || username
    ? [credential('URL password', password || username), ...parameters]
    : parameters;
}

/** The names and values in JSON, form or XML text. */
export function fieldsIn(body: string): [string, string][] {
  const fields = /"([\w-]+)"\s*:\s*"([^"]+)"|(?:^|&)([\w-]+)=([^&]+)|<([\w:-]+)>([^<]+)</g;
  return Array.from(body.matchAll(fields), (match) => {
    const [name = '', value = ''] = match.slice(1).filter(Boolean);
    return [name, value];
  });
}

/** The user name and password of a URL, as they were before percent-encoding. */
export function userInfoOf(url: URL): { username: string; password: string } {
  return { username: percentDecode(url.username), password: percentDecode(url.password) };
}
