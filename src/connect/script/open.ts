import { ConfigError } from '../../core/errors.ts';
import type { OpenContext } from '../definition.ts';
import type { Connector } from '../turn.ts';
import { scriptConnector } from './connector.ts';
import { prepareScript } from './script.ts';
import type { AdapterTargetSettings } from './settings.ts';

export async function openAdapter(
  { adapter, vars, secrets, multiTurn }: AdapterTargetSettings,
  { script, transport, directory }: OpenContext,
): Promise<Connector> {
  if (!script) throw new ConfigError(`The adapter "${adapter}" has no script.`);
  const settings = { vars, secrets, multiTurn, transport, timeoutSeconds: script.timeoutSeconds };
  return scriptConnector(await prepareScript(script, directory), settings);
}
