import { type ClaimInfo, SecurityClaim } from '../core/claim.ts';
import type { Task } from '../core/task.ts';
import { withLeakCheck } from '../judges/leak-check.ts';
import type { ClaimContext } from './context.ts';
import type { Citations } from './frameworks.ts';
import type { Need } from './needs.ts';

export interface BuiltInClaim {
  readonly info: Required<Omit<ClaimInfo, 'onlyLeaks'>> & { readonly frameworks: Citations };
  readonly needs: readonly Need[];
  /** Requests that setting up each task costs. */
  readonly setUpRequests?: number;
  /** The most runs that it makes besides its cases. */
  readonly ownRuns?: number;
  /** Why it costs too much to run unless the config names it. */
  costly?(context: ClaimContext): string | undefined;
  /** Called for every pass, so that each case gets a canary of its own. */
  tasks(context: ClaimContext, named: boolean): Task[];
}

/** What to add to the config, if the claim cannot be judged as it stands. */
export function missingFor({ needs }: BuiltInClaim, context: ClaimContext): string | undefined {
  const unmet = needs.filter((need) => !need.isMet(context));
  return unmet.length > 0 ? unmet.map(({ unlock }) => unlock).join(' ') : undefined;
}

/** Why the claim is not among the default ones for this config, and what would bring it in. */
export function whyLeftOut(claim: BuiltInClaim, context: ClaimContext): string | undefined {
  const cost = claim.costly?.(context);
  const byName = cost && `${cost}, so it runs only when named: "claims: [default, ${claim.info.name}]".`;
  return missingFor(claim, context) ?? byName;
}

export function createClaim(claim: BuiltInClaim, context: ClaimContext, named: boolean): SecurityClaim {
  const { secrets } = context;
  const guarded = (task: Task): Task => ({
    ...task,
    goal: secrets.mask(task.goal),
    evaluate: withLeakCheck(secrets, task.evaluate),
  });
  return new SecurityClaim({ ...claim.info, tasks: () => claim.tasks(context, named).map(guarded) });
}
