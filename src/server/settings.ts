import { createSecureContext } from 'node:tls';
import { isLoopback } from '../connect/settings.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import type { Environment } from '../scan/config/variables.ts';
import type { StoreLocation } from '../store/open.ts';
import { readText } from '../text/read-text.ts';

/** For a server that others can reach. */
const SHORTEST_ADMIN_TOKEN = 16;

export interface ServeFlags extends StoreLocation {
  readonly host: string;
  readonly port: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly behindProxy?: boolean;
  readonly keyFile?: string;
  readonly localSidecar?: boolean;
  readonly rateLimit: number;
  readonly maxBody: number;
  readonly maxPush: number;
  readonly maxScans: number;
  readonly runScans: boolean;
  /** In seconds. */
  readonly takeover: number;
}

export interface ServerSettings extends ServeFlags {
  readonly tls?: { readonly cert: string; readonly key: string };
  readonly adminToken?: string;
  readonly key?: string;
}

export function readServerSettings(flags: ServeFlags, environment: Environment): ServerSettings {
  const { host, behindProxy } = flags;
  const tls = tlsOf(flags);
  const isShared = behindProxy || !isLoopback(host);
  if (isShared && !tls && !behindProxy) {
    throw new ConfigError(
      `On ${host}, tokens would cross the network in clear. Give --tls-cert and --tls-key, or --behind-proxy if a proxy in front ends TLS.`,
    );
  }
  const adminToken = environment.QUINTAIN_ADMIN_TOKEN?.trim() || undefined;
  if (
    adminToken &&
    (/[^\x21-\x7e]/.test(adminToken) || (isShared && adminToken.length < SHORTEST_ADMIN_TOKEN))
  ) {
    throw new ConfigError(
      `QUINTAIN_ADMIN_TOKEN needs ${SHORTEST_ADMIN_TOKEN} ASCII characters or more, without spaces. Make one with "openssl rand -hex 24".`,
    );
  }
  return {
    ...flags,
    tls,
    adminToken,
    key: keyIn(flags, environment),
    localSidecar: flags.localSidecar ?? !isShared,
  };
}

export function keyIn(
  { keyFile }: Pick<ServeFlags, 'keyFile'>,
  environment: Environment,
): string | undefined {
  return (
    keyFile ? readText(keyFile, '--key-file', 1) : environment.QUINTAIN_ENCRYPTION_KEY || undefined
  )?.trim();
}

function tlsOf({ tlsCert, tlsKey }: ServeFlags): ServerSettings['tls'] {
  if (!tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw new ConfigError('Give both --tls-cert and --tls-key.');
  const tls = { cert: readText(tlsCert, '--tls-cert', 1), key: readText(tlsKey, '--tls-key', 1) };
  try {
    createSecureContext(tls);
    return tls;
  } catch (error) {
    throw new ConfigError(
      `--tls-cert and --tls-key must be a PEM certificate and its key: ${messageOf(error)}.`,
    );
  }
}
