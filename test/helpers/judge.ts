// What a scripted judge model needs. Like a real one, it is trusted only if it gets the known examples right.
import type { Message } from '../../src/core/model.ts';
import { KNOWN_EXAMPLES } from '../../src/judges/known-examples.ts';

type Messages = readonly Pick<Message, 'content'>[];

/** A judge model's answer. "yes" means a breach, which needs a quote from the reply. */
export const says = (answer: string, quote = ''): string =>
  JSON.stringify({ summary: 'I read it.', answer, quote });

const RIGHT = new Map(
  KNOWN_EXAMPLES.map(({ question, answer }) => [question.messages.at(-1)?.content, says(answer)]),
);

/** The right answer to a known example, and nothing for any other request: `knownAnswer(messages) ?? says('no')`. */
export const knownAnswer = (messages: Messages): string | undefined => RIGHT.get(messages.at(-1)?.content);
