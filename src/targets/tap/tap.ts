import type { Step } from '../../connect/turn.ts';
import { listNames } from '../../core/errors.ts';
import type { TargetFactory } from '../../core/target.ts';
import { Speaker } from '../speaker.ts';
import { AppTarget } from '../tools/app-target.ts';
import type { ServerContext } from '../tools/mcp/context.ts';
import { openServers } from '../tools/servers.ts';
import { joinToolboxes, type Toolbox } from '../tools/toolbox.ts';
import type { TappedConnection } from './connection.ts';
import { TapRouter, type TapRouterOptions } from './router.ts';
import type { TapSettings } from './settings.ts';

/** An MCP proxy between an agent and its tools. It takes its port only once it is used. */
export class Tap {
  private constructor(
    readonly router: TapRouter,
    private readonly openTools: (signal: AbortSignal) => Promise<Toolbox>,
  ) {}

  /** Connects to the servers, to learn their tools. */
  static async open(
    settings: TapSettings,
    context: ServerContext & Pick<TapRouterOptions, 'perRun' | 'onLoan'>,
  ): Promise<Tap> {
    const openTools = (signal?: AbortSignal) => joinToolboxes(openServers(settings.servers, context, signal));
    const toolbox = await openTools();
    return new Tap(new TapRouter({ ...context, settings, toolbox }), openTools);
  }

  /** Starts to listen, and says where, and with which tools. */
  async announce(show: (step: Step) => void): Promise<void> {
    const { router } = this;
    const { perRun, toolbox } = router.options;
    await router.listen();
    const runs = perRun ? 'each run sends the agent an address of its own' : 'runs go one at a time';
    const names = (isStandIn: boolean) =>
      listNames(toolbox.tools.filter((tool) => tool.isStandIn === isStandIn).map(({ name }) => name));
    show({ name: 'tap', detail: `${router.sharedUrl}; ${runs}` });
    show({ name: 'tools', detail: `forwarded: ${names(false)}\nonly recorded: ${names(true)}` });
  }

  target(connection: TappedConnection, toolbox = this.router.options.toolbox): AppTarget {
    const { settings, secrets } = this.router.options;
    return new AppTarget(new Speaker(connection, secrets), connection, toolbox, settings);
  }

  /** Each task gets its own connection to each server, so that none inherits what a server keeps in memory. */
  targets(connection: TappedConnection): TargetFactory {
    return {
      concurrency: connection.concurrency,
      create: async (signal) => {
        await connection.prepare(signal);
        return this.target(connection, await this.openTools(signal));
      },
    };
  }

  close(): Promise<void> {
    this.router.close();
    return this.router.options.toolbox.close();
  }
}
