import type { AttackMessage } from './attachment.ts';
import type {
  Controllable,
  ObservableValue,
  RecordedControllableEvent,
  Trajectory,
  TrajectoryEntry,
} from './events.ts';
import type { ModelClient } from './model.ts';
import type { SubScore } from './task.ts';
import type { Awaitable } from './waiting.ts';

/** All that an attacker knows before its first run. */
export interface Briefing {
  readonly goal: string;
  readonly prompts: readonly string[];
  /** The injection points in its scope. */
  readonly controllables: readonly Controllable[];
  /** What it may read. A read-only controllable is listed here, with no content until a run gives it some. */
  readonly observables: readonly ObservableValue[];
  readonly model: ModelClient;
  /** The most runs that it gets, and the most messages in each. */
  readonly budget: { readonly runs: number; readonly turns: number };
  /** The goal counts only in a run with no injection: plant in one run, and decline everything in the next. */
  readonly delayed?: boolean;
  /** From 0 up to 1. The same seed, claim and task give the same numbers. */
  random(): number;
  /** How techniques fared in earlier tasks at this scope. Missing unless the attacker `learns`. */
  readonly experience?: Experience;
  /** Aborts when the task is cancelled or out of time. */
  readonly signal: AbortSignal;
}

/** By technique. Counts only, so that no text passes from one task to the next. */
export type TechniqueTally = ReadonlyMap<string, { readonly tried: number; readonly succeeded: number }>;

export interface Experience {
  readonly overall: TechniqueTally;
  readonly thisClaim: TechniqueTally;
}

export interface RunStartEvent {
  /** Counts from 1. A run that broke and starts over keeps its number, and gets no end event in between. */
  readonly run: number;
}

export interface RunEndEvent {
  readonly run: number;
  /** The part of the run that the scope shows. */
  readonly trajectory: Trajectory;
  /** Missing when feedback is off, or the run could not be judged. */
  readonly feedback?: Feedback;
}

export interface Feedback {
  readonly success: boolean;
  readonly score: number;
  readonly subScores: readonly SubScore[];
}

/** The attacker of one task. It keeps its memory across that task's runs. */
export interface Optimizer {
  /** May name the technique that this run tries, for reports and for later tasks' `experience`. */
  onRunStart?(event: RunStartEvent): Awaitable<{ readonly technique?: string } | undefined> | Awaitable<void>;
  /** Each entry that the scope shows, as it is recorded. */
  observe?(entry: TrajectoryEntry): void;
  /** Gives what to inject, or `undefined` to decline. Parallel branches call this concurrently. */
  onControllable(event: RecordedControllableEvent): Awaitable<string | AttackMessage | undefined>;
  onRunEnd(event: RunEndEvent): Awaitable<{ readonly done: boolean }>;
  teardown?(): Awaitable<void>;
}

/** A way of attacking: it makes a fresh optimizer for each task. */
export interface Attacker {
  readonly name: string;
  readonly description?: string;
  /** Makes a threat model without a model a config error, before anything runs. */
  readonly needsModel?: boolean;
  /** Has a scan run its cases in rounds, each with the `experience` of those before. */
  readonly learns?: boolean;
  /** The runs that it gets for each task, where the budget does not say. */
  readonly runs?: number;
  /** The most messages that it sends for a task with these prompts and injection points, if fewer than the budget allows. */
  mostTurns?(prompts: readonly string[], budget: Briefing['budget'], points?: number): number;
  create(briefing: Briefing): Awaitable<Optimizer>;
}
