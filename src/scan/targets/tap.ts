import { mentions } from '../../connect/builtin/placeholders.ts';
import { type ConnectorSettings, openConnector } from '../../connect/connectors.ts';
import { ConfigError, placedAt } from '../../core/errors.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { TappedConnection } from '../../targets/tap/connection.ts';
import type { TapSettings } from '../../targets/tap/settings.ts';
import type { SwitchboardOptions } from '../../targets/tap/switchboard.ts';
import { Tap } from '../../targets/tap/tap.ts';
import { TapTarget } from '../../targets/tap/target.ts';
import { ControlRuns } from '../../targets/tools/control-runs.ts';
import { digest } from '../../text/digest.ts';
import { type ScanConfig, whereIsTarget } from '../config/schema.ts';
import { listingOf, surveyAgent } from './agent-survey.ts';
import type { Limits, ScanTarget } from './scan-target.ts';

const NOT_LISTED = 'Descriptions can be attacked only if the agent lists its tools in every run.';

/** The tap of the config's target, not yet listening. */
export function openTap(
  settings: TapSettings,
  config: ScanConfig,
  context: { readonly scanId: string } & Pick<SwitchboardOptions, 'secrets' | 'onLoan'>,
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
  config: ScanConfig,
  secrets: Secrets,
  scanId: string,
): Promise<ScanTarget> {
  const refuse = placedAt(whereIsTarget(config));
  if (settings.secondUser)
    refuse(new ConfigError('A tap has one user. Put "secondUser" on a target without "tap".'));
  const { directory, adapters, reach } = config;
  const connector = await openConnector(settings, { directory, scanId, adapters, reach }).catch(refuse);
  const controls = new ControlRuns(config.budget.seconds);
  let opened: Tap | undefined;
  async function close() {
    await controls.close();
    await Promise.all([connector.close(), opened?.close()]);
  }

  try {
    const tap = await openTap(tapSettings, config, { secrets, scanId });
    opened = tap;
    const connect = (limits: Limits) =>
      new TappedConnection(connector, { ...settings, ...limits, secrets }, tap.board);
    const sample = new TapTarget(connect({ maxRequests: 0 }), tap.board.options.toolbox);
    const { agent, ...surveyed } = surveyAgent(sample, tapSettings, config, controls, 1);

    return {
      ...surveyed,
      agent: { ...agent, unreadDescriptions: NOT_LISTED },
      host: connector.host,
      multiTurn: false,
      requestsPerTask: connector.reset ? 1 : 0,
      digest: digest(connector.digest ?? '', listingOf(sample)),
      start(limits) {
        const connection = connect(limits);
        controls.factory = tap.targets(connection);
        return {
          factory: controls.factory,
          traffic: connection,
          async validate(show, signal) {
            await tap.announce(show).catch(refuse);
            await connection.proven(signal);
            const message = 'A reply came back, and a call came through the tap.';
            return {
              ok: true,
              message: connection.listsTools ? message : `${message} ${NOT_LISTED} This one does not.`,
            };
          },
        };
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
