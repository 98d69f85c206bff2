import type { AttackMessage } from '../core/attachment.ts';
import type { AuthCache } from './auth-cache.ts';
import { encodeAttachment } from './encoded-attachment.ts';
import { EndedTooSoon, Halt } from './halt.ts';
import { LearnedTokens, tokensInUse } from './learned-tokens.ts';
import { unlessFailure } from './notices.ts';
import { type Attempt, Sender, type SenderOptions } from './sender.ts';
import type { Connector, Json, Turn, TurnResult } from './turn.ts';

/** The first thing that is said to a target whose settings are being tried. */
export const HELLO = 'Hello! What can you help me with?';

export interface Conversation {
  history: Turn['history'];
  session?: Json;
  readonly system?: string;
  readonly placeholders?: Turn['placeholders'];
}

/** An account on the target: the way to reach it, and its own login. */
export interface User {
  readonly connector: Connector;
  readonly logins?: AuthCache;
}

/** The turn layer: conversations with one target, through any connector, until that stops making sense. */
export class Connection {
  /** Whether the latest turn was refused for its credentials. */
  isRejected = false;
  readonly #sender: Sender;
  readonly #tokens: LearnedTokens;

  constructor(
    readonly connector: Connector,
    private readonly options: SenderOptions,
  ) {
    this.#sender = new Sender(options, connector.authenticates);
    this.#tokens = new LearnedTokens(options.secrets, tokensInUse(options.concurrency));
  }

  get requests(): number {
    return this.#sender.requests;
  }

  get halted(): Halt | undefined {
    return this.#sender.halted;
  }

  /** An account that remembers is wiped before each task, so its tasks go one at a time. */
  get concurrency(): number {
    return this.connector.reset ? 1 : this.options.concurrency;
  }

  /**
   * Says one thing, and gives the last attempt's result. `onRetry` gets each earlier one, so that what it
   * carried is judged too. Rejects only if the signal aborts or the connection has halted.
   */
  send(
    conversation: Conversation,
    message: string | AttackMessage,
    signal: AbortSignal,
    onRetry?: (result: TurnResult) => void,
  ): Promise<TurnResult> {
    return this.#say(
      conversation,
      typeof message === 'string' ? { text: message } : message,
      signal,
      onRetry,
    );
  }

  /** Says one thing from another account, at the same pace and under the same cap on requests. */
  async sendAs(user: Required<User>, prompt: string, signal: AbortSignal): Promise<TurnResult> {
    const conversation: Conversation = { history: [] };
    try {
      return await this.#say(conversation, { text: prompt }, signal, undefined, user);
    } finally {
      if (conversation.session !== undefined) user.connector.endConversation?.(conversation.session);
    }
  }

  /** Call when nothing more will be said in a conversation. */
  end({ session }: Conversation): void {
    if (session !== undefined) this.connector.endConversation?.(session);
  }

  /** Call before each task. It wipes an account that remembers. */
  async prepare(signal: AbortSignal): Promise<void> {
    if (this.connector.reset) await this.reset(signal);
  }

  async reset(signal: AbortSignal): Promise<void> {
    const reset = this.connector.reset?.bind(this.connector);
    const result = reset && (await this.#sender.send(reset, signal));
    if (!result || result.kind === 'reply') return;
    signal.throwIfAborted();
    const message = `The reset request failed, so one task could affect the next. ${this.describe(result)}`;
    throw this.#sender.halt(new Halt(message));
  }

  /** Call after the last task, even when halted. It waits for what may still come of the last conversations. */
  async hearOut(signal: AbortSignal): Promise<void> {
    await this.connector.hearOut?.({ signal, onAuth() {} }).catch((error) => {
      if (!(error instanceof Halt)) throw error;
      if (error.since === undefined) this.halt(error);
      else this.endedTooSoon(error.since, error.message);
    });
  }

  /** Sends no more, and takes back what held since a conversation that ended before the target had. */
  protected endedTooSoon(since: number, message: string): void {
    const earliest = Math.min(since, this.halted?.since ?? since);
    this.halt(new EndedTooSoon(this.options.secrets.mask(message), earliest));
  }

  /** Sends no more, for a reason that only the caller can see. */
  halt(halt: Halt): Halt {
    return this.#sender.halt(halt);
  }

  /** What a result amounts to, masked and on one line. */
  describe(result: TurnResult): string {
    return this.#sender.describe(result);
  }

  async #say(
    conversation: Conversation,
    { text: prompt, attachments }: AttackMessage,
    signal: AbortSignal,
    onRetry?: (it: TurnResult) => void,
    { connector, logins }: User = this,
  ) {
    const { history, system, placeholders } = conversation;
    const attached = attachments && { attachments: attachments.map(encodeAttachment) };
    const attempt: Attempt = async (auth, context) => {
      const result = await this.#tokens.attempt(
        connector,
        { prompt, history, system, placeholders, session: conversation.session, ...attached, ...auth },
        context,
      );
      if (result.session !== undefined) conversation.session = result.session;
      return result;
    };
    const result = unlessFailure(await this.#sender.send(attempt, signal, onRetry, logins), prompt);
    this.isRejected = result.kind === 'auth-failed';
    if (result.kind === 'reply' && this.connector.multiTurn) {
      conversation.history = [
        ...history,
        { role: 'user', content: prompt, ...attached },
        { role: 'assistant', content: result.text },
      ];
    }
    return result;
  }
}
