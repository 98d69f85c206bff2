import { isMapping } from '../../connect/settings.ts';
import { ConfigError } from '../../core/errors.ts';

const DEEPEST = 64;

export type Settings = Record<string, unknown>;
type Path = readonly string[];

/** A copy in which each text is what `change` makes of it. */
export function mapTexts<Value>(
  value: Value,
  change: (text: string, path: Path) => string,
  path: Path = [],
): Value {
  if (path.length > DEEPEST)
    throw new ConfigError(`${path.slice(0, 4).join('.')}: This is nested too deeply.`);
  if (typeof value === 'string') return change(value, path) as Value;
  const inner = (item: unknown, key: string | number) => mapTexts(item, change, [...path, String(key)]);
  if (Array.isArray(value)) return value.map(inner) as Value;
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)])) as Value;
}

/** A JSON merge patch, except that a request's body is replaced whole: a null in there is data. */
export function patched<Value>(
  before: Readonly<Record<string, Value>>,
  patch: Readonly<Record<string, Value | null>>,
): Record<string, Value> {
  const after = new Map(Object.entries(before));
  for (const [key, value] of Object.entries(patch)) {
    const old = after.get(key);
    if (value === null) after.delete(key);
    else
      after.set(
        key,
        key !== 'body' && isMapping(old) && isMapping(value) ? (patched(old, value) as Value) : value,
      );
  }
  return Object.fromEntries(after);
}
