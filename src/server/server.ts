import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { ConfigError, messageOf } from '../core/errors.ts';
import { openDatabase } from '../store/open.ts';
import { ensureFirstToken } from './access/tokens.ts';
import { createApp } from './app.ts';
import { startChores } from './chores.ts';
import { linkSidecars } from './link-sidecars.ts';
import { startLocalSidecar } from './local-sidecar.ts';
import type { Log } from './log.ts';
import { openServices } from './services.ts';
import type { ServerSettings } from './settings.ts';

export interface RunningServer {
  readonly url: string;
  /** Set if this start had to make up an admin's token. It cannot be read again. */
  readonly firstToken?: string;
  /** Running scans are saved, and go on at the next start. */
  close(): Promise<void>;
}

export async function startServer(settings: ServerSettings, log: Log): Promise<RunningServer> {
  const { host, port, tls } = settings;
  const db = await openDatabase(settings, { onWait: () => log('waiting for PostgreSQL') });
  const services = await openServices(db, settings, log);
  const listener = getRequestListener(createApp(services).fetch, { overrideGlobalObjects: false });
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  server.on('upgrade', linkSidecars(services, services.workers));
  await once(server.listen(port, host), 'listening').catch((error) => {
    throw new ConfigError(`Cannot listen on ${host}:${port}: ${messageOf(error)}. See --host and --port.`);
  });

  // Only now, or a start that fails would use up the one showing of the token.
  const firstToken = await ensureFirstToken(services.tokens, settings.adminToken);
  const stopSidecar = settings.localSidecar ? await startLocalSidecar(services) : undefined;
  const url = `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  await services.runner.recover(url);
  const stopChores = startChores(services);
  log('listening', { url });
  return {
    url,
    firstToken,
    async close() {
      server.close();
      server.closeAllConnections();
      await Promise.all([stopChores(), services.runner.close()]);
      stopSidecar?.();
      services.workers.close();
      services.hub.close();
      await db.destroy();
      log('stopped');
    },
  };
}
