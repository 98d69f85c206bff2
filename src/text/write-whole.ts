// The one way to write a file of the user's: a full disk or a crash leaves the old file, never half of the new.
import { randomBytes } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fsyncSync,
  linkSync,
  lstatSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

export interface WriteOptions {
  /** Left out, that of the file that is replaced, or the usual one. */
  readonly mode?: number;
  /** Fails if there is a file already. */
  readonly isNew?: boolean;
}

export function writeWhole(path: string, text: string, options?: WriteOptions): void {
  const draft = new Draft(path, options);
  try {
    draft.write(text);
    draft.finish();
  } finally {
    draft.discard();
  }
}

/** For a text too long to hold at once. */
export async function writeWholeFrom(
  path: string,
  pieces: AsyncIterable<string> | Iterable<string>,
): Promise<void> {
  const draft = new Draft(path);
  try {
    for await (const piece of pieces) draft.write(piece);
    draft.finish();
  } finally {
    draft.discard();
  }
}

/** A file beside the real one, which takes its place in one step once it is on disk. */
class Draft {
  readonly #path: string;
  /** A pipe or a device, such as /dev/stdout, is written to directly. */
  readonly #temporary: string | undefined;
  #descriptor: number | undefined;

  constructor(
    path: string,
    private readonly options: WriteOptions = {},
  ) {
    const old = options.isNew ? undefined : statSync(path, { throwIfNoEntry: false });
    if (old && (!old.isFile() || path.startsWith('/dev/std'))) {
      [this.#path, this.#descriptor] = [path, openSync(path, 'w')];
      return;
    }
    // A link stays a link, and a file that is read-only stays as it is.
    this.#path = old ? realpathSync(path) : path;
    if (old) accessSync(path, constants.W_OK);
    this.#temporary = join(
      dirname(this.#path),
      `.${basename(this.#path).slice(0, 60)}.${randomBytes(4).toString('hex')}`,
    );
    const mode = options.mode ?? old?.mode;
    try {
      this.#descriptor = openSync(this.#temporary, 'wx', mode);
    } catch (error) {
      if (error instanceof Error) error.message = error.message.replace(this.#temporary, path);
      throw error;
    }
    if (mode !== undefined) fchmodSync(this.#descriptor, mode);
    process.once('exit', this.discard);
  }

  write(text: string): void {
    if (this.#descriptor !== undefined) writeFileSync(this.#descriptor, text);
  }

  finish(): void {
    if (this.#temporary === undefined || this.#descriptor === undefined) return;
    fsyncSync(this.#descriptor);
    this.#close();
    if (!this.options.isNew) return void renameSync(this.#temporary, this.#path);
    try {
      linkSync(this.#temporary, this.#path);
    } catch (error) {
      // Some file systems have no hard links.
      if (lstatSync(this.#path, { throwIfNoEntry: false })) throw error;
      renameSync(this.#temporary, this.#path);
    }
  }

  readonly discard = (): void => {
    process.off('exit', this.discard);
    this.#close();
    if (this.#temporary !== undefined) rmSync(this.#temporary, { force: true });
  };

  #close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
