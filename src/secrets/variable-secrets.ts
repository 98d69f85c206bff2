// A value was kept out of the config for a reason, so it is kept out of what we write, whatever its name.
import { unescape as percentDecode } from 'node:querystring';
import {
  type Configured,
  confidential,
  credentialsIn,
  fieldsIn,
  hasPlaceholder,
  type Leaf,
  leavesIn,
  mayNameCredential,
  named,
  SCHEME,
  undisclosed,
  urlIn,
} from './credentials.ts';
import { isEveryday, looksLikeKey } from './ordinary.ts';
import type { Secret } from './secrets.ts';

type Variables = Iterable<readonly [name: string, value: string]>;

const STRICTEST_FIRST: readonly Secret['kind'][] = ['credential', 'private', 'readable', 'everyday'];

/** These stay on this machine, and name what a report is about. */
const LOCAL_SETTING = /^(?:type|provider|script|module|prompts|regressions|adapter|channel|reply)$/;

/**
 * Every secret in some settings, the strictest first: their credentials, and what `variables` put into them.
 * `stored` are variables that a server keeps encrypted.
 */
export function secretsInSettings(
  settings: unknown,
  variables: Variables,
  stored: Variables = [],
): Configured[] {
  const leaves = [...leavesIn(settings)].filter(({ path }) => !isLocal(path));
  const from = (values: Variables, grade: typeof undisclosed) =>
    [...values].flatMap(([name, value]) => {
      const uses = leaves.filter(({ text }) => text.includes(value.trim()));
      return inVariable(name, value.trim(), uses, grade);
    });
  // The server never shows one of those again, be it an address or a host.
  const whole = [...stored].map(
    ([name, value]): Configured => ({ name, value, kind: 'readable', rotates: false }),
  );
  return [
    ...credentialsIn(settings),
    ...from(stored, confidential),
    ...from(variables, undisclosed),
    ...whole,
  ]
    .filter(({ value }) => !hasPlaceholder(value))
    .sort((a, b) => STRICTEST_FIRST.indexOf(a.kind) - STRICTEST_FIRST.indexOf(b.kind));
}

const isLocal = (path: Leaf['path']): boolean =>
  (path.length <= 3 && /^(?:claims|attackers)$/.test(path[0] ?? '')) ||
  (LOCAL_SETTING.test(path.at(-1) ?? '') &&
    !path.some((key) => /^(?:body|form|query|headers|vars|env|options)$/.test(key)));

function inVariable(
  name: string,
  value: string,
  uses: readonly Leaf[],
  grade: typeof undisclosed,
): Configured[] {
  const url = urlIn(value);
  if (url?.host) return inAddress(name, url.pathname, url.search + url.hash);
  const isInHeader = uses.some(({ path }) => path.at(-2) === 'headers');
  if (mayNameCredential(name)) return [named(name, value.replace(SCHEME, ''), isInHeader)];
  if (uses.length === 0) return looksLikeKey(value) ? [confidential(name, value)] : [];

  // A report has to say which host was scanned.
  const hosts = uses.map(({ text }) => urlIn(text)?.host);
  const [start = '', path = '', query = ''] = /^([^/?]*)([^?]*)(.*)/s.exec(value)?.slice(1) ?? [];
  const isHost = (host?: string) =>
    start !== '' && host?.includes(start.toLowerCase()) && (!looksLikeKey(start) || start.includes('.'));
  if (hosts.every(isHost)) return inAddress(name, path, query);
  if (start === value && hosts.some(isHost)) return [{ name, value, kind: 'readable', rotates: false }];
  if (start === '' && hosts.every(Boolean)) return inAddress(name, path, query);

  const isSession = uses.some((use) => /^cookie$/i.test(use.path.at(-1) ?? '') || isSessionField(use, value));
  const whole = (isInHeader && !isSession && value.length >= 8 ? confidential : grade)(name, value);
  const fields = fieldsIn(value).map(([, inner]) => undisclosed(name, inner));
  return [
    { ...whole, rotates: isSession || undisclosed(name, value).rotates },
    ...fields.filter(({ kind }) => kind !== 'everyday'),
  ];
}

const isSessionField = ({ path }: Leaf, value: string): boolean =>
  undisclosed(path.at(-1) ?? '', value).rotates;

/** All of an address but its host, and the plain words of its path, which tell a reader what went wrong. */
function inAddress(name: string, path: string, query: string): Configured[] {
  const segments = path.split('/').filter((segment) => !isEveryday(segment));
  const parameters = [...new URLSearchParams(query.replace('#', '&'))];
  return [
    ...segments.map((segment) => ({ ...undisclosed(name, percentDecode(segment)), rotates: false })),
    ...parameters.map(([key, value]) => ({ ...undisclosed(key, value || key), name })),
  ];
}
