import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { filesIn } from '../helpers/docs.ts';
import { CHART, helm, render, runHelm } from '../helpers/helm.ts';
import { shell } from '../helpers/package.ts';
import { ROOT } from '../helpers/project.ts';

const sidecar = (more = {}) => ({
  adapterSidecar: {
    enabled: true,
    image: { repository: 'registry.example/sidecar' },
    serverUrl: 'https://quintain.example',
    token: { existingSecret: 'channel' },
    allowHosts: ['bot.internal'],
    networkPolicy: { cidrs: ['192.0.2.0/24'] },
    ...more,
  },
});
const server = (more = {}) => ({
  server: {
    enabled: true,
    image: { repository: 'registry.example/server', tag: '7' },
    existingSecret: 'keys',
    tls: { existingSecret: 'certificate' },
    ...more,
  },
});
const SIDECAR = 'Deployment/quintain-sidecar';
const SERVER = 'Deployment/quintain-server';
const WORKER = 'Deployment/quintain-worker';
const withWorkers = (worker = {}, more = {}) => ({
  ...server({ database: { existingSecret: 'postgres', ca: { existingSecret: 'postgres-ca' } }, ...more }),
  worker: { enabled: true, ...worker },
});
const podOf = (deployment) => deployment.spec.template.spec;
const containerOf = (deployment) => podOf(deployment).containers[0];
const fromSecret = (variable: string, name: string, key: string) => ({
  name: variable,
  valueFrom: { secretKeyRef: { name, key } },
});

test("the chart has the package's version", () => {
  const { version, appVersion } = parse(readFileSync(`${CHART}/Chart.yaml`, 'utf8'));
  expect([version, appVersion]).toEqual([manifest.version, manifest.version]);
});

describe.skipIf(helm.missing)('the Helm chart', () => {
  test.for([sidecar(), server(), { ...sidecar(), ...withWorkers() }])(
    'passes a strict lint: %#',
    (values) => {
      const { status, stdout, stderr } = runHelm(['lint', '--strict', CHART], values);
      expect(status, stdout + stderr).toBe(0);
    },
  );

  test('installs the sidecar alone, with nothing that leads in to it', () => {
    const objects = render(sidecar({ replicas: 3 }));
    expect(Object.keys(objects).sort()).toEqual([SIDECAR, 'NetworkPolicy/quintain-sidecar']);
    expect(objects[SIDECAR].spec.replicas).toBe(3);
    expect(containerOf(objects[SIDECAR])).toMatchObject({
      image: `registry.example/sidecar:${manifest.version}`,
      env: [fromSecret('QUINTAIN_CHANNEL_TOKEN', 'channel', 'token')],
      livenessProbe: { httpGet: { path: '/healthz' } },
      readinessProbe: { httpGet: { path: '/readyz' } },
    });
  });

  test.for([SIDECAR, SERVER, WORKER])('confines %s', (name) => {
    const deployment = render({ ...sidecar(), ...withWorkers() })[name];
    expect(podOf(deployment)).toMatchObject({
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } },
    });
    expect(containerOf(deployment)).toMatchObject({
      securityContext: {
        allowPrivilegeEscalation: false,
        readOnlyRootFilesystem: true,
        capabilities: { drop: ['ALL'] },
      },
      resources: { limits: { cpu: '2', memory: '1Gi' } },
    });
    expect(deployment.spec.template.metadata.labels).toEqual(deployment.spec.selector.matchLabels);
  });

  test("passes the owner's limits as flags, and outlasts the drain", () => {
    const hash = 'ab'.repeat(32);
    const { [SIDECAR]: deployment } = render(
      sidecar({
        allowHosts: ['*.corp.example', '[fd00::7]:8443'],
        allowScripts: [hash],
        secrets: [{ name: 'BOT_KEY', hosts: ['a.corp.example', 'b.corp.example'], existingSecret: 'bot' }],
        drainSeconds: 300,
      }),
    );
    expect(containerOf(deployment).args).toEqual([
      '--server=https://quintain.example',
      '--allow-host=*.corp.example',
      '--allow-host=[fd00::7]:8443',
      `--allow-script=${hash}`,
      '--secret=BOT_KEY=a.corp.example,b.corp.example',
      '--capacity=64',
      '--drain=300',
      '--health=0.0.0.0:8471',
    ]);
    expect(containerOf(deployment).env).toContainEqual(
      fromSecret('QUINTAIN_SECRET_BOT_KEY', 'bot', 'BOT_KEY'),
    );
    expect(podOf(deployment).terminationGracePeriodSeconds).toBe(310);

    const open = render(sidecar({ allowHosts: [], allowAnyHost: true, runScripts: false }));
    expect(containerOf(open[SIDECAR]).args.slice(1, 3)).toEqual(['--allow-any-host', '--allow-script=']);
  });

  test('keeps a token and a proxy password in a Secret, and starts new pods when they change', () => {
    const withToken = (value: string) =>
      render(sidecar({ token: { value }, proxy: { url: 'http://me:hunter2@proxy.example' } }));
    const objects = withToken('a"b: #c');
    expect(objects['Secret/quintain-sidecar'].data).toEqual({
      token: btoa('a"b: #c'),
      proxy: btoa('http://me:hunter2@proxy.example'),
    });
    expect(containerOf(objects[SIDECAR]).env).toEqual([
      fromSecret('QUINTAIN_CHANNEL_TOKEN', 'quintain-sidecar', 'token'),
      fromSecret('QUINTAIN_PROXY', 'quintain-sidecar', 'proxy'),
    ]);
    expect(JSON.stringify(objects)).not.toMatch(/hunter2|#c/);
    expect(withToken('another')[SIDECAR].spec.template.metadata).not.toEqual(
      objects[SIDECAR].spec.template.metadata,
    );
  });

  test("takes the proxy from the owner's Secret", () => {
    expect(
      containerOf(render(sidecar({ proxy: { existingSecret: 'way-out' } }))[SIDECAR]).env,
    ).toContainEqual(fromSecret('QUINTAIN_PROXY', 'way-out', 'url'));
  });

  const items = (key: string) => [{ key, path: 'ca.crt' }];
  test.for([
    [{ pem: 'PEM' }, { secret: { secretName: 'quintain-sidecar', items: items('ca.crt') } }],
    [
      { existingSecret: 'trust', key: 'all.pem' },
      { secret: { secretName: 'trust', items: items('all.pem') } },
    ],
    [{ existingConfigMap: 'trust' }, { configMap: { name: 'trust', items: items('ca.crt') } }],
  ])('mounts a private CA from %j', ([ca, volume]) => {
    const { [SIDECAR]: deployment } = render(sidecar({ ca }));
    expect(podOf(deployment).volumes).toContainEqual({ name: 'ca', ...volume });
    expect(containerOf(deployment).args).toContain('--ca-file=/run/quintain/ca/ca.crt');
  });

  test('lets the sidecar out only to DNS, the server and what is listed', () => {
    const rule = { to: [{ podSelector: { matchLabels: { app: 'bot' } } }], ports: [{ port: 8443 }] };
    const objects = render({
      ...sidecar({ networkPolicy: { cidrs: ['192.0.2.7/32'], egress: [rule] } }),
      ...server(),
    });
    const dns = { podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } } };
    expect(objects['NetworkPolicy/quintain-sidecar'].spec).toEqual({
      podSelector: objects[SIDECAR].spec.selector,
      policyTypes: ['Ingress', 'Egress'],
      egress: [
        {
          to: [expect.objectContaining(dns)],
          ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 53 })),
        },
        { to: [{ podSelector: objects[SERVER].spec.selector }], ports: [{ protocol: 'TCP', port: 8470 }] },
        { to: [{ ipBlock: { cidr: '192.0.2.7/32' } }] },
        rule,
      ],
    });
    expect(Object.keys(render(sidecar({ networkPolicy: { enabled: false } })))).toEqual([SIDECAR]);
  });

  test('installs one server, whose data outlives the release', () => {
    const objects = render(server());
    expect(objects[SERVER].spec).toMatchObject({ replicas: 1, strategy: { type: 'Recreate' } });
    expect(containerOf(objects[SERVER]).image).toBe('registry.example/server:7');
    expect(objects['Service/quintain-server'].spec.selector).toEqual(
      objects[SERVER].spec.selector.matchLabels,
    );
    expect(objects['PersistentVolumeClaim/quintain-server'].metadata.annotations).toEqual({
      'helm.sh/resource-policy': 'keep',
    });

    const proxied = render(server({ tls: {}, behindProxy: true, persistence: { existingClaim: 'mine' } }));
    expect(Object.keys(proxied).sort()).toEqual([SERVER, 'Service/quintain-server']);
    expect(podOf(proxied[SERVER]).volumes[0].persistentVolumeClaim).toEqual({ claimName: 'mine' });
    expect(containerOf(proxied[SERVER]).readinessProbe.httpGet.scheme).toBe('HTTP');
  });

  test("gives workers the server's image, key and database, but not its token, and claims no volume", () => {
    const objects = render(withWorkers({ replicas: 4, slots: 20 }), ['quintain', CHART, '--namespace=red']);
    expect(Object.keys(objects).sort()).toEqual([SERVER, WORKER, 'Service/quintain-server']);
    const shared = [
      fromSecret('QUINTAIN_ENCRYPTION_KEY', 'keys', 'encryption-key'),
      fromSecret('QUINTAIN_DATABASE', 'postgres', 'url'),
    ];
    expect(objects[WORKER].spec.replicas).toBe(4);
    expect(containerOf(objects[WORKER])).toMatchObject({
      image: 'registry.example/server:7',
      args: ['--server=https://quintain-server.red.svc:8470', '--slots=20', '--health=0.0.0.0:8472'],
      env: shared,
    });
    // A server is not restarted for PostgreSQL's sake.
    expect(containerOf(objects[SERVER])).toMatchObject({
      env: expect.arrayContaining(shared),
      livenessProbe: { httpGet: { path: '/' } },
      readinessProbe: { httpGet: { path: '/healthz' } },
    });
    for (const name of [SERVER, WORKER]) {
      const secret = { secretName: 'postgres-ca', items: items('ca.crt') };
      expect(podOf(objects[name]).volumes).toContainEqual({ name: 'database-ca', secret });
      expect(containerOf(objects[name]).volumeMounts.at(-1).mountPath).toBe('/run/quintain/database');
    }
    const plain = render(withWorkers({ plainHttp: true }, { tls: {}, behindProxy: true }));
    expect(containerOf(plain[WORKER]).args).toContain('--plain-http');
  });

  test('keeps names valid and apart under the longest release name', () => {
    const objects = Object.values(render({ ...sidecar(), ...server() }, ['r'.repeat(53), CHART]));
    expect(objects).toHaveLength(5);
    for (const { metadata } of objects) expect(metadata.name).toMatch(/^[a-z][a-z-]{0,61}[a-z]$/);
  });

  test('renders the examples in the docs', async () => {
    const files = filesIn('docs/deploy.md');
    const command = files['install.sh'].replace('upgrade --install', 'template');
    expect(await shell(command, ROOT)).toContain('--allow-host=bot.internal');
    expect(render(parse(files['sidecar-values.yaml']))[SIDECAR].spec.replicas).toBe(2);
    expect(render(parse(files['server-values.yaml']))['Service/quintain-server'].spec.ports[0].port).toBe(
      443,
    );
    const [base, more] = [parse(files['server-values.yaml']), parse(files['worker-values.yaml'])];
    expect(render({ ...more, server: { ...base.server, ...more.server } })[WORKER].spec.replicas).toBe(4);
  });

  test('names every missing value at once', () => {
    const { stderr } = runHelm(['template', CHART], {
      adapterSidecar: { enabled: true },
      server: { enabled: true },
    });
    const wanted = [
      'image.repository',
      'serverUrl',
      'token.existingSecret',
      'allowHosts',
      'networkPolicy.cidrs',
    ];
    for (const name of wanted) expect(stderr).toContain(`adapterSidecar.${name}`);
    for (const name of ['image.repository', 'existingSecret', 'tls.existingSecret'])
      expect(stderr).toContain(`Set server.${name}`);
  });

  test.for([
    [/Set adapterSidecar.enabled=true/, {}],
    [/starting with https/, sidecar({ serverUrl: 'http://quintain.example' })],
    [/one of adapterSidecar.allowHosts/, sidecar({ allowAnyHost: true })],
    [/token in one of/, sidecar({ token: { value: 'a', existingSecret: 'b' } })],
    [/only one of adapterSidecar.ca/, sidecar({ ca: { pem: 'a', existingSecret: 'b' } })],
    [/only one of adapterSidecar.proxy/, sidecar({ proxy: { url: 'http://a', existingSecret: 'b' } })],
    [/proxy.url must start/, sidecar({ proxy: { url: 'proxy.example:3128' } })],
    [/runScripts is false/, sidecar({ runScripts: false, allowScripts: ['a'.repeat(64)] })],
    [/Workers need .* server.database/, withWorkers({}, { database: {} })],
    [/without TLS/, withWorkers({}, { tls: {}, behindProxy: true })],
    [/schema.*allowedHosts/s, sidecar({ allowedHosts: ['bot.internal'] })],
    [/schema.*allowHosts/s, sidecar({ allowHosts: ['https://bot.internal'] })],
    [/schema.*allowAnyHost/s, sidecar({ allowHosts: [], allowAnyHost: 'false' })],
    [/schema.*cidrs/s, sidecar({ networkPolicy: { cidrs: ['bot.internal'] } })],
    [/schema.*hosts/s, sidecar({ secrets: [{ name: 'KEY', existingSecret: 'bot' }] })],
  ])('refuses values with %s', ([message, values]) => {
    expect(() => render(values)).toThrow(message);
  });
});
