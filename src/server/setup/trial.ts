import type { Step } from '../../connect/turn.ts';
import { ConfigError } from '../../core/errors.ts';
import { validateConnection, validateTarget } from '../../scan/validate.ts';
import { Admission, type ScanRequest } from '../jobs/admission.ts';
import { configOf } from '../jobs/job.ts';
import type { ApiRequest } from '../route.ts';
import type { Services } from '../services.ts';
import { reportOf, type TrialReport } from './trial-report.ts';

export type Requester = Pick<ApiRequest<unknown, unknown>, 'caller' | 'signal'>;

/** The config of an order that its caller may have, and that can be sent now. */
export async function admitNow(order: ScanRequest, { caller, signal }: Requester, services: Services) {
  const admission = new Admission(services, caller);
  const config = configOf(await admission.admit(order), services, signal);
  admission.requireOnline();
  return config;
}

/** Sends a harmless prompt through the channel, as `quintain validate` does. Nothing is saved. */
export async function tryOut(order: ScanRequest, asker: Requester, services: Services): Promise<TrialReport> {
  const config = await admitNow(order, asker, services);
  const steps: Step[] = [];
  const validate = order.draft ? validateConnection : validateTarget;
  const outcome = await validate(config, (step) => steps.push(step), asker.signal).catch((error) => {
    // Such as a script that does not compile, or a host that the sidecar does not allow.
    if (error instanceof ConfigError) return { ok: false, message: error.message };
    throw error;
  });
  return reportOf(outcome, steps, config);
}
