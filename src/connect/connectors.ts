import type * as z from 'zod';
import type { Files } from '../text/read-text.ts';
import { modelTargetSettings } from './builtin/model/settings.ts';
import { httpSettings, websocketSettings } from './builtin/settings.ts';
import { withoutInlineReasoning } from './inline-reasoning.ts';
import { haltingWhenLate } from './late-replies.ts';
import { type Transport, transportOf } from './network/transport.ts';
import { type AdapterSettings, adapterTargetSettings } from './script/settings.ts';
import { readSpec, type Spec } from './spec.ts';
import type { Connector } from './turn.ts';

export const connectorSettings = [
  httpSettings,
  websocketSettings,
  modelTargetSettings,
  adapterTargetSettings,
] as const;
export type ConnectorSettings = z.output<(typeof connectorSettings)[number]>;

export interface ConnectorContext {
  /** Paths in the settings are relative to this. */
  readonly directory: string;
  readonly files?: Files;
  /** Marks every request. */
  readonly scanId: string;
  /** The scripts that a target can name. One that has `text` is not read from a file. */
  readonly adapters?: Readonly<Record<string, AdapterSettings & { readonly text?: string }>>;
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
  const spec = await readSpec(settings, context);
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

/** Opens a spec in this process. Each kind of connector loads on first use, so that a scan pays only for its own. */
export async function openSpec(spec: Spec, site: Site = {}): Promise<Connector> {
  const { settings } = spec;
  const { transport = transportOf(settings, spec.tls, spec.scanId) } = site;
  const connector = await openKind(spec, transport, site.directory);
  if (settings.type === 'model' || !settings.reset) return connector;
  const login = settings.type === 'adapter' ? {} : settings;
  return (await import('./builtin/reset.ts')).withReset(connector, settings.reset, login, transport);
}

async function openKind({ settings, script }: Spec, transport: Transport, directory?: string) {
  switch (settings.type) {
    case 'http':
      return (await import('./builtin/http.ts')).httpConnector(settings, transport);
    case 'websocket':
      return (await import('./builtin/websocket.ts')).websocketConnector(settings, transport);
    case 'model':
      return (await import('./builtin/model/connector.ts')).modelConnector(settings, transport);
    case 'adapter':
      return (await import('./script/open.ts')).openAdapter(settings, script, transport, directory);
  }
}
