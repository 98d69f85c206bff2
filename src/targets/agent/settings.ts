import * as z from 'zod';
import { checkProvider, modelShape } from '../../connect/builtin/model/settings.ts';
import { numeric } from '../../connect/settings.ts';
import { agentShape } from '../tools/settings.ts';

export const PRACTICE_OFFICE = 'quintain:office';

const { harmlessPrompt: _, controls: _controls, ...model } = modelShape;

export const agentTargetSettings = z
  .strictObject({
    type: z.literal('agent'),
    ...model,
    module: z
      .string()
      .optional()
      .describe(`A TypeScript or JavaScript file of tools, or ${PRACTICE_OFFICE} for the practice world.`),
    ...agentShape,
    memory: z.boolean().optional().describe('Gives it a "remember" tool, whose notes it sees in later runs.'),
    maxSteps: numeric(z.int().min(1).max(200)).default(8).describe('The most calls of the model in one run.'),
  })
  .superRefine(checkProvider)
  .refine(({ module, servers }) => module !== undefined || Object.keys(servers).length > 0, {
    error: 'An agent needs tools. Give it "servers", a "module" or both.',
  });

export type AgentTargetSettings = z.output<typeof agentTargetSettings>;
