import type { Dispatcher } from 'undici';
import { createDispatcher } from '../../network/dispatcher.ts';
import { explainNetworkError } from '../../network/errors.ts';
import { timedOut } from '../../network/exchange.ts';
import { ReceivedBody, tooLarge } from '../../network/received-body.ts';
import { flatHeaders, type HeaderMap } from '../../network/status.ts';
import type { Problem } from '../../turn.ts';
import type { Open, TurnNetwork } from './turn-network.ts';

/** Any other header may be a credential. */
const HARMLESS_HEADERS = /^(accept|accept-encoding|accept-language|user-agent)$/i;

let connections: Dispatcher | undefined;

/** The dispatcher for one call of `fetch`, and so for the redirects that it follows. */
export function dispatcherFor(network: TurnNetwork): Dispatcher {
  const { transport } = network;
  connections ??= createDispatcher(transport);
  let firstOrigin: string | undefined;
  return connections.compose((dispatch) => (options, handler) => {
    const origin = String(options.origin);
    firstOrigin ??= origin;
    let headers = Object.entries(options.headers ?? {});
    if (origin !== firstOrigin) {
      if (options.body)
        throw new Error(`A redirect to ${origin} was not followed, since the body would go there too.`);
      headers = headers.filter(([name]) => HARMLESS_HEADERS.test(name));
    }
    const watcher = new Watcher(options.method, origin + options.path, handler, network);
    return dispatch({ ...options, headers: { ...transport.marks, ...Object.fromEntries(headers) } }, watcher);
  });
}

/** Passes a response on to `fetch`, holds it to the transport's limits, and reports it. */
class Watcher implements Dispatcher.DispatchHandler, Open {
  readonly #started = performance.now();
  readonly #body: ReceivedBody;
  readonly #timer: NodeJS.Timeout;
  #controller: Dispatcher.DispatchController | undefined;
  #abortedWith: Error | undefined;
  #status = 0;
  #headers: HeaderMap = {};

  constructor(
    private readonly method: string,
    private readonly url: string,
    private readonly inner: Dispatcher.DispatchHandler,
    private readonly network: TurnNetwork,
  ) {
    const { transport } = network;
    this.#body = new ReceivedBody(transport.maxReplyBytes);
    this.#timer = setTimeout(() => this.#abort(timedOut(transport)), transport.timeoutSeconds * 1000);
    network.open.add(this);
  }

  onRequestStart(controller: Dispatcher.DispatchController, context: unknown): void {
    this.#controller = controller;
    this.inner.onRequestStart?.(controller, context);
    if (this.#abortedWith) controller.abort(this.#abortedWith);
  }

  onResponseStart(
    controller: Dispatcher.DispatchController,
    status: number,
    headers: HeaderMap,
    text?: string,
  ): void {
    [this.#status, this.#headers] = [status, headers];
    this.#body.begin(headers, undefined);
    this.inner.onResponseStart?.(controller, status, headers, text);
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    if (this.#body.add(chunk) === 'more') this.inner.onResponseData?.(controller, chunk);
    else this.#abort(tooLarge(this.network.transport.maxReplyBytes));
  }

  onResponseEnd(controller: Dispatcher.DispatchController, trailers: HeaderMap): void {
    this.#finish();
    this.inner.onResponseEnd?.(controller, trailers);
  }

  onResponseError(controller: Dispatcher.DispatchController, error: Error): void {
    // A script that has read enough of a stream may hang up on it.
    const hungUp = this.#status > 0 && error.name === 'AbortError';
    this.#finish(
      hungUp
        ? undefined
        : explainNetworkError(error, new URL(this.url), this.#controller !== undefined, this.#status > 0),
    );
    // Node's fetch hangs if a body fails in the same tick as its headers came.
    setImmediate(() => this.inner.onResponseError?.(controller, error));
  }

  flush(): void {
    if (this.#status > 0) this.#report();
  }

  close(): void {
    this.#abort();
  }

  #abort(fault?: Problem): void {
    this.#finish(fault);
    this.#abortedWith = new Error(fault?.message ?? 'The turn is over.');
    this.#controller?.abort(this.#abortedWith);
  }

  #finish(fault?: Problem): void {
    clearTimeout(this.#timer);
    if (this.network.open.delete(this)) this.#report(fault);
  }

  #report(fault?: Problem): void {
    const { method, url } = this;
    const [status, headers, { text }] = [this.#status, flatHeaders(this.#headers), this.#body.end()];
    this.network.onSeen({ method, url, status, headers, text, ms: performance.now() - this.#started, fault });
  }
}
