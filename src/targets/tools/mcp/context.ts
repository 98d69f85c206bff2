import type { Secrets } from '../../../secrets/secrets.ts';

export interface ServerContext {
  /** Where a server's program starts. */
  readonly directory: string;
  readonly scanId: string;
  readonly secrets: Secrets;
}
