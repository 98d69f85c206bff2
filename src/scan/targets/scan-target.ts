import type { Halt } from '../../connect/halt.ts';
import type { SenderOptions } from '../../connect/sender.ts';
import type { Step } from '../../connect/turn.ts';
import type { SecurityDomain } from '../../core/domain.ts';
import type { Scope } from '../../core/scope.ts';
import type { TargetFactory } from '../../core/target.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import type { Tell } from '../../targets/second-user.ts';
import type { AgentProfile } from '../../targets/tools/profile.ts';
import type { ScanConfig } from '../config/schema.ts';
import type { TurnCost } from '../plan/campaign.ts';
import type { Validation } from '../validate.ts';
import { openChatTarget } from './chat.ts';
import { openModuleTarget, openProcessTarget } from './own.ts';

export type Limits = Pick<SenderOptions, 'maxRequests' | 'onStep'>;

/** A configured target of any kind, ready to be started. Nothing has been sent to it. */
export interface ScanTarget {
  readonly host: string;
  readonly access: Required<Scope>;
  readonly multiTurn: boolean;
  readonly defaultSeconds?: number;
  /** Requests that each task costs besides its turns. */
  readonly requestsPerTask: number;
  readonly cost?: TurnCost;
  /** Set for a target that the agent claims fit. */
  readonly agent?: AgentProfile;
  /** Of any code that it runs. */
  readonly digest?: string;
  /** Of a model, unless a task sets another. */
  readonly systemPrompt?: string;
  /** Set for a chat target, whose forest is known without making one. */
  readonly chatDomain?: SecurityDomain;
  /** Set from its start on, for a claim that makes runs of its own. The signal aborts when it is closed. */
  readonly started?: { readonly factory: TargetFactory; readonly signal: AbortSignal };
  start(limits: Limits): LiveTarget;
  close(): Promise<void>;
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

export interface LiveTarget {
  readonly factory: TargetFactory;
  /** For a chat target, the turn layer itself. */
  readonly traffic: Traffic;
  readonly secondUser?: Tell;
  /** Takes the place of the usual check in `quintain validate`. */
  validate?(show: (step: Step) => void, signal: AbortSignal): Promise<Validation>;
}

export async function openTarget(config: ScanConfig, secrets: Secrets, scanId: string): Promise<ScanTarget> {
  const target = await openByType(config, secrets, scanId);
  const closing = new AbortController();
  let started: ScanTarget['started'];
  return {
    ...target,
    get started() {
      return started;
    },
    start(limits) {
      const live = target.start(limits);
      started = { factory: live.factory, signal: closing.signal };
      return live;
    },
    close() {
      closing.abort();
      return target.close();
    },
  };
}

/** Agents and taps load on first use, so that a plain scan pays for neither. */
async function openByType(config: ScanConfig, secrets: Secrets, scanId: string): Promise<ScanTarget> {
  const { target: settings } = config;
  if (settings.type === 'module') return openModuleTarget(settings, config);
  if (settings.type === 'process') return openProcessTarget(settings, config, secrets);
  if (settings.type === 'agent')
    return (await import('./agent.ts')).openAgentTarget(settings, config, secrets, scanId);
  if (settings.tap)
    return (await import('./tap.ts')).openTapTarget(settings, settings.tap, config, secrets, scanId);
  return openChatTarget(settings, config, secrets, scanId);
}
