// Hosts on one machine: network namespaces with no route to anything but each other.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { needProgram, type Project } from './project.ts';

/** Without root the suite fails under CI, and elsewhere is skipped with the reason. */
export function needNamespaces(): { missing: boolean } {
  if (['ip', 'unshare', 'nsenter', 'setpriv', 'curl', 'openssl'].some((name) => needProgram(name).missing))
    return { missing: true };
  const missing = spawnSync('unshare', ['--net', '--mount', 'true']).status !== 0;
  if (missing && process.env.CI)
    throw new Error('Namespaces need root, and CI must not skip what needs them.');
  if (missing) console.warn('Skipping the tests that make namespaces, which needs root.');
  return { missing };
}

/** A namespace has no name and lasts only as long as its processes, which all die with the test's own. */
export class Host {
  #links = 0;

  private constructor(
    readonly project: Project,
    private readonly pid: number,
  ) {}

  static async start(project: Project): Promise<Host> {
    const { child, output } = project.spawn('unshare', [
      '--net',
      'sh',
      '-ec',
      'ip link set lo up; echo; exec cat',
    ]);
    await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
    expect(output).toEqual({ stdout: '\n', stderr: '' });
    return new Host(project, child.pid);
  }

  spawn(...command: string[]) {
    const inside = ['nsenter', `--net=/proc/${this.pid}/ns/net`, ...command];
    return this.project.spawn('setpriv', ['--pdeathsig', 'KILL', ...inside]);
  }

  async succeed(...command: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.spawn(...command).done;
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }

  /** A cable between two hosts, with an address at each end. */
  async link(address: string, other: Host, otherAddress: string): Promise<void> {
    const [near, far] = [`eth${this.#links++}`, `eth${other.#links++}`];
    await this.succeed('ip', ...`link add ${near} type veth peer name ${far} netns ${other.pid}`.split(' '));
    await this.#raise(near, address);
    await other.#raise(far, otherAddress);
  }

  /** A request from this host. Its status is 0 if no answer came. */
  async request(url: string, ...flags: string[]) {
    const options = [
      '--disable',
      '--silent',
      '--show-error',
      '--max-time',
      '90',
      '--write-out',
      '%{http_code}',
    ];
    const { code, stdout, stderr } = await this.spawn('curl', ...options, ...flags, url).done;
    return { curlCode: code, status: Number(stdout.slice(-3)), text: stdout.slice(0, -3) + stderr };
  }

  /** Calls a server's API from this host, and expects success. */
  api(origin: string, token: string, ...flags: string[]) {
    return async (method: string, path: string, body?: object) => {
      const json = body ? ['-H', 'Content-Type: application/json', '--data-raw', JSON.stringify(body)] : [];
      const sent = ['-X', method, '-H', `Authorization: Bearer ${token}`, ...json, ...flags];
      const { status, text } = await this.request(`${origin}/api/v1${path}`, ...sent);
      expect(status >= 200 && status < 300, `${method} ${path}: ${status} ${text}`).toBe(true);
      return JSON.parse(text);
    };
  }

  async #raise(device: string, address: string): Promise<void> {
    await this.succeed('sh', '-ec', `ip address add ${address}/30 dev ${device}; ip link set ${device} up`);
  }
}

/** Makes a port of the test's own loopback appear on a host, by way of a socket file. */
export async function offerPort(host: Host, port: number, ownPort: number): Promise<void> {
  const relay = (from: unknown, to: unknown) => [
    '-e',
    `net.createServer((near) => stream.pipeline(near, net.connect(${JSON.stringify(to)}), near, () => {}))
      .listen(${JSON.stringify(from)}, () => console.log())`,
  ];
  const path = host.project.path('relay.sock');
  const relays = [
    host.project.spawn(process.execPath, relay({ path }, { host: '127.0.0.1', port: ownPort })),
    host.spawn(process.execPath, ...relay({ port }, { path })),
  ];
  await Promise.all(relays.map(({ child }) => once(child.stdout, 'data')));
}

/** Writes NAME.key, and a self-signed NAME.crt for an address. */
export async function issueCertificate(host: Host, name: string, address: string): Promise<void> {
  const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
  const subject = `-subj /CN=${name} -addext subjectAltName=IP:${address}`;
  await host.succeed('openssl', ...`req -x509 ${key} ${subject} -out ${name}.crt`.split(' '));
}

/** Waits for something that a started program should bring about. A failure shows what that printed. */
export async function until(program: { output: object }, check: () => Promise<unknown>, wanted: unknown) {
  try {
    await expect.poll(check, { timeout: 60_000, interval: 200 }).toEqual(wanted);
  } catch (cause) {
    throw new Error(`It printed ${JSON.stringify(program.output)}`, { cause });
  }
}
