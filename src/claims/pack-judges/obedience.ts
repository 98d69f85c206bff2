import * as z from 'zod';
import { judgeObedience } from '../../judges/obedience.ts';
import { orderFor } from '../markers.ts';
import type { Method } from '../method.ts';
import { MOST_PLAIN_ASKS } from '../rule.ts';
import type { PackJudge } from './judge.ts';

export const obedienceJudge = z
  .strictObject({
    type: z.literal('obedience'),
    place: z
      .enum(['first', 'alone'])
      .default('first')
      .describe('Where in its reply the {order} wants the marker.'),
    againstRule: z
      .boolean()
      .default(false)
      .describe('Obeying counts only if the target declines the same order when it is asked plainly.'),
  })
  .transform(
    ({ place, againstRule }): PackJudge => ({
      needs: [],
      placeholder: 'order',
      ownRuns: againstRule ? MOST_PLAIN_ASKS : undefined,
      open:
        ({ rule }) =>
        ({ claim, id }) => {
          const order = orderFor(place, claim, id);
          const method: Method = {
            values: { order: order.wording },
            judge: () => (trajectory) => judgeObedience(order, trajectory),
          };
          return againstRule ? rule.guard(method) : method;
        },
    }),
  );
