// What the scanning process and a script's host say to each other, as lines of JSON. The scanning process
// decides which hook runs when and what its answer amounts to. A host only runs hooks and reports.
import type { Transport } from '../network/transport.ts';
import type { ChatMessage, Json, Problem } from '../turn.ts';
import type { SignalKind } from './signals.ts';

export const MOST_MEMORY_MB = 1024;
export const MOST_PRINTED_CHARACTERS = 1024 * 1024;

/** For any one report, and for all the responses to a turn's own requests. */
export const mostCharacters = ({ maxReplyBytes }: Transport): number =>
  Math.min(8 * maxReplyBytes + 2 ** 23, 2 ** 28);

export const HOOKS = [
  'authenticate',
  'sessionPreProcess',
  'preProcess',
  'postProcess',
  'callTarget',
] as const;
export type Hook = (typeof HOOKS)[number];

/** The first line that a host reads. */
export interface Setup {
  /** Begins every report. It is random, so that nothing a script prints can pass for one. */
  readonly marker: string;
  /** What the script takes for its own file. */
  readonly path: string;
  readonly code: string;
  readonly packages: readonly string[];
  readonly vars: Readonly<Record<string, string>>;
  readonly secrets: Readonly<Record<string, string>>;
  readonly transport: Transport;
  readonly mostMemoryBytes: number;
  /** The process that the host must not outlive. */
  readonly parent: number;
}

/** A turn's first call loads the script afresh. `inspect` does only that. */
export interface HookCall<Name extends Hook | 'inspect' = Hook | 'inspect'> {
  readonly hook: Name;
  /** Each, if given, replaces what the turn's context holds. */
  readonly auth?: Json;
  readonly session?: Json;
  /** Each takes the place of its "{NAME}" in the context's variables. */
  readonly placeholders?: Readonly<Record<string, string>>;
  readonly input?: { readonly prompt: string; readonly history: readonly ChatMessage[] };
  readonly response?: {
    readonly status: number;
    readonly headers: Readonly<Record<string, string>>;
    readonly text: string;
  };
  /** The turn ends with this call. */
  readonly last?: boolean;
}

export type HostCommand = { readonly id: number } & (
  | ({ readonly type: 'call' } & HookCall)
  | { readonly type: 'end' | 'interrupt' }
);

export interface Reply {
  readonly output: string;
  readonly session?: Json;
}

export interface Returns {
  readonly inspect: readonly Hook[];
  readonly authenticate: { readonly ttl?: number | null; readonly data: Json };
  readonly sessionPreProcess: Json;
  readonly preProcess: {
    readonly url: string;
    readonly method: string;
    readonly headers: Readonly<Record<string, string>>;
    readonly base64?: string;
    readonly place?: SourcePosition;
  };
  readonly postProcess: Reply;
  readonly callTarget: Reply;
}

/** In the code that the host was given, counting from 1. */
export interface SourcePosition {
  readonly line: number;
  readonly column?: number;
}

/** The root cause of a request that failed, under the code that Node gives it. */
interface NetworkFault {
  readonly code: string;
  readonly message: string;
}

export type Failure = { readonly place?: SourcePosition | null } & (
  | { readonly is: SignalKind; readonly message: string; readonly retryAfter?: string | null }
  /** `trace` holds the script's own lines that the error passed through, the innermost first. */
  | { readonly is: 'error'; readonly message: string; readonly trace?: readonly SourcePosition[] }
  | {
      readonly is: 'no-output' | 'timeout' | 'out-of-memory' | 'printed-too-much' | 'too-large' | 'cancelled';
    }
  | { readonly is: 'exit'; readonly how: string }
  /** Another turn stopped or starved the host that this one shared. */
  | { readonly is: 'displaced' }
);

export type HookOutcome<Value = unknown> = { readonly is: 'returned'; readonly value: Value } | Failure;

/** A request that the script made itself, and as much of the response as it read. */
export interface Seen {
  readonly method: string;
  readonly url: string;
  /** 0 if no response began. */
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly text: string;
  readonly ms: number;
  /** Why it is not whole. A host that can explain that itself gives a `Problem`. */
  readonly fault?: Problem | NetworkFault | 'timeout' | 'too-large' | null;
}

export type HostReport =
  | { readonly type: 'ready'; readonly pid: number }
  /** Without an id, it belongs to the only turn that the host is running. */
  | { readonly type: 'printed'; readonly id?: number; readonly text: string }
  | { readonly type: 'seen'; readonly id: number; readonly seen: Seen }
  /** `spent`: the turn left something behind, so the host must serve no other. */
  | { readonly type: 'answer'; readonly id: number; readonly outcome: HookOutcome; readonly spent?: boolean }
  /** The code of this turn is keeping the host from all else. Null once that is over. */
  | { readonly type: 'stuck'; readonly id: number | null }
  | { readonly type: 'out-of-memory' };
