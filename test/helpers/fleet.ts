// A server, a sidecar and workers, each a process of the built CLI, on a real PostgreSQL. Benchmarks use it too.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ScanProgress } from '../../src/server/results/scan-view.ts';
import { isUnderWay } from '../../src/store/records.ts';
import { freePort } from './postgres-cluster.ts';

const CLI = resolve(import.meta.dirname, '../../dist/cli.js');
export const FLEET_TOKEN = 'the-first-token-of-the-fleet';
export const FLEET_KEY = 'a-key-that-the-whole-fleet-shares-0123456789';

/** Resolves with the first value that is truthy. An error counts as "not yet". */
export async function eventually<Value>(what: string, look: () => Value | Promise<Value>, seconds = 100) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    const value = await Promise.resolve()
      .then(look)
      .catch(() => undefined);
    if (value) return value;
  }
  throw new Error(`Waited ${seconds} s in vain for ${what}.`);
}

/** One command, which can be killed and started again. */
export class Member {
  /** Its standard error, over all its starts. */
  log = '';
  /** How often it has ended by itself, once it was up. A start that fails is repeated, as a supervisor would. */
  crashes = 0;
  #child: ChildProcess | undefined;
  #exit: Promise<number | null> = Promise.resolve(null);

  constructor(
    private readonly args: readonly string[],
    private readonly options: { cwd: string; env: NodeJS.ProcessEnv },
  ) {
    this.start();
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  start(): void {
    const child = spawn(process.execPath, [CLI, ...this.args], {
      ...this.options,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const logged = this.log.length;
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.log += text;
    });
    this.#child = child;
    this.#exit = once(child, 'close').then(([code]) => {
      if (this.#child !== child) return code;
      if (/"listening"|"linked"|Joined/.test(this.log.slice(logged))) this.crashes++;
      this.start();
      return code;
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  /** Gives its exit code. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    this.#child = undefined;
    return this.#exit;
  }
}

export class Fleet {
  readonly workers: Member[] = [];
  readonly server: Member;
  readonly #folder = mkdtempSync(join(tmpdir(), 'quintain-fleet-'));
  readonly #members: Member[] = [];

  /** With a sidecar in the channel "office". The server runs no scans itself. */
  static async start(database: string, serveFlags: readonly string[] = [], env = {}): Promise<Fleet> {
    const fleet = new Fleet(database, `http://127.0.0.1:${await freePort()}`, serveFlags, env);
    try {
      const channel = () => fleet.api<{ token: string }>('POST channels', { name: 'office' });
      const { token } = await eventually('the server', channel);
      fleet.spawn(['sidecar', '--server', fleet.url, '--allow-host', '127.0.0.1'], {
        QUINTAIN_CHANNEL_TOKEN: token,
      });
      await eventually(
        'the sidecar',
        async () => (await fleet.api('GET channels/office')).status === 'ONLINE',
      );
      return fleet;
    } catch (error) {
      await fleet.stop();
      throw new Error(fleet.log, { cause: error });
    }
  }

  private constructor(
    readonly database: string,
    readonly url: string,
    serveFlags: readonly string[],
    private readonly env: NodeJS.ProcessEnv,
  ) {
    const flags = `--port ${new URL(url).port} --local-sidecar false --run-scans false --rate-limit 1000000`;
    this.server = this.spawn(['serve', ...flags.split(' '), ...serveFlags], {
      QUINTAIN_ADMIN_TOKEN: FLEET_TOKEN,
    });
  }

  get log(): string {
    return this.#members.map(({ log }) => log).join('');
  }

  get crashes(): number {
    return this.#members.reduce((sum, { crashes }) => sum + crashes, 0);
  }

  spawn(args: readonly string[], more = {}): Member {
    const shared = { QUINTAIN_DATABASE: this.database, QUINTAIN_ENCRYPTION_KEY: FLEET_KEY };
    const member = new Member(args, {
      cwd: this.#folder,
      env: { ...process.env, ...shared, ...this.env, ...more },
    });
    this.#members.push(member);
    return member;
  }

  /** Resolves once they are linked. */
  async addWorkers(count: number, ...flags: string[]): Promise<Member[]> {
    const added = Array.from({ length: count }, () => this.spawn(['worker', ...flags]));
    this.workers.push(...added);
    await eventually('the workers', () => added.every(({ log }) => log.includes('"linked"')));
    return added;
  }

  async send(on: string, body?: object, seconds = 120): Promise<Response> {
    const [method, path = ''] = on.split(' ');
    const response = await fetch(this.url + (path.startsWith('/') ? path : `/api/v1/${path}`), {
      method,
      headers: { authorization: `Bearer ${FLEET_TOKEN}`, connection: 'close' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(seconds * 1000),
    });
    if (!response.ok) throw new Error(`${on}: ${response.status} ${await response.text()}`);
    return response;
  }

  async api<Answer = { id: string; status: string }>(on: string, body?: object): Promise<Answer> {
    return (await this.send(on, body)).json() as Promise<Answer>;
  }

  async scans(): Promise<ScanProgress[]> {
    return (await this.api<{ items: ScanProgress[] }>('GET scans?limit=200')).items;
  }

  /** Resolves once no scan is queued or running. */
  idle(seconds?: number): Promise<ScanProgress[]> {
    const look = async () => {
      const scans = await this.scans();
      return scans.some(({ status }) => isUnderWay(status)) ? sleep(200, undefined) : scans;
    };
    return eventually('the scans to end', look, seconds);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#members.map((member) => member.kill()));
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
