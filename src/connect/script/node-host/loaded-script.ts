import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';
import type { Hook, Setup, SourcePosition } from '../protocol.ts';

const FILE_NAME = 'quintain-adapter';
const FRAME = new RegExp(`${FILE_NAME}:(\\d+):(\\d+)`, 'g');

export type Hooks = Partial<Record<Hook, unknown>>;
type Globals = Record<PropertyKey, unknown>;

/**
 * A script that is compiled once and run anew for every turn, with a global object of its own. It stays in
 * the realm of the packages that it imports, so `instanceof Error` and the like hold across them.
 */
export class LoadedScript {
  readonly #constants: Globals;
  readonly #meta: object;
  #compiled: ((globals: Globals) => () => Promise<void>) | undefined;
  #packages: Promise<Record<string, unknown>> | undefined;

  constructor(private readonly setup: Setup) {
    const { path } = setup;
    this.#constants = { require: createRequire(path), __filename: path, __dirname: dirname(path) };
    this.#meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
  }

  async load(own: Globals): Promise<Hooks> {
    this.#compiled ??= runInThisContext(
      `(function (globals) { with (globals) return async function () { "use strict";\n${this.setup.code}\n} })`,
      { filename: FILE_NAME, lineOffset: -1 },
    );
    this.#packages ??= importAll(this.setup.packages);
    const handOver = { packages: await this.#packages, meta: { ...this.#meta }, hooks: {} };
    const globals: Globals = Object.assign(Object.create(null), this.#constants, own, {
      __quintain: handOver,
    });
    globals.globalThis = globals.global = new Proxy(globals, {
      get: (_, name) => Reflect.get(name in globals ? globals : globalThis, name),
      has: (_, name) => name in globals || name in globalThis,
    });
    await this.#compiled?.(globals)();
    return handOver.hooks;
  }

  /** The innermost line of the script that an error passed through. */
  placeOfError(error: unknown): SourcePosition | undefined {
    return this.traceOf(error)[0];
  }

  traceOf(error: unknown): SourcePosition[] {
    const frames = (error instanceof Error ? `${error.stack}` : '').matchAll(FRAME);
    return Array.from(frames, ([, line, column]) => ({ line: Number(line), column: Number(column) }));
  }

  placeOfFunction(hook: unknown): SourcePosition | undefined {
    const offset = typeof hook === 'function' ? this.setup.code.indexOf(String(hook)) : -1;
    if (offset < 0) return undefined;
    const lines = this.setup.code.slice(0, offset).split('\n');
    return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  }
}

async function importAll(addresses: readonly string[]): Promise<Record<string, unknown>> {
  return Object.fromEntries(await Promise.all(addresses.map(async (it) => [it, await import(it)])));
}
