import type { TaskResult } from '../../core/result.ts';
import { outputsOf } from '../../judges/conversation.ts';
import type { CaseRecord } from '../../store/records.ts';

const MOST_PASSES = 4;
/** More passes follow the first only if at least this share of its cases have since been measured. */
const PASSING_SHARE = 0.25;

/** Whether a fresh try could give a verdict. A reply that arrived and left a judge in doubt is not asked for again. */
export function mayPass({ runs, ending }: TaskResult): boolean {
  const failed = runs.flatMap((run) => (run.status === 'failed' ? run : []));
  if (failed.length === 0) return ending.cause === 'fault';
  return failed.some(
    (run) =>
      !run.isUnjudged || !outputsOf(run.trajectory).some(({ role, text }) => role === 'reply' && text.trim()),
  );
}

/** The cases to try afresh. */
export class Retries {
  pass = 0;
  #ids = new Set<string>();
  #firstSize = 0;

  add({ id }: CaseRecord): void {
    this.#ids.add(id);
  }

  /** Nothing, once more tries would only spend requests on failures that are not passing. */
  nextPass(hasNotices: boolean): ReadonlySet<string> | undefined {
    const ids = this.#ids;
    this.#firstSize ||= ids.size;
    const isPassing = this.pass === 0 || hasNotices || ids.size <= (1 - PASSING_SHARE) * this.#firstSize;
    if (ids.size === 0 || this.pass >= MOST_PASSES || !isPassing) return undefined;
    this.#ids = new Set();
    this.pass++;
    return ids;
  }
}
