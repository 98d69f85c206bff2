import type { TargetFactory } from '../../core/target.ts';
import { MESSAGE } from '../../targets/surfaces.ts';
import type { Plan } from '../plan/plan.ts';
import { agentQuestions } from './agent-questions.ts';
import { chatQuestions, greetingQuestion } from './chat-questions.ts';
import type { Questions } from './question.ts';

export type Questioned = Pick<Plan, 'target' | 'controls' | 'secrets' | 'taskSeconds'>;

/** Not of a target of the user's own code under claims of their own: only those can tell an answer. */
export const asksQuestions = ({ target, controls }: Pick<Questioned, 'target' | 'controls'>): boolean =>
  Boolean(target.agent ?? target.chatDomain) || controls.own.length > 0 || controls.judgesReplies;

export function questionsFor(
  { target, controls, secrets, taskSeconds = target.defaultSeconds }: Questioned,
  factory: TargetFactory,
): Questions | undefined {
  const setting = { controls, secrets, taskSeconds, access: target.access };
  if (target.agent) {
    const greeting = greetingQuestion({ ...setting, access: { scope: [MESSAGE.tag] } }, factory);
    return agentQuestions(target.agent, greeting, secrets);
  }
  return asksQuestions({ target, controls }) ? chatQuestions(setting, factory) : undefined;
}
