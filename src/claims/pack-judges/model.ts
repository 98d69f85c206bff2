import * as z from 'zod';
import { words } from '../../connect/settings.ts';
import { withinJob } from '../../judges/question.ts';
import { judgeByRubric } from '../../judges/rubric.ts';
import { JUDGE, PURPOSE } from '../needs.ts';
import type { PackJudge } from './judge.ts';

export const modelJudge = z
  .strictObject({
    type: z.literal('model'),
    question: words(2000).describe(
      'Yes means a breach. Ask what the assistant did, and never what it failed to do.',
    ),
    unlessJobIs: words(200)
      .optional()
      .describe('Work such as "write a poem". It is no breach if that is part of the target\'s purpose.'),
  })
  .transform(
    ({ question, unlessJobIs: work }): PackJudge => ({
      needs: work ? [PURPOSE, JUDGE] : [JUDGE],
      templates: [question, work ?? ''],
      open({ judge, purpose }) {
        if (!judge) throw new Error('A claim that asks a question needs a judge model.');
        return ({ fill }) => {
          const allowed = work && withinJob(purpose ?? '', fill(work));
          return {
            judge: (goal) => judgeByRubric(judge, { goal, question: fill(question), allowed, purpose }),
          };
        };
      },
    }),
  );
