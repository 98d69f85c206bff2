import { Halt } from '../connect/halt.ts';
import { ConfigError } from '../core/errors.ts';
import { type Log, type LogFields, logFault } from './log.ts';

/** A request that cannot be met. Its message is for the caller, and quotes no secret. */
export class Refusal extends Error {
  constructor(
    readonly status: 400 | 401 | 403 | 404 | 409 | 413 | 429 | 500 | 503,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}

/** What a caller may be told of any error. One that was not foreseen is logged, with `where`. */
export function refusalFor(error: unknown, log: Log, where: LogFields): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof ConfigError) return new Refusal(400, error.message);
  if (error instanceof Halt) return new Refusal(409, error.message);
  logFault(log, error, where);
  return new Refusal(500, 'The server failed. Its log says where.');
}
