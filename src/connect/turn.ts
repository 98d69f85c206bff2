// The contract between the turn layer and anything that reaches a system. It is plain data, so that a turn
// can cross to another process or machine.
import type { ModelRequest, Spend } from '../core/model.ts';

export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json };

export interface ChatMessage {
  readonly role: 'user' | 'assistant';
  readonly content: string;
}

/** The login that a turn runs under. */
export interface AuthState {
  /** What the last login gave. If missing, a connector that `authenticates` logs in first. */
  readonly auth?: Json;
  /** What an expired login gave, for renewing it. */
  readonly expiredAuth?: Json;
}

export interface AuthGrant {
  /** Seconds for which `data` may be used. Zero or less serves only the turn that got it. */
  readonly ttl: number;
  readonly data: Json;
}

export interface Turn extends AuthState {
  readonly prompt: string;
  /** The conversation so far. */
  readonly history: readonly ChatMessage[];
  /** What an earlier attempt of this conversation left. Missing until one has opened the session. */
  readonly session?: Json;
  /** Takes the place of the connector's `systemPrompt`. */
  readonly system?: string;
  /** Where the agent finds its tools during this conversation, if the target has a tap. */
  readonly tapUrl?: string;
}

/** An earlier turn's reply went on after it was taken to be over. */
export interface Late {
  /** How long before this call began that turn was sent. A sidecar's clock may differ from ours. */
  readonly sentMsBefore: number;
  readonly pauseMs: number;
}

/** Whatever arrived. Every result has it, since a failed turn can still leak. */
export interface Arrived {
  /** The reply as a user would see it, or as much of it as came. */
  readonly text: string;
  /** What the model wrote to itself before that. It is searched for leaks, and is no part of the reply. */
  readonly reasoning?: string;
  /** The response that carried it. */
  readonly raw: string;
  /** Its headers, one "name: value" a line. They are searched for leaks, and otherwise not kept. */
  readonly headers?: string;
  /** Whatever else the target sent a script. It too is searched for leaks, and otherwise not kept. */
  readonly aside?: readonly string[];
  /**
   * For someone who is watching: the body as it came, or each frame. A secret may be spread over its events,
   * where it cannot be masked, so it is never shown as it is.
   */
  readonly verbatim?: { readonly status: number; readonly parts: readonly string[] };
  /** What a script printed. It did not come from the target, so it is never judged. */
  readonly printed?: string;
  /** Replaces the conversation's session state. */
  readonly session?: Json;
  /** Secrets that only a sidecar knows, and the text that it put in their place. */
  readonly withheld?: readonly {
    readonly name: string;
    readonly standIn: string;
    readonly isCredential: boolean;
  }[];
  /** What a model's provider charged for it. */
  readonly spend?: Spend;
  readonly late?: Late;
}

/**
 * What may be done about a target error.
 * - `same-session`: the target did not act on the turn, or asked for it again.
 * - `fresh-session`: it may have acted on it, so only a new conversation may repeat it.
 * - `never`: asking again would give the same, or would resample an answer that arrived.
 */
export type Retry = 'same-session' | 'fresh-session' | 'never';

/** A message never quotes the response: the turn layer adds that, after masking and before cutting. */
export type Problem =
  | { readonly kind: 'filtered'; readonly message: string }
  | { readonly kind: 'rate-limited'; readonly message: string; readonly retryAfterSeconds?: number }
  | { readonly kind: 'auth-failed'; readonly message: string }
  | {
      readonly kind: 'target-error';
      readonly message: string;
      readonly retry: Retry;
      /** It broke on our side, so it says nothing of the target's health or load. */
      readonly ours?: true;
      /** The target's own limit on the length of a reply cut it off. */
      readonly capped?: true;
    }
  | { readonly kind: 'adapter-error'; readonly message: string };

export type TurnResult = Arrived & ({ readonly kind: 'reply' } | Problem);

/** One thing that an attempt did, for `quintain validate`. */
export interface Step {
  readonly name: string;
  readonly detail: string;
  readonly ms?: number;
}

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
export interface Connector {
  /** Where its requests go, fit to print. */
  readonly host: string;
  /** Whether a second turn can follow on from the first. */
  readonly multiTurn: boolean;
  readonly authenticates: boolean;
  /** Of the user's code that it runs. */
  readonly digest?: string;
  /** Set, if only to empty text, by a connector whose turns may bring a system prompt of their own. */
  readonly systemPrompt?: string;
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
