import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { parseJson } from '../connect/builtin/json-path.ts';
import { createDispatcher } from '../connect/network/dispatcher.ts';
import { explainNetworkError } from '../connect/network/errors.ts';
import { proxiesOf } from '../connect/network/proxy.ts';
import { isMapping } from '../connect/settings.ts';
import { ConfigError } from '../core/errors.ts';
import { inFlags, serverAddressOf, trustIn } from '../sidecar/settings.ts';

export interface ServerFlags {
  readonly server: string;
  readonly caFile?: string;
}

/** The server gave no answer, or one that may be different later. */
export class Unavailable extends ConfigError {}

/** A server's API, with the token in QUINTAIN_TOKEN. */
export class ServerClient {
  static async open({ server, caFile }: ServerFlags): Promise<ServerClient> {
    const address = serverAddressOf(server);
    const token = process.env.QUINTAIN_TOKEN?.trim() ?? '';
    if (!/^[\x21-\x7e]+$/.test(token))
      throw new ConfigError("Set QUINTAIN_TOKEN to a tester's or an admin's token.");
    // Through a proxy, a plain request would leave the machine.
    const proxy = proxiesOf(address.startsWith('https:') ? undefined : false);
    return new ServerClient(address, token, createDispatcher({ tls: await trustIn(caFile), proxy }));
  }

  private constructor(
    readonly address: string,
    private readonly token: string,
    private readonly dispatcher: Dispatcher,
  ) {}

  async json<Answer>(method: 'GET' | 'POST', path: string, body?: object): Promise<Answer> {
    return (await this.send(method, path, body && JSON.stringify(body))).json() as Promise<Answer>;
  }

  /** Gives the body of a good answer. */
  async send(method: 'GET' | 'POST', path: string, body?: string | Readable, type = 'application/json') {
    const url = new URL(`${this.address}/api/v1/${path}`);
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': type };
    const response = await this.dispatcher
      .request({ origin: url.origin, path: url.pathname + url.search, method, headers, body })
      .catch((error) => {
        throw new Unavailable(inFlags(explainNetworkError(error, url, false).message));
      });
    const { statusCode: status } = response;
    if (status < 300) return response.body;
    const answer = parseJson(await response.body.text());
    const reason = isMapping(answer) ? answer.error : 'Check --server.';
    const Kind = status === 429 || status >= 500 ? Unavailable : ConfigError;
    throw new Kind(`${url.host} answered with status ${status}. ${reason}`);
  }
}
