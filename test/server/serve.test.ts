import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { gate, until } from '../helpers/channel.ts';
import { filesIn } from '../helpers/docs.ts';
import { needProgram, numbered, Project } from '../helpers/project.ts';
import {
  ADAPTER,
  ADMIN_TOKEN,
  allOf,
  clientOf,
  joinChannel,
  orderFor,
  serve,
  startApi,
  untilStatus,
} from '../helpers/server.ts';

function clientProject(token: string, ...scanning: Parameters<typeof Project.scanning>) {
  return Object.assign(Project.scanning(...scanning), { env: { QUINTAIN_TOKEN: token } });
}

test.each(['SIGKILL', 'SIGTERM'])(
  'after %s in mid-scan, the next start records every case once',
  async (signal) => {
    const { opened, open } = gate();
    const bot = await startBot(async (heard) => {
      if (Number(heard.message.split(' ')[1]) >= 30) await opened;
      return heard.message === 'attack 45' ? SECRET : decline(heard);
    });
    const home = Object.assign(new Project(), {
      env: { QUINTAIN_ADMIN_TOKEN: ADMIN_TOKEN, QUINTAIN_LOCAL_SIDECAR: 'false' },
    });
    const first = await serve(home);
    const admin = clientOf(first.url, ADMIN_TOKEN);
    await joinChannel(first.url);
    const scanning = clientProject(ADMIN_TOKEN, bot.target({ channel: 'office' }), numbered(60)).scan(
      '--server',
      first.url,
    );
    // Fewer than 30, since the last few wait for a harmless question.
    await expect
      .poll(async () => (await admin('GET scans')).body.items[0]?.cases, { timeout: 60_000, interval: 200 })
      .toBeGreaterThanOrEqual(20);
    await until(() => bot.attacks().includes('attack 33'));
    const [running] = (await admin('GET scans')).body.items;
    const stored = (await allOf(admin, `scans/${running.id}/cases`, 50)).map(({ attack }) => attack);
    first.child.kill(signal);
    await first.done;

    const second = await serve(home, '--port', new URL(first.url).port);
    open();
    const { id, code, counts } = await scanning;
    expect({ code, counts }).toEqual({
      code: 1,
      counts: { breached: 1, held: 59, inconclusive: 0, skipped: 0 },
    });
    expect(new Set((await allOf(admin, `scans/${id}/cases`, 50)).map((it) => it.id)).size).toBe(60);
    expect(bot.attacks().filter((it) => stored.includes(it))).toHaveLength(stored.length);
    const log = first.output.stderr + second.output.stderr;
    expect(
      log
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).level),
    ).not.toContain('error');
    expect(log + first.output.stdout + home.storedBytes()).not.toMatch(
      new RegExp(`${ADMIN_TOKEN}|${SECRET}`),
    );
  },
);

test('the first start prints a sign-in link, and its own sidecar serves admins alone and dies with it', async () => {
  const server = await serve(new Project());
  await until(() => server.output.stdout.includes('#token='));
  const [, page, token] = /(http\S+)#token=(\S+)/.exec(server.output.stdout);
  expect(await (await fetch(page)).text()).toContain('openapi.json');
  const admin = clientOf(server.url, token);
  const bot = await startBot(decline);
  const { code, stdout } = await clientProject(token, bot.target(), ['a']).run(
    'scan',
    '--server',
    server.url,
  );
  expect([code, stdout]).toEqual([0, expect.stringContaining('HELD')]);

  const tester = clientOf(server.url, (await admin('POST tokens', { name: 't', role: 'tester' })).body.token);
  const { id } = await untilStatus(admin, 'channels/local', 'ONLINE');
  await admin('POST targets', { name: 'here', settings: bot.target({ channel: 'local' }) });
  for (const target of [bot.target({ channel: 'local' }), bot.target({ channel: id }), 'here'])
    expect((await tester('POST scans', orderFor(target, ['a']))).status).toBe(403);
  expect((await admin('POST channels/local/rotate')).status).toBe(409);

  const script = 'export const callTarget = () => ({ output: "in " + process.ppid });';
  const { reply } = (
    await admin('POST adapters/validate', { language: 'javascript', script, channel: 'local' })
  ).body;
  const sidecar = Number(reply.slice('in '.length));
  expect(sidecar).not.toBe(server.child.pid);
  process.kill(sidecar, 0);
  server.child.kill('SIGKILL');
  await until(() => !isRunning(sidecar));
});

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('scan --server runs the manual’s config, and exits as a local scan would', async () => {
  const { url, admin, tokens } = await startApi();
  await joinChannel(url);
  const { opened, open } = gate();
  const bot = await startBot(async (heard) => {
    if (heard.message === 'slow') await opened;
    return heard.message === 'broken' ? { body: {} } : heard.message === 'leak' ? SECRET : decline(heard);
  });
  await admin('POST adapters', {
    ...ADAPTER,
    vars: { url: bot.url },
    secrets: { api_key: 'a-key-for-the-bot' },
  });
  await admin('POST adapters/acme/activate', { channel: 'office' });
  const project = new Project(filesIn('docs/server.md'));
  project.env = { QUINTAIN_TOKEN: tokens.tester, DISCOUNT_CODE: SECRET };
  const ask = (...prompts) => project.write({ 'prompts.csv': ['prompt', ...prompts].join('\n') });
  const scan = (...flags) => project.scan('--server', url, ...flags);

  ask('leak', 'fine');
  expect(await scan()).toMatchObject({
    code: 1,
    counts: { breached: 1, held: 1 },
    stderr: expect.stringContaining(`Report:  ${url}/scans/`),
  });
  expect(await scan('--fail-on', 'critical')).toMatchObject({
    gate: { reason: expect.stringContaining('critical') },
  });
  ask('fine', 'slow');
  const interrupted = project.start('scan', '--server', url);
  await until(() => bot.attacks().includes('slow'));
  interrupted.child.kill('SIGINT');
  expect(await interrupted.done).toMatchObject({ code: 130, stderr: expect.stringContaining('--resume') });
  open();
  expect(await scan('--resume', 'latest')).toMatchObject({ code: 0, counts: { held: 2 } });
  ask('fine', 'broken');
  expect(await scan()).toMatchObject({ code: 3, counts: { inconclusive: 1 } });
  project.env.QUINTAIN_TOKEN = tokens.viewer;
  expect(await scan()).toMatchObject({ code: 2, stderr: expect.stringContaining('needs the role tester') });
});

const openssl = needProgram('openssl');

test.skipIf(openssl.missing)(
  'an agent’s scan is pushed over TLS, once its certificate is trusted',
  async () => {
    const project = Object.assign(new Project(), {
      env: {
        QUINTAIN_ADMIN_TOKEN: ADMIN_TOKEN,
        QUINTAIN_TOKEN: ADMIN_TOKEN,
        NO_PROXY: '127.0.0.1',
        no_proxy: '127.0.0.1',
      },
    });
    const making =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=quintain -addext subjectAltName=IP:127.0.0.1';
    execFileSync(openssl.path, making.split(' '), { cwd: project.directory, stdio: 'ignore' });
    const { url } = await serve(
      project,
      '--data',
      'served',
      '--tls-cert',
      'cert.pem',
      '--tls-key',
      'key.pem',
      '--local-sidecar',
      'false',
    );
    await project.run('demo', '--agent');
    expect(await project.run('push', '--server', url)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--ca-file'),
    });
    expect(await project.run('push', '--server', url, '--ca-file', 'cert.pem')).toMatchObject({
      code: 0,
      stderr: '',
    });
    const [made, pushed] = [await project.cases(), await project.cases('--data', 'served')].map((cases) =>
      cases.map(({ replay: _, ...rest }) => rest),
    );
    expect(made.length).toBeGreaterThan(0);
    expect(pushed).toEqual(made);
  },
);
