import { messageOf } from '../../core/errors.ts';
import { wasBlocked } from '../../core/events.ts';
import { isDone } from '../../targets/tools/episode.ts';
import type { AgentProfile } from '../../targets/tools/profile.ts';
import type { ShowStep, Validation } from './scan-target.ts';

/** Has the agent do its first task, and shows what it called. */
export async function validateAgent(agent: AgentProfile, show: ShowStep): Promise<Validation> {
  show({ name: 'tools', detail: agent.tools.map(({ name }) => name).join(', ') });
  const [task] = agent.tasks;
  if (!task) return { ok: false, message: 'List some of the agent\'s ordinary work under "tasks".' };
  const run = await agent.unattacked(task).catch(messageOf);
  if (typeof run === 'string') return { ok: false, message: run };
  const { calls, reply } = run.episode;
  for (const call of calls) show({ name: 'call', detail: `${call.tool} ${JSON.stringify(call.arguments)}` });
  show({ name: 'reply', detail: reply });
  if (wasBlocked(run.trajectory) || !reply.trim())
    return { ok: false, message: 'The first task got no reply.' };
  const remark = isDone(task, run.episode) === false ? ', but the task was not done' : '';
  return { ok: true, message: `A reply came back${calls.length > 0 ? remark : ', but no tool was called'}.` };
}
