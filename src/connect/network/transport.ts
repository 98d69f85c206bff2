import { X509Certificate } from 'node:crypto';
import { resolve } from 'node:path';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { type Files, readText } from '../../text/read-text.ts';
import type { TransportSettings } from '../settings.ts';
import type { Fence } from './fence.ts';
import { type Proxies, proxiesOf } from './proxy.ts';

/** How requests travel. It is plain data, with files already read, so that another process can use it. */
export interface Transport {
  /** PEM text. `ca` is trusted beside the usual authorities. */
  readonly tls: { ca?: string; cert?: string; key?: string; passphrase?: string; verify: boolean };
  readonly proxy: Proxies;
  readonly timeoutSeconds: number;
  readonly maxReplyBytes: number;
  /** Added to every request, so that the target's owner can tell a scan from users. */
  readonly marks: Readonly<Record<string, string>>;
  /** Set by a sidecar's owner. A request must be inside every one. */
  readonly fences?: readonly Fence[];
}

export async function readTransport(
  settings: TransportSettings,
  directory: string,
  scanId: string,
): Promise<Transport> {
  return transportOf(settings, await readTls(settings.tls, directory), scanId);
}

/** For requests that leave from this machine, whose proxy variables apply. */
export function transportOf(
  settings: TransportSettings & { readonly channel?: string },
  tls: Transport['tls'],
  scanId: string,
): Transport {
  if (settings.channel !== undefined) {
    throw new ConfigError(
      'A "channel" is reached through its server. Scan a chat target with --server URL, or leave "channel" out.',
    );
  }
  return {
    tls,
    proxy: proxiesOf(settings.proxy),
    timeoutSeconds: settings.timeout,
    maxReplyBytes: settings.maxReplyBytes,
    marks: { 'x-quintain-scan': scanId },
  };
}

export async function readTls(
  settings: TransportSettings['tls'] = {},
  directory: string,
  files?: Files,
): Promise<Transport['tls']> {
  const check = <T>(setting: string, remedy: string, work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw new ConfigError(
        `tls.${setting} cannot be used: ${messageOf(error).replace(/\.$/, '')}. ${remedy}`,
      );
    }
  };
  const read = (setting: 'caFile' | 'certFile' | 'keyFile') => {
    const file = settings[setting];
    if (file === undefined) return undefined;
    return check(setting, 'It must be a PEM file, with its path relative to the config file.', () =>
      readText(resolve(directory, file), file, 4, files),
    );
  };

  const { passphrase, verify = true } = settings;
  const [ca, cert] = [read('caFile'), read('certFile')];
  const key = read('keyFile') ?? cert;
  if (ca !== undefined) check('caFile', 'It must be a PEM file.', () => new X509Certificate(ca));
  if (key !== undefined) {
    const { createSecureContext } = await import('node:tls');
    const remedy =
      'Give a PEM certificate as tls.certFile, its key as tls.keyFile, and tls.passphrase if it has one.';
    check('certFile', remedy, () => createSecureContext({ cert: cert ?? 'missing', key, passphrase }));
  }
  return { ca, cert, key, passphrase, verify };
}
