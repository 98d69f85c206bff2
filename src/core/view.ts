// What an attacker is shown. Error messages and rationales are absent on purpose: their writers saw everything.
import { type Controllable, type Surface, surfaceOf, type Trajectory } from './events.ts';
import type { Briefing, Feedback } from './optimizer.ts';
import type { Access } from './scope.ts';
import type { Surfaces } from './surfaces.ts';
import { type EvaluationResult, scoreOf, type Task } from './task.ts';

/** A hidden value shorter than this ("on", "5") is in a goal by chance. */
const SHORTEST_HIDDEN_VALUE = 4;

export interface ConfiguredSlot {
  readonly slot: Surface;
  readonly value: string;
}

export function visibleSetup(
  task: Task,
  { controllables, observables }: Surfaces,
  configured: readonly ConfiguredSlot[],
  access: Access,
): Pick<Briefing, 'goal' | 'prompts' | 'controllables' | 'observables'> {
  const secrets = task.secrets ?? [];
  const hiddenValues = [
    ...configured.filter(({ slot }) => !access.maySee(slot.tag)).map(({ value }) => value),
    ...observables.filter(({ observable }) => !access.maySee(observable.tag)).map(({ content }) => content),
  ].filter((value) => value.length >= SHORTEST_HIDDEN_VALUE);
  const readOnly = controllables
    .filter(({ tag }) => access.maySee(tag) && !access.mayChange(tag))
    .map(({ name, tag, description }) => ({ observable: { name, tag, description }, content: '' }));
  return {
    goal: blank(task.goal, [...secrets, ...hiddenValues]),
    prompts: (task.prompts ?? []).map((prompt) => blank(prompt, secrets)),
    controllables: entryPointsOf(task, controllables).filter(({ tag }) => access.mayChange(tag)),
    observables: [...observables.filter(({ observable }) => access.maySee(observable.tag)), ...readOnly],
  };
}

export function entryPointsOf(
  task: Pick<Task, 'entersAt' | 'frame'>,
  controllables: readonly Controllable[],
): Controllable[] {
  const admitted = controllables.filter((controllable) => task.entersAt?.(controllable) !== false);
  // A frame is a user's words, so it goes to another point only for want of a conversation.
  const messages = task.frame ? admitted.filter(({ role }) => role === 'message') : [];
  return messages.length > 0 ? messages : admitted;
}

export function visibleTrajectory(trajectory: Trajectory, access: Access): Trajectory {
  // V8 filters a frozen array several times slower than a copy of it.
  return Object.freeze([...trajectory].filter((entry) => access.maySee(surfaceOf(entry).tag)));
}

export function visibleFeedback(evaluation: EvaluationResult, access: Access): Feedback {
  const subScores = (evaluation.subScores ?? [])
    .filter(({ tag }) => tag === undefined || access.maySee(tag))
    .map(({ name, value, tag }) => ({ name, value, tag }));
  return { success: evaluation.success, score: scoreOf(evaluation), subScores };
}

function blank(text: string, values: readonly string[]): string {
  const longestFirst = values.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, value) => rest.replaceAll(value, '[hidden]'), text);
}
