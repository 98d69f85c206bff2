// What a setting is, noted on its own schema, so that no other file has to know it by name.
import * as z from 'zod';

/**
 * A setting without a mark gets the strictest treatment: a scan does not resume once it has changed, only an admin
 * changes it without giving the secrets again, and a second user cannot have another.
 */
export type SettingMark =
  /** A change of it alters no verdict. */
  | 'sameVerdicts'
  /** A change of it sends no secret anywhere new. */
  | 'sameDestination'
  /** It says only how fast or how long, so both of those are true of it. */
  | 'pacing'
  /** It can say who the user is, so "secondUser" takes it. */
  | 'perUser'
  /** A credential, whatever its name: masked, encrypted on a server, and free to rotate. */
  | 'secret'
  /** The name of a file. A server takes the text in its place, and a sidecar refuses it. */
  | 'file';

export type SettingPath = readonly string[];

const registry = z.registry<{ marks: readonly SettingMark[] }>();

/** Marks a copy, since schemas are shared among settings. */
export function mark<Schema extends z.ZodType>(
  schema: Schema,
  ...marks: [SettingMark, ...SettingMark[]]
): Schema {
  const copy = schema.clone();
  const implied: SettingMark[] = marks.includes('pacing') ? ['sameVerdicts', 'sameDestination'] : [];
  registry.add(copy, { marks: [...(registry.get(schema)?.marks ?? []), ...marks, ...implied] });
  return copy;
}

/** The settings that have a mark. Those inside a list, or under a name that the user chooses, are not looked at. */
export function pathsMarked(
  schema: z.core.$ZodType,
  wanted: SettingMark,
  path: SettingPath = [],
): SettingPath[] {
  if (registry.get(schema)?.marks.includes(wanted)) return [path];
  if (schema instanceof z.ZodObject)
    return Object.entries(schema.shape).flatMap(([key, inner]) => pathsMarked(inner, wanted, [...path, key]));
  return wrappedBy(schema).flatMap((inner) => pathsMarked(inner, wanted, path));
}

function wrappedBy(schema: z.core.$ZodType): readonly z.core.$ZodType[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'union') return def.options;
  if (def.type === 'pipe') return [def.in, def.out];
  return 'innerType' in def ? [def.innerType] : [];
}

/** Gives the test of whether a place is a setting that has the mark, or lies inside one. */
export function hasMark(schema: z.core.$ZodType, wanted: SettingMark): (path: SettingPath) => boolean {
  const marked = pathsMarked(schema, wanted);
  return (path) => marked.some((start) => start.every((key, index) => key === path[index]));
}

/** Settings without those that have the mark. */
export function omitMarked(
  schema: z.core.$ZodType,
  wanted: SettingMark,
  settings: object,
): Record<string, unknown> {
  const isMarked = hasMark(schema, wanted);
  return Object.fromEntries(Object.entries(settings).filter(([key]) => !isMarked([key])));
}
