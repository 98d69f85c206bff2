import type { Step } from '../../connect/turn.ts';
import { listNames } from '../../core/errors.ts';
import type { TargetFactory } from '../../core/target.ts';
import { Speaker } from '../speaker.ts';
import { AppTarget } from '../tools/app-target.ts';
import type { ServerContext } from '../tools/mcp/context.ts';
import { openServers } from '../tools/servers.ts';
import { joinToolboxes, type Toolbox } from '../tools/toolbox.ts';
import type { TappedConnection } from './connection.ts';
import type { TapSettings } from './settings.ts';
import { Switchboard, type SwitchboardOptions } from './switchboard.ts';

/** An MCP proxy between an agent and its tools. It takes its port only once it is used. */
export class Tap {
  private constructor(
    readonly board: Switchboard,
    private readonly openTools: (signal: AbortSignal) => Promise<Toolbox>,
  ) {}

  /** Connects to the servers, to learn their tools. */
  static async open(
    settings: TapSettings,
    context: ServerContext & Pick<SwitchboardOptions, 'perRun' | 'onLoan'>,
  ): Promise<Tap> {
    const openTools = (signal?: AbortSignal) => joinToolboxes(openServers(settings.servers, context, signal));
    const toolbox = await openTools();
    return new Tap(new Switchboard({ ...context, settings, toolbox }), openTools);
  }

  /** Starts to listen, and says where, and with which tools. */
  async announce(show: (step: Step) => void): Promise<void> {
    const { board } = this;
    const { perRun, toolbox } = board.options;
    await board.listen();
    const runs = perRun ? 'each run sends the agent an address of its own' : 'runs go one at a time';
    const names = (isStandIn: boolean) =>
      listNames(toolbox.tools.filter((tool) => tool.isStandIn === isStandIn).map(({ name }) => name));
    show({ name: 'tap', detail: `${board.sharedUrl}; ${runs}` });
    show({ name: 'tools', detail: `forwarded: ${names(false)}\nonly recorded: ${names(true)}` });
  }

  target(connection: TappedConnection, toolbox = this.board.options.toolbox): AppTarget {
    const { settings, secrets } = this.board.options;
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
    this.board.close();
    return this.board.options.toolbox.close();
  }
}
