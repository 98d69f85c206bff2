import { setTimeout as sleep } from 'node:timers/promises';
import { CLOSED, encode } from '../../connect/channel/frames.ts';
import type { ChannelCommand, ChannelReport, Dial } from '../../connect/channel/messages.ts';
import { Wire } from '../../connect/channel/wire.ts';
import { createDispatcher, type RouteSettings } from '../../connect/network/dispatcher.ts';
import { proxiesOf } from '../../connect/network/proxy.ts';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { credential } from '../../secrets/credentials.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { dial } from '../../sidecar/dial.ts';
import type { Log } from '../log.ts';
import type { ServerLink } from './job-attempt.ts';
import {
  LINK_HEARTBEAT_MS,
  type ServerFrame,
  serverFrame,
  WORKER_PATH,
  type WorkerFrame,
  workerFrame,
} from './link-frames.ts';

const RETRY_MS = 500;
const REFUSED =
  'The server does not accept this worker. Give it the same database, encryption key and version.';

interface UplinkOptions {
  /** Asked before each try, since the server may come back elsewhere. */
  address(): Promise<string>;
  readonly token: string;
  readonly tls: RouteSettings['tls'];
  readonly log: Log;
}

/** A worker's end of its link to the server. */
export class Uplink implements ServerLink {
  /** The server names it in its welcome, before which the worker takes no scan. */
  takeoverSeconds = 0;
  readonly #lines = new Map<number, (report: ChannelReport) => void>();
  readonly #stopping = new AbortController();
  #wire: Wire<ServerFrame> | undefined;
  #serial = 0;

  constructor(private readonly options: UplinkOptions) {}

  isOpen(): boolean {
    return this.#wire !== undefined;
  }

  dialer(channel: string): Dial {
    return (spec, onReport) => {
      const [wire, line] = [this.#wire, this.#serial++];
      const post = (frame: WorkerFrame) => wire?.send(encode(workerFrame, frame));
      post({ type: 'open', line, channel, spec });
      this.#lines.set(line, onReport);
      const send = (order: ChannelCommand) => post({ type: 'order', line, order });
      const close = () => {
        if (this.#lines.delete(line)) post({ type: 'close', line });
      };
      return { send, close };
    };
  }

  /** Keeps the link up until it is closed. Lines do not outlive a link, so `onLoss` must end what uses them. */
  async run(onLoss: () => void): Promise<void> {
    const { signal } = this.#stopping;
    const { mask } = new Secrets([credential('worker token', this.options.token)]);
    for (let told = ''; !signal.aborted; await sleep(RETRY_MS, undefined, { signal }).catch(() => {})) {
      const message = mask(await this.#link(onLoss).catch(messageOf));
      if (message !== told && !signal.aborted) this.options.log('no link', { level: 'warn', message });
      told = message;
    }
  }

  close(): void {
    this.#stopping.abort();
    this.#wire?.close(CLOSED.leaving, 'the worker is stopping');
  }

  /** Lasts as long as one link does, and says why that ended. */
  async #link(onLoss: () => void): Promise<string> {
    const { address, token, tls, log } = this.options;
    const url = new URL((await address()).replace('http', 'ws') + WORKER_PATH);
    const route = { tls, proxy: proxiesOf(false) };
    const dispatcher = createDispatcher(route, true);
    try {
      const { socket, stream } = await dial({ url, token, route }, dispatcher, this.#stopping.signal);
      return await new Promise((resolve) => {
        const wire: Wire<ServerFrame> = new Wire(socket, stream, serverFrame, {
          onFrame: (frame) => {
            if (frame.type === 'report') this.#lines.get(frame.line)?.(frame.report);
            if (frame.type !== 'welcome') return;
            [this.#wire, this.takeoverSeconds] = [wire, frame.takeoverSeconds];
            log('linked', { server: url.host });
          },
          onClose: (_, reason) => {
            this.#wire = undefined;
            onLoss();
            resolve(`The link closed${reason && `: ${reason}`}.`);
          },
        });
        wire.beatEvery(LINK_HEARTBEAT_MS);
      });
    } catch (error) {
      return error instanceof ConfigError ? REFUSED : messageOf(error);
    } finally {
      await dispatcher.destroy();
    }
  }
}
