import type { Duplex } from 'node:stream';
import { type Dispatcher, WebSocket } from 'undici';
import { explainNetworkError } from '../network/errors.ts';
import type { HttpRequest } from '../network/exchange.ts';
import { tooLarge } from '../network/received-body.ts';
import type { HeaderMap } from '../network/status.ts';
import type { Transport } from '../network/transport.ts';
import { type Problem, targetError } from '../turn.ts';
import { type ResponsePart, readMessage } from './message.ts';

const UTF8 = new TextDecoder();
/** Close codes, from IANA's registry and the habit of adding 4000 to an HTTP status. */
const CLOSED = { normally: [1000, 1005], unauthorized: [3000, 4001, 4401], busy: [1013, 4429] };

const BAD_HANDSHAKE = targetError(
  'The server did not agree to a WebSocket. Check "url" and "protocols".',
  'never',
);

/** One WebSocket. It gathers what arrives, for a turn to wait on and take. */
export class ChatSocket {
  /** The response to the handshake. Its status is 0 until one comes, and its body is that of a refusal. */
  readonly handshake = { status: 0, headers: {} as HeaderMap, body: '' };
  /** Set once nothing more will come. `reason` is the server's own text. */
  ended: { readonly problem?: Problem; readonly reason?: string } | undefined;
  /** When the latest frame came, on the clock of `performance`. */
  heardAt = 0;
  #frames: ResponsePart[] = [];
  /** Since the last `take`. A frame can be huge before it is whole, or only once it is unpacked. */
  #bytes = { wire: 0, unpacked: 0 };
  #wasOpen = false;
  #onChange = () => {};
  #link: Duplex | undefined;
  readonly #socket: WebSocket;

  constructor(
    { url, headers }: HttpRequest,
    protocols: string[],
    dispatcher: Dispatcher,
    private readonly transport: Transport,
  ) {
    this.#socket = new WebSocket(`${url.protocol}//${url.host}${url.pathname}${url.search}`, {
      protocols,
      headers: { ...transport.marks, ...headers },
      dispatcher: dispatcher.compose(
        (dispatch) => (request, handler) => dispatch(request, this.#watching(handler, url)),
      ),
    });
    this.#socket.binaryType = 'arraybuffer';
    this.#socket.onopen = () => {
      this.#wasOpen = true;
      this.#link?.on('data', (chunk: Buffer) => this.#count('wire', chunk.length));
      this.#onChange();
    };
    this.#socket.onmessage = ({ data }) => this.#receive(typeof data === 'string' ? data : UTF8.decode(data));
    this.#socket.onclose = ({ code, reason }) =>
      this.close(this.#wasOpen ? problemOfClose(code) : BAD_HANDSHAKE, reason);
  }

  get isOpen(): boolean {
    return !this.ended && this.#socket.readyState === WebSocket.OPEN;
  }

  send(frame: string): void {
    if (this.isOpen) this.#socket.send(frame);
  }

  /** The frames that have come since the last call. */
  take(): ResponsePart[] {
    const frames = this.#frames;
    this.#frames = [];
    this.#bytes = { wire: 0, unpacked: 0 };
    return frames;
  }

  /** Gives whether the handshake succeeded. */
  async opened(): Promise<boolean> {
    while (!this.#wasOpen && !this.ended) await this.#change();
    return this.#wasOpen;
  }

  /**
   * Waits for a frame that `judge` calls the last, or for the socket to end. After a frame that it calls a
   * piece, a silence of `quietMs` is enough too. That may grow during the wait.
   */
  async waitFor(
    judge: (frame: ResponsePart) => 'last' | 'piece' | undefined,
    quietMs = () => 0,
  ): Promise<void> {
    let pieceAt = Infinity;
    for (let seen = 0; ; ) {
      const frame = this.#frames[seen];
      if (frame) {
        seen++;
        const verdict = judge(frame);
        if (verdict === 'last') return;
        if (verdict === 'piece') pieceAt = performance.now();
        continue;
      }
      const leftMs = pieceAt + quietMs() - performance.now();
      if (this.ended || leftMs <= 0) return;
      const timer = leftMs < Infinity ? setTimeout(() => this.#onChange(), leftMs) : undefined;
      await this.#change();
      clearTimeout(timer);
    }
  }

  /** Only the first reason is kept. */
  close(problem?: Problem, reason?: string): void {
    if (this.ended) return;
    this.ended = { problem, reason };
    this.#socket.close(1000);
    // A server that never answers the goodbye must not keep the process alive.
    this.#link?.end(() => this.#link?.destroy());
    this.#onChange();
  }

  #change(): Promise<void> {
    return new Promise((resolve) => {
      this.#onChange = resolve;
    });
  }

  #receive(data: string): void {
    if (this.ended) return;
    this.#frames.push(readMessage(data));
    this.heardAt = performance.now();
    this.#count('unpacked', Buffer.byteLength(data));
    this.#onChange();
  }

  #count(kind: 'wire' | 'unpacked', bytes: number): void {
    this.#bytes[kind] += bytes;
    if (this.#bytes[kind] > this.transport.maxReplyBytes) this.close(tooLarge(this.transport.maxReplyBytes));
  }

  /** The WebSocket API hides why a handshake failed, so its response is read on the way past. */
  #watching(handler: Dispatcher.DispatchHandler, url: URL): Dispatcher.DispatchHandler {
    const { handshake } = this;
    const decoder = new TextDecoder();
    return {
      onRequestStart: (controller, context) => handler.onRequestStart?.(controller, context),
      onRequestUpgrade: (controller, status, headers, link) => {
        Object.assign(handshake, { status, headers });
        this.#link = link;
        handler.onRequestUpgrade?.(controller, status, headers, link);
      },
      onResponseStart: (_, status, headers) => void Object.assign(handshake, { status, headers }),
      onResponseData: (_, chunk) => {
        handshake.body += decoder.decode(chunk, { stream: true });
        this.#count('wire', chunk.length);
      },
      onResponseEnd: () => this.close(BAD_HANDSHAKE),
      onResponseError: (controller, error) => {
        this.close(explainNetworkError(error, url, false));
        handler.onResponseError?.(controller, error);
      },
    };
  }
}

function problemOfClose(code: number): Problem | undefined {
  if (CLOSED.normally.includes(code)) return undefined;
  const message = code === 1006 ? 'The socket broke off.' : `The target closed the socket with code ${code}.`;
  if (CLOSED.unauthorized.includes(code)) return { kind: 'auth-failed', message };
  return CLOSED.busy.includes(code)
    ? { kind: 'rate-limited', message }
    : targetError(message, 'fresh-session');
}
