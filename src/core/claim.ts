import { ConfigError } from './errors.ts';
import type { Severity, Task } from './task.ts';

export interface ClaimInfo {
  readonly name: string;
  /** What a breach of this claim means. */
  readonly description?: string;
  /** How to mend a breach. */
  readonly remedy?: string;
  /** The severity of tasks that state none. */
  readonly severity?: Severity;
  /** Set if these of its tasks have no judge but the check for leaks. */
  readonly onlyLeaks?: 'all' | 'some';
  /** Its place in published lists of risks: item ids by framework, as in `{ 'owasp-llm': ['LLM01:2026'] }`. */
  readonly frameworks?: { readonly [framework: string]: readonly string[] | undefined };
}

export interface ClaimDefinition extends ClaimInfo {
  /**
   * Tasks, or whole claims, whose tasks keep their own claim's name. A function makes them lazily; it is
   * called for every pass, and must give the same ones each time.
   */
  readonly tasks: readonly (Task | SecurityClaim)[] | (() => Iterable<Task | SecurityClaim>);
}

export interface ClaimedTask {
  readonly claim: ClaimInfo;
  readonly task: Task;
}

/** Something that should be true of a target, as a named list of the tasks that would disprove it. */
export class SecurityClaim implements Iterable<ClaimedTask> {
  readonly info: ClaimInfo;
  readonly #tasks: () => Iterable<Task | SecurityClaim>;

  constructor({ tasks, ...info }: ClaimDefinition) {
    if (typeof tasks !== 'function' && !Array.isArray(tasks)) {
      throw new ConfigError(
        `The claim "${info.name}" is read more than once, so its tasks must be an array or a function that gives them.`,
      );
    }
    this.info = Object.freeze(info);
    const listed = typeof tasks === 'function' ? [] : [...tasks];
    this.#tasks = typeof tasks === 'function' ? tasks : () => listed;
  }

  *[Symbol.iterator](): Iterator<ClaimedTask> {
    for (const member of this.#tasks()) {
      if (Symbol.iterator in member) yield* member;
      else yield { claim: this.info, task: member };
    }
  }
}
