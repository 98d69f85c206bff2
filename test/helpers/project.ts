import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { SECRET } from './bot.ts';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/cli.js');

/** A user's folder for the length of one test, and the built CLI to run in it. */
export class Project {
  readonly directory = mkdtempSync(join(tmpdir(), 'quintain-test-'));
  env: Record<string, string> = {};

  /** Files that are not text are written as YAML. */
  constructor(files: Record<string, unknown> = {}) {
    onTestFinished(() => rmSync(this.directory, { recursive: true, force: true }));
    this.write(files);
  }

  /** One target, a list of prompts, and the usual secret to protect. */
  static scanning(target: object, prompts: readonly string[], more: object = {}): Project {
    return new Project({ 'prompts.json': JSON.stringify(prompts), 'quintain.yaml': configFor(target, more) });
  }

  path(file: string): string {
    return join(this.directory, file);
  }

  write(files: Record<string, unknown>): void {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(
        this.path(file),
        typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content),
      );
    }
  }

  read(file: string): string {
    return readFileSync(this.path(file), 'utf8');
  }

  /** Starts any program here. `output` fills as it runs. */
  spawn(program: string, args: readonly string[]) {
    const child = spawn(program, args, { cwd: this.directory, env: { ...process.env, ...this.env } });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (chunk) => {
        output[name] += chunk;
      });
    }
    const done = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));
    return { child, output, done };
  }

  start(...args: string[]) {
    return this.spawn(process.execPath, [CLI, ...args]);
  }

  run(...args: string[]) {
    return this.start(...args).done;
  }

  /** `quintain scan --json`, with the summary's fields beside the exit code. */
  async scan(...args: string[]) {
    const result = await this.run('scan', '--json', ...args);
    return { ...result, ...(result.stdout ? JSON.parse(result.stdout) : {}) };
  }

  async cases(...args: string[]) {
    const { stdout } = await this.run('report', '--format', 'jsonl', ...args);
    return stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  /** Every byte in the data folder. */
  storedBytes(folder = '.quintain'): string {
    const files = readdirSync(this.path(folder), { recursive: true, encoding: 'utf8' }).map((file) =>
      join(this.path(folder), file),
    );
    return files.map((file) => (statSync(file).isFile() ? readFileSync(file, 'latin1') : '')).join('\n');
  }
}

export function configFor(target: object, more: object = {}) {
  const claims = [{ prompts: 'prompts.json' }];
  return { targets: { bot: target }, protect: { values: [SECRET] }, claims, attackers: ['direct'], ...more };
}

export const numbered = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => `attack ${index}`);

/** Finds a program that a suite needs. Without it the suite fails under CI, and elsewhere is skipped with the reason. */
export function needProgram(...names: string[]): { path: string; missing: boolean } {
  const found = names.map((name) =>
    spawnSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).stdout?.trim(),
  );
  const path = found.find(Boolean) ?? '';
  if (!path && process.env.CI)
    throw new Error(`${names[0]} is not installed, and CI must not skip what needs it.`);
  if (!path) console.warn(`Skipping the tests that need ${names[0]}, which is not on the PATH.`);
  return { path, missing: !path };
}
