// The settings that only some kinds of target have, for what must be known before one is opened.
import type { ScanConfig } from '../config/schema.ts';

/** Of a target that Quintain itself sends requests to. The user's own code has none. */
export const remoteSettingsOf = ({ target }: ScanConfig) =>
  target.type === 'module' || target.type === 'process' ? undefined : target;

/** Of a target that a connector reaches, with a tap or without. */
export function connectorSettingsOf(config: ScanConfig) {
  const settings = remoteSettingsOf(config);
  return settings?.type === 'agent' ? undefined : settings;
}
