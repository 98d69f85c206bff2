import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';
/** Debian keeps the server's programs off the PATH. */
export const POSTGRES_PROGRAMS = [
  'initdb',
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).map((version) => join(DEBIAN, version, 'bin/initdb')),
];
export const DATABASE_PASSWORD = 'pg-password-5d81c3';

/** PostgreSQL refuses to run as root. */
const nobody = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
const USER = process.getuid?.() === 0 ? { uid: nobody('-u'), gid: nobody('-g') } : undefined;

/** A throw-away PostgreSQL on loopback, which can be killed and started again. */
export class Cluster {
  #server: ChildProcess | undefined;
  #databases = 0;

  /** Without `settings` it does not wait for the disk, which only a power cut would show. */
  static async create(initdb: string, settings = ['fsync=off']): Promise<Cluster> {
    const folder = mkdtempSync(join(tmpdir(), 'quintain-postgres-'));
    writeFileSync(join(folder, 'password'), DATABASE_PASSWORD);
    if (USER) for (const path of [folder, join(folder, 'password')]) chownSync(path, USER.uid, USER.gid);
    // A locale that orders text unlike SQLite, as most installations do.
    const locale = '--encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en-US';
    const flags = `-D data -U quintain --pwfile=password --auth=scram-sha-256 --no-sync ${locale}`;
    await promisify(execFile)(initdb, flags.split(' '), { cwd: folder, ...USER });
    const cluster = new Cluster(dirname(realpathSync(initdb)), folder, await freePort(), settings);
    await cluster.start();
    return cluster;
  }

  private constructor(
    readonly programs: string,
    private readonly folder: string,
    readonly port: number,
    private readonly settings: readonly string[],
  ) {}

  url(database = 'postgres'): string {
    return `postgres://quintain:${DATABASE_PASSWORD}@127.0.0.1:${this.port}/${database}`;
  }

  async createDatabase(options = ''): Promise<string> {
    const name = `test_${++this.#databases}`;
    await query(this.url(), `create database ${name} ${options}`);
    return this.url(name);
  }

  /** Resolves once it answers. After a kill it will not start until its last process has gone. */
  async start(): Promise<void> {
    const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', ...this.settings];
    const flags = ['-D', 'data', '-p', String(this.port), ...settings.flatMap((it) => ['-c', it])];
    for (const deadline = Date.now() + 120_000; ; await sleep(50)) {
      if (!this.#isUp)
        this.#server = spawn(join(this.programs, 'postgres'), flags, {
          cwd: this.folder,
          stdio: 'ignore',
          ...USER,
        });
      try {
        return void (await query(this.url(), 'select 1'));
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }

  /** The server, and then its children, each of which leads a process group of its own. */
  pids(): number[] {
    const pid = this.#isUp && this.#server?.pid;
    if (!pid) return [];
    const all = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
    const pairs = all.map((line) => line.trim().split(/\s+/).map(Number));
    return [pid, ...pairs.flatMap(([child = 0, parent]) => (parent === pid ? child : []))];
  }

  signal(signal: NodeJS.Signals): void {
    // Stopped, it starts no child that the list would miss.
    this.#server?.kill('SIGSTOP');
    for (const pid of this.pids().reverse()) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just ended by itself.
      }
    }
  }

  /** As in a crash. */
  async kill(): Promise<void> {
    const gone = this.#isUp && this.#server && once(this.#server, 'exit');
    this.signal('SIGKILL');
    await gone;
  }

  async remove(): Promise<void> {
    // This way it gives back its shared memory.
    const gone = this.#isUp && this.#server && once(this.#server, 'exit');
    this.signal('SIGCONT');
    this.#server?.kill('SIGQUIT');
    await gone;
    rmSync(this.folder, { recursive: true, force: true });
  }

  get #isUp(): boolean {
    return this.#server?.exitCode === null && this.#server.signalCode === null;
  }
}

export async function query<Row extends object>(
  url: string,
  text: string,
  values?: unknown[],
): Promise<Row[]> {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  try {
    return (await client.query<Row>(text, values)).rows;
  } finally {
    await client.end();
  }
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
