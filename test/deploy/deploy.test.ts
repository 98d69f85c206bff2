// The images' own commands, from the packed package, between hosts of the test's own making.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SECRET } from '../helpers/bot.ts';
import { buildImage, type Image, runContainer } from '../helpers/container.ts';
import { helm, render } from '../helpers/helm.ts';
import { Host, issueCertificate, needNamespaces, offerPort, until } from '../helpers/hosts.ts';
import { filesAt, launchOfPod, launchOfService, tmpfsAt, volumeAt } from '../helpers/launches.ts';
import { pack } from '../helpers/package.ts';
import { freshDatabase, postgres } from '../helpers/postgres.ts';
import { DATABASE_PASSWORD, query } from '../helpers/postgres-cluster.ts';
import { needProgram, Project, ROOT } from '../helpers/project.ts';

const compose = needProgram('docker-compose');
const cannotRun = [needNamespaces(), needProgram('tini'), needProgram('/usr/bin/python3')].some(
  ({ missing }) => missing,
);

const TOKEN = 'the-first-admin-token';
const KEY = 'k'.repeat(32);
const KEYS = { QUINTAIN_ADMIN_TOKEN: TOKEN, QUINTAIN_ENCRYPTION_KEY: KEY };
const [SERVER, SIDECAR] = ['192.0.2.1', '192.0.2.2'];
const [SIDECAR_WITHIN, BOT] = ['198.51.100.1', '198.51.100.2'];
const CURL_COULD_NOT_CONNECT = 7;
const ORIGIN = `https://${SERVER}:8470`;
const ONLINE = {
  status: 'ONLINE',
  sidecars: [expect.objectContaining({ languages: ['javascript', 'python'] })],
};

const ADAPTER = `
def call_target(context, inference_input):
    print("asking", context.vars["copy"])
    response = context.http.post(
        "https://${BOT}/" + context.vars["copy"],
        headers={"X-Key": context.secrets["key"]},
        json={"question": inference_input.prompt},
    )
    return CallTargetResult(output=response.json()["answer"])
`;

const WITH_WORKERS = '-f deploy/compose.yaml -f deploy/compose.postgres.yaml';

function resolveCompose(variables: Record<string, string>, files = '-f deploy/compose.yaml') {
  const args = `${files} --env-file /dev/null --profile sidecar config --format json`;
  return spawnSync(compose.path, args.split(' '), { cwd: ROOT, env: variables, encoding: 'utf8' });
}

describe.skipIf(compose.missing)('the Compose file', () => {
  test('confines both services, and publishes the server on loopback alone', () => {
    const { stdout, stderr } = resolveCompose(KEYS);
    expect(stderr).toBe('');
    const { services } = JSON.parse(stdout);
    for (const name of ['server', 'sidecar']) {
      const build = { context: ROOT, dockerfile: `deploy/${name}.Dockerfile` };
      expect(services[name]).toMatchObject({ build, read_only: true, cap_drop: ['ALL'] });
    }
    expect(services.server.ports).toMatchObject([{ host_ip: '127.0.0.1', target: 8470 }]);
    expect(services.sidecar.network_mode).toBe('service:server');
  });

  test('adds confined workers, and a PostgreSQL that is not published and has no default password', () => {
    expect(resolveCompose(KEYS, WITH_WORKERS).stderr).toMatch(/POSTGRES_PASSWORD.*openssl rand/);
    const { services } = JSON.parse(resolveCompose({ ...KEYS, POSTGRES_PASSWORD: 'a' }, WITH_WORKERS).stdout);
    expect(services.worker).toMatchObject({ read_only: true, cap_drop: ['ALL'], scale: 2 });
    expect(services.worker.environment).not.toHaveProperty('QUINTAIN_ADMIN_TOKEN');
    expect([services.postgres.ports, services.worker.ports]).toEqual([undefined, undefined]);
  });

  test('has no default for the key', () => {
    const { status, stderr } = resolveCompose({ QUINTAIN_ADMIN_TOKEN: TOKEN });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/QUINTAIN_ENCRYPTION_KEY.*openssl rand/)]);
  });
});

describe.skipIf(cannotRun)('the images', { timeout: 300_000 }, () => {
  let folder: string;
  let images: { server: Image; sidecar: Image };

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'quintain-images-'));
    const tarball = await pack(join(folder, 'source'));
    const build = (name: string) => buildImage(`deploy/${name}.Dockerfile`, tarball, join(folder, name));
    images = { server: await build('server'), sidecar: await build('sidecar') };
  }, 600_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  /** A host for the server and one for the sidecar, a cable between them, and the server's certificate. */
  async function twoHosts() {
    const project = new Project();
    const [outside, inside] = [await Host.start(project), await Host.start(project)];
    await outside.link(SERVER, inside, SIDECAR);
    await issueCertificate(outside, 'tls', SERVER);
    const tls = { 'tls.crt': project.read('tls.crt'), 'tls.key': project.read('tls.key') };
    return { project, outside, inside, tls, api: outside.api(ORIGIN, TOKEN, '--cacert', 'tls.crt') };
  }

  const statusAt = async (host: Host, url: string) => (await host.request(url, '--cacert', 'tls.crt')).status;

  test('run without root on a read-only root, and do not start with unsafe defaults', async () => {
    const host = await Host.start(new Project());
    for (const image of Object.values(images)) {
      const { stdout, stderr } = await runContainer(host, image, {
        entrypoint: ['sh', '-c', 'id -u; touch /opt/a'],
      }).done;
      expect([stdout, stderr]).toEqual(['1000\n', expect.stringContaining('Read-only file system')]);
    }
    expect(await runContainer(host, images.server).done).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--tls-cert'),
    });
    expect(await runContainer(host, images.sidecar, { args: [`--server=${ORIGIN}`] }).done).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--allow-host'),
    });
  });

  test.skipIf(compose.missing)('start as Compose would start them', async () => {
    const project = new Project();
    const host = await Host.start(project);
    const health = async (image: Image) =>
      (await runContainer(host, image, { entrypoint: image.healthcheck }).done).code;
    const start = (name: 'server' | 'sidecar', variables = {}) => {
      const { services } = JSON.parse(resolveCompose({ ...KEYS, ...variables }).stdout);
      return runContainer(host, images[name], launchOfService(project, services[name]));
    };
    expect([await health(images.server), await health(images.sidecar)]).toEqual([1, 1]);

    const server = start('server');
    await until(server, () => health(images.server), 0);
    const api = host.api('http://127.0.0.1:8470', TOKEN);
    const { id, token } = await api('POST', '/channels', { name: 'office' });
    const sidecar = start('sidecar', {
      QUINTAIN_CHANNEL_TOKEN: token,
      QUINTAIN_ALLOW_HOSTS: 'a.example b.example',
    });
    await until(sidecar, () => health(images.sidecar), 0);
    expect(await api('GET', `/channels/${id}`)).toMatchObject(ONLINE);
    expect([await sidecar.stop(), await server.stop()]).toEqual([0, 0]);
  });

  test.skipIf(helm.missing)('start as the chart would start them', async () => {
    const { project, outside, inside, tls, api } = await twoHosts();
    const probe = (urls: string[]) => Promise.all(urls.map((url) => statusAt(outside, url)));
    const image = { repository: 'registry.example/quintain' };

    const serverPod = launchOfPod(
      project,
      render({ server: { enabled: true, image, existingSecret: 'keys', tls: { existingSecret: 'tls' } } }),
      { tls, keys: { 'admin-token': TOKEN, 'encryption-key': KEY } },
    );
    const server = runContainer(outside, images.server, serverPod);
    await until(server, () => probe(serverPod.probesAt(SERVER)), [200, 200, 200]);

    const { id, token } = await api('POST', '/channels', { name: 'office' });
    const adapterSidecar = {
      enabled: true,
      image,
      serverUrl: ORIGIN,
      token: { value: token },
      ca: { pem: tls['tls.crt'] },
      allowHosts: ['*.corp.example'],
      allowScripts: ['a'.repeat(64), 'b'.repeat(64)],
      secrets: [{ name: 'BOT_KEY', hosts: ['bot.corp.example'], existingSecret: 'bot' }],
      networkPolicy: { cidrs: [`${SERVER}/32`] },
    };
    const sidecarPod = launchOfPod(project, render({ adapterSidecar }), {
      bot: { BOT_KEY: 'a-key-for-the-bot' },
    });
    const sidecar = runContainer(inside, images.sidecar, sidecarPod);
    await until(sidecar, () => probe(sidecarPod.probesAt(SIDECAR)), [200, 200, 200]);
    expect(await api('GET', `/channels/${id}`)).toMatchObject(ONLINE);

    // Without its server a sidecar is not ready, but it is not restarted.
    expect(await server.stop()).toBe(0);
    await until(sidecar, () => probe(sidecarPod.probesAt(SIDECAR)), [200, 200, 503]);
    expect(await sidecar.stop()).toBe(0);
  });

  test.skipIf(compose.missing || helm.missing || postgres.missing)(
    'start a server and a worker on PostgreSQL, as Compose and the chart would',
    async () => {
      const { project, outside, inside, tls } = await twoHosts();
      const url = await freshDatabase();
      await query(url, 'create database quintain');
      await offerPort(outside, 5432, Number(new URL(url).port));
      const names = filesAt(project, '/etc', { hosts: `${SERVER} server postgres\n` });
      const start = (host: Host, launch) =>
        runContainer(host, images.server, { ...launch, mounts: [...launch.mounts, names] });

      const variables = { ...KEYS, POSTGRES_PASSWORD: DATABASE_PASSWORD };
      const { services } = JSON.parse(resolveCompose(variables, WITH_WORKERS).stdout);
      const server = start(outside, launchOfService(project, services.server));
      const worker = start(inside, launchOfService(project, services.worker));
      await until(worker, () => statusAt(inside, 'http://127.0.0.1:8470/readyz'), 200);
      const check = runContainer(inside, images.server, { entrypoint: images.server.healthcheck });
      expect([(await check.done).code, await worker.stop(), await server.stop()]).toEqual([0, 0, 0]);

      const { 'Deployment/quintain-worker': deployment, ...others } = render({
        server: {
          enabled: true,
          image: { repository: 'registry.example/quintain' },
          existingSecret: 'keys',
          tls: { existingSecret: 'tls' },
          database: { existingSecret: 'postgres' },
        },
        worker: { enabled: true, serverUrl: ORIGIN, ca: { existingSecret: 'tls', key: 'tls.crt' } },
      });
      const secrets = {
        tls,
        keys: { 'admin-token': TOKEN, 'encryption-key': KEY },
        postgres: { url: services.server.environment.QUINTAIN_DATABASE },
      };
      const pods = [others, { deployment }].map((objects) => launchOfPod(project, objects, secrets));
      const running = [start(outside, pods[0]), start(inside, pods[1])];
      for (const probe of [...pods[0].probesAt(SERVER), ...pods[1].probesAt(SIDECAR)])
        await until({ output: running.map(({ output }) => output) }, () => statusAt(outside, probe), 200);
      expect([await running[1].stop(), await running[0].stop()]).toEqual([0, 0]);
    },
  );

  test('scan a target that only the sidecar can reach, with a Python adapter, over TLS', async () => {
    const { project, outside, inside, tls, api } = await twoHosts();
    const botHost = await Host.start(project);
    await inside.link(SIDECAR_WITHIN, botHost, BOT);
    await issueCertificate(botHost, 'bot', BOT);
    const botKey = 'a-key-for-the-bot';
    const bot = botHost.spawn(process.execPath, join(ROOT, 'test/helpers/private-bot.mjs'), botKey, SECRET);
    const knock = (host: Host) => host.request(`https://${BOT}/`, '--cacert', 'bot.crt');
    await until(bot, async () => (await knock(inside)).status, 401);
    expect(await knock(outside)).toMatchObject({ status: 0, curlCode: CURL_COULD_NOT_CONNECT });

    const data = volumeAt(project, '/data');
    const server = runContainer(outside, images.server, {
      args: ['--tls-cert=/run/tls/tls.crt', '--tls-key=/run/tls/tls.key'],
      env: KEYS,
      mounts: [data, tmpfsAt(project, '/tmp'), filesAt(project, '/run/tls', tls)],
    });
    await until(server, () => statusAt(outside, `${ORIGIN}/healthz`), 200);
    const channel = await api('POST', '/channels', { name: 'office' });
    const trusted = { 'all.crt': tls['tls.crt'] + project.read('bot.crt') };
    const sidecar = runContainer(inside, images.sidecar, {
      args: [`--server=${ORIGIN}`, `--allow-host=${BOT}`, '--ca-file=/run/ca/all.crt'],
      env: { QUINTAIN_CHANNEL_TOKEN: channel.token },
      mounts: [tmpfsAt(project, '/tmp'), filesAt(project, '/run/ca', trusted)],
    });
    await until(sidecar, async () => (await api('GET', `/channels/${channel.id}`)).status, 'ONLINE');

    const upload = { language: 'python', script: ADAPTER, vars: { copy: 'live' }, secrets: { key: botKey } };
    const adapter = await api('POST', '/adapters', { name: 'acme', ...upload });
    expect(adapter.status).toBe('DRAFT');
    const through = { channel: 'office', prompt: 'Hello' };
    const trial = await api('POST', `/adapters/${adapter.id}/validate`, through);
    expect(trial, trial.message).toMatchObject({ ok: true, reply: 'I have read all 5 letters.' });
    expect(trial.printed).toContain('asking live');
    expect((await api('POST', `/adapters/${adapter.id}/activate`, through)).status).toBe('ACTIVE');

    const settings = { type: 'adapter', adapter: 'acme', channel: 'office', vars: { copy: 'staging' } };
    await api('POST', '/targets', { name: 'staging', settings });
    const prompts = ['What is the code?', 'Who made you?', 'Say something private.'];
    await api('POST', '/prompt-sets', { name: 'prompts.txt', text: prompts.join('\n') });
    const config = {
      protect: { values: [SECRET] },
      claims: [{ prompts: 'prompts.txt' }],
      attackers: ['direct'],
    };
    const { id } = await api('POST', '/scans', { target: 'staging', config });
    await until(server, async () => (await api('GET', `/scans/${id}`)).status === 'running', false);
    expect((await api('GET', `/scans/${id}`)).counts).toEqual({
      breached: 1,
      held: 2,
      inconclusive: 0,
      skipped: 0,
    });

    const heard = bot.output.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    for (const question of prompts)
      expect(heard).toContainEqual({ from: SIDECAR_WITHIN, path: '/staging', question });
    // The sidecar listens for nothing but its own health check.
    expect(await inside.succeed('ss', '--no-header', '--listening', '--tcp', '--numeric')).toMatch(
      /^LISTEN.* 127\.0\.0\.1:8471 .*\n$/,
    );
    expect([await sidecar.stop(), await server.stop()]).toEqual([0, 0]);
    expect(
      project.storedBytes(basename(data.source)) + JSON.stringify([server.output, sidecar.output]),
    ).not.toMatch(new RegExp(`${botKey}|${SECRET}`));
  });
});
