import { execFile } from 'node:child_process';
import { hostname } from 'node:os';
import { promisify } from 'node:util';
import { type Hello, LINK_PATH, MOST_CAPACITY } from '../connect/channel/frames.ts';
import type { RouteSettings } from '../connect/network/dispatcher.ts';
import { type HostRule, parseHostRule } from '../connect/network/fence.ts';
import { proxiesOf } from '../connect/network/proxy.ts';
import { readTls } from '../connect/network/transport.ts';
import { hostEnvironment } from '../connect/script/link.ts';
import { findPython } from '../connect/script/python-environment.ts';
import { httpUrl, isLoopback } from '../connect/settings.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { LocalSecret, Policy } from './policy.ts';

/** A shorter value in a reply is no proof of a leak. */
const SHORTEST_LOCAL_SECRET = 8;

export interface SidecarFlags {
  readonly server: string;
  readonly allowHost?: readonly string[];
  readonly allowAnyHost?: boolean;
  readonly allowScript?: readonly string[];
  readonly secret?: readonly string[];
  readonly proxy?: string;
  readonly caFile?: string;
  readonly capacity: string;
  readonly drain: string;
  readonly health?: string;
  readonly name?: string;
}

export interface SidecarSettings extends Pick<Hello, 'name' | 'languages' | 'capacity'> {
  readonly link: { readonly url: URL; readonly token: string; readonly route: RouteSettings };
  readonly policy: Policy;
  readonly drainSeconds: number;
  readonly health?: { readonly host: string; readonly port: number };
}

type Environment = Readonly<Record<string, string | undefined>>;

function refuse(message: string): never {
  throw new ConfigError(message);
}

export async function readSidecarSettings(
  flags: SidecarFlags,
  environment: Environment,
): Promise<SidecarSettings> {
  const { allowHost = [], allowScript = [], secret = [] } = flags;
  if (allowHost.length === 0 && !flags.allowAnyHost)
    refuse('Say what scans may reach from here: --allow-host HOST, once for each, or --allow-any-host.');
  const url = new URL(serverAddressOf(flags.server).replace('http', 'ws') + LINK_PATH);
  const tls = await trustIn(flags.caFile);
  // Through a proxy, a plain link would leave the machine.
  const proxy = proxiesOf(url.protocol === 'wss:' && proxyOf(flags));
  return {
    link: { url, token: tokenIn(environment), route: { tls, proxy } },
    policy: {
      hosts: flags.allowAnyHost ? undefined : hostsOf('--allow-host', allowHost),
      scripts: flags.allowScript && allowScript.map(scriptHashOf),
      secrets: secret.map((binding) => localSecretOf(binding, environment)),
      ca: tls.ca,
    },
    name: (flags.name || hostname()).slice(0, 200),
    capacity: wholeNumber('--capacity', flags.capacity, 1, MOST_CAPACITY),
    drainSeconds: wholeNumber('--drain', flags.drain, 0, 86_400),
    health: flags.health ? healthAddressOf(flags.health) : undefined,
    languages: (await hasPython()) ? ['javascript', 'python'] : ['javascript'],
  };
}

/** A message about a target's settings, as one about the sidecar's own flags. */
export const inFlags = (message: string): string =>
  message
    .replaceAll('tls.caFile', '--ca-file')
    .replaceAll('"proxy"', '--proxy')
    .replace(/, or set tls\.verify to false|\. If it always does that.*(?=\.$)/, '');

/** The server's address with no final slash, for a path to follow. `allowsPlain` is a worker's --plain-http. */
export function serverAddressOf(server: string, allowsPlain?: boolean): string {
  const url = URL.parse(server.replace(/^ws/i, 'http'));
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    refuse("--server takes the server's address, such as https://quintain.example.");
  if (url.protocol === 'http:' && !isLoopback(url.hostname) && !allowsPlain) {
    const exception = allowsPlain === false ? ', unless --plain-http is given' : '';
    refuse(
      `--server must start with https://, since credentials go there. Plain http is only for loopback${exception}.`,
    );
  }
  return url.origin + url.pathname.replace(/\/$/, '');
}

export const trustIn = (caFile: string | undefined): Promise<RouteSettings['tls']> =>
  readTls({ caFile: caFile || undefined }, '.').catch((error) =>
    refuse(inFlags(messageOf(error)).replace(', with its path relative to the config file', '')),
  );

function proxyOf({ proxy }: SidecarFlags): string | undefined {
  if (!proxy) return undefined;
  return httpUrl.safeParse(proxy).data ?? refuse('--proxy takes a URL that starts with http:// or https://.');
}

function tokenIn(environment: Environment): string {
  const token = environment.QUINTAIN_CHANNEL_TOKEN?.trim() ?? '';
  if (/^[\x21-\x7e]+$/.test(token)) return token;
  return refuse('Set QUINTAIN_CHANNEL_TOKEN to the token that the server gave when the channel was made.');
}

function hostsOf(flag: string, lists: readonly string[]): HostRule[] {
  const ruleOf = (text: string) =>
    parseHostRule(text) ??
    refuse(
      `${flag} takes hosts such as bot.internal, 10.0.0.7:8443, [fd00::7] or *.corp.example, not "${text}".`,
    );
  return lists.flatMap((list) => list.split(',').filter(Boolean)).map(ruleOf);
}

function scriptHashOf(text: string): string {
  const hash = /^(?:sha256:)?([\da-f]{64})$/i.exec(text)?.[1]?.toLowerCase();
  return (
    hash ?? refuse('--allow-script takes the 64 hexadecimal digits that sha256sum prints for the script.')
  );
}

/** A value is never quoted, in case it is the secret itself that was written after the "=". */
function localSecretOf(binding: string, environment: Environment): LocalSecret {
  const [, name = '', list = ''] = /^(\w{1,100})=(.+)$/.exec(binding) ?? [];
  const hosts = list.split(',').map(parseHostRule);
  if (!hosts.every((rule) => rule !== undefined))
    refuse(
      '--secret takes a name and the hosts that may get it, such as BOT_KEY=bot.internal,login.internal.',
    );
  const value = environment[`QUINTAIN_SECRET_${name}`]?.replace(/\r?\n$/, '') ?? '';
  if (value.length < SHORTEST_LOCAL_SECRET)
    refuse(`Set QUINTAIN_SECRET_${name} to the secret, of ${SHORTEST_LOCAL_SECRET} characters or more.`);
  return { name, value, hosts };
}

function wholeNumber(flag: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  return refuse(`${flag} takes a whole number from ${least} to ${most}.`);
}

export function healthAddressOf(text: string): NonNullable<SidecarSettings['health']> {
  const [, host = '127.0.0.1', port = ''] = /^(?:\[?(.+?)\]?:)?([^:]*)$/.exec(text) ?? [];
  return { host, port: wholeNumber('The port of --health', port, 0, 65_535) };
}

async function hasPython(): Promise<boolean> {
  const check = 'import sys, httpx, websockets; sys.exit(sys.version_info < (3, 10))';
  try {
    await promisify(execFile)(findPython(), ['-B', '-c', check], { env: hostEnvironment(), timeout: 60_000 });
    return true;
  } catch {
    return false;
  }
}
