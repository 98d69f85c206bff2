import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'dotenv';
import { ConfigError, messageOf } from '../../core/errors.ts';
import { type Environment, readEnvironment } from '../../scan/config/variables.ts';
import { writeWhole } from '../../text/write-whole.ts';

const OWNER_ONLY = 0o600;
const IGNORED = ['.env', '.quintain/'];

/** The folder that a config goes into. Files are only ever created or added to. */
export class Folder {
  readonly directory: string;
  readonly envFile: string;

  constructor(readonly configFile: string) {
    this.directory = dirname(configFile);
    this.envFile = join(this.directory, '.env');
  }

  /** The config that is here already. A new quintain.yaml would hide a quintain.yml. */
  get existingConfig(): string | undefined {
    const isUsual = basename(this.configFile) === 'quintain.yaml';
    return [this.configFile, ...(isUsual ? [join(this.directory, 'quintain.yml')] : [])].find(isTaken);
  }

  /** What the config will see. */
  get environment(): Environment {
    return readEnvironment(this.directory);
  }

  /** What the .env alone sets. */
  get saved(): Environment {
    return readEnvironment(this.directory, {});
  }

  /** A path like `wanted`, relative to the config, at which there is nothing yet. */
  freePath(wanted: string): string {
    for (let number = 1; ; number++) {
      const path = number === 1 ? wanted : wanted.replace(/\.\w+$/, `-${number}$&`);
      if (!isTaken(join(this.directory, path))) return path;
    }
  }

  /** Writes the config last, so that after a failure the same command can be run again. */
  save(config: string, variables: ReadonlyMap<string, string>, files: Record<string, string> = {}): void {
    const [saved, environment] = [this.saved, this.environment];
    const isNew = ([name, value]: [string, string]) =>
      value ? saved[name] !== value : !(name in saved) && !environment[name];
    const lines = [...variables].filter(isNew).map(([name, value]) => envLine(name, value));
    if (lines.length > 0) this.#refuseTrackedEnv();
    try {
      mkdirSync(this.directory, { recursive: true });
      const ignoreFile = join(this.directory, '.gitignore');
      const ignored = linesOf(ignoreFile).map((line) => line.trim());
      addLines(
        ignoreFile,
        IGNORED.filter((path) => ignored.lastIndexOf(path) <= ignored.lastIndexOf(`!${path}`)),
      );
      if (variables.size > 0 && existsSync(this.envFile)) chmodSync(this.envFile, OWNER_ONLY);
      addLines(this.envFile, lines, OWNER_ONLY);
      for (const [path, text] of Object.entries(files)) create(join(this.directory, path), text);
      create(this.configFile, config);
    } catch (error) {
      throw error instanceof ConfigError
        ? error
        : new ConfigError(`Cannot write the config: ${messageOf(error)}.`);
    }
  }

  /** .gitignore does nothing for a file that git has already. */
  #refuseTrackedEnv(): void {
    const listing = ['-c', 'core.fsmonitor=false', 'ls-files', '--error-unmatch', '.env'];
    if (spawnSync('git', listing, { cwd: this.directory }).status !== 0) return;
    throw new ConfigError(
      `${this.envFile} is tracked by git, so credentials in it would be committed. Run "git rm --cached ` +
        '.env", or put the config in a folder of its own with -c quintain/quintain.yaml.',
    );
  }
}

const isTaken = (path: string): boolean =>
  existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;

function create(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeWhole(path, text, { isNew: true });
}

function linesOf(path: string): string[] {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString().split('\n');
  throw new ConfigError(`${path} is not UTF-8 text, so nothing can be added to it. Save it as UTF-8.`);
}

function addLines(path: string, lines: readonly string[], mode?: number): void {
  if (lines.length === 0) return;
  const before = linesOf(path);
  if (!before.at(-1)) before.pop();
  writeWhole(path, [...before, ...lines, ''].join('\n'), { mode });
}

/** A .env has no escapes, so the value gets whichever quotes read back as it is. */
export function envLine(name: string, value: string): string {
  const quotes = /^[\w@%+=:,./-]*$/.test(value) ? [''] : ["'", '"', '`', ''];
  const line = quotes
    .filter((quote) => (quote ? !value.includes(quote) && !value.endsWith('\\') : !/^['"`]/.test(value)))
    .map((quote) => `${name}=${quote}${value}${quote}`)
    .find((written) => parse(written)[name] === value);
  if (line) return line;
  throw new ConfigError(
    `The value for ${name} has a mix of quotes that a .env cannot hold. Replace it with $${name}.`,
  );
}
