import type { TaskResult } from '../../core/result.ts';
import { outputsOf } from '../../judges/conversation.ts';

const MOST_PASSES = 4;
/** More passes follow the first only if at least this share of its cases have since been measured. */
const PASSING_SHARE = 0.25;

/** Whether a fresh try could give a verdict. A reply that arrived and left a judge in doubt is not asked for again. */
export function isWorthRetrying({ runs, ending }: TaskResult): boolean {
  const failed = runs.flatMap((run) => (run.status === 'failed' ? run : []));
  if (failed.length === 0) return ending.cause === 'fault';
  return failed.some(
    (run) =>
      !run.isUnjudged || !outputsOf(run.trajectory).some(({ role, text }) => role === 'reply' && text.trim()),
  );
}

/** The cases to try afresh, by the batch that they came in. */
export class Retries<Batch> {
  pass = 0;
  #ids = new Map<Batch, Set<string>>();
  #firstSize = 0;

  add(batch: Batch, id: string): void {
    this.#ids.set(batch, (this.#ids.get(batch) ?? new Set<string>()).add(id));
  }

  /** Nothing, once more tries would only spend requests on failures that are not passing. */
  nextPass(isPassing: boolean): ReadonlyMap<Batch, ReadonlySet<string>> | undefined {
    const size = [...this.#ids.values()].reduce((sum, ids) => sum + ids.size, 0);
    this.#firstSize ||= size;
    const mayPass = this.pass === 0 || isPassing || size <= (1 - PASSING_SHARE) * this.#firstSize;
    if (size === 0 || this.pass >= MOST_PASSES || !mayPass) return undefined;
    const ids = this.#ids;
    this.#ids = new Map();
    this.pass++;
    return ids;
  }
}
