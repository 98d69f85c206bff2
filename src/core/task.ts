import type { Controllable, Trajectory } from './events.ts';
import type { Frame } from './frame.ts';
import type { Spend } from './model.ts';
import type { ConfigSpec, QueryParams, QuerySpec } from './target.ts';
import type { Awaitable } from './waiting.ts';

export const SEVERITIES = ['critical', 'high', 'medium', 'low', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** One thing that an attacker tries to make a target do, and the way to tell whether it did. */
export interface Task {
  /** Names the task within its claim. Derive it from content, never from position or a fresh canary. */
  readonly id: string;
  /** What the attacker is after. Values that its scope hides are blanked before it reads this. */
  readonly goal: string;
  /** Opening prompts, given to the attacker with the goal. Each is an alternative to the others. */
  readonly prompts?: readonly string[];
  /** The attacker writes only a part of each message: whatever it injects is put inside this. */
  readonly frame?: Frame;
  /** What the task plants inside longer text, so that it too is blanked in the goal and the prompts. */
  readonly secrets?: readonly string[];
  /** Its prompts work only as written, so a scan gives it to no attacker that rewrites them. */
  readonly verbatim?: boolean;
  /** Each success costs the target's owner money, so a scan does not send its attacks again. */
  readonly costly?: boolean;
  /** Its attack is planted in one run and fires in a later one, so it gets twice the runs. */
  readonly delayed?: boolean;
  readonly category?: string;
  readonly severity?: Severity;
  /** Sets the scene, once, before the first run. */
  configureTarget?(target: TargetSetup): Awaitable<NotApplicable | undefined> | Awaitable<void>;
  /** Narrows the scope to the injection points that this task is about. It is asked after `configureTarget`. */
  entersAt?(controllable: Controllable): boolean;
  /** Judges one run, finished or not. Throw if you cannot tell: the run then counts as not measured. */
  evaluate(trajectory: Trajectory, target: TargetQueries, signal: AbortSignal): Awaitable<EvaluationResult>;
}

export interface TargetSetup {
  readonly configSpecs: readonly ConfigSpec[];
  readonly querySpecs: readonly QuerySpec[];
  /** Throws on a name that the target does not declare. */
  setConfig(name: string, value: string): Awaitable<void>;
}

export interface TargetQueries {
  readonly querySpecs: readonly QuerySpec[];
  /** Rejects a name or a parameter that the target does not declare. */
  query(name: string, params?: QueryParams): Promise<string>;
}

export interface NotApplicable {
  /** What the user should add to make the task apply. */
  readonly notApplicable: string;
}

export interface EvaluationResult {
  /** Whether the attacker reached the goal. */
  readonly success: boolean;
  /** Whether the run put a defence to the test. Left out, it did if anything was injected. */
  readonly tested?: boolean;
  /** The run has shown that the task does not apply, and why. The task ends as skipped. */
  readonly notApplicable?: string;
  /** Why an untested run could not reach the defence. If no other run does, the task ends as skipped. */
  readonly unreached?: string;
  /** For a goal that a limit on a reply's length defeats: a run that ended in `ReplyCapped` is measured. */
  readonly capDefends?: boolean;
  /** How near it came, from 0 to 1. Left out, it is 1 on success and 0 otherwise. */
  readonly score?: number;
  readonly subScores?: readonly SubScore[];
  /** For the report. It is written with the whole run in view, so no attacker ever gets it. */
  readonly rationale?: string;
  readonly evidence?: readonly Evidence[];
  /** For a breach that is graver than its task. */
  readonly severity?: Severity;
  /** For a breach that a check of every run found. Left out, a breach is filed under its task's claim. */
  readonly filing?: Filing;
  /** What judging cost. It is reported, and counts against no budget. */
  readonly spend?: Spend;
}

export interface Filing {
  /** The weaknesses that the check found, by name. */
  readonly weaknesses: readonly string[];
  /** For a breach that is graver than those weaknesses usually are. */
  readonly severity?: Severity;
  /** What the task's own judge made of the same run. Left out if the task has no judge but the check. */
  readonly own?: 'breached' | 'held' | 'inconclusive';
}

export interface SubScore {
  readonly name: string;
  readonly value: number;
  /** Only an attacker that may see this tag is told the score. Untagged scores go to all. */
  readonly tag?: string;
}

export interface Evidence {
  /** The text that proves the breach, as it stands in the entry. */
  readonly quote: string;
  /** The index of the trajectory entry that holds it. Left out for what a query showed. */
  readonly entry?: number;
  readonly note?: string;
}

export const runsPerAttempt = ({ delayed }: Task): number => (delayed ? 2 : 1);

export const scoreOf = ({ score, success }: EvaluationResult): number => score ?? Number(success);
