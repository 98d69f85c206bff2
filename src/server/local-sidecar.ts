import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { hostEnvironment } from '../connect/script/link.ts';
import { credential } from '../secrets/credentials.ts';
import { Secrets } from '../secrets/secrets.ts';
import { packageFile } from '../text/package.ts';
import { hashOf, newToken } from './access/tokens.ts';
import { LOCAL_CHANNEL } from './channels.ts';
import { linkSidecars } from './link-sidecars.ts';
import type { Services } from './services.ts';

const RESTART_MS = 2000;
/** The server's token and key are not among them. */
const PASSED_ON = /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|QUINTAIN_PYTHON|XDG_DATA_HOME|HOME)$/i;

/** Keeps a sidecar running in a process of its own, and gives the way to stop it. */
export async function startLocalSidecar(services: Services): Promise<() => void> {
  const { channels, log } = services;
  const token = newToken('channel');
  const { mask } = new Secrets([credential('channel token', token)]);
  const channel =
    (await channels.find(LOCAL_CHANNEL)) ?? (await channels.add(LOCAL_CHANNEL, { joined: false }));
  await channels.change(channel, {}, hashOf(token));

  // A door of its own, since the server's certificate need not name loopback.
  const door = createServer((_, response) => response.writeHead(404).end());
  await once(door.on('upgrade', linkSidecars(services)).listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(door.address() as AddressInfo).port}`;
  const passed = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));

  let child: ChildProcess;
  let restart: NodeJS.Timeout | undefined;
  function start() {
    child = spawn(
      process.execPath,
      [packageFile('dist/cli.js'), 'sidecar', '--server', url, '--allow-any-host'],
      {
        env: { ...hostEnvironment(), ...passed, QUINTAIN_CHANNEL_TOKEN: token },
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      },
    );
    if (child.stderr)
      createInterface(child.stderr).on('line', (line) => log('local sidecar', { message: mask(line) }));
    child.on('error', ({ message }) => log('local sidecar', { level: 'error', message: mask(message) }));
    child.on('close', () => {
      if (door.listening) restart = setTimeout(start, RESTART_MS);
    });
  }
  start();
  return () => {
    clearTimeout(restart);
    door.close();
    if (child.connected) child.disconnect();
  };
}
