import type { ConfigSource } from './definition.ts';
import { withoutInlineReasoning } from './inline-reasoning.ts';
import { haltingWhenLate } from './late-replies.ts';
import { type Transport, transportOf } from './network/transport.ts';
import { type ConnectorSettings, definitionOf, readSpec, type Spec } from './spec.ts';
import type { Connector } from './turn.ts';

export { type ConnectorSettings, connectorSettings } from './spec.ts';

export interface ConnectorContext extends ConfigSource {
  /** Marks every request. */
  readonly scanId: string;
  /** Left out, connectors run in this process. */
  readonly reach?: Reach;
}

/** Opens a spec somewhere else, such as in the channel that its settings name. */
export type Reach = (spec: Spec) => Promise<Connector>;

/** Nothing is sent to the target yet. */
export async function openConnector(
  settings: ConnectorSettings,
  context: ConnectorContext,
): Promise<Connector> {
  const spec = await readSpec(settings, context, context.scanId);
  const { reach, directory } = context;
  const connector = await (reach ? reach(spec) : openSpec(spec, { directory }));
  return withoutInlineReasoning(haltingWhenLate(connector));
}

/** What belongs to the machine that opens a spec. */
export interface Site {
  /** Where a script runs, and imports from. Without one it stands alone. */
  readonly directory?: string;
  readonly transport?: Transport;
}

/** Opens a spec in this process. */
export async function openSpec(spec: Spec, site: Site = {}): Promise<Connector> {
  const { settings, script } = spec;
  const { transport = transportOf(settings, spec.tls, spec.scanId), directory } = site;
  const connector = await definitionOf(settings.type).open(settings, { transport, directory, script });
  if (!('reset' in settings && settings.reset)) return connector;
  const login = 'headers' in settings || 'auth' in settings ? settings : {};
  return (await import('./builtin/reset.ts')).withReset(connector, settings.reset, login, transport);
}
