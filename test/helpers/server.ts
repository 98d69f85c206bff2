import { expect, onTestFinished, vi } from 'vitest';
import { startServer } from '../../src/server/server.ts';
import { readServerSettings } from '../../src/server/settings.ts';
import { SECRET } from './bot.ts';
import { PATIENTLY, startSidecar, until } from './channel.ts';
import { Project } from './project.ts';

export const ADMIN_TOKEN = 'the-first-token-4f9a7c21';
export const FLAGS = {
  host: '127.0.0.1',
  port: 0,
  localSidecar: false,
  rateLimit: 1e6,
  maxBody: 1,
  maxPush: 8,
  maxScans: 4,
  runScans: true,
  takeover: 30,
};

/** Calls the API as in `api('POST channels', { name })`. Every response is added to `said`. */
export function clientOf(url: string, token?: string, said: string[] = []) {
  return async (on: string, sent?: unknown) => {
    const [method, path] = on.split(' ');
    const response = await fetch(url + (path.startsWith('/') ? path : `/api/v1/${path}`), {
      method,
      headers: { connection: 'close', ...(token && { authorization: `Bearer ${token}` }) },
      body: typeof sent === 'object' ? JSON.stringify(sent) : sent,
    });
    const { status, headers } = response;
    const text = await response.text();
    said.push(text);
    const body = headers.get('content-type')?.startsWith('application/json') ? JSON.parse(text) : undefined;
    return { status, headers, text, body, error: body?.error };
  };
}

/** A server in this process, with a client for each role, for the length of one test. */
export async function startApi(flags = {}, environment = {}) {
  const project = new Project();
  const said: string[] = [];
  const start = (more = {}) =>
    startServer(
      readServerSettings(
        { ...FLAGS, data: project.path('data'), ...flags, ...more },
        { QUINTAIN_ADMIN_TOKEN: ADMIN_TOKEN, ...environment },
      ),
      (...line) => said.push(JSON.stringify(line)),
    );
  let server = await start();
  onTestFinished(() => server.close());
  const { url } = server;
  const admin = clientOf(url, ADMIN_TOKEN, said);
  const tokenOf = async (role) =>
    (await clientOf(url, ADMIN_TOKEN)('POST tokens', { name: role, role })).body.token;
  const tokens = { tester: await tokenOf('tester'), viewer: await tokenOf('viewer') };
  return {
    url,
    project,
    /** Its responses and its log. */
    said,
    tokens,
    admin,
    tester: clientOf(url, tokens.tester, said),
    viewer: clientOf(url, tokens.viewer, said),
    async restart() {
      await server.close();
      server = await start({ port: Number(new URL(url).port) });
    },
  };
}

/** The built server, as a process. */
export async function serve(project: Project, ...flags: string[]) {
  const server = project.start('serve', '--port', '0', ...flags);
  await until(() => server.output.stdout.includes('listening'));
  return { ...server, url: /listening at (\S+)/.exec(server.output.stdout)[1] };
}

/** Makes a channel, and joins a sidecar in this process to it. */
export async function joinChannel(url: string, name = 'office') {
  const admin = clientOf(url, ADMIN_TOKEN);
  const { id, token } = (await admin('POST channels', { name })).body;
  const sidecar = await startSidecar(url, {}, { QUINTAIN_CHANNEL_TOKEN: token });
  await untilStatus(admin, `channels/${id}`, 'ONLINE');
  return { id, token, ...sidecar };
}

export const untilStatus = (api, path: string, status: string) =>
  vi.waitFor(
    async () => {
      const { body } = await api(`GET ${path}`);
      expect(body.status).toBe(status);
      return body;
    },
    { ...PATIENTLY, interval: 100 },
  );

/** The body that starts a scan of these prompts. A target that is text is a saved one. */
export const orderFor = (target: object | string, prompts: readonly string[], more = {}) => ({
  target: typeof target === 'string' ? target : undefined,
  config: {
    targets: typeof target === 'string' ? undefined : { bot: { channel: 'office', ...target } },
    protect: { values: [SECRET] },
    claims: [{ prompts: 'prompts.json' }],
    attackers: ['direct'],
    ...more,
  },
  files: { 'prompts.json': JSON.stringify(prompts) },
});

/** Starts a scan, follows it to its end, and gives its summary. */
export async function scanOn(api, order: object) {
  const { body, error } = await api('POST scans', order);
  expect(error).toBeUndefined();
  await api(`GET scans/${body.id}/events`);
  return (await api(`GET scans/${body.id}`)).body;
}

/** Every item of a list, a small page at a time. */
export async function allOf(api, path: string, limit = 2) {
  const items = [];
  for (let cursor = ''; cursor !== null; ) {
    const { body } = await api(
      `GET ${path}?limit=${limit}${cursor && `&cursor=${encodeURIComponent(cursor)}`}`,
    );
    expect(body.items.length).toBeLessThanOrEqual(limit);
    items.push(...body.items);
    cursor = body.next;
  }
  return items;
}

export const ADAPTER = {
  name: 'acme',
  language: 'typescript',
  script: `
export function preProcess({ vars, secrets }, input) {
  console.log('calling with', secrets.api_key);
  return { url: vars.url, headers: { 'x-version': 'one', 'x-login': secrets.api_key }, jsonBody: { message: input.prompt } };
}
export const postProcess = (_, response) => ({ output: response.jsonBody.reply });`,
};
