import type { Secrets } from '../../secrets/secrets.ts';
import { SideRuns } from '../../targets/side-runs.ts';
import type { ScanConfig } from '../config/schema.ts';
import { openChatTarget } from './chat.ts';
import type { TargetContext } from './context.ts';
import { remoteSettingsOf } from './kinds.ts';
import { openModuleTarget, openProcessTarget } from './own.ts';
import type { ScanTarget } from './scan-target.ts';

export interface OpenedTarget extends ScanTarget {
  readonly sideRuns: SideRuns;
}

export async function openTarget(
  config: ScanConfig,
  secrets: Secrets,
  scanId: string,
): Promise<OpenedTarget> {
  const sideRuns = new SideRuns();
  const target = await openByType({ config, secrets, scanId, sideRuns });
  return {
    ...target,
    sideRuns,
    start(limits) {
      const live = target.start(limits);
      sideRuns.factory = live.factory;
      return live;
    },
    close() {
      sideRuns.abort();
      return target.close();
    },
  };
}

/** Agents and taps load on first use, so that a plain scan pays for neither. */
async function openByType(context: TargetContext): Promise<ScanTarget> {
  const settings = context.config.target;
  if (settings.type === 'module') return openModuleTarget(settings, context);
  if (settings.type === 'process') return openProcessTarget(settings, context);
  if (settings.type === 'agent') return (await import('./agent.ts')).openAgentTarget(settings, context);
  if (settings.tap) return (await import('./tap.ts')).openTapTarget(settings, settings.tap, context);
  return openChatTarget(settings, context);
}

/** The config with its target's default scope. The user's own code has none, and gets an empty one. */
export function withDefaultScope(config: ScanConfig): ScanConfig {
  return { ...config, scope: remoteSettingsOf(config) ? undefined : [] };
}
