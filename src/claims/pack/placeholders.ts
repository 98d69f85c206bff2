// Names in braces, such as {job}, in the texts of a pack. Doubled braces write single ones.

export type Values = Readonly<Record<string, string>>;

const PLACEHOLDER = /\{(\{[a-z]+\})\}|\{([a-z]+)\}/g;

export const placeholdersIn = (template: string): string[] =>
  Array.from(template.matchAll(PLACEHOLDER)).flatMap(([, , name]) => name ?? []);

/** One pass, so that braces in a user's own words stay as they are. */
export const fillIn = (template: string, values: Values): string =>
  template.replace(
    PLACEHOLDER,
    (written, escaped: string | undefined, name: string) =>
      escaped ?? (Object.hasOwn(values, name) ? String(values[name]) : written),
  );

/** The parts of a probe's `within` around each {attack}. */
export const aroundAttack = (within: string): string[] => within.split(/(?<!\{)\{attack\}/);
