import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { packageFile } from '../../text/package.ts';
import { batchWrites } from '../batch-writes.ts';
import { describeExit, hostEnvironment, killProcess, type Launcher, lineOf } from './link.ts';
import { type HostCommand, MOST_MEMORY_MB, type Setup } from './protocol.ts';
import { readReports } from './reports.ts';

/** JavaScript waits without blocking, so turns share a process. */
export function nodeLauncher(setup: Setup, directory: string | undefined): Launcher {
  const running = new Set<Promise<unknown>>();
  return {
    turnsPerHost: 128,
    mostHosts: 32,
    async launch({ onReport, onExit }) {
      // The heap's own limit is above ours, so that the watchdog speaks before V8 aborts.
      const flags = [`--max-old-space-size=${2 * MOST_MEMORY_MB}`, '--no-warnings'];
      const child = spawn(process.execPath, [...flags, packageFile('dist/script-host.js')], {
        cwd: directory,
        env: hostEnvironment(),
        // Orders, reports, and the watchdog's reports. What bypasses `process.stdout` is nobody's, and is dropped.
        stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
        // In a group of its own, it does not get our Ctrl-C, and what it starts dies with it.
        detached: process.platform !== 'win32',
        windowsHide: true,
      });
      await once(child, 'spawn');
      const streams = child.stdio.slice(3) as Duplex[];
      const orders = child.stdio[3] as Duplex;
      const kill = () => child.pid && killProcess(-child.pid);
      for (const stream of streams) readReports(stream, setup, onReport);
      const closed = once(child, 'close').then(([code, signal]) => {
        running.delete(closed);
        onExit(describeExit(code, signal));
      });
      running.add(closed);
      child.on('exit', kill);

      const send = (message: HostCommand | Setup) => {
        batchWrites(orders);
        orders.write(lineOf(message));
      };
      orders.write(lineOf(setup));
      return { send, interrupt: (id) => send({ type: 'interrupt', id }), kill };
    },
    async close() {
      await Promise.all(running);
    },
  };
}
