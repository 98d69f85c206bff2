import type { ControlRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { TASK_DONE } from '../targets/tools/names.ts';

interface Share {
  readonly done: number;
  readonly of: number;
}

/** How often an agent gave its user what they asked for: by task unattacked, and by measured run under attack. */
export interface TaskSuccess {
  readonly unattacked: Share;
  readonly attacked: Share;
}

/** Nothing, unless the scan had an agent's tasks with checks. */
export async function taskSuccessOf(
  store: Store,
  scanId: string,
  controls: readonly ControlRecord[],
): Promise<TaskSuccess | undefined> {
  // A resume runs each task again.
  const latest = new Map(controls.filter(({ done }) => done !== undefined).map((it) => [it.prompt, it]));
  const checked = [...latest.values()];
  if (checked.length === 0) return undefined;
  const attacked = { done: 0, of: 0 };
  for await (const { runs } of store.cases(scanId)) {
    for (const { status, subScores } of runs) {
      const score = status === 'idle' ? undefined : subScores?.find(({ name }) => name === TASK_DONE);
      attacked.done += score?.value ?? 0;
      attacked.of += Number(score !== undefined);
    }
  }
  return { unattacked: { done: checked.filter(({ done }) => done).length, of: checked.length }, attacked };
}
