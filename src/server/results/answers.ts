// Parts that several of the API's answers share.
import * as z from 'zod';
import { onlyLeaks, outcome } from '../../store/record-schemas.ts';

export const verdict = outcome.exclude(['skipped']);
export const counts = z.record(outcome, z.int());

/** An answer that is sent whole, and of which OpenAPI describes a part. */
export const partOf = <Whole>(part: z.ZodObject) => part.loose() as z.ZodType as z.ZodType<Whole>;

/** What a verdict covers. */
export const extent = {
  claimsTested: z.object({ tested: z.int(), of: z.int() }),
  onlyLeaks: onlyLeaks
    .optional()
    .describe('Set if these of its attacks were checked for leaks and nothing else.'),
  failedRuns: z.int(),
};
