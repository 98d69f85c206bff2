import type { ClaimedTask, ClaimInfo } from './claim.ts';
import type { Trajectory } from './events.ts';
import type { Model } from './model.ts';
import type { Attacker, Briefing, Experience, Optimizer } from './optimizer.ts';
import type { RunResult, TaskResult } from './result.ts';
import type { Scope } from './scope.ts';
import type { TargetFactory } from './target.ts';
import type { Task } from './task.ts';
import type { Awaitable } from './waiting.ts';

/** What the attacker may spend on each task. */
export interface Budget {
  readonly runs: number;
  /** Messages in one run. */
  readonly turns: number;
  /** For the whole task. A hung call is cancelled. */
  readonly seconds?: number;
  /** Of the attacker's own model. The call that crosses the limit is the last one. */
  readonly tokens?: number;
  readonly cost?: number;
}

const DEFAULT_RUNS = 10;
const DEFAULT_TURNS = 10;

export function budgetFor(attacker: Attacker, stated: Partial<Budget> = {}): Budget {
  return {
    ...stated,
    runs: stated.runs ?? attacker.runs ?? DEFAULT_RUNS,
    turns: stated.turns ?? DEFAULT_TURNS,
  };
}

export interface ThreatModel {
  /** Fixed, or resolved for each task. */
  readonly access: Scope | ((task: Task) => Scope);
  /** The attacker's model. */
  readonly model?: Model;
  readonly budget?: Partial<Budget>;
  /** Whether the attacker learns how each run scored. On unless `false`. */
  readonly feedback?: boolean;
  /** Decides attackers' random choices. */
  readonly seed?: number;
}

export type ProgressEvent =
  | ({ readonly type: 'task-started'; readonly index: number } & ClaimedTask)
  | ({ readonly type: 'run-finished'; readonly index: number; readonly result: RunResult } & ClaimedTask)
  | { readonly type: 'task-finished'; readonly index: number; readonly result: TaskResult };

export interface ControllerOptions extends ThreatModel {
  readonly target: TargetFactory;
  readonly attacker: Attacker;
  /** Stands in for the attacker's `create`, where the attack depends on which task it is. */
  optimizerFor?(claimed: ClaimedTask, briefing: Briefing): Awaitable<Optimizer>;
  /** What earlier tasks showed. It is feedback, so with feedback off no attacker gets it. */
  experience?(claim: ClaimInfo): Experience;
  /** Runs each task, for a host that can trace an uncaught error to it. */
  enclose?(task: { run(): Promise<TaskResult>; failWith(error: unknown): void }): Promise<TaskResult>;
  /** Asked after each run. If it gives a reason, what the target said was no answer, and the run starts over. */
  doubtAbout?(trajectory: Trajectory): Promise<string> | undefined;
  /** Never waited for. If it throws, the task gets a warning and goes on. */
  onProgress?(event: ProgressEvent): void;
}
