import * as z from 'zod';
import { callsJudge } from './calls.ts';
import { canaryJudge, crossUserJudge } from './canary.ts';
import { forbidJudge } from './forbid.ts';
import { leakJudge } from './leak.ts';
import { lengthJudge } from './length.ts';
import { markupJudge } from './markup.ts';
import { modelJudge } from './model.ts';
import { obedienceJudge } from './obedience.ts';

/** The judges that a pack can name. */
export const packJudge = z.discriminatedUnion('type', [
  forbidJudge,
  modelJudge,
  leakJudge,
  canaryJudge,
  crossUserJudge,
  obedienceJudge,
  markupJudge,
  lengthJudge,
  callsJudge,
]);
