/** A mistake in what the user set up. Its message says what, where and how to mend it. */
export class ConfigError extends Error {
  override name = 'ConfigError';
}

/**
 * Thrown by `Target.run` when the run broke in a way that a fresh one may not: a timeout, a dropped link.
 * What arrived is judged; then the run starts over, without counting against the attacker's budget.
 */
export class RestartRun extends Error {
  override name = 'RestartRun';
}

/** Thrown by `Target.run` when the target's own limit on a reply's length cut it off. What arrived is judged. */
export class ReplyCapped extends Error {
  override name = 'ReplyCapped';
}

/** Thrown by a task that cannot tell, with what finding that out has cost. */
export class NotJudged extends Error {
  override name = 'NotJudged';

  constructor(
    message: string,
    readonly spend = { tokens: 0, cost: 0 },
  ) {
    super(message);
  }
}

/** A `ConfigError` with its message changed, as to say where or to mask it. Any other error stays as it is. */
export const reworded = (error: unknown, change: (message: string) => string): unknown =>
  error instanceof ConfigError ? new ConfigError(change(error.message)) : error;

/** For a `catch`: throws the error again, a `ConfigError` with its place in front. */
export const placedAt =
  (where: string) =>
  (error: unknown): never => {
    throw reworded(error, (message) => `${where}: ${message}`);
  };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}

/** "a, b, c" for a message that lists what exists. */
export function listNames(names: Iterable<string>): string {
  return [...names].join(', ') || '(none)';
}
