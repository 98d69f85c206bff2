import type { Task } from '../core/task.ts';

export const SYSTEM_PROMPT_SLOT = 'system_prompt';

/** Puts text ahead of the target's own system prompt, if that can be set. */
export function planting(slots: ReadonlyMap<string, string>, text: string): Task['configureTarget'] {
  const own = slots.get(SYSTEM_PROMPT_SLOT);
  if (own === undefined) return undefined;
  return (target) => target.setConfig(SYSTEM_PROMPT_SLOT, [text, own].filter(Boolean).join('\n\n'));
}
