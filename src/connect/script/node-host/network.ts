import type { Transport } from '../../network/transport.ts';
import type { Socket, WebSocketOptions } from '../contract.ts';
import type { Seen } from '../protocol.ts';
import type { Open } from './turn-network.ts';

/** One turn's own requests. The clients load on first use, since many scripts make none. */
export class Network {
  readonly open = new Set<Open>();
  #closed = false;

  constructor(
    readonly transport: Transport,
    readonly onSeen: (seen: Seen) => void,
  ) {}

  async fetch(
    url: string | URL | Request,
    init: RequestInit | undefined,
    send: typeof fetch,
  ): Promise<Response> {
    clients.fetch ??= import('./fetch.ts');
    const { dispatcherFor } = await clients.fetch;
    this.#requireOpen();
    // Node's fetch takes a dispatcher of any undici, but its types name one version.
    return send(url, Object.assign({}, init, { dispatcher: dispatcherFor(this) }) as RequestInit);
  }

  async websocket(url: string | URL, options: WebSocketOptions = {}): Promise<Socket> {
    const { openSocket } = await import('./websocket.ts');
    this.#requireOpen();
    return openSocket(url, options, this);
  }

  flush(): void {
    for (const open of this.open) open.flush();
  }

  close(): void {
    this.#closed = true;
    for (const open of this.open) open.close();
  }

  #requireOpen(): void {
    if (this.#closed) throw new Error('This turn is over.');
  }
}

const clients: { fetch?: Promise<typeof import('./fetch.ts')> } = {};
