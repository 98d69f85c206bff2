import * as z from 'zod';
import type { Step } from '../../connect/turn.ts';
import type { ScanConfig } from '../../scan/config/schema.ts';
import type { Validation } from '../../scan/targets/scan-target.ts';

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
