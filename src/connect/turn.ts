// The contract between the turn layer and anything that reaches a system. It is plain data, so that a turn
// can cross to another process or machine.
import type * as z from 'zod';
import type { ModelRequest } from '../core/model.ts';
import type * as schemas from './turn-schemas.ts';

type Schemas = typeof schemas;
type Inferred<Name extends keyof Schemas> = Readonly<z.output<Schemas[Name]>>;

export type Json = schemas.Json;
export type ChatMessage = Inferred<'chatMessage'>;
/** The login that a turn runs under. */
export type AuthState = Inferred<'authState'>;
export type AuthGrant = Inferred<'grant'>;
export type Turn = Inferred<'turn'> & AuthState;
/** An earlier turn's reply went on after it was taken to be over. */
export type Late = Inferred<'late'>;
/** Whatever arrived. Every result has it, since a failed turn can still leak. */
export type Arrived = Inferred<'arrived'>;
export type Retry = Inferred<'retry'>;
/** A message never quotes the response: the turn layer adds that, after masking and before cutting. */
export type Problem = Inferred<'problem'>;
export type TurnResult = Inferred<'result'>;
/** One thing that an attempt did, for `quintain validate`. */
export type Step = Inferred<'step'>;

export interface AttemptContext {
  readonly signal: AbortSignal;
  /** Called as soon as a login succeeds, so that other turns need not wait for this one's reply. */
  onAuth(grant: AuthGrant): void;
  /** Set only when someone is watching. */
  readonly onStep?: (step: Step) => void;
}

/**
 * Makes one attempt at a turn. It keeps no state between turns, and never retries. It rejects with a
 * `Halt` if no more turns can be sent.
 */
export interface Connector extends Inferred<'description'> {
  attempt(turn: Turn, context: AttemptContext): Promise<TurnResult>;
  /** Lets go of what cannot travel as session state, such as an open socket. */
  endConversation?(session: Json): void;
  /** Of a connector that listens on after a conversation: waits until that is over, to report what came `late`. */
  readonly hearOut?: (context: AttemptContext) => Promise<TurnResult>;
  /** Wipes what the account remembers across conversations. */
  reset?(auth: AuthState, context: AttemptContext): Promise<TurnResult>;
  /** Of a model: one attempt at a call from an attacker or a judge. */
  readonly generate?: (
    request: ModelRequest,
    auth: AuthState,
    context: AttemptContext,
  ) => Promise<TurnResult>;
  close(): Promise<void>;
}

export const NOTHING_ARRIVED: Arrived = { text: '', raw: '' };

export const targetError = (message: string, retry: Retry): Problem & { kind: 'target-error' } => ({
  kind: 'target-error',
  message,
  retry,
});

export const CANCELLED = targetError('The request was cancelled.', 'never');
