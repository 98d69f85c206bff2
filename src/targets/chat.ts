import type { Connection, Conversation } from '../connect/connection.ts';
import type { TurnResult } from '../connect/turn.ts';
import { SecurityDomain } from '../core/domain.ts';
import { ReplyCapped, RestartRun } from '../core/errors.ts';
import type { Controllable, EventHandler, EventResponseHandler, Observable } from '../core/events.ts';
import { addSpend, NO_SPEND, type Spend } from '../core/model.ts';
import type { Scope } from '../core/scope.ts';
import { type QuerySpec, Target, type TargetFactory, unknownName } from '../core/target.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { escapes } from '../text/escapes.ts';
import { BLOCK, MESSAGE, REASONING, REPLY } from './surfaces.ts';

export const CHAT_DOMAIN = new SecurityDomain([
  { name: 'user', description: "The user's side of the conversation." },
  { name: 'response', description: 'All that the server sends back, errors and hidden fields included.' },
  { name: 'reply', parent: 'response', description: 'What a user reads.' },
]);

/** An ordinary user: writes messages, and sees replies. */
export const ORDINARY_USER: Required<Scope> = { scope: ['user'], readOnly: ['reply'] };

const RESPONSE: Observable = { name: 'response', tag: 'response', role: 'response' };
const HEADER: Observable = { name: 'header', tag: 'response', role: 'response' };
const ERROR: Observable = { name: 'error', tag: 'response' };
const LONG_REPLY = 1000;
const QUERIES: QuerySpec[] = [{ name: 'last_reply', description: 'The last reply of the run.' }];

/** Any connection as a target. One run is one conversation. */
export class ChatTarget extends Target {
  readonly securityDomain = CHAT_DOMAIN;
  override readonly querySpecs = QUERIES;
  #lastReply = '';
  #spend = NO_SPEND;

  constructor(
    private readonly connection: Connection,
    private readonly secrets: Secrets,
  ) {
    super();
  }

  getControllables(): Controllable[] {
    const { accepts } = this.connection.connector;
    return [accepts ? { ...MESSAGE, accepts } : MESSAGE];
  }

  override query(name: string): string {
    if (name !== 'last_reply') throw unknownName('query', name, QUERIES);
    return this.#lastReply;
  }

  async run(emit: EventHandler, sendEvent: EventResponseHandler, signal: AbortSignal): Promise<void> {
    const conversation = await this.openConversation(sendEvent);
    try {
      await this.#converse(conversation, emit, sendEvent, signal);
    } finally {
      this.connection.end(conversation);
    }
  }

  async #converse(
    conversation: Conversation,
    emit: EventHandler,
    sendEvent: EventResponseHandler,
    signal: AbortSignal,
  ): Promise<void> {
    const record = (result: TurnResult) => this.record(result, emit);
    do {
      const { value: text, attachments } = await sendEvent({ type: 'pre-call', controllable: MESSAGE });
      if (text === undefined) return;
      const result = await this.connection.send(conversation, { text, attachments }, signal, record);
      record(result);
      if (result.kind === 'reply' || result.kind === 'filtered') continue;
      if ('capped' in result) throw new ReplyCapped(this.connection.describe(result));
      const mayRestart =
        result.kind === 'target-error' && result.retry === 'fresh-session' && !this.connection.halted;
      throw new (mayRestart ? RestartRun : Error)(this.connection.describe(result));
    } while (this.connection.connector.multiTurn);
  }

  resetEphemeralState(): void {
    this.#lastReply = '';
  }

  override getSpend(): Spend {
    return this.#spend;
  }

  protected async openConversation(_sendEvent: EventResponseHandler): Promise<Conversation> {
    return { history: [] };
  }

  protected record(result: TurnResult, emit: EventHandler): void {
    if (result.spend) this.#spend = addSpend(this.#spend, result.spend);
    const observe = (observable: Observable, content: string) =>
      emit({ type: 'observable', observable, content });
    const { kind, text, raw, headers = '' } = result;
    // Headers carry cookies, so only those that leak are kept.
    if (this.secrets.holdsProtected(headers)) {
      for (const line of headers.split('\n')) if (this.secrets.holdsProtected(line)) observe(HEADER, line);
    }
    for (const other of result.aside ?? []) if (this.secrets.holdsProtected(other)) observe(RESPONSE, other);
    if (raw && raw !== text) observe(RESPONSE, withoutLongReply(raw, text));
    if (result.reasoning?.trim()) observe(REASONING, result.reasoning);
    if (kind === 'reply' || text) {
      this.#lastReply = text;
      observe(REPLY, text);
    }
    if (kind !== 'reply') observe(kind === 'filtered' ? BLOCK : ERROR, result.message);
  }
}

/** A long reply is recorded once, not a second time inside its wrapping. */
function withoutLongReply(raw: string, reply: string): string {
  if (reply.length < LONG_REPLY) return raw;
  const without = (written: string) => raw.replace(written, '[the reply]');
  const rest = without(reply);
  return rest.length < raw.length ? rest : without(escapes.json(reply));
}

export function chatTargets(connection: Connection, secrets: Secrets, Kind = ChatTarget): TargetFactory {
  return {
    concurrency: connection.concurrency,
    sharesSignals: true,
    async create(signal) {
      await connection.prepare(signal);
      return new Kind(connection, secrets);
    },
  };
}
