import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, createServer as createRelay } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { expect, onTestFinished, vi } from 'vitest';
import { Hub, type HubOptions, LINK_PATH } from '../../src/connect/channel/hub.ts';
import { readSidecarSettings } from '../../src/sidecar/settings.ts';
import { Sidecar } from '../../src/sidecar/sidecar.ts';
import { Project } from './project.ts';

export const PATIENTLY = { timeout: 60_000, interval: 10 };
export const until = (isSo: () => unknown) => vi.waitFor(() => expect(isSo()).toBeTruthy(), PATIENTLY);

/** A hub behind the least server, with the channels "office" and "lab", for the length of one test. */
export async function startHub(options: HubOptions = {}, server = createServer()) {
  const tokens = { office: 'office-token', lab: 'lab-token' };
  const it = { hub: new Hub(options) };
  server.on('upgrade', (request, stream, head) => {
    const [id] =
      Object.entries(tokens).find(([, token]) => request.headers.authorization === `Bearer ${token}`) ?? [];
    if (id && request.url === LINK_PATH) it.hub.accept(id, request, stream, head);
    else stream.end('HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    it.hub.close();
    server.close();
  });
  return Object.assign(it, {
    tokens,
    url: `${server instanceof TlsServer ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    reach: (spec) => it.hub.open(spec.settings.channel ?? 'office', spec),
    sidecars: (id = 'office') => it.hub.state(id).sidecars,
    /** Loses all that the hub knew, as a restart of the server does. */
    restart() {
      it.hub.close();
      it.hub = new Hub(options);
    },
  });
}

/** A sidecar of the channel "office", in this process. */
export async function startSidecar(server: string, flags = {}, environment = {}) {
  const settings = await readSidecarSettings(
    { server, allowHost: ['127.0.0.1'], capacity: '1024', drain: '60', ...flags },
    { QUINTAIN_CHANNEL_TOKEN: 'office-token', ...environment },
  );
  const log: string[] = [];
  const sidecar = new Sidecar(settings, (line) => log.push(line));
  const ended = sidecar.run().catch((error) => error);
  onTestFinished(async () => {
    sidecar.stop();
    await ended;
  });
  return { sidecar, log, ended };
}

/** The same as a process of the built CLI. */
export function spawnSidecar(server: string, flags: string[] = [], environment = {}) {
  const project = new Project();
  project.env = { QUINTAIN_CHANNEL_TOKEN: 'office-token', ...environment };
  return project.start('sidecar', '--server', server, '--allow-host', '127.0.0.1', ...flags);
}

/** A hub and one sidecar. */
export async function openChannel(flags = {}, environment = {}) {
  const hub = await startHub();
  return Object.assign(hub, await startSidecar(hub.url, flags, environment));
}

/** Stands in the path of a link, to break it. */
export async function startRelay(to: string) {
  const sockets = new Set();
  let links = [];
  const relay = createRelay((near) => {
    const link = { up: true, down: true };
    const far = connect(Number(new URL(to).port), '127.0.0.1');
    for (const [from, onto, way] of [
      [near, far, 'up'],
      [far, near, 'down'],
    ]) {
      sockets.add(from.setNoDelay().on('error', () => {}));
      from.on('data', (chunk) => link[way] && onto.write(chunk));
      from.on('close', () => link[way] && onto.destroy());
    }
    links.push(link);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: `http://127.0.0.1:${relay.address().port}`,
    /** Today's links swallow everything from now on, and neither end is told. */
    cutSilently() {
      for (const link of links) link.up = link.down = false;
      links = [];
    },
  };
}

/** Lets a bot hold its answers back. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
