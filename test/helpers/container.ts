// Stands in for a container engine. An image is its Dockerfile's /opt over this machine's /usr and Node.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shellWord } from '../../src/text/shell.ts';
import type { Host } from './hosts.ts';
import { shell } from './package.ts';
import { ROOT } from './project.ts';

const BASE_PATH = '/node:/usr/sbin:/usr/bin';

export type Image = Awaited<ReturnType<typeof buildImage>>;

/** Runs the Dockerfile's own steps that fill /opt, and reads how it starts. */
export async function buildImage(dockerfile: string, tarball: string, root: string) {
  const lines = readFileSync(join(ROOT, dockerfile), 'utf8').replaceAll('\\\n', '').split('\n');
  const all = (instruction: string) =>
    lines
      .filter((line) => line.startsWith(`${instruction} `))
      .map((line) => line.slice(instruction.length + 1));
  const argvOf = (instruction: string) => JSON.parse(/\[.*\]/.exec(all(instruction).join())?.[0] ?? '[]');

  for (const folder of ['usr', 'node', 'proc', 'dev', 'tmp', 'run'])
    mkdirSync(join(root, folder), { recursive: true });
  for (const folder of ['bin', 'lib', 'lib64', 'sbin']) symlinkSync(`usr/${folder}`, join(root, folder));
  for (const file of ['node/node', 'dev/null']) writeFileSync(join(root, file), '');
  copyFileSync(tarball, join(root, basename(tarball)));
  for (const step of all('RUN').filter((line) => line.includes('/opt/')))
    await shell(`export npm_config_prefer_offline=true; ${step.replaceAll('/opt/', `${root}/opt/`)}`, root);

  const variables = all('ENV').map((line) => line.replace('$PATH', BASE_PATH).split('='));
  return {
    root,
    env: { HOME: '/home/node', ...Object.fromEntries(variables) },
    user: all('USER').at(-1),
    entrypoint: argvOf('ENTRYPOINT'),
    healthcheck: argvOf('HEALTHCHECK'),
  };
}

export interface Launch {
  readonly args?: readonly string[];
  readonly env?: Record<string, string>;
  /** As "uid:gid". */
  readonly user?: string;
  readonly entrypoint?: readonly string[];
  readonly mounts?: readonly { source: string; target: string; readOnly?: boolean }[];
}

/** Starts an image as process 1, with no privileges, on a root that is read-only but for the mounts. */
export function runContainer(host: Host, image: Image, launch: Launch = {}) {
  const { args = [], env = {}, user = image.user, entrypoint = image.entrypoint, mounts = [] } = launch;
  const [uid, gid] = user.split(':');
  const inside = (path: string) => join(image.root, path);
  for (const { target } of mounts) mkdirSync(inside(target), { recursive: true });
  const steps = [
    ['mount', '-o', 'bind,ro', image.root, image.root],
    ['mount', '-o', 'bind,ro', '/usr', inside('usr')],
    ['mount', '-o', 'bind,ro', process.execPath, inside('node/node')],
    ['mount', '-o', 'bind', '/dev/null', inside('dev/null')],
    ['mount', '-t', 'proc', 'proc', inside('proc')],
    ...mounts.map(({ source, target, readOnly }) => [
      'mount',
      '-o',
      readOnly ? 'bind,ro' : 'bind',
      source,
      inside(target),
    ]),
    [
      ...['exec', 'chroot', image.root],
      ...[
        'setpriv',
        '--reuid',
        uid,
        '--regid',
        gid,
        '--clear-groups',
        '--no-new-privs',
        '--pdeathsig',
        'KILL',
      ],
      ...['env', '-i', ...Object.entries({ ...image.env, ...env }).map((pair) => pair.join('='))],
      ...entrypoint,
      ...args,
    ],
  ];
  const script = steps.map((step) => step.map(shellWord).join(' ')).join('\n');
  const running = host.spawn('unshare', '--mount', '--pid', '--kill-child', 'sh', '-ec', script);
  return {
    ...running,
    /** As an engine does it: SIGTERM to process 1. Gives the exit code. */
    async stop() {
      process.kill(Number(execFileSync('pgrep', ['-P', String(running.child.pid)])), 'SIGTERM');
      return (await running.done).code;
    },
  };
}
