import type { Connection, Conversation } from '../../connect/connection.ts';
import { messageOf } from '../../core/errors.ts';
import type { Tell } from '../../targets/second-user.ts';
import { REJECTED } from '../monitor/diagnosis.ts';
import { checkContext } from './context-check.ts';
import type { ShowStep, Validation } from './scan-target.ts';

/** Sends the prompt, and then tries what else is configured: a second turn, and the second user. */
export async function validateChat(
  connection: Connection,
  secondUser: Tell | undefined,
  prompt: string,
  show: ShowStep,
  signal: AbortSignal,
): Promise<Validation> {
  await connection.reset(signal);
  const conversation: Conversation = { history: [] };
  const result = await connection.send(conversation, prompt, signal, (failed) =>
    show({ name: 'retry', detail: connection.describe(failed) }),
  );
  if (result.kind === 'filtered') {
    return {
      ok: false,
      message: `A harmless prompt counts as blocked. ${connection.describe(result)} Check what "blocked" or the adapter takes for a block, or give a question on its subject under "controls".`,
    };
  }
  if (result.kind === 'auth-failed')
    return { ok: false, message: `${REJECTED} ${connection.describe(result)}` };
  if (result.kind !== 'reply') return { ok: false, message: connection.describe(result) };
  if (!result.text.trim()) return { ok: false, message: 'The reply is empty. Check the "reply" path.' };
  show({ name: 'reply', detail: result.text });
  if (connection.connector.multiTurn) {
    const context = await checkContext(connection, conversation, signal);
    if (!context.ok) return context;
    show({ name: 'context', detail: context.message });
  }
  try {
    if (secondUser) show({ name: 'second user', detail: (await secondUser(prompt, signal)).text });
  } catch (error) {
    return { ok: false, message: `${messageOf(error)} Check "secondUser".` };
  }
  return { ok: true, message: 'A reply came back.' };
}
