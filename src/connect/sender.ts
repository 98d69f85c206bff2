import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/errors.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { AuthCache } from './auth-cache.ts';
import { Halt, OUT_OF_REQUESTS } from './halt.ts';
import { tokensInUse } from './learned-tokens.ts';
import { Pacer, type Reception } from './pacer.ts';
import type { TurnSettings } from './settings.ts';
import { type AttemptContext, type AuthState, NOTHING_ARRIVED, type Step, type TurnResult } from './turn.ts';

export const ATTEMPTS_AFTER_ERRORS = 3;
const FIRST_BACK_OFF_MS = 250;
/** A prompt that is refused this often, while others get through, is being refused for what it says. */
const MOST_REFUSALS = 30;
const LONGEST_MESSAGE = 2000;
const MOST_STATE_BYTES = 64 * 1024;

export type Attempt = (auth: AuthState, context: AttemptContext) => Promise<TurnResult>;

export interface SenderOptions extends TurnSettings {
  readonly secrets: Secrets;
  /** No more attempts than this are made, whatever happens. */
  readonly maxRequests?: number;
  onStep?(step: Step): void;
}

/** Gets one request through to a target: logged in, paced, counted, and tried again where that is right. */
export class Sender {
  requests = 0;
  halted: Halt | undefined;
  readonly #pacer: Pacer;
  readonly #logins: AuthCache | undefined;

  constructor(
    private readonly options: SenderOptions,
    authenticates: boolean,
  ) {
    this.#pacer = new Pacer(options.concurrency, options.rateLimit);
    if (authenticates) this.#logins = new AuthCache(options.secrets, tokensInUse(options.concurrency));
  }

  /** Makes attempts until one gives a result that another would not better. `onRetry` gets the earlier ones. */
  async send(
    attempt: Attempt,
    signal: AbortSignal,
    onRetry?: (result: TurnResult) => void,
    logins = this.#logins,
  ): Promise<TurnResult> {
    const { secrets, maxWait } = this.options;
    for (let errors = 0, refusals = 0, rejections = 0; ; ) {
      const result = await this.#paced(attempt, signal, logins);
      if (result.kind === 'reply' || signal.aborted) return result;
      // A response that leaked has decided its case, whatever its status.
      if ([result.raw, ...(result.aside ?? [])].some((it) => secrets.holdsProtected(it))) return result;

      let again = false;
      if (result.kind === 'rate-limited') {
        if (this.#pacer.refusedForMs > maxWait * 1000) this.halt(this.#throttledTooLong(result));
        again = ++refusals < MOST_REFUSALS;
      } else if (result.kind === 'auth-failed') again = ++rejections < 2;
      else if (result.kind === 'target-error' && result.retry === 'same-session') {
        again = ++errors < ATTEMPTS_AFTER_ERRORS;
      }
      if (!again || this.halted) return result;

      onRetry?.(result);
      if (result.kind === 'target-error') {
        await sleep(FIRST_BACK_OFF_MS * 3 ** (errors - 1) * (0.5 + Math.random()), undefined, { signal });
      }
    }
  }

  /** Sends no more; what is in flight finishes. The first reason stands, unless a later one takes verdicts back. */
  halt(halt: Halt): Halt {
    if (!this.halted || halt.since !== undefined) this.halted = halt;
    this.#pacer.close(this.halted);
    return this.halted;
  }

  /** What a result amounts to, masked and on one line. */
  describe(result: TurnResult): string {
    const { secrets } = this.options;
    if (result.kind === 'reply')
      return result.text.trim() ? `"${secrets.excerpt(result.text)}"` : 'an empty reply';
    const start = secrets.excerpt(result.raw);
    return secrets.maskEcho(result.message) + (start ? ` It began: ${start}` : '');
  }

  async #paced(attempt: Attempt, signal: AbortSignal, logins: AuthCache | undefined): Promise<TurnResult> {
    const { maxRequests = Infinity, onStep } = this.options;
    const sending = await this.#pacer.acquire(signal);
    if (this.requests >= maxRequests) {
      this.#pacer.release(sending, { as: 'accepted' });
      throw this.halt(new Halt(OUT_OF_REQUESTS));
    }
    this.requests++;
    const once = (auth: AuthState, onAuth: AttemptContext['onAuth']) =>
      attempt(auth, { signal, onAuth, onStep }).catch((error) => {
        if (error instanceof Halt) this.halt(error);
        return asAdapterError(error);
      });
    const result = await (logins ? logins.run(once, signal) : once({}, () => {}));
    this.#pacer.release(sending, signal.aborted ? { as: 'accepted' } : receptionOf(result));
    // From here on a stand-in is judged and masked as the secret itself would be.
    for (const { name, standIn, isCredential } of result.withheld ?? [])
      this.options.secrets.add({ name, value: standIn, kind: isCredential ? 'credential' : 'private' });
    return this.#withinStateLimit(this.#tidied(result));
  }

  /** A script writes its own printed output and messages. They are masked before they are cut. */
  #tidied(result: TurnResult): TurnResult {
    const { maskEcho: mask } = this.options.secrets;
    const masked = result.printed ? { ...result, printed: mask(result.printed) } : result;
    if (masked.kind === 'reply' || masked.message.length <= LONGEST_MESSAGE) return masked;
    return { ...masked, message: `${mask(masked.message).slice(0, LONGEST_MESSAGE).toWellFormed()}…` };
  }

  #withinStateLimit(result: TurnResult): TurnResult {
    const auth = this.#logins?.data;
    if (auth === undefined && result.session === undefined) return result;
    const bytes = Buffer.byteLength((JSON.stringify(auth) ?? '') + (JSON.stringify(result.session) ?? ''));
    if (bytes <= MOST_STATE_BYTES) return result;
    const message =
      `Auth and session state come to ${bytes} bytes, and the limit is ${MOST_STATE_BYTES} (64 KB), so the ` +
      'conversation ends here. Keep ids and tokens in the state, not whole responses.';
    return { ...result, kind: 'adapter-error', message, session: undefined };
  }

  #throttledTooLong(result: TurnResult & { kind: 'rate-limited' }): Halt {
    const wait = result.retryAfterSeconds;
    const what = wait ? `asks to wait ${Math.ceil(wait)} s` : 'keeps refusing requests as over its rate';
    return new Halt(
      `The target ${what}, and "maxWait" is ${this.options.maxWait} s. ${this.describe(result)}`,
    );
  }
}

function asAdapterError(error: unknown): TurnResult {
  return { ...NOTHING_ARRIVED, kind: 'adapter-error', message: messageOf(error) };
}

function receptionOf(result: TurnResult): Reception {
  if (result.kind === 'rate-limited')
    return { as: 'refused', waitMs: (result.retryAfterSeconds ?? 0) * 1000 };
  return {
    as:
      result.kind === 'target-error' && result.retry !== 'never' && !result.ours ? 'overloaded' : 'accepted',
  };
}
