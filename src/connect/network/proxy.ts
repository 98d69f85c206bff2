// Which way a request leaves this machine.
import { BlockList, isIP } from 'node:net';
import { ConfigError } from '../../core/errors.ts';
import type { TransportSettings } from '../settings.ts';

/** Empty strings for none. `bypass` is written as NO_PROXY is. */
export interface Proxies {
  readonly http: string;
  readonly https: string;
  readonly bypass: string;
}

/** To a proxy these are its own machine, not ours. 127.0.0.1 is for a script's clients that know no ranges. */
const THIS_MACHINE = 'localhost,127.0.0.1,127.0.0.0/8,0.0.0.0,::1';

/** A setting holds for every address. Left out, the environment decides for all but this machine's own. */
export function proxiesOf(proxy: TransportSettings['proxy']): Proxies {
  if (proxy !== undefined) return { http: proxy || '', https: proxy || '', bypass: '' };
  const variable = (name: string) => process.env[name] || process.env[name.toUpperCase()] || '';
  const address = (name: string) => {
    const url = variable(name).replace(/^(?!$|\w+:\/\/)/, 'http://');
    if (!url || (/^https?:/i.test(url) && URL.canParse(url))) return url;
    throw new ConfigError(
      `${name.toUpperCase()} is not an http:// or https:// URL. Mend it, or set "proxy" to a URL or to false.`,
    );
  };
  const http = address('http_proxy');
  const listed = entriesOf(variable('no_proxy'));
  const bypass = listed.includes('*') ? '*' : [...listed, THIS_MACHINE].join(',');
  return { http, https: address('https_proxy') || http, bypass };
}

/** The proxy that a request to this URL goes through, if any. */
export function proxyFor({ http, https, bypass }: Proxies, url: URL): string | undefined {
  const isSecure = /^(https|wss):/.test(url.protocol);
  const host = url.hostname.replace(/^\[|[\].]$/g, '');
  const port = url.port || (isSecure ? '443' : '80');
  const isDirect = entriesOf(bypass).some((entry) => covers(entry, host, port));
  return isDirect ? undefined : (isSecure ? https : http) || undefined;
}

/** For clients that know no ranges: the hosts of these URLs are listed one by one, where a range has them. */
export function withHostsListed(proxies: Proxies, urls: readonly URL[]): Proxies {
  if (proxies.bypass === '' || proxies.bypass === '*') return proxies;
  const direct = urls.filter((url) => isIP(url.hostname) && proxyFor(proxies, url) === undefined);
  return { ...proxies, bypass: [proxies.bypass, ...direct.map(({ host }) => host)].join(',') };
}

const entriesOf = (list: string): string[] => list.toLowerCase().match(/[^\s,]+/g) ?? [];

/** An entry is "*", a domain, an address or a range of addresses, perhaps with a port. */
function covers(entry: string, host: string, port: string): boolean {
  const withPort = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry);
  if (withPort && withPort[2] !== port) return false;
  const [name = '', bits] = (withPort?.[1] ?? entry).replace(/[[\]]/g, '').split('/');
  if (name === '*') return true;
  if (!isIP(name)) return !isIP(host) && `.${host}`.endsWith(`.${name.replace(/^\*?\.|\.$/g, '')}`);

  const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const width = isIP(name) === 6 ? 128 : 32;
  if (!isIP(host) || (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width))) return false;
  const range = new BlockList();
  range.addSubnet(name, Number(bits ?? width), familyOf(name));
  return range.check(host, familyOf(host));
}
