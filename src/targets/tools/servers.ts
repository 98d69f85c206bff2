import type { Secrets } from '../../secrets/secrets.ts';
import type { AgentSettings } from './settings.ts';
import type { Toolbox } from './toolbox.ts';

export interface ServerContext {
  /** Where a server's program starts. */
  readonly directory: string;
  readonly scanId: string;
  readonly secrets: Secrets;
}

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
