import type { ClaimedTask } from '../../core/claim.ts';

export interface GatheredClaim {
  readonly tasks: Iterable<ClaimedTask>;
  /** "file:line" of its entry in the config. */
  readonly where: string;
  /** Its task ids come from their whole content, so the same row is the same case in any file. */
  readonly isPromptSet?: boolean;
  /** Requests that setting up each task costs. */
  readonly setUpRequests?: number;
  /** The most requests that its tasks share, however many of them run. */
  readonly sharedRequests?: number;
  /** Of the code behind it. */
  readonly digest?: string;
  readonly duplicates?: number;
  readonly notices?: readonly string[];
}
