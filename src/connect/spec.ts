import type * as z from 'zod';
import type { ConfigSource, ConnectorDefinition, ScriptSource } from './definition.ts';
import { DEFINITIONS } from './definition-list.ts';
import { readTls, type Transport } from './network/transport.ts';
import { type WithFilesRead, withFilesRead } from './text-or-file.ts';

type SchemasOf<List extends readonly { settings: unknown }[]> = { [At in keyof List]: List[At]['settings'] };

export const connectorSettings = DEFINITIONS.map(({ settings }) => settings) as unknown as SchemasOf<
  typeof DEFINITIONS
>;
export type ConnectorSettings = z.output<(typeof DEFINITIONS)[number]['settings']>;

export function definitionOf(type: ConnectorSettings['type']): ConnectorDefinition<ConnectorSettings>;
export function definitionOf(type: unknown): ConnectorDefinition<ConnectorSettings> | undefined;
export function definitionOf(type: unknown): unknown {
  return DEFINITIONS.find(({ settings }) => settings.shape.type.value === type);
}

/** All that it takes to open a connector, as plain data with every file read. Another machine can open it. */
export interface Spec {
  /** A file's text is in the place of its name here, and an adapter's defaults are merged in. */
  readonly settings: WithFilesRead<ConnectorSettings>;
  readonly tls: Transport['tls'];
  readonly scanId: string;
  /** Of an adapter. */
  readonly script?: ScriptSource;
}

export async function readSpec(
  given: ConnectorSettings,
  config: ConfigSource,
  scanId: string,
): Promise<Spec> {
  const definition = definitionOf(given.type);
  const tls = await readTls(given.tls, config.directory, config.files);
  const settings = withFilesRead(definition.settings, given, config);
  return { settings, scanId, tls, ...definition.prepare?.(settings, config) };
}
