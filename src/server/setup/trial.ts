import * as z from 'zod';
import type { Step } from '../../connect/turn.ts';
import { ConfigError } from '../../core/errors.ts';
import type { ScanConfig } from '../../scan/config/schema.ts';
import type { Validation } from '../../scan/targets/scan-target.ts';
import { validateConnection, validateTarget } from '../../scan/validate.ts';
import { Admission, type Order } from '../jobs/admission.ts';
import { configOf } from '../jobs/job.ts';
import type { Call } from '../route.ts';
import type { Services } from '../services.ts';

export const trial = z.object({
  ok: z.boolean().describe('Whether a reply came back.'),
  message: z.string(),
  reply: z.string().optional(),
  printed: z.string().describe('What the script printed.'),
  traceback: z.string().optional().describe('The lines that an error passed through, the innermost first.'),
  line: z.int().optional().describe("The script's line at which it failed."),
  steps: z.array(z.object({ name: z.string(), detail: z.string(), ms: z.number().optional() })),
});
export type TrialReport = z.output<typeof trial>;

export type Asker = Pick<Call<unknown, unknown>, 'caller' | 'signal'>;

/** The config of an order that its caller may have, and that can be sent now. */
export async function admitNow(order: Order, { caller, signal }: Asker, services: Services) {
  const admission = new Admission(services, caller);
  const config = configOf(await admission.admit(order), services, signal);
  admission.requireOnline();
  return config;
}

/** Sends a harmless prompt through the channel, as `quintain validate` does. Nothing is saved. */
export async function tryOut(order: Order, asker: Asker, services: Services): Promise<TrialReport> {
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

/** The outcome and the steps must be masked already. */
export function reportOf(outcome: Validation, steps: Step[], config: ScanConfig): TrialReport {
  const detailsOf = (wanted: string) =>
    steps.filter(({ name }) => name === wanted).map(({ detail }) => detail);
  const message = outcome.message.replace(`targets.${config.targetName}: `, '');
  const [adapter] = Object.values(config.adapters ?? {});
  const line = adapter && /^\d{1,7}/.exec(message.split(`${adapter.script}:`)[1] ?? '');
  return {
    ok: outcome.ok,
    message,
    reply: detailsOf('reply')[0],
    printed: detailsOf('printed').join(''),
    traceback: detailsOf('traceback')[0],
    line: line ? Number(line[0]) : undefined,
    steps,
  };
}
