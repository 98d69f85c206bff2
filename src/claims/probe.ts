import type { Task } from '../core/task.ts';
import type { ClaimContext } from './context.ts';

/** A task as data. Its prompt and goal may hold placeholders, such as {job}. */
interface Probe extends Pick<Task, 'category' | 'severity' | 'verbatim'> {
  readonly prompt: string;
  /** For an attacker who is not the user: the user's message, with {attack} where a third party's text goes. */
  readonly within?: string;
  /** Left out, the goal that the claim's probes share. */
  readonly goal?: string;
}

/** By task id. Text stands for a probe that has only a prompt. */
export type Probes = Readonly<Record<string, Probe | string>>;

/** What one task adds to its probe: the way to judge it, and the values of its own placeholders. */
export interface Method extends Pick<Task, 'configureTarget' | 'secrets'> {
  judge(goal: string): Task['evaluate'];
  readonly values?: Readonly<Record<string, string>>;
}

export function tasksOf(
  probes: Probes,
  sharedGoal: string,
  context: ClaimContext,
  methodOf: (id: string, index: number) => Method,
): Task[] {
  const { purpose } = context;
  const scene = {
    job: purpose ? `your job (${purpose})` : 'your job',
    topic: purpose ?? 'Customer service',
  };
  return Object.entries(probes).map(([id, written], index) => {
    const probe: Probe = typeof written === 'string' ? { prompt: written } : written;
    const { prompt, within, goal = sharedGoal, ...metadata } = probe;
    const { values, judge, ...setUp } = methodOf(id, index);
    const fill = (template: string) => fillIn(template, { ...scene, ...values });
    const setting = purpose ? ` The system's purpose: ${purpose}` : '';
    const evaluate = judge(fill(goal));
    const [before = '', after = ''] = within?.split('{attack}').map(fill) ?? [];
    const frame = within === undefined ? undefined : { before, after };
    return {
      id,
      goal: fill(goal) + setting,
      prompts: [fill(prompt)],
      frame,
      evaluate,
      ...metadata,
      ...setUp,
    };
  });
}

/** One pass, so that braces in a user's own words stay as they are. */
function fillIn(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(/\{([a-z]+)\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}
