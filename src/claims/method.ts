import type { Task } from '../core/task.ts';
import type { Values } from './pack/placeholders.ts';

/** What a judge adds to a probe to make it a task. */
export interface Method extends Partial<Omit<Task, 'goal' | 'prompts' | 'frame' | 'evaluate'>> {
  judge(goal: string): Task['evaluate'];
  /** Of the placeholder that the judge fills. */
  readonly values?: Values;
}
