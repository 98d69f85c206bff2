import { randomUUID } from 'node:crypto';
import { ConfigError } from '../../core/errors.ts';
import { Endings } from '../builtin/endings.ts';
import { createDispatcher, extraAuthorities } from '../network/dispatcher.ts';
import { withHostsListed } from '../network/proxy.ts';
import type { Transport } from '../network/transport.ts';
import type { Connector } from '../turn.ts';
import { ScriptAttempt } from './attempt.ts';
import { explainFailure } from './failures.ts';
import { nodeLauncher } from './node-launcher.ts';
import { Pool } from './pool.ts';
import { type Hook, MOST_MEMORY_MB, type Setup } from './protocol.ts';
import { pythonLauncher } from './python-launcher.ts';
import type { Script } from './script.ts';

/** Plain data, with the target's overrides already applied. */
export interface ScriptSettings {
  readonly vars: Readonly<Record<string, string>>;
  readonly secrets: Readonly<Record<string, string>>;
  readonly timeoutSeconds: number;
  readonly multiTurn: boolean;
  readonly transport: Transport;
}

/** Runs a script in hosts of its own. One that cannot load, or lacks its hooks, is a `ConfigError`. */
export async function scriptConnector(script: Script, settings: ScriptSettings): Promise<Connector> {
  const { transport, timeoutSeconds: seconds } = settings;
  const launcher = script.language === 'python' ? pythonLauncher : nodeLauncher;
  const pool = new Pool(launcher(setupOf(script, settings), script.directory));
  const hooks = await hooksOf(script, pool, seconds).catch(async (error) => {
    await pool.close();
    throw error;
  });
  const runtime = {
    script,
    hooks,
    seconds,
    transport,
    dispatcher: createDispatcher(transport),
    endings: new Endings(),
  };
  return {
    host: hostOf(settings.vars) ?? script.name,
    multiTurn: settings.multiTurn,
    authenticates: hooks.includes('authenticate'),
    digest: script.digest,
    attempt: (turn, context) =>
      pool.run({ prompt: turn.prompt, seconds, signal: context.signal }, (lease) =>
        new ScriptAttempt(runtime, lease, turn, context).run(),
      ),
    async close() {
      await Promise.all([pool.close(), runtime.dispatcher.destroy()]);
    },
  };
}

function setupOf({ path, bundle }: Script, { vars, secrets, transport }: ScriptSettings): Setup {
  // A host does not get the environment variable that names these.
  const ca = [transport.tls.ca ?? [], extraAuthorities()].flat().join('\n') || undefined;
  const proxy = withHostsListed(transport.proxy, urlsAmong(vars));
  return {
    marker: randomUUID(),
    path,
    code: bundle.code,
    packages: bundle.packages,
    vars,
    secrets,
    transport: { fences: [], ...transport, proxy, tls: { ...transport.tls, ca } },
    mostMemoryBytes: MOST_MEMORY_MB * 2 ** 20,
    parent: process.pid,
  };
}

async function hooksOf(script: Script, pool: Pool, seconds: number): Promise<readonly Hook[]> {
  const outcome = await pool.run({ prompt: '', seconds }, (lease) =>
    lease.call({ hook: 'inspect', last: true }),
  );
  if (outcome.is !== 'returned') throw new ConfigError(explainFailure(outcome, script, seconds).message);
  const hooks = outcome.value;
  if (hooks.includes('callTarget') || (hooks.includes('preProcess') && hooks.includes('postProcess')))
    return hooks;
  const [whole, before, after] = (['callTarget', 'preProcess', 'postProcess'] as const).map((it) =>
    script.spell(it),
  );
  const verb = script.language === 'python' ? 'define' : 'export, by name,';
  throw new ConfigError(`${script.name} must ${verb} the function ${whole}, or both ${before} and ${after}.`);
}

/** Only the script knows where it sends. The URLs among its variables are the best guess. */
function hostOf(vars: ScriptSettings['vars']): string | undefined {
  return [...new Set(urlsAmong(vars).map(({ host }) => host))].join(', ') || undefined;
}

const urlsAmong = (vars: ScriptSettings['vars']): URL[] =>
  Object.values(vars).flatMap((value) => (/^(http|ws)s?:\/\//i.test(value) && URL.parse(value)) || []);
