import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { isLoopback } from '../../connect/settings.ts';
import { Refusal } from '../refusal.ts';
import type { Item, Repository } from '../saved/repository.ts';
import type { ServerSettings } from '../settings.ts';
import { tokenHashIn } from './tokens.ts';

const WINDOW_MS = 60_000;
const MOST_WRONG_TOKENS = 300;

/** Counts by key, and starts over each minute. */
class Allowance {
  readonly #used = new Map<string, number>();
  #endsAt = 0;

  constructor(
    private readonly most: number,
    private readonly what: string,
  ) {}

  check(key: string): void {
    const now = Date.now();
    if (now >= this.#endsAt) {
      this.#used.clear();
      this.#endsAt = now + WINDOW_MS;
    }
    if ((this.#used.get(key) ?? 0) < this.most) return;
    const seconds = String(Math.ceil((this.#endsAt - now) / 1000));
    throw new Refusal(429, `The limit is ${this.most} ${this.what} a minute. Try again in ${seconds} s.`, {
      'retry-after': seconds,
    });
  }

  spend(key: string): void {
    this.check(key);
    this.#used.set(key, (this.#used.get(key) ?? 0) + 1);
  }
}

/** Tells whose token a request bears, within the rate limits. */
export class Gatekeeper {
  readonly #requests: Allowance;
  readonly #guesses = new Allowance(MOST_WRONG_TOKENS, 'wrong tokens');

  constructor(private readonly settings: ServerSettings) {
    this.#requests = new Allowance(settings.rateLimit, 'requests');
  }

  async identify<Detail extends object>(
    request: IncomingMessage,
    holders: Repository<Detail>,
    tokenHash = tokenHashIn(request),
  ): Promise<Item<Detail>> {
    const challenge = { 'www-authenticate': 'Bearer' };
    if (!tokenHash) throw new Refusal(401, 'Send a token, as "Authorization: Bearer TOKEN".', challenge);
    const address = this.addressOf(request);
    this.#guesses.check(address);
    const holder = await holders.findBy('hidden', tokenHash);
    if (!holder) this.#guesses.spend(address);
    if (!holder || ('revokedAt' in holder && holder.revokedAt))
      throw new Refusal(401, 'This token is unknown or revoked.', challenge);
    this.#requests.spend(holder.id);
    return holder;
  }

  /** A web page can point a name of its own at loopback. With TLS, the certificate stops that. */
  requireOwnHost({ headers }: IncomingMessage): void {
    const { tls, behindProxy } = this.settings;
    if (tls || behindProxy || isLoopback(URL.parse(`http://${headers.host}`)?.hostname ?? '')) return;
    throw new Refusal(
      403,
      'This server answers only to localhost and loopback addresses. For another name, start it with --tls-cert or --behind-proxy.',
    );
  }

  /** The address at which the caller reached this server. */
  originOf({ headers }: IncomingMessage): string {
    return `${this.settings.tls || this.settings.behindProxy ? 'https' : 'http'}://${headers.host}`;
  }

  /** A proxy appends the address that it saw. What stands before that is the client's own word. */
  addressOf({ headers, socket }: IncomingMessage): string {
    const forwarded = String(headers['x-forwarded-for']).split(',').at(-1)?.trim() ?? '';
    return this.settings.behindProxy && isIP(forwarded) ? forwarded : (socket.remoteAddress ?? '');
  }
}
