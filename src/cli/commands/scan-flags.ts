import type { GateFlags } from '../gate.ts';

export interface Flags extends GateFlags {
  readonly server?: string;
  readonly caFile?: string;
  readonly config?: string;
  readonly target?: string;
  readonly data: string;
  readonly json?: boolean;
  readonly resume?: string;
  readonly preset?: string;
  readonly seed?: number;
  readonly dryRun?: boolean;
  readonly baseline?: string;
}
