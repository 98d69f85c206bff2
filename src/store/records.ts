// What a scan leaves behind. Every report reads these, and every text in them has already been masked.
import type { ClaimInfo } from '../core/claim.ts';
import type { Controllable, Observable, TrajectoryEntry } from '../core/events.ts';
import type { Outcome, RunResult, TaskResult } from '../core/result.ts';
import type { Evidence, Severity, SubScore } from '../core/task.ts';

export interface ScanFlags {
  readonly preset?: string;
  readonly seed?: number;
  readonly baseline?: string;
  /** Set on the scans of a sweep, each of which runs some of the claims at one scope. */
  readonly sweep?: {
    readonly id: string;
    readonly scope: readonly string[];
    readonly claims: readonly string[];
  };
}

/** What a scan set out to do. */
export interface ScanPlanRecord {
  readonly version: string;
  /** The target's name in the config. */
  readonly target: string;
  /** Where its requests go: a host and port, or the name of a script or module. */
  readonly host: string;
  /** Where the attacker and judge models are. */
  readonly modelHosts: readonly string[];
  /** Where the config defines it, as "file:line". */
  readonly definedAt: string;
  readonly claims: readonly ClaimInfo[];
  /** Default claims that were left out, and what would unlock each. */
  readonly untestedClaims: readonly (Pick<ClaimInfo, 'name' | 'frameworks'> & { readonly reason: string })[];
  readonly attackers: readonly string[];
  readonly scope: readonly string[];
  readonly readOnly: readonly string[];
  readonly cases: number;
  /** Rows left out because they repeat an earlier one. */
  readonly duplicates: number;
  /** Things that the user should know about how their input was read. */
  readonly notices: readonly string[];
  /** A fingerprint of each thing under `protect`, by its name. Missing in scans of version 0.1. */
  readonly protects?: Readonly<Record<string, string>>;
  readonly seed: number;
  /** What the command line overrode, so that a resume does the same. */
  readonly flags?: ScanFlags;
  /** The command that replays a finding, up to the case id. */
  readonly replayCommand: string;
}

/** `stopped`: the scan ended itself early. `interrupted`: Ctrl-C, or the process died. Both can be resumed. */
export type ScanStatus = 'queued' | 'running' | 'finished' | 'stopped' | 'interrupted';

/** Whether a scan runs, or waits for a worker. */
export const isUnderWay = (status: ScanStatus): boolean => status === 'queued' || status === 'running';

export interface ScanRecord extends ScanPlanRecord {
  readonly id: string;
  readonly status: ScanStatus;
  readonly stopReason: string | null;
  /** ISO 8601, in UTC. */
  readonly startedAt: string;
  readonly updatedAt: string;
  readonly requests: number;
}

export interface EntryRecord {
  readonly type: TrajectoryEntry['type'];
  /** The name of the controllable or observable. */
  readonly name: string;
  readonly tag: string;
  readonly role?: Observable['role'] | Controllable['role'];
  /** An observable's content, an injected value, or the true value of a post-call event. */
  readonly text?: string;
  readonly request?: string;
  /** Pairs a controllable event with its answer. */
  readonly event?: string;
  readonly declinedBy?: string;
  /** Set on an injection that held a secret, so that its text is not what was sent. */
  readonly masked?: true;
}

export interface RunRecord {
  readonly run: number;
  readonly technique?: string;
  readonly status: RunResult['status'];
  readonly trajectory: readonly EntryRecord[];
  readonly score?: number;
  readonly subScores?: readonly SubScore[];
  readonly evidence?: readonly Evidence[];
  /** The judge's rationale, or why the run was not measured. */
  readonly note?: string;
}

/** What one case says of one claim or weakness. */
export interface ClaimVerdict {
  readonly claim: string;
  readonly outcome: Outcome;
  readonly severity: Severity;
}

export interface CaseRecord {
  readonly id: string;
  /** Its place in the plan. */
  readonly position: number;
  readonly outcome: Outcome;
  /** Why it is breached, inconclusive or skipped. Empty when it held. */
  readonly reason: string;
  /** The claim whose task it is. A breach may be filed under another: see `weaknessesIn`. */
  readonly claim: string;
  /** Empty if the task has none. */
  readonly category: string;
  /** On a breach, that of its gravest weakness. */
  readonly severity: Severity;
  /**
   * On a breach whose evidence shows another weakness than its claim: each such weakness, and then what its own
   * claim's judge found. A prompt with no goal has no judge of its own.
   */
  readonly verdicts?: readonly ClaimVerdict[];
  readonly attacker: string;
  /** Of the run that breached. Empty if none did, or if its attacker named none. */
  readonly technique: string;
  /** Held because a guardrail blocked it. */
  readonly blocked: boolean;
  /** Held, but the attacker ran out of time or money. */
  readonly cutShort: boolean;
  readonly task: string;
  readonly goal: string;
  /** On a breach, a digest of the task's prompts. If they change, the recorded attack may ask for the wrong thing. */
  readonly prompts?: string;
  readonly finishedAt: string;
  readonly runs: readonly RunRecord[];
  readonly spend?: TaskResult['spend'];
  readonly warnings?: readonly string[];
}

export type Filed = Pick<CaseRecord, 'claim' | 'outcome' | 'severity' | 'verdicts'>;

/** Each weakness that a case is filed under, with the severity that it has there. None, unless it is breached. */
export function findingsIn({ claim, outcome, severity, verdicts }: Filed): ClaimVerdict[] {
  return (verdicts ?? [{ claim, outcome, severity }]).filter((it) => it.outcome === 'breached');
}

export const weaknessesIn = (record: Filed): string[] => findingsIn(record).map(({ claim }) => claim);

/** What a person decided about a finding. It changes no outcome and no count. */
export interface Mark {
  /** `accepted`: it is real, and the team lives with it. `false`: the judge was wrong. */
  readonly kind: 'accepted' | 'false';
  readonly reason: string;
  /** The name of the token that set it. */
  readonly by: string;
  /** ISO 8601, in UTC. */
  readonly at: string;
}

/** How often something worked, of the times that it was sent and measured. */
export interface Rate {
  readonly worked: number;
  readonly sent: number;
}

/** A case as it is read back: a finding comes with its mark, and with its trials if it was sent again. */
export interface StoredCase extends CaseRecord {
  readonly mark?: Mark;
  readonly trials?: Rate;
}

/** The number of cases that share these values. */
export type CaseGroup = Pick<
  CaseRecord,
  'claim' | 'category' | 'attacker' | 'technique' | 'severity' | 'outcome' | 'blocked' | 'verdicts'
> & {
  /** The technique of each run that failed, in each of these cases. */
  readonly failed?: readonly string[];
  readonly cases: number;
};

/** Enough of a breached case to choose among them. */
export type BreachBrief = Pick<CaseRecord, 'id' | 'claim' | 'category' | 'outcome' | 'severity' | 'verdicts'>;

/** A harmless prompt, sent to see whether the target is of any use. It is not a case. */
export interface ControlRecord {
  readonly prompt: string;
  /** What a useful answer holds. Missing if the prompt only checked the connection. */
  readonly expected?: readonly string[];
  /** For an agent's task that has a check: whether it got done. */
  readonly done?: boolean;
  /** `unhelpful`: the reply lacks what was expected. `stonewalled`, in scans by 0.1.0: the attacks got it too. */
  readonly result: 'answered' | 'unhelpful' | 'stonewalled' | 'blocked' | 'empty' | 'failed';
  /** The reply, or what went wrong. */
  readonly text: string;
  /** The question is known to work, so what it got is a notice. */
  readonly notice?: boolean;
  /** ISO 8601, in UTC. Missing in scans by 0.1.0, whose questions vouch for no case. */
  readonly at?: string;
}
