import { ConfigError, messageOf } from '../../core/errors.ts';
import { resolveAccess } from '../../core/scope.ts';
import { entryPointsOf } from '../../core/view.ts';
import { checkNames } from '../../targets/tools/check-names.ts';
import type { ControlRuns } from '../../targets/tools/control-runs.ts';
import { OUTSIDER } from '../../targets/tools/forest.ts';
import type { AgentProfile } from '../../targets/tools/profile.ts';
import type { AgentSettings } from '../../targets/tools/settings.ts';
import type { ToolTarget } from '../../targets/tools/tool-target.ts';
import type { ScanConfig } from '../config/schema.ts';
import type { ScanTarget } from './scan-target.ts';

/** Checks a config against one instance of its agent, and gives what a plan needs to know of that. */
export function surveyAgent(
  sample: ToolTarget,
  settings: Omit<AgentSettings, 'servers'> & Pick<AgentProfile, 'tasks' | 'forbid'>,
  config: ScanConfig,
  controls: ControlRuns,
  requestsPerTurn: number,
): Required<Pick<ScanTarget, 'access' | 'cost' | 'agent'>> {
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
  return {
    access,
    agent: {
      tasks,
      forbid,
      tools,
      controllables,
      unattacked: controls.unattacked,
      attacked: controls.attacked,
      afresh: (task) => controls.afresh(task),
      inScope: ({ tag }) => securityDomain.covers(access.scope, tag),
    },
    cost: {
      requestsPerTurn,
      pointsIn: (task, { scope }) =>
        entryPointsOf(task, controllables).filter(({ tag }) => securityDomain.covers(scope, tag)).length,
    },
  };
}

/** All that the agent is told of its tools. A scan cannot be resumed once that changes. */
export const listingOf = ({ tools }: ToolTarget): string =>
  JSON.stringify(tools.map(({ name, description, inputSchema }) => [name, description, inputSchema]));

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
