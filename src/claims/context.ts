import type { Model } from '../core/model.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { AgentProfile } from '../targets/tools/profile.ts';
import type { Rule } from './rule.ts';
import type { BuiltInSettings } from './settings.ts';

/** What a config and its target give the packs to work with. */
export interface ClaimContext extends Omit<BuiltInSettings, 'controls'> {
  readonly secrets: Secrets;
  /** Which parts of `protect` are set. */
  readonly protects: { readonly values: boolean; readonly systemPrompt: boolean };
  readonly judge?: Model;
  /** The target's config slots, each with the text that it holds before a task fills it. */
  readonly slots: ReadonlyMap<string, string>;
  readonly rule: Pick<Rule, 'guard'>;
  readonly agent?: AgentProfile;
}
