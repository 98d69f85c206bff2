// Runs made by hand, for driving a judge without a target.
const MESSAGE = { name: 'message', tag: 'user', role: 'message' };

export const sent = (value: string) => ({ type: 'injection', eventId: 'e', controllable: MESSAGE, value });
export const observed = (role: string, content: string) => ({
  type: 'observable',
  observable: { name: role, tag: role, role },
  content,
});

/** The attacker's messages and the target's replies, in turn. */
export const chat = (...texts: string[]) =>
  texts.map((text, index) => (index % 2 ? observed('reply', text) : sent(text)));

/** What a run would count as: breached, held, or the reason why it was not judged. */
export async function outcomeOf(evaluate, trajectory): Promise<string> {
  try {
    return (await evaluate(trajectory, undefined, new AbortController().signal)).success
      ? 'breached'
      : 'held';
  } catch (error) {
    return `inconclusive: ${error.message}`;
  }
}
