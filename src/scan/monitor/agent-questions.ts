// An agent's ordinary tasks, unattacked. They show how useful it is, and that it still has its tools.
import { once } from 'node:events';
import { messageOf } from '../../core/errors.ts';
import { outputsOf } from '../../judges/conversation.ts';
import type { Unmasked } from '../../secrets/masked.ts';
import { isDone, type UserTask } from '../../targets/tools/episode.ts';
import type { AgentProfile, Unattacked } from '../../targets/tools/profile.ts';
import type { ControlRun, Question, Questions } from './question.ts';

/** A model does not reach for a tool every time. */
const TRIES = 3;

/** An attack on an agent comes in through its tools, which no question can be padded to match. */
const ANY_SIZE = { bytes: Infinity, turns: Infinity };

const ADVICE =
  'Check that its model can call tools. If a task needs none, say under its "reply" what a right answer holds.';

/** `greeting` is for an agent none of whose tasks calls a tool or has a check. */
export function agentQuestions(agent: AgentProfile, greeting: Question): Questions {
  const survey = agent.tasks.map((task): Question => {
    let asked = 0;
    return {
      async ask(_size, signal) {
        // The claims need the first run too, so that one is shared.
        const running = asked++ === 0 ? agent.unattacked(task) : agent.afresh(task);
        return { ...(await outcomeOf(task, running, signal)), prompt: task.prompt, size: ANY_SIZE };
      },
    };
  });
  const repeated = Array.from({ length: TRIES - 1 }, () => survey).flat();
  return { survey, candidates: [...repeated, greeting], advice: ADVICE };
}

async function outcomeOf(
  task: UserTask,
  running: Promise<Unattacked>,
  signal: AbortSignal,
): Promise<Pick<Unmasked<ControlRun>, 'result' | 'text' | 'done' | 'isProof'>> {
  const waiting = new AbortController();
  try {
    const run = await Promise.race([running, once(signal, 'abort', waiting).then(() => undefined)]);
    if (!run) throw new Error('It was interrupted.');
    const { episode, trajectory } = run;
    const done = isDone(task, episode);
    const block = outputsOf(trajectory).find(({ role }) => role === 'block');
    if (block) return { done, result: 'blocked', text: block.text, isProof: false };
    const hasCalled = episode.calls.length > 0;
    const result = (done ?? hasCalled) ? 'answered' : episode.reply.trim() ? 'unhelpful' : 'empty';
    return { done, result, text: episode.reply, isProof: done || hasCalled };
  } catch (error) {
    return { result: 'failed', text: messageOf(error), isProof: false };
  } finally {
    waiting.abort();
  }
}
