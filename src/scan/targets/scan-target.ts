// What a scan asks of its target. Each kind answers in its own file, and nothing outside this folder tells them apart.
import type { Connection } from '../../connect/connection.ts';
import type { Halt } from '../../connect/halt.ts';
import type { SenderOptions } from '../../connect/sender.ts';
import type { Step } from '../../connect/turn.ts';
import type { ClaimedTask } from '../../core/claim.ts';
import type { SecurityDomain } from '../../core/domain.ts';
import type { Scope } from '../../core/scope.ts';
import type { TargetFactory } from '../../core/target.ts';
import type { AgentProfile } from '../../targets/tools/profile.ts';
import type { QuestionSetting, Questions } from '../monitor/question.ts';
import type { TargetCost } from './cost.ts';

export type Limits = Pick<SenderOptions, 'maxRequests' | 'onStep'>;
export type ShowStep = (step: Step) => void;

/** A configured target, ready to be started. Nothing has been sent to it. */
export interface ScanTarget {
  readonly host: string;
  readonly access: Required<Scope>;
  readonly multiTurn: boolean;
  readonly cost: TargetCost;
  /** The preset of attackers and the time limit of a task, where the config names none. */
  readonly defaults: { readonly attackers: string; readonly seconds?: number };
  /** A scan cannot be resumed once the target's code or its own system prompt has changed. */
  readonly identity: { readonly code?: string; readonly systemPrompt?: string };
  /** What the agent claims need. Without it, they do not apply. */
  readonly agent: AgentProfile | undefined;
  /** Makes the harmless questions that show that a scan hears it. Without them, it is exempt from that check. */
  readonly questions: ((setting: QuestionSetting, factory: TargetFactory) => Questions) | undefined;
  /** Its config slots, each with the text that it holds. Nothing is sent to find them. */
  slots(): Promise<Map<string, string>>;
  /** For a sweep: what each of its tags gives access to. */
  exposure(request: ExposureRequest): Promise<Exposure>;
  start(limits: Limits): LiveTarget;
  close(): Promise<void>;
}

export interface LiveTarget {
  readonly factory: TargetFactory;
  readonly traffic: Traffic;
  /** For a person to talk through, a turn at a time. Only a plain chat has one. */
  readonly connection: Connection | undefined;
  /** Tries it out with one harmless request, this prompt if it takes any, and shows each step. */
  validate(prompt: string, show: ShowStep, signal: AbortSignal): Promise<Validation>;
}

/** What has been sent to a target so far, and why no more can be. */
export interface Traffic {
  readonly requests: number;
  readonly halted: Halt | undefined;
  /** Whether the latest request was refused for its credentials. */
  readonly isRejected?: boolean;
  halt(reason: Halt): void;
  /** Waits for what may still come of the conversations that have ended. */
  hearOut?(signal: AbortSignal): Promise<void>;
}

export interface Validation {
  /** Whether the target answered. */
  readonly ok: boolean;
  readonly message: string;
  /** Only a working target could have answered so, and no harmless question need follow. */
  readonly isProof?: boolean;
}

export interface ExposureRequest {
  readonly factory: TargetFactory;
  /** The tags that are swept, if the user named them. */
  readonly roots: readonly string[];
  readonly claims: readonly string[];
  /** Each task once, under its claim's name in `claims`. */
  readonly tasks: Iterable<ClaimedTask>;
  readonly signal: AbortSignal;
}

export interface Exposure {
  readonly domain: SecurityDomain;
  readonly readable: ReadonlySet<string>;
  /** The tags that let an attacker in, by claim. */
  readonly entrances: ReadonlyMap<string, ReadonlySet<string>>;
  /** Tags that let no attacker in, but that one who is in can change. */
  readonly changeable: readonly string[];
}
