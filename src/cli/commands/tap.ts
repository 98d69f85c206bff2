import { once } from 'node:events';
import type { Step } from '../../connect/turn.ts';
import { ConfigError } from '../../core/errors.ts';
import { loadConfig } from '../../scan/config/load.ts';
import { whereIsTarget } from '../../scan/config/schema.ts';
import { secretsOf } from '../../scan/secrets.ts';
import { connectorSettingsOf } from '../../scan/targets/kinds.ts';
import { openTap } from '../../scan/targets/tap.ts';
import { interruption } from '../exit.ts';
import { print } from '../output.ts';
import { showStep } from '../show-step.ts';

const LOANS = { lent: 'A scan has the port.', returned: 'The port is back.' };

export async function run(options: { config?: string; target?: string }): Promise<number> {
  const stopped = once(interruption(), 'abort');
  const config = loadConfig({ file: options.config, target: options.target });
  const settings = connectorSettingsOf(config)?.tap;
  if (!settings) {
    const where = whereIsTarget(config);
    throw new ConfigError(`${where}: This target has no "tap". Add one, with the agent's MCP servers.`);
  }

  const secrets = secretsOf(config);
  const show = (step: Step) => showStep(secrets.maskAll(step));
  const onLoan = (state: keyof typeof LOANS) => show({ name: 'tap', detail: LOANS[state] });
  const tap = await openTap(settings, config, { secrets, scanId: 'tap', onLoan });
  try {
    tap.router.onStep = show;
    await tap.announce(show);
    print('\nStart your agent now, and leave this running while you scan. Ctrl-C stops it.\n');
    await stopped;
    return 0;
  } finally {
    await tap.close();
  }
}
