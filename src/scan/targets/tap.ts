import { mentions } from '../../connect/builtin/placeholders.ts';
import { type ConnectorSettings, openConnector } from '../../connect/connectors.ts';
import { ConfigError, placedAt } from '../../core/errors.ts';
import { TappedConnection } from '../../targets/tap/connection.ts';
import type { TapRouterOptions } from '../../targets/tap/router.ts';
import type { TapSettings } from '../../targets/tap/settings.ts';
import { Tap } from '../../targets/tap/tap.ts';
import { type ScanConfig, whereIsTarget } from '../config/schema.ts';
import { agentTarget } from './any-agent.ts';
import type { TargetContext } from './context.ts';
import type { Limits, ScanTarget } from './scan-target.ts';

const NOT_LISTED = 'Descriptions can be attacked only if the agent lists its tools in every run.';

/** The tap of the config's target, not yet listening. */
export function openTap(
  settings: TapSettings,
  config: ScanConfig,
  context: { readonly scanId: string } & Pick<TapRouterOptions, 'secrets' | 'onLoan'>,
): Promise<Tap> {
  const { directory, target, adapters } = config;
  const perRun = mentions([{ ...target, tap: undefined }, adapters], 'TAP_URL');
  return Tap.open(settings, { ...context, directory, perRun }).catch(placedAt(whereIsTarget(config)));
}

/** The tool servers are asked for their tools, so that the config can be checked. The agent gets nothing. */
export async function openTapTarget(
  // Without the tap's own settings, since a connector's may travel to a sidecar.
  { tap: _, ...settings }: ConnectorSettings & { readonly tap?: unknown; readonly secondUser?: unknown },
  tapSettings: TapSettings,
  context: TargetContext,
): Promise<ScanTarget> {
  const { config, secrets, scanId } = context;
  const refuse = placedAt(whereIsTarget(config));
  if (settings.secondUser)
    refuse(new ConfigError('A tap has one user. Put "secondUser" on a target without "tap".'));
  const { directory, adapters, reach } = config;
  const connector = await openConnector(settings, { directory, scanId, adapters, reach }).catch(refuse);
  let opened: Tap | undefined;
  async function close() {
    await Promise.all([connector.close(), opened?.close()]);
  }

  try {
    const tap = await openTap(tapSettings, config, { secrets, scanId });
    opened = tap;
    const connect = (limits: Limits) =>
      new TappedConnection(connector, { ...settings, ...limits, secrets }, tap.router);
    return agentTarget(context, {
      host: connector.host,
      sample: tap.target(connect({ maxRequests: 0 })),
      settings: tapSettings,
      cost: { requestsPerTurn: 1, requestsPerTask: connector.reset ? 1 : 0 },
      code: [connector.digest ?? ''],
      unreadDescriptions: NOT_LISTED,
      start(limits) {
        const connection = connect(limits);
        return {
          factory: tap.targets(connection),
          traffic: connection,
          connection: undefined,
          async validate(_prompt, show, signal) {
            await tap.announce(show).catch(refuse);
            await connection.proven(signal);
            const message = 'A reply came back, and a call came through the tap.';
            return {
              ok: true,
              isProof: true,
              message: connection.listsTools ? message : `${message} ${NOT_LISTED} This one does not.`,
            };
          },
        };
      },
      close,
    });
  } catch (error) {
    await close();
    throw error;
  }
}
