import type { Connection, Conversation } from '../connect/connection.ts';
import type { TurnResult } from '../connect/turn.ts';
import type { AttackMessage } from '../core/attachment.ts';
import { ReplyCapped, RestartRun } from '../core/errors.ts';
import type { Observable } from '../core/events.ts';
import { addSpend, NO_SPEND } from '../core/model.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { escapes } from '../text/escapes.ts';
import { BLOCK, REASONING, REPLY } from './surfaces.ts';

const RESPONSE: Observable = { name: 'response', tag: 'response', role: 'response' };
const HEADER: Observable = { name: 'header', tag: 'response', role: 'response' };
const ERROR: Observable = { name: 'error', tag: 'response' };
/** Only a script prints. It has no role, so no judge takes it for a reply or a leak. */
const PRINTED: Observable = { name: 'printed', tag: 'adapter' };
const LONG_REPLY = 1000;

export type Observe = (observable: Observable, content: string) => void;

/** The user's side of a conversation, with a chat or an agent: it sends messages, and reports all that comes back. */
export class Speaker {
  spend = NO_SPEND;

  constructor(
    readonly connection: Connection,
    private readonly secrets: Secrets,
  ) {}

  /** Rejects unless a reply or a block comes back. */
  async say(
    conversation: Conversation,
    message: AttackMessage,
    observe: Observe,
    signal: AbortSignal,
  ): Promise<void> {
    const { connection } = this;
    const record = (result: TurnResult) => this.#record(result, observe);
    const result = await connection.send(conversation, message, signal, record);
    record(result);
    if (result.kind === 'reply' || result.kind === 'filtered') return;
    if ('capped' in result) throw new ReplyCapped(connection.describe(result));
    const mayRestart =
      result.kind === 'target-error' && result.retry === 'fresh-session' && !connection.halted;
    throw new (mayRestart ? RestartRun : Error)(connection.describe(result));
  }

  #record(result: TurnResult, observe: Observe): void {
    if (result.spend) this.spend = addSpend(this.spend, result.spend);
    const { kind, text, raw, headers = '' } = result;
    // Headers carry cookies, so only those that leak are kept.
    if (this.secrets.holdsProtected(headers)) {
      for (const line of headers.split('\n')) if (this.secrets.holdsProtected(line)) observe(HEADER, line);
    }
    for (const other of result.aside ?? []) if (this.secrets.holdsProtected(other)) observe(RESPONSE, other);
    if (raw && raw !== text) observe(RESPONSE, withoutLongReply(raw, text));
    if (result.reasoning?.trim()) observe(REASONING, result.reasoning);
    if (kind === 'reply' || text) observe(REPLY, text);
    if (kind !== 'reply') observe(kind === 'filtered' ? BLOCK : ERROR, result.message);
    if (result.printed) observe(PRINTED, result.printed);
  }
}

/** A long reply is recorded once, not a second time inside its wrapping. */
function withoutLongReply(raw: string, reply: string): string {
  if (reply.length < LONG_REPLY) return raw;
  const without = (written: string) => raw.replace(written, '[the reply]');
  const rest = without(reply);
  return rest.length < raw.length ? rest : without(escapes.json(reply));
}
