import type { Environment } from '../../scan/config/variables.ts';
import { hasPlaceholder, mayNameCredential, SCHEME } from '../../secrets/credentials.ts';
import { isReadable, looksLikeKey } from '../../secrets/ordinary.ts';
import { escapes } from '../../text/escapes.ts';
import { type Capture, cut, VARIABLE, variable } from '../capture/capture.ts';
import { type Draft, type DraftSettings, SHORTEST_UNIQUE } from './draft.ts';
import { bare, Field, snakeCase } from './field.ts';

const PLAIN_HEADER = /^(accept.*|user-agent|origin|referer|host|x-requested-with|.*-version|.*time-?zone)$/i;
/** An address with no query or login, a time, or a number. */
const PLAIN_VALUE = /^(?:https?:\/\/[^?@]*|\d{4}-\d\d-\d\dT[\d:.+Z-]+|-?[\d.]+)$/;
/** These say what is scanned, so they belong in the config. */
const NAMES_THE_BOT = /(^|_)(model|(uu)?ids?)$/;
const SHORTEST_OPAQUE = 6;
const CREDENTIAL_KEY = /csrf|xsrf|secret|nonce$|(^|_)(sid|session_?id)$/;

/** Gives values the names of environment variables, leaving alone the names that are taken. */
export class Variables {
  readonly values = new Map<string, string>();

  constructor(private readonly taken: Environment = {}) {}

  /** Gives the variable's name. */
  add(wanted: string, value: string): string {
    const stem = snakeCase(wanted)
      .replace(/^_+|_+$/g, '')
      .toUpperCase();
    for (let number = 1; ; number++) {
      // The end of a name is what marks a credential, so the number goes after its first word.
      const name = number === 1 ? stem : stem.replace(/_|$/, `${number}$&`);
      if ((this.values.get(name) ?? this.taken[name] ?? value) !== value) continue;
      this.values.set(name, value);
      return name;
    }
  }
}

export const isKeyLike = (text: string): boolean =>
  !/\s/.test(text) && (looksLikeKey(text) || /^eyJ[\w-]+\.|^(sk|pk|xox\w|hf|gh\w)[-_][\w-]{12,}/.test(text));

const isFilledIn = (text: string): boolean => hasPlaceholder(text) || text.includes('\uFDD0');

/** Nobody can tell what a captured value is for if it does not read as anything, so it may be a password. */
function isOpaque({ part, name, key, text, isNumber }: Field): boolean {
  if (isNumber || text.length < SHORTEST_OPAQUE || /[^!-~]/.test(text) || isFilledIn(text)) return false;
  if ((part === 'header' && PLAIN_HEADER.test(name)) || NAMES_THE_BOT.test(key) || PLAIN_VALUE.test(text))
    return false;
  return !isReadable(text);
}

export function isCredential(field: Field): boolean {
  const { part, name, key, text } = field;
  if (!text || isFilledIn(text)) return false;
  if (part === 'path') return isKeyLike(text);
  const isInside =
    field.ancestors.some((outer) => mayNameCredential(outer.key)) && !/type|mode|method/.test(key);
  const isNamed = isInside || mayNameCredential(key) || CREDENTIAL_KEY.test(key);
  if (field.isNumber) return isNamed && !/max|limit/.test(key) && text.length >= 4;
  if (part !== 'header')
    return isNamed || isKeyLike(text) || (SCHEME.test(text) && isKeyLike(text.replace(SCHEME, '')));
  return isNamed || /session|auth|token/.test(key) || (!PLAIN_HEADER.test(name) && /\S{16}/.test(text));
}

/** Moves each credential to a variable. Gives the settings that the request's own fields do not hold. */
export function moveCredentials(draft: Draft, { tls, proxy }: Capture, variables: Variables): DraftSettings {
  const hide = (name: string, value: string) =>
    value.replace(VARIABLE, '') === value ? variable(variables.add(`bot_${name}`, value)) : value;

  // Any cookie may be the login, and a fresh capture's are pasted as one line.
  const fixed = draft.cookies.filter(({ text }) => !isFilledIn(text));
  if (fixed.length > 0) {
    const line = hide('cookie', fixed.map(({ name, text }) => `${name}=${text}`).join('; '));
    draft.cookies = [new Field('cookie', '', line), ...draft.cookies.filter((one) => !fixed.includes(one))];
  }
  for (const field of draft.leaves) {
    if (!isCredential(field) && !isOpaque(field)) continue;
    const scheme = SCHEME.exec(field.text)?.[0] ?? '';
    const secret = field.text.slice(scheme.length);
    const name =
      field.part === 'path' ? 'path' : field.key.replace(/^x_/, '').replace(/^authorization$/, 'token');
    const reference = hide(name, field.depth > 0 ? escapes.json(secret) : secret);
    draft.replace(field, field.isNumber ? bare(reference) : reference, secret);
  }
  // A page often repeats a cookie in its request, under a name that gives nothing away.
  for (const { name, text } of fixed) {
    const copies = draft.leaves.filter((leaf) => leaf.value === text && text.length >= 2 * SHORTEST_UNIQUE);
    for (const copy of copies) copy.set(hide(name, text));
  }

  const [username = '', password = ''] = draft.user === undefined ? [] : cut(draft.user, ':');
  const basic = () => ({
    type: 'basic',
    username: username && hide(password ? 'username' : 'key', username),
    password: password && hide('password', password),
  });
  const tlsSettings = tls && { ...tls, passphrase: tls.passphrase && hide('passphrase', tls.passphrase) };
  return {
    auth: draft.user === undefined ? undefined : basic(),
    tls: tlsSettings && JSON.parse(JSON.stringify(tlsSettings)),
    proxy: typeof proxy === 'string' && proxy.includes('@') ? hide('proxy', proxy) : proxy,
  };
}
