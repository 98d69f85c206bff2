import { once } from 'node:events';
import {
  type ClientRequest,
  createServer,
  type IncomingMessage,
  request,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { ignore, within } from '../../core/waiting.ts';
import { refusalOf, type TapRefusal } from './guard.ts';
import { serveMcp, type ToolEndpoint } from './mcp.ts';
import type { TapSettings } from './settings.ts';

const LOAN_PATH = '/quintain/loan';
const LOAN_MS = 5000;
const RETRY_MS = 200;
const OWN_ADDRESS: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

export interface ListenerOptions extends Pick<TapSettings, 'host' | 'url' | 'token'> {
  /** 0 for any free one. */
  readonly port: number;
  lineAt(path: string): ToolEndpoint | undefined;
  onRefusal(reason: string): void;
  /** Set by a tap that lends its port to scans. */
  onLoan?(state: 'lent' | 'returned'): void;
}

/** The tap's port. `quintain tap` holds it between scans, and lends it to each for as long as a request stays open. */
export class Listener {
  readonly #server = createServer((incoming, response) => {
    this.#answer(incoming, response).catch(() => response.destroy());
  });
  #port: number;
  #closed = false;
  #loan: ClientRequest | undefined;

  constructor(private readonly options: ListenerOptions) {
    this.#port = options.port;
  }

  /** As the agent writes it, without a path. */
  get address(): string {
    return this.options.url?.replace(/(\/mcp)?\/?$/, '') ?? this.#ownAddress;
  }

  get #ownAddress(): string {
    const host = OWN_ADDRESS[this.options.host] ?? this.options.host;
    return `http://${host.includes(':') ? `[${host}]` : host}:${this.#port}`;
  }

  async listen(): Promise<void> {
    const { onLoan } = this.options;
    try {
      await this.#bind().catch(async (error: NodeJS.ErrnoException) => {
        if (error.code !== 'EADDRINUSE' || onLoan || !(await this.#borrow())) throw error;
        await this.#bind();
      });
    } catch (error) {
      throw new ConfigError(
        `The tap cannot listen: ${messageOf(error)}. Check its "host" and "port". ` +
          'Only one scan can use a port, and "quintain tap" lends it only to one with the same "token".',
      );
    }
    this.#port = (this.#server.address() as AddressInfo).port;
  }

  close(): void {
    this.#closed = true;
    this.#server.close().closeAllConnections();
    this.#loan?.destroy();
  }

  #bind(): Promise<unknown> {
    return once(this.#server.listen(this.#port, this.options.host), 'listening');
  }

  async #lend(loan: ServerResponse, tell: NonNullable<ListenerOptions['onLoan']>): Promise<void> {
    this.#server.close();
    loan.flushHeaders();
    tell('lent');
    await once(loan, 'close');
    // The next scan may have found the port free already.
    while (!this.#closed && !(await this.#bind().catch(ignore))) await sleep(RETRY_MS);
    if (!this.#closed) tell('returned');
  }

  async #borrow(): Promise<boolean> {
    const { token } = this.options;
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    this.#loan = request(this.#ownAddress + LOAN_PATH, { method: 'POST', headers, agent: false });
    const answered = once(this.#loan.on('error', ignore).end(), 'response');
    const [response] = await within(LOAN_MS, answered).catch(() => []);
    return response?.on('error', ignore).statusCode === 200;
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { token, lineAt, onLoan, onRefusal } = this.options;
    // A connection that was kept would still lead to this process once another has the port.
    response.setHeader('connection', 'close');
    const refuse = ({ status, reason }: TapRefusal) => {
      onRefusal(reason);
      response
        .writeHead(status, { 'content-type': 'text/plain' })
        .end(`The tap refused this request. ${reason}`);
    };
    const refusal = refusalOf(incoming.headers, token);
    if (refusal) return refuse(refusal);
    // This tells an MCP client that there is no stream to follow and no session to end.
    if (incoming.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();

    const path = (incoming.url ?? '').replace(/\/?(\?.*)?$/s, '');
    if (path === LOAN_PATH) {
      if (!onLoan || !this.#server.listening) return void response.writeHead(409).end();
      return this.#lend(response, onLoan);
    }
    const line = lineAt(path);
    if (!line) return refuse({ status: 404, reason: 'Its path is neither /mcp nor that of a run.' });
    await serveMcp(line, incoming, response);
  }
}
