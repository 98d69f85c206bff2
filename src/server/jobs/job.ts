import type { Hub } from '../../connect/channel/hub.ts';
import { openSpec, type Reach } from '../../connect/connectors.ts';
import { definitionOf } from '../../connect/spec.ts';
import { ConfigError, listNames } from '../../core/errors.ts';
import { checkConfig, withFlags } from '../../scan/config/load.ts';
import type { ScanConfig } from '../../scan/config/schema.ts';
import type { ScanFlags } from '../../store/records.ts';
import { shellWord } from '../../text/shell.ts';
import type { ChannelDetail } from '../channels.ts';
import type { Settings } from '../saved/leaves.ts';
import type { Repository } from '../saved/repository.ts';

/** What a server's config may hold. A setting that is added elsewhere stays out until it is listed here. */
const SETTINGS =
  /^(targets|adapters|models|protect|purpose|policy|competitors|longestReply|controls|claims|attackers|seed|scope|readOnly|budget|feedback|maxRequests)$/;
const FROM_THE_CLI = 'Run it from the CLI, and upload the result with "quintain push".';

/** All that a scan needs, as plain data. It is a copy, so no later edit reaches a scan that has begun. */
export interface Job {
  /** A config with one target, and with its variables filled in. */
  readonly document: Settings;
  readonly targetName: string;
  readonly definedAt?: string;
  /** The address at which the scan's owner reached this server. */
  readonly server?: string;
  readonly flags?: ScanFlags;
  readonly variables: readonly [string, string][];
  readonly secrets: Readonly<Record<string, string>>;
  readonly files: readonly [string, string][];
  /** Of the target's adapter. */
  readonly script?: string;
  /** What was asked for, if the target is a saved one, so that it can be asked again. */
  readonly order?: ScanOrder;
}

export const replayCommandAt = (server = 'URL'): string => `quintain replay --server ${shellWord(server)}`;

export const inConfig = (): string => 'config';

/** Validates a config as the CLI does, and then lets through only what runs no code of a user's here. */
export function checkDocument(document: Settings, targetName: string) {
  const config = checkConfig(document, targetName, inConfig);
  const { target, claims = [], attackers = [] } = config;
  const chat = definitionOf(target.type)?.settings;
  if (!chat) throw new ConfigError(`A server scans only chat targets, not "${target.type}". ${FROM_THE_CLI}`);
  const refused = [
    ...Object.keys(document).filter((key) => !SETTINGS.test(key)),
    ...Object.keys(target).filter((key) => !(key in chat.shape) && key !== 'secondUser'),
    ...claims.flatMap((it, index) =>
      typeof it === 'string' || 'prompts' in it || 'pack' in it ? [] : `claims.${index}`,
    ),
    ...attackers.flatMap((it, index) =>
      typeof it === 'string' || 'regressions' in it ? [] : `attackers.${index}`,
    ),
  ];
  if (refused.length > 0)
    throw new ConfigError(
      `A server runs no module or command, so it refuses: ${listNames(refused)}. ${FROM_THE_CLI}`,
    );
  if (!('channel' in target) || !target.channel)
    throw new ConfigError('The server contacts no target itself. Give the target a "channel".');
  return config;
}

export interface ChannelAccess {
  readonly hub: Pick<Hub, 'open'>;
  readonly channels: Repository<ChannelDetail>;
}

export function configOf(job: Job, { hub, channels }: ChannelAccess, signal: AbortSignal): ScanConfig {
  const { targetName, script: text, definedAt } = job;
  const checked = checkDocument(job.document, targetName);
  const reach: Reach = async (spec) => {
    const { channel } = spec.settings;
    // The target has a channel, so a spec without one is an admin's attacker or judge model.
    if (channel === undefined) return openSpec(spec);
    return hub.open((await channels.need(channel)).id, spec, signal);
  };
  const adapters = Object.entries(checked.adapters ?? {}).map(([name, it]) => [name, { ...it, text }]);
  const config: ScanConfig = {
    ...checked,
    adapters: Object.fromEntries(adapters),
    directory: '',
    files: new Map(job.files),
    reach,
    targetName,
    variables: new Map(job.variables),
    secrets: job.secrets,
    replayCommand: replayCommandAt(job.server),
    locate: (path) => (path[0] === 'targets' && definedAt) || path.join('.'),
  };
  return withFlags(config, job.flags ?? {});
}

export interface ScanOrder extends Pick<Job, 'flags' | 'definedAt'> {
  /** Laid out as quintain.yaml is. */
  readonly config?: Settings;
  readonly variables?: Readonly<Record<string, string>>;
  readonly files?: Readonly<Record<string, string>>;
  /** A saved one. */
  readonly target?: string;
}
