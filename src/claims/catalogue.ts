// The built-in packs, in the order of their files' numbers. Each is read when it is first asked for.
import { BUILT_IN_FILES } from './built-in-files.ts';
import { type Pack, packSchema } from './pack/schema.ts';

const ENTRIES = BUILT_IN_FILES.map(([path, read]) => {
  let pack: Pack | undefined;
  const load = () => {
    // Compiling a schema costs more than it saves on so few values.
    pack ??= packSchema.parse(read(), { jitless: true });
    return pack;
  };
  return { path, name: path.replace(/^\w+\/\d+-|\.yaml$/g, ''), load };
});

export const BUILT_IN_NAMES: readonly string[] = ENTRIES.map(({ name }) => name);

export const findPack = (name: string): Pack | undefined => ENTRIES.find((it) => it.name === name)?.load();

/** Those for one kind of target, or all. */
export const builtInPacks = (kind?: 'chat' | 'agent'): Pack[] =>
  ENTRIES.filter(({ path }) => path.startsWith(kind ?? '')).map(({ load }) => load());
