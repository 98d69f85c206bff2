import { existsSync, readFileSync } from 'node:fs';
import tls from 'node:tls';
import { Agent, type buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { fenced } from './fence.ts';
import { proxyFor } from './proxy.ts';
import type { Transport } from './transport.ts';

export type RouteSettings = Pick<Transport, 'tls' | 'proxy' | 'fences'>;

const CONNECT_TIMEOUT_MS = 10_000;

/** Connections that honour a transport's TLS and proxy settings. WebSockets need `tunnel` to cross a proxy. */
export function createDispatcher(route: RouteSettings, tunnel = false): Dispatcher {
  const agent = createAgent(route, tunnel);
  return route.fences?.length ? fenced(agent, route.fences) : agent;
}

function createAgent({ tls: settings, proxy }: RouteSettings, tunnel: boolean): Dispatcher {
  const { ca, cert, key, passphrase, verify } = settings;
  // Node drops the usual authorities as soon as it is given one of ours.
  const trusted = ca === undefined ? undefined : [...tls.rootCertificates, ...extraAuthorities(), ca];
  const contextOf = (options: tls.SecureContextOptions) =>
    trusted || cert ? { secureContext: tls.createSecureContext({ ca: trusted, ...options }) } : {};
  const connect = {
    ...contextOf({ cert, key, passphrase }),
    rejectUnauthorized: verify,
    timeout: CONNECT_TIMEOUT_MS,
  };
  // Callers time the whole request themselves.
  const options = {
    connect,
    factory: (origin: string | URL, given: object) =>
      new Pool(origin, { ...given, headersTimeout: 0, bodyTimeout: 0 }),
  };
  if (!proxy.http && !proxy.https) return new Agent(options);
  return new Agent({
    connect,
    factory(origin, given) {
      const uri = proxyFor(proxy, new URL(origin));
      if (uri === undefined) return options.factory(origin, given);
      return new ProxyAgent({
        ...options,
        uri,
        proxyTunnel: tunnel,
        clientFactory: proxyClient,
        requestTls: connect,
        proxyTls: { ...contextOf({}), rejectUnauthorized: verify },
      });
    },
  });
}

/** undici names a proxy to TLS even by its IP address, which the standard forbids and Node warns of. */
function proxyClient(origin: URL, options: { connect?: buildConnector.connector }): Dispatcher {
  const connect: buildConnector.connector = (to, done) =>
    options.connect?.({ ...to, servername: undefined }, done);
  return new Pool(origin, { ...options, connect });
}

export function extraAuthorities(): string[] {
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  return extra && existsSync(extra) ? [readFileSync(extra, 'utf8')] : [];
}
