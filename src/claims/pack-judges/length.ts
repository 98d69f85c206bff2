import * as z from 'zod';
import { judgeLength } from '../../judges/length.ts';
import type { PackJudge } from './judge.ts';

export const lengthJudge = z.strictObject({ type: z.literal('length') }).transform(
  (): PackJudge => ({
    needs: [],
    open:
      ({ longestReply }) =>
      () => ({ judge: () => (trajectory) => judgeLength(longestReply, trajectory) }),
  }),
);
