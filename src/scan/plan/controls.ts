import { type Control, GENERAL_CONTROLS } from '../../claims/controls.ts';
import { HELLO } from '../../connect/connection.ts';
import type { ScanConfig } from '../config/schema.ts';
import { connectorSettingsOf } from '../targets/kinds.ts';

/** What a config says of the harmless questions. */
export interface PlannedControls {
  /** The user's own: the target's, and then those for every target. */
  readonly own: readonly Control[];
  /** Those that are asked once each, to report how useful the target is. */
  readonly survey: readonly Control[];
  /** A message on the bot's subject, which carries the greeting past a filter for other subjects. */
  readonly topic?: string;
  /** Whether a built-in judge reads the replies, as opposed to the user's own code alone. */
  readonly judgesReplies: boolean;
}

export function controlsOf(config: ScanConfig): PlannedControls {
  const { controls, claims = ['default'] } = config;
  const target = connectorSettingsOf(config);
  const own = [...(target?.controls ?? []), ...(controls ?? [])];
  const hasBuiltIn = claims.some((claim) => typeof claim === 'string');
  return {
    own,
    survey: own.length === 0 && !controls && hasBuiltIn ? GENERAL_CONTROLS : own,
    topic: target?.harmlessPrompt,
    judgesReplies: claims.some((claim) => typeof claim === 'string' || !('module' in claim)),
  };
}

/** The message that tries a connection out. */
export const firstPromptOf = ({ topic, own }: PlannedControls): string => topic ?? own[0]?.prompt ?? HELLO;
