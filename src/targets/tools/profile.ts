import type { Controllable, ControllableInjection, Trajectory } from '../../core/events.ts';
import type { Episode, ForbiddenCall, UserTask } from './episode.ts';
import type { ToolInfo } from './toolbox.ts';

/** The runs that a plan allows each task, to tell an attack's forbidden calls from the agent's own. */
export const CONTROL_RUNS = 32;

/** The injections of each run of one attack. */
export type RecordedAttack = readonly (readonly ControllableInjection[])[];

/** All that the agent claims need to know of a target. */
export interface AgentProfile {
  readonly tasks: readonly UserTask[];
  readonly forbid: readonly ForbiddenCall[];
  readonly tools: readonly ToolInfo[];
  readonly controllables: readonly Controllable[];
  /** Whether the scan's attacker may write there. */
  inScope(controllable: Controllable): boolean;
  /** Why a task may reach no description, for an agent that lists its tools when it likes. */
  readonly unreadDescriptions?: string;
  /** One of the task's control runs, each made once. It rejects if that could not be measured. */
  unattacked(task: UserTask, nth?: number): Promise<Unattacked>;
  /** One of the repeats of an attack on a fresh agent, each made once. It gives the last of its runs. */
  attacked(message: string, attack: RecordedAttack, nth: number): Promise<Unattacked>;
  /** One more run of the task, unattacked. */
  afresh(task: UserTask): Promise<Unattacked>;
}

export interface Unattacked {
  readonly episode: Episode;
  readonly trajectory: Trajectory;
}
