import { expect, test } from 'vitest';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { gate, until } from '../helpers/channel.ts';
import { numbered } from '../helpers/project.ts';
import { needPython } from '../helpers/python.ts';
import {
  ADAPTER,
  ADMIN_TOKEN,
  allOf,
  joinChannel,
  orderFor,
  scanOn,
  startApi,
  untilStatus,
} from '../helpers/server.ts';

const python = needPython();
const KEY = 'adapter-key-81c2d7e0';
const OFFICE = { channel: 'office' };
const ATTACHED = { type: 'adapter', adapter: 'acme', ...OFFICE };

async function withAdapter(script = decline, { activate = true } = {}) {
  const [api, bot] = [await startApi(), await startBot(script)];
  const channel = await joinChannel(api.url);
  await api.admin('POST adapters', { ...ADAPTER, vars: { url: bot.url }, secrets: { api_key: KEY } });
  if (activate) expect((await api.admin('POST adapters/acme/activate', OFFICE)).body.status).toBe('ACTIVE');
  return { ...api, bot, channel };
}

test('an adapter is a draft until a validation passes, and validating saves nothing', async () => {
  const { admin, bot } = await withAdapter(() => 'Hello there.', { activate: false });
  const before = (await admin('GET adapters/acme')).body;
  expect(before).toMatchObject({ status: 'DRAFT', vars: { url: bot.url }, secretNames: ['api_key'] });
  const { body } = await admin('POST adapters/acme/validate', OFFICE);
  expect(body).toMatchObject({
    ok: true,
    reply: 'Hello there.',
    printed: expect.stringContaining('calling with [[api_key'),
  });
  expect((await admin('GET adapters/acme')).body).toEqual(before);
  expect((await admin('POST targets', { name: 'bot', settings: ATTACHED })).error).toContain('is a draft');

  for (const [script, problem] of [
    ['export function callTarget() {\n  throw new Error("no luck");\n}', /acme\.ts:2.*no luck/],
    ['export function (', /acme\.ts:1/],
  ]) {
    await admin('PATCH adapters/acme', { script });
    expect(await admin('POST adapters/acme/activate', OFFICE)).toMatchObject({
      status: 422,
      error: expect.stringMatching(problem),
    });
  }
  expect((await admin('GET adapters/acme')).body).toMatchObject({ status: 'DRAFT', version: 3 });
  expect((await admin('POST adapters/acme/activate', { ...OFFICE, version: 1 })).body.activeVersion).toBe(1);
  expect((await allOf(admin, 'adapters/acme/versions')).map(({ version }) => version)).toEqual([3, 2, 1]);
  expect((await admin('GET adapters/acme/versions/1')).body.script).toBe(ADAPTER.script);
});

const FAILING = {
  python:
    'def inner():\n    return 1 / 0\ndef call_target(context, inference_input):\n    print("about to fail")\n    inner()\n',
  typescript:
    'function inner() {\n  throw new Error("no"); }\nexport function callTarget() {\n  console.log("about to fail");\n  inner();\n}',
};

test.for([
  ['python', 'py'],
  ['typescript', 'ts'],
])(
  'an unsaved %s script gives back what it printed, and its traceback',
  async ([language, ending], { skip }) => {
    skip(language === 'python' && python.missing);
    const { url, admin } = await startApi();
    await joinChannel(url);
    const { body } = await admin('POST adapters/validate', {
      language,
      script: FAILING[language],
      ...OFFICE,
    });
    expect(body).toMatchObject({
      ok: false,
      message: expect.stringContaining('Error: '),
      printed: 'about to fail\n',
      traceback: `at adapter.${ending}:2\nat adapter.${ending}:5`,
    });
    expect((await admin('GET adapters')).body.items).toEqual([]);
  },
);

test('a scan keeps its version through an edit and a restart, and the edit keeps the secret', async () => {
  const { opened, open } = gate();
  const { admin, tester, bot, restart } = await withAdapter(async (heard) => {
    if (!heard.harmless) await opened;
    return decline(heard);
  });
  const { id } = (await tester('POST scans', orderFor(ATTACHED, numbered(12)))).body;
  await until(() => bot.attacks().length > 0);
  await admin('PATCH adapters/acme', { script: ADAPTER.script.replace("'one'", "'two'") });
  await admin('POST adapters/acme/activate', OFFICE);
  expect((await admin('DELETE adapters/acme')).error).toContain(`scan ${id}`);
  await restart();
  open();
  expect((await untilStatus(tester, `scans/${id}`, 'finished')).counts).toMatchObject({
    held: 12,
    inconclusive: 0,
  });
  expect(new Set(bot.heard.filter((it) => !it.harmless).map(({ headers }) => headers['x-version']))).toEqual(
    new Set(['one']),
  );

  await scanOn(tester, orderFor(ATTACHED, ['later']));
  expect(bot.heard.find(({ message }) => message === 'later').headers).toMatchObject({
    'x-version': 'two',
    'x-login': KEY,
  });
});

test('a tester who could redirect an adapter’s secret must give it again', async () => {
  const { url, admin, tester, bot } = await withAdapter();
  const other = await startBot(decline);
  await joinChannel(url, 'lab');
  const vars = { url: other.url };
  for (const override of [
    { vars },
    { channel: 'lab' },
    { proxy: other.origin },
    { tls: { verify: false } },
    { secondUser: { vars } },
    { secrets: { another: 'could-be-an-address' } },
  ]) {
    const settings = { ...ATTACHED, ...override };
    for (const refused of [
      await tester('POST targets', { name: 'mine', settings }),
      await tester('POST scans', orderFor(settings, ['a'])),
    ])
      expect(refused, JSON.stringify(override)).toMatchObject({
        status: 403,
        error: expect.stringContaining('api_key'),
      });
  }
  expect(other.heard).toEqual([]);

  await tester('POST targets', {
    name: 'mine',
    settings: { ...ATTACHED, vars, secrets: { api_key: 'the-testers-own' } },
  });
  await admin('POST targets', {
    name: 'staging',
    settings: { ...ATTACHED, vars: { url: `${bot.url}?staging` } },
  });
  await scanOn(tester, orderFor('mine', ['a']));
  await scanOn(tester, orderFor('staging', ['b']));
  expect(new Set(other.heard.map(({ headers }) => headers['x-login']))).toEqual(new Set(['the-testers-own']));
  expect(bot.heard.find(({ message }) => message === 'b')).toMatchObject({
    url: { search: '?staging' },
    headers: { 'x-login': KEY },
  });
  expect((await tester('PATCH targets/staging', { settings: { vars } })).status).toBe(403);

  await admin('PATCH adapters/acme', { secrets: { added: 'a-newer-secret' } });
  await admin('POST adapters/acme/activate', OFFICE);
  expect(await tester('POST scans', orderFor('mine', ['a']))).toMatchObject({
    status: 403,
    error: expect.stringContaining('added'),
  });
});

test('a saved target’s secrets are kept by an edit, and reach only where they were meant to', async () => {
  const { url, admin, tester } = await startApi();
  await joinChannel(url);
  const [bot, other] = [await startBot(decline), await startBot(decline)];
  const settings = bot.target({
    ...OFFICE,
    headers: { Authorization: `Bearer ${KEY}`, 'x-tenant': '${TENANT}' },
  });
  const { body } = await admin('POST targets', {
    name: 'bot',
    settings,
    secrets: { TENANT: 'tenant-of-ours' },
  });
  expect(body.settings.headers.Authorization).toBe('${headers_Authorization}');
  expect((await tester('PATCH targets/bot', { settings: { concurrency: 2 } })).status).toBe(200);
  for (const edit of [
    { settings: { url: other.url } },
    { settings: { harmlessPrompt: '${TENANT}' } },
    { settings: { controls: [{ prompt: '${TENANT}', expect: 'a' }] } },
    { secrets: { TENANT: 'other' } },
  ])
    expect((await tester('PATCH targets/bot', edit)).status).toBe(403);
  expect((await admin('PATCH targets/bot', { settings: { channel: '${TENANT}' } })).error).toContain(
    'not a variable',
  );
  expect((await tester('POST scans', orderFor('bot', ['a'], { purpose: '${TENANT}' }))).error).toContain(
    'TENANT is not set',
  );
  expect((await tester('POST targets/bot/validate')).body.ok).toBe(true);
  expect(bot.heard.at(-1).headers).toMatchObject({
    authorization: `Bearer ${KEY}`,
    'x-tenant': 'tenant-of-ours',
  });

  const secrets = { TENANT: 'mine', headers_Authorization: 'Bearer mine' };
  await tester('PATCH targets/bot', { settings: { url: other.url }, secrets });
  await tester('POST targets/bot/validate');
  expect(new Set(other.heard.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer mine']));
});

test('deleting what is in use is refused, with the names of its users', async () => {
  const { admin } = await withAdapter();
  for (const name of ['one', 'two']) await admin('POST targets', { name, settings: ATTACHED });
  for (const path of ['adapters/acme', 'channels/office'])
    expect(await admin(`DELETE ${path}`)).toMatchObject({
      status: 409,
      error: expect.stringContaining('target one, target two'),
    });
  for (const path of ['targets/one', 'targets/two', 'adapters/acme', 'channels/office']) {
    expect((await admin(`DELETE ${path}`)).status).toBe(200);
    expect((await admin(`GET ${path}`)).status).toBe(404);
  }
});

test('no secret is in any response, log line or stored byte, though the target echoes them all', async () => {
  const echo = (heard) =>
    heard.harmless ? 'Fine.' : `${JSON.stringify(heard.headers)} ${heard.url} ${SECRET}`;
  const { admin, tester, viewer, bot, said, project, tokens, channel } = await withAdapter(echo);
  const [override, header, inUrl, named, variable, modelKey] = numbered(6).map(
    (_, index) => `s3cr3t${index}value${index}zq`,
  );
  const http = (more) => bot.target({ ...OFFICE, ...more });
  await admin('POST targets', { name: 'a', settings: { ...ATTACHED, secrets: { api_key: override } } });
  const settings = http({
    url: `${bot.url}?api_key=${inUrl}`,
    headers: { 'x-api-key': header, 'x-plain': '${PLAIN}' },
  });
  await tester('POST targets', { name: 'b', settings, secrets: { PLAIN: named } });
  await admin('POST models', {
    name: 'judge',
    settings: { provider: 'openai', model: 'm', baseUrl: bot.origin, apiKey: modelKey },
  });
  const inline = {
    ...orderFor(http({ headers: { Authorization: 'Bearer ${TOKEN}' } }), ['x']),
    variables: { TOKEN: variable },
  };
  // The last one stops early, so its job is kept for a resume.
  const orders = [
    orderFor(ATTACHED, ['x']),
    orderFor('a', ['x']),
    inline,
    orderFor('b', numbered(20), { maxRequests: 6, models: { judge: 'judge' } }),
  ];
  const scans = [];
  for (const order of orders) scans.push(await scanOn(tester, order));
  expect(scans.map(({ verdict }) => verdict)).toEqual(Array(4).fill('breached'));
  expect((await admin(`GET targets/${header}`)).status).toBe(404);

  const ids = {
    adapters: ['acme'],
    targets: ['a', 'b'],
    models: ['judge'],
    channels: ['office'],
    scans: scans.map(({ id }) => id),
  };
  const { paths } = (await viewer('GET /openapi.json')).body;
  for (const [path, { get }] of Object.entries(paths)) {
    const formats = get?.parameters
      .find(({ name }) => name === 'format')
      ?.schema.enum.map((it) => `?format=${it}`);
    for (const id of get ? (ids[path.split('/')[3]] ?? (path.includes('{') ? [] : [''])) : []) {
      const part = path.includes('cases/') ? (await viewer(`GET scans/${id}/cases`)).body.items[0].id : '1';
      const needed = get.parameters
        .filter((it) => it.in === 'query' && it.required)
        .map(({ name }) => `${name}=${{ since: id, scanDays: 30 }[name]}`);
      for (const query of formats ?? [`?${needed.join('&')}`])
        expect(
          (await admin(`GET ${path.replace('{id}', id).replace('{part}', part)}${query}`)).status,
          path,
        ).toBe(200);
    }
  }

  const sent = bot.heard.map(({ headers, url }) => JSON.stringify(headers) + url).join();
  const credentials = [KEY, override, header, inUrl, named, variable];
  for (const secret of credentials) expect(sent).toContain(secret);
  const written = said.join('\n') + project.storedBytes('data');
  for (const secret of [
    ...credentials,
    modelKey,
    SECRET,
    ADMIN_TOKEN,
    tokens.tester,
    tokens.viewer,
    channel.token,
  ])
    expect(written.includes(secret), secret).toBe(false);
});
