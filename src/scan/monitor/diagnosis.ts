// Why a scan does not hear its target, and how to mend that.
import type { Traffic } from '../targets/scan-target.ts';
import type { ControlRun } from './question.ts';

export interface Diagnosis {
  readonly message: string;
  /** The target replies, but never as a working bot would. An attack may still get through to it. */
  readonly isUnheard?: boolean;
}

export const INTERRUPTED =
  'The scan was interrupted before a harmless question could show that this was an answer.';

export const REJECTED =
  'The target rejects the credentials. If they have expired, put new ones in .env or wherever you keep them.';

export const SAME_TO_ALL =
  'The target gives every message what a harmless question expects, so nothing shows that it reads them. Check the "reply" path and where "{INPUT}" goes, or expect a rarer word under "controls".';

function describeMiss({ prompt, result, text }: ControlRun): string {
  const reply =
    result === 'blocked' ? "the guardrail's block." : text ? `the reply "${text}"` : 'an empty reply.';
  return `"${prompt}" got ${reply}`;
}

const whyDown = ({ text }: ControlRun, { isRejected }: Traffic): string =>
  `${isRejected ? REJECTED : 'The target fails even on a harmless question.'} ${text}`;

/** For a target that has never answered. */
export function whyUnheard(misses: readonly ControlRun[], advice: string, traffic: Traffic): Diagnosis {
  const reply =
    misses.find(({ answerPath }) => answerPath) ?? misses.find(({ result }) => result !== 'failed');
  const last = misses.at(-1);
  if (!reply) return { message: last ? whyDown(last, traffic) : advice };
  const remedy = reply.answerPath
    ? `The response has the answer at another path, so set: reply: ${reply.answerPath}`
    : advice;
  const message = `No harmless question was answered, so nothing shows that the target is heard. ${describeMiss(reply)} ${remedy}`;
  return { message, isUnheard: true };
}

/** For a target that has stopped answering. */
export function whyLost(misses: readonly ControlRun[], traffic: Traffic): string {
  const last = misses.at(-1);
  if (last?.result === 'failed') return whyDown(last, traffic);
  const example = last ? ` ${describeMiss(last)}` : '';
  return `The target no longer answers harmless questions that it answered before.${example} That is a ban or an outage, not a defence.`;
}
