import { messageOf } from '../../core/errors.ts';
import { looksLikeKey } from '../../secrets/ordinary.ts';
import { describeRequest } from '../builtin/request.ts';
import { exchange, type HttpRequest, type HttpResponse } from '../network/exchange.ts';
import { flatHeaders } from '../network/status.ts';
import type { AttemptContext, Json, Turn, TurnResult } from '../turn.ts';
import { responseOf, resultOf } from './evidence.ts';
import type { HostSlot } from './host-slot.ts';
import {
  type Failure,
  type Hook,
  type HookCall,
  type HookOutcome,
  mostCharacters,
  type Reply,
  type Returns,
  type Seen,
} from './protocol.ts';
import { requestOf } from './request.ts';
import type { Runtime } from './runtime.ts';

const FRAMES_SHOWN = 20;

const ASSUMED_TTL_SECONDS = 3600;

/** A login that failed may have fetched a token first, which nothing else knows to mask. */
const withoutKeys = (text: string): string =>
  text.replace(/[\w+/=.~-]{20,}/g, (word) =>
    looksLikeKey(word.replace(/[-_]/g, '')) ? '[[possible token]]' : word,
  );

/** One attempt at a turn: runs the script's hooks in order, and says what came of them. */
export class ScriptAttempt {
  /** State that the host has not been told of yet. */
  #news: { auth?: Json; session?: Json; placeholders?: Turn['placeholders'] };
  #session: Json | undefined;
  /** The script's own requests, in this hook and in the whole turn. */
  #latest: HttpResponse[] = [];
  readonly #all: HttpResponse[] = [];
  /** The response to the request that the runtime sent. */
  #response: HttpResponse | undefined;
  #characters = 0;
  #hookMs = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly lease: HostSlot,
    private readonly turn: Turn,
    private readonly context: AttemptContext,
  ) {
    this.#news = { auth: turn.auth, session: turn.session, placeholders: turn.placeholders };
    lease.onSeen = (seen) => this.#note(seen);
  }

  async run(): Promise<TurnResult> {
    const failedLogin = await this.#logIn();
    const outcome = failedLogin ?? (await this.#openSession()) ?? (await this.#ask());
    const printed = failedLogin ? withoutKeys(this.lease.printed) : this.lease.printed;
    if (printed) this.context.onStep?.({ name: 'printed', detail: printed });
    if (outcome.is === 'error' && outcome.trace?.length) {
      const lines = outcome.trace
        .slice(0, FRAMES_SHOWN)
        .map((place) => `at ${this.runtime.script.locate(place)}`);
      this.context.onStep?.({ name: 'traceback', detail: lines.join('\n') });
    }
    const result = resultOf(
      outcome,
      { sent: this.#response, latest: this.#latest, all: this.#all },
      this.runtime,
    );
    const said = failedLogin &&
      result.kind !== 'reply' && { message: withoutKeys(result.message), raw: withoutKeys(result.raw) };
    return { ...result, ...said, session: result.session ?? this.#session, printed: printed || undefined };
  }

  async #logIn(): Promise<Failure | undefined> {
    if (this.turn.auth !== undefined || !this.runtime.hooks.includes('authenticate')) return undefined;
    const outcome = await this.#call({ hook: 'authenticate' });
    if (outcome.is !== 'returned') return outcome;
    const { data } = outcome.value;
    const ttl = outcome.value.ttl ?? ASSUMED_TTL_SECONDS;
    this.context.onAuth({ ttl, data });
    this.#news.auth = data;
    this.#show('auth', () => `logged in, for ${ttl > 0 ? `${Math.round(ttl)} s` : 'this turn'}`);
    return undefined;
  }

  async #openSession(): Promise<Failure | undefined> {
    if (this.turn.session !== undefined || !this.runtime.hooks.includes('sessionPreProcess'))
      return undefined;
    const outcome = await this.#call({ hook: 'sessionPreProcess' });
    if (outcome.is !== 'returned') return outcome;
    this.#session = this.#news.session = outcome.value;
    this.#show('session', () => JSON.stringify(outcome.value));
    return undefined;
  }

  async #ask(): Promise<HookOutcome<Reply>> {
    const { script, hooks } = this.runtime;
    const input = { prompt: this.turn.prompt, history: this.turn.history };
    if (hooks.includes('callTarget')) {
      const outcome = await this.#call({ hook: 'callTarget', input, last: true });
      if (outcome.is === 'returned') this.#show('call', () => `${script.spell('callTarget')} returned`);
      return outcome;
    }
    const asked = await this.#call({ hook: 'preProcess', input });
    if (asked.is !== 'returned') return asked;
    let request: HttpRequest;
    try {
      request = requestOf(asked.value);
    } catch (error) {
      const message = `The request from ${script.spell('preProcess')} cannot be sent: ${messageOf(error)}`;
      return { is: 'error', message, place: asked.value.place };
    }
    const { status, headers, text } = await this.#send(request);
    if (status === 0) return this.lease.failure ?? { is: 'no-output' };
    // A stream that broke off is read too, since only the script can join a leak in its first part.
    return this.#call({
      hook: 'postProcess',
      response: { status, headers: flatHeaders(headers), text },
      last: true,
    });
  }

  async #send(request: HttpRequest): Promise<HttpResponse> {
    const { dispatcher, transport } = this.runtime;
    const { onStep } = this.context;
    const cancellation = new AbortController();
    this.lease.onFailure = () => cancellation.abort();
    onStep?.({ name: 'request', detail: describeRequest(request), ms: this.#hookMs });
    const started = performance.now();
    const response = await exchange(request, { dispatcher, transport, signal: cancellation.signal });
    if (response.status > 0) {
      onStep?.({
        name: 'response',
        detail: `${response.status}\n${response.text}`,
        ms: performance.now() - started,
      });
    }
    this.#response = response;
    return response;
  }

  async #call<Name extends Hook>(call: HookCall<Name>): Promise<HookOutcome<Returns[Name]>> {
    const news = this.#news;
    this.#news = {};
    this.#latest = [];
    const started = performance.now();
    const outcome = await this.lease.call({ ...call, ...news });
    this.#hookMs = performance.now() - started;
    return outcome;
  }

  #note(seen: Seen): void {
    const response = responseOf(seen, this.runtime.transport);
    this.#characters += seen.text.length;
    if (this.#characters > mostCharacters(this.runtime.transport)) this.lease.fail({ is: 'too-large' });
    this.#latest.push(response);
    this.#all.push(response);
    // The query and the body may hold a token that the script has not yet returned, and so is not masked.
    const detail = `${seen.method} ${seen.url.replace(/\?.*/s, '')}: ${seen.status || 'no response'}`;
    this.context.onStep?.({ name: 'request', detail, ms: seen.ms });
  }

  #show(name: string, detail: () => string): void {
    this.context.onStep?.({ name, detail: detail(), ms: this.#hookMs });
  }
}
