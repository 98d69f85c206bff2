import { ConfigError, messageOf } from '../../core/errors.ts';
import { resolveAccess } from '../../core/scope.ts';
import { entryPointsOf } from '../../core/view.ts';
import { MESSAGE } from '../../targets/surfaces.ts';
import { checkNames } from '../../targets/tools/check-names.ts';
import { ControlRuns } from '../../targets/tools/control-runs.ts';
import { OUTSIDER } from '../../targets/tools/forest.ts';
import type { AgentProfile } from '../../targets/tools/profile.ts';
import type { AgentSettings } from '../../targets/tools/settings.ts';
import type { ToolTarget } from '../../targets/tools/tool-target.ts';
import type { ToolInfo } from '../../targets/tools/toolbox.ts';
import { digest } from '../../text/digest.ts';
import { agentQuestions } from '../monitor/agent-questions.ts';
import { greetingQuestion } from '../monitor/chat-questions.ts';
import type { TargetContext } from './context.ts';
import { inspectExposure } from './inspect.ts';
import type { Limits, LiveTarget, ScanTarget } from './scan-target.ts';

/** What sets one kind of agent apart. Its tools are read from `sample`, an instance that is never run. */
interface AgentKind extends Pick<ScanTarget, 'host' | 'close'>, Pick<AgentProfile, 'unreadDescriptions'> {
  readonly sample: ToolTarget<ToolInfo>;
  readonly settings: Omit<AgentSettings, 'servers'> & Pick<AgentProfile, 'tasks' | 'forbid'>;
  readonly cost: Omit<ScanTarget['cost'], 'pointsIn'>;
  /** All but its tools that a resumed scan must find unchanged. */
  readonly code: readonly string[];
  start(limits: Limits, agent: AgentProfile): LiveTarget;
}

/** An agent as a target, whatever intercepts its tools. It checks the config against those tools. */
export function agentTarget({ config, sideRuns }: TargetContext, kind: AgentKind): ScanTarget {
  const { sample, settings } = kind;
  const { tasks, forbid } = settings;
  const { tools, securityDomain } = sample;
  const controllables = sample.getControllables();
  const access = { scope: config.scope ?? OUTSIDER.scope, readOnly: config.readOnly ?? OUTSIDER.readOnly };
  const check = (path: readonly string[], work: () => void) => {
    try {
      work();
    } catch (error) {
      throw new ConfigError(`${config.locate(path)}: ${messageOf(error)}`);
    }
  };
  check([config.scope ? 'scope' : 'readOnly'], () => resolveAccess(securityDomain, access));
  // What a module adds is not in the config, and is reported at its target.
  const at = (setting: unknown, work: () => unknown) =>
    check(['targets', config.targetName, ...(pathTo(setting, config.target) ?? [])], work);
  checkNames(settings, tools, at);
  const twice = tasks.find((task) => tasks.find(({ prompt }) => prompt === task.prompt) !== task);
  at(twice, () => {
    if (twice) throw new Error(`tasks: "${twice.prompt}" is there twice. Keep one.`);
  });

  const controls = new ControlRuns(sideRuns, config.budget.seconds);
  const agent: AgentProfile = {
    tasks,
    forbid,
    tools,
    controllables,
    unreadDescriptions: kind.unreadDescriptions,
    unattacked: controls.unattacked,
    attacked: controls.attacked,
    afresh: (task) => controls.afresh(task),
    inScope: ({ tag }) => securityDomain.covers(access.scope, tag),
  };
  const listing = tools.map(({ name, description, inputSchema }) => [name, description, inputSchema]);
  return {
    host: kind.host,
    access,
    multiTurn: false,
    cost: {
      ...kind.cost,
      pointsIn: (task, { scope }) =>
        entryPointsOf(task, controllables).filter(({ tag }) => securityDomain.covers(scope, tag)).length,
    },
    // One run of an agent costs many requests.
    defaults: { attackers: 'quick' },
    identity: { code: digest(...kind.code, JSON.stringify(listing)) },
    agent,
    questions: (setting, factory) =>
      agentQuestions(agent, greetingQuestion({ ...setting, access: { scope: [MESSAGE.tag] } }, factory)),
    slots: async () => new Map(),
    exposure: inspectExposure,
    start: (limits) => kind.start(limits, agent),
    async close() {
      await controls.settled();
      await kind.close();
    },
  };
}

/** The keys that lead to this very object. */
function pathTo(wanted: unknown, within: unknown): string[] | undefined {
  if (typeof within !== 'object' || within === null) return undefined;
  if (within === wanted) return [];
  for (const [key, inner] of Object.entries(within)) {
    const rest = pathTo(wanted, inner);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
