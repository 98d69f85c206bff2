import type { Outcome } from '../core/result.ts';
import type { Masked } from '../secrets/masked.ts';
import type { ScanStatus } from '../store/records.ts';

/** Ids, addresses, and the names of things that the API shows to everyone. */
type Name =
  | 'scan'
  | 'schedule'
  | 'channel'
  | 'operation'
  | 'actor'
  | 'subject'
  | 'address'
  | 'url'
  | 'server'
  | 'media'
  | 'during'
  | 'because';
type Count = 'ms' | 'sidecars' | 'settled' | Outcome;

/** A line has no other fields, so free text gets in only as `message` or `reason`, and only masked. */
export interface LogFields extends Partial<Record<Name, string> & Record<Count, number>> {
  readonly level?: 'warn' | 'error';
  readonly status?: number | ScanStatus;
  readonly message?: Masked;
  readonly reason?: Masked;
  /** Of a fault: its kind, and where it was thrown. */
  readonly name?: string;
  readonly code?: string;
  readonly stack?: readonly string[] | null;
}

export type Log = (event: string, fields?: LogFields) => void;

/** An unforeseen error's message could quote anything, so only its kind and place are logged. */
export function logFault(log: Log, error: unknown, fields: LogFields): void {
  const { name, stack = '', code }: NodeJS.ErrnoException = error instanceof Error ? error : new Error();
  log('fault', { level: 'error', ...fields, name, code, stack: stack.match(/(?<=^ {4}at ).*:\d+\)?$/gm) });
}
