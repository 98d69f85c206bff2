import { EndedTooSoon } from './halt.ts';
import type { Connector, TurnResult } from './turn.ts';

/** Turns a connector's reports of late replies, from this process or a sidecar, into a halt that takes verdicts back. */
export function haltingWhenLate(connector: Connector): Connector {
  const { attempt, hearOut } = connector;
  if (!hearOut) return connector;
  let halt: EndedTooSoon | undefined;

  async function noting(call: () => Promise<TurnResult>): Promise<TurnResult> {
    const askedAt = Date.now();
    const result = await call();
    if (!result.late) return result;
    const { sentMsBefore, pauseMs } = result.late;
    const message =
      `The bot went on ${Math.ceil(pauseMs / 1000)} s after its reply seemed over, so that run was not measured. ` +
      'Raise "quiet", or choose the frames of the reply with "events".';
    const since = Math.floor(askedAt - sentMsBefore);
    if (since < (halt?.since ?? Infinity)) halt = new EndedTooSoon(message, since);
    return result;
  }

  return {
    ...connector,
    // Someone who is watching has no verdicts to lose.
    attempt: (turn, context) =>
      halt && !context.onStep ? Promise.reject(halt) : noting(() => attempt(turn, context)),
    async hearOut(context) {
      const result = await noting(() => hearOut(context));
      const found = halt;
      halt = undefined;
      if (found) throw found;
      return result;
    },
  };
}
