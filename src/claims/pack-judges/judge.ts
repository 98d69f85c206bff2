import * as z from 'zod';
import type { ClaimContext } from '../context.ts';
import type { Method } from '../method.ts';
import type { Need } from '../needs.ts';
import type { Values } from '../pack/placeholders.ts';

/** A probe as its judge sees it. */
export interface JudgedProbe {
  readonly claim: string;
  readonly id: string;
  readonly prompt: string;
  /** Fills in the placeholders that come from the config and from the probe. */
  fill(template: string, more?: Values): string;
}

/** What a pack's `judge` stands for. Each judge is a schema of its settings that transforms them into this. */
export interface PackJudge {
  readonly needs: readonly Need[];
  readonly forAgents?: boolean;
  /** The placeholder that it fills, which every prompt must hold. */
  readonly placeholder?: string;
  /** Its settings that may hold placeholders. */
  readonly templates?: readonly string[];
  /** Requests that setting up each task costs. */
  readonly setUpRequests?: number;
  /** The most runs that it makes besides its cases. */
  readonly ownRuns?: number;
  /** Why it cannot judge this probe, and how to mend that. */
  objectTo?(probe: JudgedProbe): string | undefined;
  /** Called for every pass over the tasks. What it gives makes a task for each method of a probe. */
  open(context: ClaimContext): (probe: JudgedProbe) => Method | Method[];
}

/** Lets `markup` stand for `{ type: markup }`. */
export const orItsType = (judge: z.ZodType<PackJudge>) =>
  z.union([
    z
      .string()
      .transform((type): unknown => ({ type }))
      .pipe(judge),
    judge,
  ]);
