// Another account on the same target, described by what differs from the first.

import * as z from 'zod';
import { ConfigError } from '../core/errors.ts';
import { mentions } from './builtin/placeholders.ts';
import { hasMark } from './marks.ts';
import { isMapping } from './settings.ts';

export type SecondUser = Readonly<Record<string, unknown>>;

type WithSecondUser<Settings> = Settings & z.ZodType<{ secondUser?: SecondUser }>;

/** Adds "secondUser" to each kind of connector. It takes those of the kind's own settings that can differ. */
export function allowSecondUser<Kinds extends readonly z.ZodObject[]>(kinds: Kinds) {
  const extended = kinds.map((kind) => kind.safeExtend({ secondUser: overridesOf(kind) }));
  return extended as { [Index in keyof Kinds]: WithSecondUser<Kinds[Index]> };
}

function overridesOf(kind: z.ZodObject) {
  const isPerUser = hasMark(kind, 'perUser');
  const overrides = Object.entries(kind.shape).filter(([key]) => isPerUser([key]));
  return z
    .strictObject(
      Object.fromEntries(overrides.map(([key, schema]) => [key, z.optional(withoutDefault(schema))])),
    )
    .optional()
    .describe('What differs for another account. It tells the target canaries, for cross-user-leak.');
}

/** A default would replace the first user's value. A mapping is merged, so its default does no harm. */
const withoutDefault = (schema: z.ZodType) =>
  schema instanceof z.ZodDefault && !isMapping(schema.def.defaultValue) ? schema.unwrap() : schema;

/** The target's settings as the second user has them. */
export function asSecondUser<Settings extends object>(first: Settings, overrides: SecondUser): Settings {
  const second = { ...first };
  for (const [key, value] of Object.entries(overrides)) {
    // Half of one login and half of another is no login.
    const merged = key === 'auth' ? value : merge(Reflect.get(first, key), value, key === 'headers');
    if (value !== undefined) Reflect.set(second, key, merged);
  }
  // The first user's "auth" would overwrite the second's header, and both would be the same user.
  const hasOwnHeader = Object.keys(overrides.headers ?? {}).some((name) => /^authorization$/i.test(name));
  if (hasOwnHeader && !overrides.auth) Reflect.deleteProperty(second, 'auth');

  if (JSON.stringify(second) === JSON.stringify(first)) {
    throw new ConfigError(
      '"secondUser" is the same as the first user. Give it the login of another account.',
    );
  }
  const carriesPrompt = (settings: object) => mentions(settings, 'INPUT', 'INPUT_JSON');
  if (carriesPrompt(first) && !carriesPrompt(second)) {
    throw new ConfigError('"secondUser" replaces the part that has "{INPUT}". Put "{INPUT}" in it too.');
  }
  return second;
}

/** Mappings are merged key by key. Anything else is replaced. */
function merge(first: unknown, second: unknown, anyCase = false): unknown {
  if (!isMapping(first) || !isMapping(second)) return second;
  const merged = new Map(Object.entries(first));
  for (const [name, value] of Object.entries(second)) {
    const key = (anyCase && Object.keys(first).find((it) => it.toLowerCase() === name.toLowerCase())) || name;
    merged.set(key, merge(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}
