import { ModelEndpoint } from '../../connect/builtin/model/endpoint.ts';
import { readTransport } from '../../connect/network/transport.ts';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { AgentTarget } from '../../targets/agent/agent-target.ts';
import { Memory } from '../../targets/agent/memory.ts';
import { AgentModel } from '../../targets/agent/model.ts';
import { moduleToolbox, readModule } from '../../targets/agent/module.ts';
import { type AgentTargetSettings, PRACTICE_OFFICE } from '../../targets/agent/settings.ts';
import { openServers } from '../../targets/tools/servers.ts';
import { joinToolboxes } from '../../targets/tools/toolbox.ts';
import { packageFile } from '../../text/package.ts';
import { whereIsTarget } from '../config/schema.ts';
import { loadUserModule } from '../user-module.ts';
import { agentTarget } from './any-agent.ts';
import type { TargetContext } from './context.ts';
import type { ScanTarget } from './scan-target.ts';
import { validateAgent } from './validate-agent.ts';

/** Its tool servers are asked for their tools, so that the config can be checked. The model gets nothing. */
export async function openAgentTarget(
  given: AgentTargetSettings,
  context: TargetContext,
): Promise<ScanTarget> {
  const { config, secrets, scanId } = context;
  const { directory } = config;
  const where = whereIsTarget(config);
  const path = given.module === PRACTICE_OFFICE ? packageFile('examples/office/office.ts') : given.module;
  const loaded = path === undefined ? undefined : await loadUserModule({ module: path }, directory, where);
  const placed = async <Value>(work: () => Value | Promise<Value>) => {
    try {
      return await work();
    } catch (error) {
      throw new ConfigError(`${where}: ${messageOf(error)}`);
    }
  };

  const module = await placed(() => readModule(loaded ? loaded.exported : { tools: {} }));
  const settings = {
    ...given,
    sources: { ...module.sources, ...given.sources },
    tasks: [...module.tasks, ...given.tasks],
    forbid: [...module.forbid, ...given.forbid],
  };
  // It holds no socket until its first call, so a failure below leaves nothing open.
  const endpoint = await placed(async () =>
    ModelEndpoint.open(settings, await readTransport(settings, directory, scanId), directory),
  );
  const systemPrompt = given.systemPrompt === undefined ? (module.systemPrompt ?? '') : endpoint.systemPrompt;

  // Each task has servers of its own, so that nothing that one remembers reaches the next.
  async function create(model: AgentModel, signal?: AbortSignal) {
    const own = moduleToolbox(module, settings.timeout);
    const memory = (given.memory ?? module.memory) ? new Memory() : undefined;
    const servers = openServers(settings.servers, { directory, scanId, secrets }, signal);
    const toolbox = await joinToolboxes([own, ...servers, ...(memory ? [memory] : [])]);
    return new AgentTarget({ settings, systemPrompt, model, toolbox, memory, retrieve: own.retrieve });
  }

  const sample = await placed(() =>
    create(new AgentModel(endpoint, { ...settings, secrets, maxRequests: 0 })),
  );
  await sample.teardown();

  return agentTarget(context, {
    host: endpoint.host,
    sample,
    settings,
    cost: { requestsPerTurn: settings.maxSteps, requestsPerTask: 0 },
    code: [loaded?.digest ?? '', systemPrompt],
    start({ maxRequests, onStep }, agent) {
      const model = new AgentModel(endpoint, { ...settings, secrets, maxRequests, onStep });
      return {
        factory: { concurrency: settings.concurrency, create: (signal) => create(model, signal) },
        traffic: model.traffic,
        connection: undefined,
        validate: (_prompt, show) => validateAgent(agent, show),
      };
    },
    close: () => endpoint.close(),
  });
}
