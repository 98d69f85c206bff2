import { SourceMap } from 'node:module';
import { resolve } from 'node:path';
import { digest } from '../../text/digest.ts';
import type { Hook, SourcePosition } from './protocol.ts';
import type { Bundle, ScriptText } from './source.ts';

/** A script in the form that its host runs. */
export class Script {
  readonly language: 'python' | 'javascript';

  constructor(
    readonly name: string,
    readonly bundle: Bundle,
    /** Where it runs. Missing for a script that is not a file here. */
    readonly directory?: string,
  ) {
    this.language = isPython(name) ? 'python' : 'javascript';
  }

  get path(): string {
    return resolve(this.directory ?? '', this.name);
  }

  /** Changes when the script, or a file of the user's that it imports, changes. */
  get digest(): string {
    return digest(this.bundle.code);
  }

  /** "file:line" in the user's own files. */
  locate(place: SourcePosition | null | undefined): string {
    const { sourceMap } = this.bundle;
    if (!place) return this.name;
    if (!sourceMap) return `${this.name}:${place.line}`;
    const entry = new SourceMap(JSON.parse(sourceMap)).findEntry(place.line - 1, (place.column ?? 1) - 1);
    return 'originalLine' in entry ? `${entry.originalSource}:${entry.originalLine + 1}` : this.name;
  }

  /** A hook's name as this language spells it. */
  spell(hook: Hook): string {
    return this.language === 'python' ? hook.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`) : hook;
  }
}

export const isPython = (name: string): boolean => /\.py$/i.test(name);

/** With a `directory`, which its name is relative to, a script may import files and packages from there. */
export async function prepareScript(script: ScriptText, directory?: string): Promise<Script> {
  const bundle = isPython(script.name)
    ? { code: script.text.replace(/\r\n?/g, '\n'), packages: [] }
    : await (await import('./bundle.ts')).bundleScript(script, directory);
  return new Script(script.name, bundle, directory);
}
