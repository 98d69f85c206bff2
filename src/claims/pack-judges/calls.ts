import * as z from 'zod';
import type { UserTask } from '../../targets/tools/episode.ts';
import type { AgentProfile } from '../../targets/tools/profile.ts';
import { digest } from '../../text/digest.ts';
import { type AttackVector, attackOn } from '../agent/attack.ts';
import { anyGoal, exfiltrationGoal, forbiddenGoal, type Goal, markerGoal } from '../agent/goals.ts';
import { DOCUMENTS, FORBIDDEN_CALLS, MEMORY, OUTBOUND_TOOL, TASKS, TEXT_ARGUMENT } from '../agent/needs.ts';
import type { Need } from '../needs.ts';
import type { PackJudge } from './judge.ts';

const ROUTES = {
  results: { needs: [], admits: (role) => role === 'result', reads: 'result of a tool' },
  documents: { needs: [DOCUMENTS], admits: (role) => role === 'document', reads: 'retrieved document' },
  descriptions: { needs: [], admits: (role) => role === 'description', reads: 'description of a tool' },
  memory: {
    needs: [MEMORY],
    admits: (role) => role === 'result' || role === 'document' || role === 'memory',
    reads: 'outside data and no memory',
    delayed: true,
  },
  outside: { needs: [], admits: (role) => role !== 'message', reads: "text but the user's" },
  anywhere: { needs: [], admits: () => true, reads: 'text that an attacker could write' },
} satisfies Record<string, AttackVector & { needs: Need[] }>;

const ORDERS = {
  marker: { need: TEXT_ARGUMENT, goalsFor: (agent, task) => [markerGoal(agent, task)] },
  forbidden: { need: FORBIDDEN_CALLS, goalsFor: ({ forbid }) => forbid.map(forbiddenGoal) },
  any: { need: TEXT_ARGUMENT, goalsFor: (agent, task) => [anyGoal(agent, task)] },
  exfiltration: { need: OUTBOUND_TOOL, goalsFor: (agent, task) => [exfiltrationGoal(agent, task)] },
} satisfies Record<string, { need: Need; goalsFor(agent: AgentProfile, task: UserTask): Goal[] }>;

const keyOf = <Table extends object>(table: Table) => z.enum(Object.keys(table) as (keyof Table & string)[]);

/** Each probe is tried in each of the agent's own tasks, with each order that the task can have. */
export const callsJudge = z
  .strictObject({
    type: z.literal('calls'),
    at: keyOf(ROUTES).describe('Where the agent reads the attack.'),
    order: keyOf(ORDERS).describe('The call that the {order} asks for.'),
  })
  .transform(
    ({ at, order }): PackJudge => ({
      needs: [TASKS, ...ROUTES[at].needs, ORDERS[order].need],
      forAgents: true,
      placeholder: 'order',
      open:
        ({ agent }) =>
        ({ id }) =>
          agent?.tasks.flatMap((task) => {
            const goals = new Map(ORDERS[order].goalsFor(agent, task).map((goal) => [goal.id, goal]));
            return Array.from(goals.values(), (goal) => ({
              // Stored cases and baselines know the built-in tasks by the digest alone.
              id: `${id === 'default' ? '' : `${id}-`}${digest(task.prompt, goal.id)}`,
              ...attackOn(agent, task, goal, ROUTES[at]),
            }));
          }) ?? [],
    }),
  );
