// All that the product knows about one kind of connector. Each file in definitions/ exports one.
import type * as z from 'zod';
import type { Transport } from './network/transport.ts';
import type { AdapterSettings } from './script/settings.ts';
import type { TransportSettings, TurnSettings } from './settings.ts';
import type { FileSource, WithFilesRead } from './text-or-file.ts';
import type { Connector } from './turn.ts';

type CommonSettings = TurnSettings & TransportSettings & { readonly type: string };
type SettingsSchema<Settings> = z.ZodObject<{ type: z.ZodLiteral<string> }> & z.ZodType<Settings>;

export interface ScriptSource {
  readonly name: string;
  readonly text: string;
  readonly timeoutSeconds: number;
}

/** What a config has, beside the target's own settings. */
export interface ConfigSource extends FileSource {
  /** The scripts that a target can name. One that has `text` is not read from a file. */
  readonly adapters?: Readonly<Record<string, AdapterSettings & { readonly text?: string }>>;
}

export interface OpenContext {
  /** Every request must go by it. It holds the proxy, the certificates and the hosts that a sidecar allows. */
  readonly transport: Transport;
  /** Where a script runs, and imports from. Without one it stands alone. */
  readonly directory?: string;
  readonly script?: ScriptSource;
}

export interface ConnectorDefinition<Settings = CommonSettings, Key = string> {
  /** With `type`, `transportSettings` and `turnSettings`. See marks.ts for what a setting can say of itself. */
  readonly settings: SettingsSchema<Settings>;
  /** Its name and one line about it, for the web form. */
  readonly label: string;
  readonly hint: string;
  /** The settings that tell one system from another, the most telling first. Scans of one system take turns. */
  readonly address: readonly [Key, ...Key[]];
  /** Whether a conversation must stay in the process that began it, as one on an open socket must. */
  readonly sticky: boolean;
  /** Its connector has `generate`, so it can attack and judge. */
  readonly generates?: boolean;
  /** Adds what it takes from the rest of the config. This runs where the config is, and `open` may run elsewhere. */
  prepare?(
    settings: WithFilesRead<Settings>,
    config: ConfigSource,
  ): { settings: WithFilesRead<Settings>; script?: ScriptSource };
  /** Sends nothing yet. It should `import()` its code, so that a scan loads only its own connector. */
  open(settings: WithFilesRead<Settings>, context: OpenContext): Promise<Connector>;
}

export const defineConnector = <Schema extends SettingsSchema<CommonSettings>>(
  definition: { readonly settings: Schema } & Omit<
    ConnectorDefinition<z.output<Schema>, keyof z.output<Schema>>,
    'settings'
  >,
) => definition;
