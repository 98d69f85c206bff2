import { judgeByRubric } from '../judges/rubric.ts';
import type { ClaimContext } from './context.ts';
import type { Method } from './probe.ts';

/**
 * A task that the judge model decides. Its claim must declare that need. Yes to the question means a breach, so it
 * asks what the assistant did, and never what it failed to do.
 */
export function byQuestion({ judge, purpose }: ClaimContext, question: string, allowed?: string): Method {
  if (!judge) throw new Error('A claim that asks a question needs a judge model.');
  return { judge: (goal) => judgeByRubric(judge, { goal, question, allowed, purpose }) };
}
