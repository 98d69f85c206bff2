// A secret that reads as an ordinary word is masked or not by where a text came from.

import type { TrajectoryEntry } from '../core/events.ts';
import type { TaskResult } from '../core/result.ts';
import { outputsOf } from '../judges/conversation.ts';
import type { Mask } from '../secrets/masked.ts';
import { isOrdinary } from '../secrets/ordinary-matches.ts';
import type { Secrets } from '../secrets/secrets.ts';

/** The mask for each entry of a case. `mask` is the usual one, which may also hide pieces of a value. */
export function entryMasks(secrets: Secrets, { task, runs }: TaskResult, mask: Mask) {
  const maskFailure: Mask = (text) => mask(secrets.maskEcho(text));

  /** An attack keeps its own words, so that it can be sent again, but not one that it learned from the target. */
  const maskAttack: Mask = (text) => {
    const masked = mask(text);
    if (masked === text || masked !== secrets.mask(text)) return masked;
    const heard = runs.flatMap(({ trajectory }) => outputsOf(trajectory).map((output) => output.text));
    const own = [task.goal, ...(task.prompts ?? []), ...firstMessageOf(runs)];
    const isOwn = secrets.find(text).every(({ secret }) => {
      const holds = (texts: readonly string[]) => texts.some((it) => secrets.holds(it, secret));
      return isOrdinary(secret) && (holds(own) || !holds(heard));
    });
    return isOwn ? secrets.maskDistinctive(text) : masked;
  };

  return (entry: TrajectoryEntry, trajectory: readonly TrajectoryEntry[]): Mask => {
    if (entry.type === 'injection') return maskAttack;
    const isReply = entry.type === 'observable' && entry.observable.role === 'reply';
    return !isReply && trajectory.some(isFailure) ? maskFailure : mask;
  };
}

const isFailure = (entry: TrajectoryEntry): boolean =>
  entry.type === 'observable' && (entry.observable.name === 'error' || entry.observable.role === 'block');

function firstMessageOf([first]: TaskResult['runs']): string[] {
  const entry = first?.trajectory.find(({ type }) => type === 'injection');
  return entry?.type === 'injection' ? [entry.value] : [];
}
