import { readFileSync, renameSync, statSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { startServer } from '../../src/server/server.ts';
import { readServerSettings } from '../../src/server/settings.ts';
import { startSidecar } from '../helpers/channel.ts';
import { Project, ROOT } from '../helpers/project.ts';
import {
  ADMIN_TOKEN,
  allOf,
  clientOf,
  FLAGS,
  joinChannel,
  startApi,
  untilStatus,
} from '../helpers/server.ts';

/** Written out here, so that a route cannot loosen its own role unnoticed. Any other is for admins. */
const OPEN_TO = {
  viewer: `listSchedules getSchedule listDeliveries
    signIn signOut getOverview listScannedTargets compareScans listSweeps getSweep getSweepReport
    getCaller listChannels getChannel listAdapters getAdapter listAdapterVersions getAdapterVersion listTargets
    getTarget listModels getModel listPromptSets listPacks listScans getScan followScan listCases getCase getReport getMetrics
    listTemplates exportTarget getCatalogue`,
  tester: `createSchedule pauseSchedule runSchedule deleteSchedule
    createTarget editTarget deleteTarget validateTarget createPromptSet getPromptSet deletePromptSet startScan
    pushScan abortScan resumeScan repeatScan replayFinding markFinding unmarkFinding pushSweep proposeTarget sampleTarget chatWithTarget
    planScan previewPromptSet createPack previewPack getPack deletePack scanPracticeBot`,
};

async function operationsOf(url: string) {
  const { paths } = (await clientOf(url)('GET /openapi.json')).body;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
    })),
  );
}

test('every route refuses no token, a wrong one, a revoked one, a channel’s, and a role that is too low', async () => {
  const { url, admin, tester, viewer } = await startApi();
  const revoked = (await admin('POST tokens', { name: 'gone', role: 'admin' })).body;
  await admin(`DELETE tokens/${revoked.id}`);
  const channel = (await admin('POST channels', { name: 'office' })).body;
  const strangers = [undefined, 'wrong', revoked.token, channel.token].map((token) => clientOf(url, token));

  const operations = await operationsOf(url);
  const [viewers, testers] = [OPEN_TO.viewer, OPEN_TO.tester].map((names) => names.split(/\s+/));
  expect(operations.map(({ operationId }) => operationId)).toEqual(
    expect.arrayContaining([...viewers, ...testers]),
  );
  for (const { operationId, method, path, 'x-role': stated } of operations) {
    const on = `${method} ${path.replace(/\{\w+\}/g, 'missing')}`;
    const least = viewers.includes(operationId) ? 0 : testers.includes(operationId) ? 1 : 2;
    expect(stated, on).toBe(['viewer', 'tester', 'admin'][least]);
    for (const stranger of strangers) expect((await stranger(on)).status, on).toBe(401);
    for (const [rank, api] of [viewer, tester, admin].entries()) {
      const { status, error = '' } = await api(on);
      expect(rank < least ? [403] : [200, 201, 400, 404], `${on} at rank ${rank}`).toContain(status);
      expect(error).not.toContain('no such route');
    }
  }
});

test('the OpenAPI document has valid schemas that answers fit, and every list is paged', async () => {
  const { url, admin } = await startApi();
  const ajv = new Ajv({ validateFormats: false });
  for (const { operationId, method, path, parameters, requestBody, responses } of await operationsOf(url)) {
    const [taken, given] = [requestBody, responses[200] ?? responses[201]].map(
      (it) => it?.content['application/json']?.schema ?? {},
    );
    ajv.compile(taken);
    const fits = ajv.compile(given);
    if (method === 'GET' && !path.includes('{'))
      expect(fits((await admin(`GET ${path}`)).body), path).toBe(true);
    if (operationId.startsWith('list')) expect(parameters.map(({ name }) => name)).toContain('cursor');
  }
});

test('the manual lists every route', async () => {
  const manual = readFileSync(`${ROOT}/docs/server.md`, 'utf8');
  for (const { path } of await operationsOf((await startApi()).url))
    expect(manual).toContain(`\`${path.replace('/api/v1/', '').replace('{part}', '…')}\``);
});

test('the audit log names who changed what, and who was forbidden to', async () => {
  const { admin, tester } = await startApi();
  await admin('POST channels', { name: 'office' });
  await tester('DELETE channels/office');
  await admin('DELETE channels/office');
  expect((await allOf(admin, 'audit')).slice(0, 4)).toMatchObject([
    { actor: 'admin', action: 'deleteChannel', subject: 'office', status: 200, address: '127.0.0.1' },
    { actor: 'tester', action: 'deleteChannel', status: 403 },
    { actor: 'admin', action: 'createChannel', subject: 'office', status: 201 },
    { action: 'createToken', subject: 'viewer' },
  ]);
  expect((await allOf(admin, 'tokens')).map(({ name }) => name)).toEqual(['admin', 'tester', 'viewer']);
  expect((await admin('GET /metrics')).text).toContain(
    'quintain_http_requests_total{operation="deleteChannel",status="403"} 1',
  );
});

test('the last admin token stays, and a revoked first token stays revoked after a restart', async () => {
  const { url, admin, restart } = await startApi();
  expect((await admin('DELETE tokens/admin')).status).toBe(409);
  const second = clientOf(url, (await admin('POST tokens', { name: 'second', role: 'admin' })).body.token);
  await second('DELETE tokens/admin');
  await restart();
  expect([(await admin('GET me')).status, (await second('GET me')).status]).toEqual([401, 200]);
});

test('a channel goes from DRAFT to ONLINE, and OFFLINE when its token is rotated', async () => {
  const { url, admin } = await startApi();
  expect((await admin('POST channels', { name: 'lab' })).body.status).toBe('DRAFT');
  const { id, ended } = await joinChannel(url);
  const { token } = (await admin(`POST channels/${id}/rotate`)).body;
  expect((await ended).message).toContain('does not accept QUINTAIN_CHANNEL_TOKEN');
  await untilStatus(admin, `channels/${id}`, 'OFFLINE');
  const impostor = await startSidecar(url, {}, { QUINTAIN_CHANNEL_TOKEN: ADMIN_TOKEN });
  expect((await impostor.ended).message).toContain('status 401');
  await startSidecar(url, {}, { QUINTAIN_CHANNEL_TOKEN: token });
  await untilStatus(admin, `channels/${id}`, 'ONLINE');
});

test('requests past a limit, and malformed ones, get a clear refusal', async () => {
  const { url, admin, viewer } = await startApi({ rateLimit: 12 });
  expect(await admin('POST channels', { name: 'x'.repeat(2 ** 20) })).toMatchObject({ status: 413 });
  const chunked = await fetch(`${url}/api/v1/channels`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    body: ReadableStream.from(Array(3).fill(Buffer.alloc(2 ** 19))),
    duplex: 'half',
  });
  expect((await chunked.json()).error).toContain('--max-body');
  expect((await admin('POST channels', '{"name": hunter2')).error).toBe('The body is not valid JSON.');
  expect((await admin('POST channels', { nme: 'a' })).error).toContain('Did you mean "name"?');
  expect((await admin('GET channels?limit=5000')).error).toContain('200 at most');
  const deep = `{"name":"a","settings":{"body":${'['.repeat(50_000)}${']'.repeat(50_000)}}}`;
  expect((await admin('POST targets', deep)).error).toContain('nested too deeply');

  for (let sent = 0; sent < 12; sent++) expect((await viewer('GET me')).status).toBe(200);
  const refused = await viewer('GET me');
  expect([refused.status, Number(refused.headers.get('retry-after')) > 0]).toEqual([429, true]);
  expect((await admin('GET me')).status).toBe(200);
});

test('an address that keeps sending wrong tokens is shut out, by what the proxy saw', async () => {
  const { url } = await startApi({ behindProxy: true });
  const from = async (forwarded: string, token: string) =>
    (
      await fetch(`${url}/api/v1/me`, {
        headers: { authorization: `Bearer ${token}`, 'x-forwarded-for': forwarded },
      })
    ).status;
  for (let sent = 0; sent < 300; sent++) await from(`198.51.100.${sent % 200}, 192.0.2.1`, 'wrong');
  expect([await from('192.0.2.1', ADMIN_TOKEN), await from('192.0.2.2', ADMIN_TOKEN)]).toEqual([429, 200]);
});

test('a server that others can reach needs TLS and a long token, and starts no sidecar', () => {
  const read = (flags, token = ADMIN_TOKEN) =>
    readServerSettings(
      { ...FLAGS, localSidecar: undefined, data: '', ...flags },
      { QUINTAIN_ADMIN_TOKEN: token },
    );
  expect(() => read({ host: '0.0.0.0' })).toThrow('--tls-cert');
  expect(() => read({ behindProxy: true }, 'short')).toThrow('16 ASCII characters');
  expect([read({}).localSidecar, read({ behindProxy: true }).localSidecar]).toEqual([true, false]);
});

test('the first start alone gives a token, and a missing or wrong key stops a later one', async () => {
  const project = new Project();
  const start = (environment = {}) =>
    startServer(readServerSettings({ ...FLAGS, data: project.directory }, environment), () => {});
  const first = await start();
  expect((await clientOf(first.url, first.firstToken)('GET me')).body.role).toBe('admin');
  await first.close();
  expect(project.storedBytes('.')).not.toContain(first.firstToken);
  expect(statSync(project.path('encryption.key')).mode & 0o077).toBe(0);

  renameSync(project.path('encryption.key'), project.path('moved'));
  await expect(start()).rejects.toThrow('there is no');
  await expect(start({ QUINTAIN_ENCRYPTION_KEY: 'x'.repeat(32) })).rejects.toThrow(
    'does not open this database',
  );
  const again = await start({ QUINTAIN_ENCRYPTION_KEY: project.read('moved') });
  expect(again.firstToken).toBeUndefined();
  await again.close();
});
