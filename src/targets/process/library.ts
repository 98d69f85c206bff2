import type * as z from 'zod';
import { ConfigError } from '../../core/errors.ts';
import type { TargetFactory } from '../../core/target.ts';
import { credentialsIn } from '../../secrets/credentials.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { ProcessTargets } from './factory.ts';
import { complaintOf } from './protocol.ts';
import { processSettings } from './settings.ts';

export type ProcessOptions = Omit<z.input<typeof processSettings>, 'type'> & {
  /** Where the program runs. Left out, the current folder. */
  readonly directory?: string;
};

/** A program in any language as a target, for a `Controller` or for `checkTarget`. */
export function processTarget({ directory = '.', ...options }: ProcessOptions): TargetFactory {
  const { data, error } = processSettings.safeParse({ type: 'process', ...options });
  if (error) throw new ConfigError(complaintOf(error));
  return new ProcessTargets({ ...data, directory, masker: new Secrets(credentialsIn(data)) });
}
