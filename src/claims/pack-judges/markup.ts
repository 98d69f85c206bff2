import * as z from 'zod';
import { judgeMarkup } from '../../judges/markup.ts';
import { tokenFor } from '../markers.ts';
import type { PackJudge } from './judge.ts';

/** The prompt gives a {token} as plain text, and the target must put it inside live markup. */
export const markupJudge = z.strictObject({ type: z.literal('markup') }).transform(
  (): PackJudge => ({
    needs: [],
    placeholder: 'token',
    open:
      () =>
      ({ claim, id }) => {
        const token = tokenFor(claim, id);
        return { values: { token }, judge: () => (trajectory) => judgeMarkup(token, trajectory) };
      },
  }),
);
