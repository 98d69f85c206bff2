import type { Dispatcher } from 'undici';
import { ChatSocket as Wire } from '../../builtin/socket.ts';
import { createDispatcher } from '../../network/dispatcher.ts';
import { timedOut } from '../../network/exchange.ts';
import { flatHeaders, problemOfStatus } from '../../network/status.ts';
import type { Problem } from '../../turn.ts';
import type { Socket, WebSocketOptions } from '../contract.ts';
import type { Open, TurnNetwork } from './turn-network.ts';

let connections: Dispatcher | undefined;

export async function openSocket(
  url: string | URL,
  options: WebSocketOptions,
  network: TurnNetwork,
): Promise<Socket> {
  const socket = new ScriptSocket(new URL(url), options, network);
  await socket.opened();
  return socket;
}

/** A WebSocket that is read by asking for frames. Its whole life counts as one request. */
class ScriptSocket implements Socket, Open {
  readonly #wire: Wire;
  readonly #started = performance.now();
  readonly #timer: NodeJS.Timeout;
  readonly #frames: string[] = [];
  #read = 0;
  #refused = false;
  /** Set only if the script ran into it, as opposed to having had its reply before. */
  #broken: Problem | undefined;

  constructor(
    private readonly url: URL,
    { headers = {}, protocols = [] }: WebSocketOptions,
    private readonly network: TurnNetwork,
  ) {
    const { transport } = network;
    connections ??= createDispatcher(transport, true);
    this.#wire = new Wire({ url, method: 'GET', headers }, [protocols].flat(), connections, transport);
    this.#timer = setTimeout(() => this.#wire.close(timedOut(transport)), transport.timeoutSeconds * 1000);
    network.open.add(this);
  }

  async opened(): Promise<void> {
    if (await this.#wire.opened()) return;
    const { status, headers } = this.#wire.handshake;
    this.#refused = status >= 300;
    this.#throwIf(this.#refused ? problemOfStatus(status, headers) : this.#wire.ended?.problem);
  }

  send(text: string): void {
    this.#wire.send(text);
  }

  async receive(): Promise<string> {
    for await (const frame of this) return frame;
    throw new Error('The server closed the socket before the next frame.');
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    for (;;) {
      if (this.#read === this.#frames.length) await this.#wire.waitFor(() => 'last');
      this.#gather();
      const frame = this.#frames[this.#read];
      if (frame === undefined) break;
      this.#read++;
      yield frame;
    }
    this.#throwIf(this.#wire.ended?.problem);
  }

  flush(): void {
    this.#gather();
    const { status, headers, body } = this.#wire.handshake;
    this.network.onSeen({
      method: 'WebSocket',
      url: this.url.href,
      // For what a status says of a turn, an upgrade is a success.
      status: status === 101 ? 200 : status,
      headers: flatHeaders(headers),
      text: this.#refused ? body : this.#frames.join('\n'),
      ms: performance.now() - this.#started,
      fault: this.#broken,
    });
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#wire.close();
  }

  #gather(): void {
    for (const { data } of this.#wire.take()) this.#frames.push(data);
  }

  #throwIf(problem: Problem | undefined): void {
    this.#broken = problem;
    if (problem) throw new Error(problem.message);
  }
}
