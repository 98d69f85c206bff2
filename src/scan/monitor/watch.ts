import type { Plan } from '../plan/plan.ts';
import type { Limits, LiveTarget } from '../targets/scan-target.ts';
import type { AskerOptions } from './asker.ts';
import { HealthCheck } from './health-check.ts';

/** A started target, and the health check that all that is sent to it shares. */
export interface Watch {
  readonly plan: Pick<Plan, 'secrets' | 'models'>;
  readonly live: LiveTarget;
  readonly health: HealthCheck;
  readonly mostRequests: number;
  readonly signal: AbortSignal;
}

export function startWatched(
  plan: Plan,
  {
    maxRequests = Infinity,
    ...options
  }: Pick<Limits, 'maxRequests'> & Pick<AskerOptions, 'signal' | 'onControl'>,
): Watch {
  const live = plan.target.start({ maxRequests });
  const health = new HealthCheck(
    { ...options, traffic: live.traffic, secrets: plan.secrets },
    plan.target.questions?.(plan, live.factory),
  );
  return { plan, live, health, mostRequests: maxRequests, signal: options.signal };
}
