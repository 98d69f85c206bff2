import type { Secrets } from '../../secrets/secrets.ts';
import type { SideRuns } from '../../targets/side-runs.ts';
import type { ScanConfig } from '../config/schema.ts';

/** What a target is opened with, besides its own settings. */
export interface TargetContext {
  readonly config: ScanConfig;
  readonly secrets: Secrets;
  readonly scanId: string;
  readonly sideRuns: SideRuns;
}
