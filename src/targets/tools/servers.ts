import type { ServerContext } from './mcp/context.ts';
import type { AgentSettings } from './settings.ts';
import type { Toolbox } from './toolbox.ts';

/** Starts to connect to each server. Give the result to `joinToolboxes`. */
export function openServers(
  servers: AgentSettings['servers'],
  context: ServerContext,
  signal?: AbortSignal,
): Promise<Toolbox>[] {
  return Object.entries(servers).map(async ([name, settings]) =>
    (await import('./mcp/client.ts')).connectToServer(name, settings, context, signal),
  );
}
