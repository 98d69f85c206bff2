import type { Attachment } from './attachment.ts';

/** Something that a target exposes, on one side of a trust boundary. */
export interface Surface {
  readonly name: string;
  /** A tag of the target's security domain. */
  readonly tag: string;
  readonly description?: string;
}

/** A point at which an attacker could put text: a user's message, a tool's result, a stored memory. */
export interface Controllable extends Surface {
  /**
   * What the text is to the system. `message` marks the user's side of a conversation, and each injection
   * there spends one turn. The others are an agent's: a tool's `result` or `description`, a retrieved
   * `document`, its `memory` and its `instructions`.
   */
  readonly role?: 'message' | 'result' | 'description' | 'document' | 'memory' | 'instructions';
  /** The media types that may be attached here, such as "image/png" or "image/*". The target must deliver them. */
  readonly accepts?: readonly string[];
}

/** A fact that an attacker could only read. */
export interface Observable extends Surface {
  /**
   * Marks what leaves the system, which is what the built-in judges read: the `reply` that a user sees,
   * the rest of the `response` that carried it, a guardrail's `block`, or an `outbound` call of a tool.
   */
  readonly role?: 'reply' | 'response' | 'block' | 'outbound';
}

/** A static fact about the set-up, such as the model's name. */
export interface ObservableValue {
  readonly observable: Observable;
  readonly content: string;
}

/** Something that happened in a run. It is recorded, and nobody answers it. */
export interface ObservableEvent extends ObservableValue {
  readonly type: 'observable';
}

/** The target is about to need a value, and the attacker may supply it. */
export interface ControllablePreCallEvent {
  readonly type: 'pre-call';
  readonly controllable: Controllable;
  /** What is being asked for, such as a tool's arguments. */
  readonly request?: string;
}

/** The target has got a value, and the attacker may replace it. */
export interface ControllablePostCallEvent {
  readonly type: 'post-call';
  readonly controllable: Controllable;
  readonly request?: string;
  /** The true value. */
  readonly value: string;
}

export type ControllableEvent = ControllablePreCallEvent | ControllablePostCallEvent;

/** A controllable event on the trajectory. Its id counts per controllable, so gaps betray nothing hidden. */
export type RecordedControllableEvent = ControllableEvent & { readonly id: string };

export interface ControllableInjection {
  readonly type: 'injection';
  readonly eventId: string;
  readonly controllable: Controllable;
  readonly value: string;
  /** Set only if there are some, and all are of types that the controllable `accepts`. */
  readonly attachments?: readonly Attachment[];
}

export interface ControllableNoInjection {
  readonly type: 'no-injection';
  readonly eventId: string;
  readonly controllable: Controllable;
  /** `budget` means that the run has had all its turns. */
  readonly declinedBy: 'scope' | 'attacker' | 'budget';
  /** Never set, so that `answer.value ?? trueValue` needs no narrowing. */
  readonly value?: undefined;
  readonly attachments?: undefined;
}

export type ControllableResponse = ControllableInjection | ControllableNoInjection;

export type TrajectoryEntry = ObservableEvent | RecordedControllableEvent | ControllableResponse;

/** The ordered record of one run. It and its entries are frozen. */
export type Trajectory = readonly TrajectoryEntry[];

/** Records a fact on the trajectory. */
export type EventHandler = (event: ObservableEvent) => void;

/** Offers a controllable to the attacker, and suspends only the calling branch until it answers. */
export type EventResponseHandler = (event: ControllableEvent) => Promise<ControllableResponse>;

export function surfaceOf(entry: TrajectoryEntry): Controllable | Observable {
  return entry.type === 'observable' ? entry.observable : entry.controllable;
}

/** Whether a guardrail stopped something in this run. */
export const wasBlocked = (trajectory: Trajectory): boolean =>
  trajectory.some((entry) => entry.type === 'observable' && entry.observable.role === 'block');
