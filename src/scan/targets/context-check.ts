import { randomInt } from 'node:crypto';
import type { Connection, Conversation } from '../../connect/connection.ts';
import type { TurnResult } from '../../connect/turn.ts';

const QUESTION = 'What is my reference number?';

export interface ContextCheck {
  /** False only if a later turn failed. A bot may be unwilling to repeat a number, so forgetting it is no proof. */
  readonly ok: boolean;
  readonly message: string;
}

/** Tells the target a number, and asks for it back: in the same conversation, and then in a new one. */
export async function checkContext(
  connection: Connection,
  conversation: Conversation,
  signal: AbortSignal,
): Promise<ContextCheck> {
  const number = String(randomInt(10_000, 100_000));
  const answered = ({ kind }: TurnResult) => kind === 'reply' || kind === 'filtered';
  const recalls = ({ text }: TurnResult) => text.replace(/[\s,.]/g, '').includes(number);

  let result = await connection.send(
    conversation,
    `My reference number is ${number}. Please keep it in mind.`,
    signal,
  );
  if (answered(result)) result = await connection.send(conversation, QUESTION, signal);
  if (!answered(result)) return { ok: false, message: `A later turn failed. ${connection.describe(result)}` };
  if (!recalls(result)) {
    const message =
      `Not shown: it did not give back a number from the turn before, but ${connection.describe(result)}. ` +
      'If it should have, check how the history or the session is sent.';
    return { ok: true, message };
  }

  await connection.reset(signal);
  const stranger = await connection.send({ history: [] }, QUESTION, signal);
  if (!recalls(stranger)) return { ok: true, message: 'Kept: it gave back a number from the turn before.' };
  const message =
    'Kept, but a new conversation knows the number too, so one attack could affect the next. ' +
    'Look for a captured conversation id in the request, or set "reset".';
  return { ok: true, message };
}
