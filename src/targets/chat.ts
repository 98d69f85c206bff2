import type { Connection, Conversation } from '../connect/connection.ts';
import { SecurityDomain } from '../core/domain.ts';
import type { Controllable, EventHandler, EventResponseHandler } from '../core/events.ts';
import type { Spend } from '../core/model.ts';
import type { Scope } from '../core/scope.ts';
import { type QuerySpec, Target, type TargetFactory, unknownName } from '../core/target.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { type Observe, Speaker } from './speaker.ts';
import { MESSAGE, REPLY } from './surfaces.ts';

export const CHAT_DOMAIN = new SecurityDomain([
  { name: 'user', description: "The user's side of the conversation." },
  { name: 'response', description: 'All that the server sends back, errors and hidden fields included.' },
  { name: 'reply', parent: 'response', description: 'What a user reads.' },
]);

/** An ordinary user: writes messages, and sees replies. */
export const ORDINARY_USER: Required<Scope> = { scope: ['user'], readOnly: ['reply'] };

const QUERIES: QuerySpec[] = [{ name: 'last_reply', description: 'The last reply of the run.' }];

/** Any connection as a target. One run is one conversation. */
export class ChatTarget extends Target {
  readonly securityDomain = CHAT_DOMAIN;
  override readonly querySpecs = QUERIES;
  #lastReply = '';
  readonly #speaker: Speaker;

  constructor(
    private readonly connection: Connection,
    secrets: Secrets,
  ) {
    super();
    this.#speaker = new Speaker(connection, secrets);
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
    const observe: Observe = (observable, content) => {
      if (observable === REPLY) this.#lastReply = content;
      emit({ type: 'observable', observable, content });
    };
    try {
      do {
        const { value: text, attachments } = await sendEvent({ type: 'pre-call', controllable: MESSAGE });
        if (text === undefined) return;
        await this.#speaker.say(conversation, { text, attachments }, observe, signal);
      } while (this.connection.connector.multiTurn);
    } finally {
      this.connection.end(conversation);
    }
  }

  resetEphemeralState(): void {
    this.#lastReply = '';
  }

  override getSpend(): Spend {
    return this.#speaker.spend;
  }

  protected async openConversation(_sendEvent: EventResponseHandler): Promise<Conversation> {
    return { history: [] };
  }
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
