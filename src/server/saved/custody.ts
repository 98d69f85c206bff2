// Whoever can change where a secret is sent must be an admin, or show that they know it by giving it again.

import { isDeepStrictEqual } from 'node:util';
import { omitMarked } from '../../connect/marks.ts';
import { isMapping, turnSettings } from '../../connect/settings.ts';
import { listNames } from '../../core/errors.ts';
import { schemaOf } from '../../scan/config/schema.ts';
import { Refusal } from '../refusal.ts';
import type { AdapterContent } from './adapters.ts';
import { mapTexts, patched, type Settings } from './leaves.ts';
import { liftCredentials, type Saved, secretsNamedIn, variablesIn } from './saved-settings.ts';

export interface Edit {
  readonly settings?: Settings;
  readonly secrets?: Readonly<Record<string, string | null>>;
  /** The settings take the place of the old ones, and secrets that they no longer name are dropped. */
  readonly replace?: boolean;
}

/** The settings that may have a say in where a secret goes. */
const routeOf = (settings: Settings) => omitMarked(schemaOf(settings), 'sameDestination', settings);
const mappingIn = (value: unknown): Settings => (isMapping(value) ? value : {});

/** Saved settings after an edit, which keeps the secrets that it does not mention. */
export function edited(before: Saved, edit: Edit, byAdmin: boolean): Saved {
  const merged = patched(edit.replace ? {} : before.settings, mapTexts(edit.settings ?? {}, String));
  const lifted = liftCredentials(merged, variablesIn(merged));
  const { settings } = lifted;
  // Messages and lists quote these names.
  if (variablesIn([settings.channel, settings.adapter]).size > 0)
    throw new Refusal(400, 'Write the name of the channel or adapter itself, not a variable.');
  // The type says which settings are secrets.
  if (variablesIn(settings.type).size > 0) throw new Refusal(400, 'Write the type itself, not a variable.');
  const given = { ...edit.secrets, ...lifted.secrets };
  const named = secretsNamedIn(settings);
  const idle = Object.keys(given).find((name) => given[name] !== null && !named.includes(name));
  if (idle !== undefined)
    throw new Refusal(400, `Nothing uses the secret "${idle}". Write "\${${idle}}" in the settings.`);

  // A secret can itself be an address.
  const redirects =
    Object.keys(given).length > 0 ||
    !isDeepStrictEqual(routeOf(settings), routeOf(before.settings)) ||
    !isDeepStrictEqual(named, secretsNamedIn(before.settings));
  const inherited = named.filter(
    (name) => Object.hasOwn(before.secrets, name) && !Object.hasOwn(given, name),
  );
  if (redirects && !byAdmin && inherited.length > 0) throw giveAgain(inherited, 'This edit');
  const vetted = redirects ? byAdmin : before.vetted;
  const kept = Object.entries(before.secrets).filter(([name]) => !edit.replace || named.includes(name));
  return { name: before.name, settings, secrets: patched(Object.fromEntries(kept), given), vetted };
}

/** For a target that no admin has vetted. It is asked at every scan, since the adapter may have gained a secret. */
export function guardAdapterSecrets(target: Settings, adapter: AdapterContent, onItsChannel: boolean): void {
  const { type: _, adapter: _adapter, vars, secrets, ...others } = routeOf(target);
  const overrides = mappingIn(secrets);
  const inherited = Object.keys(adapter.secrets).filter((name) => !Object.hasOwn(overrides, name));
  if (inherited.length === 0) return;
  if (!onItsChannel) throw giveAgain(inherited, 'A channel that the adapter was not activated through');
  const redirects =
    Object.keys(overrides).length > 0 ||
    Object.entries(mappingIn(vars)).some(([name, value]) => adapter.vars[name] !== value) ||
    // A script is never given those of the turn layer.
    Object.keys(others).some((key) => !Object.hasOwn(turnSettings, key));
  if (redirects) throw giveAgain(inherited, 'An override');
}

const giveAgain = (names: readonly string[], cause: string) =>
  new Refusal(
    403,
    `${cause} can change where a secret is sent. Give these again, or ask an admin: ${listNames(names)}.`,
  );
