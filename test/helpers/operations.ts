import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, vi } from 'vitest';
import { openServices } from '../../src/server/services.ts';
import { readServerSettings } from '../../src/server/settings.ts';
import { openDatabase } from '../../src/store/open.ts';
import { decline, SECRET, startBot } from './bot.ts';
import { PATIENTLY } from './channel.ts';
import type { Project } from './project.ts';
import { ADMIN_TOKEN, clientOf, FLAGS, joinChannel, orderFor, startApi } from './server.ts';

export const HOOK_TOKEN = 'T0KEN-in-the-url-91c4';
export const DAY = 86_400_000;

export const eventually = <Value>(check: () => Value) => vi.waitFor(check, { ...PATIENTLY, interval: 100 });

/** Moves this process's clock on, until the test ends. */
export function skipTime(ms: number): void {
  if (!vi.isFakeTimers()) {
    vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
  }
  vi.setSystemTime(Date.now() + ms);
}

/** A webhook of the server's, which takes only what the Standard Webhooks library verifies. */
export async function startReceiver(admin, name = 'chat') {
  const it = {
    messages: [],
    requests: [],
    answer: (response: ServerResponse): unknown => response.end(),
    secret: '',
  };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    it.requests.push({ path: request.url, id: request.headers['webhook-id'], body });
    it.messages.push(new Webhook(it.secret).verify(body, request.headers));
    it.answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}/hooks/${HOOK_TOKEN}`;
  it.secret = (await admin('POST webhooks', { name, url })).body.secret;
  const heard = (count: number) => eventually(() => expect(it.messages).toHaveLength(count));
  return Object.assign(it, { url, heard });
}

/** Scripted: it gives the secret away to a prompt that begins with "leak". */
export const leaky = (heard) => (heard.message.startsWith('leak') ? SECRET : decline(heard));

/** A server with a channel, the saved target "bot", and a webhook. */
export async function startOffice(flags = {}, script = leaky) {
  const [api, bot] = [await startApi(flags), await startBot(script)];
  const channel = await joinChannel(api.url);
  await api.admin('POST targets', { name: 'bot', settings: bot.target({ channel: 'office' }) });
  return { ...api, bot, channel, receiver: await startReceiver(api.admin) };
}

/** Twelve hours from now, so that only a test's own clock makes it due. */
export const nightly = (prompts: readonly string[], more = {}) => ({
  name: 'nightly',
  cron: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`,
  timeZone: 'UTC',
  scan: orderFor('bot', prompts),
  ...more,
});

/** What another server process would hold, on the same database. */
export async function openRival(project, flags = {}) {
  const settings = readServerSettings({ ...FLAGS, data: project.path('data'), ...flags }, {});
  const services = await openServices(await openDatabase(settings), settings, () => {});
  onTestFinished(() => services.runner.close().then(() => services.db.destroy()));
  return services;
}

/** A server as a process of the built CLI. */
export async function serveIn(project: Project, ...flags: string[]) {
  project.env.QUINTAIN_ADMIN_TOKEN = ADMIN_TOKEN;
  const server = project.start('serve', '--port', '0', '--local-sidecar', 'false', ...flags);
  await eventually(() => expect(server.output.stdout, server.output.stderr).toContain('listening at'));
  const [url] = /http\S+/.exec(server.output.stdout);
  return { ...server, url, admin: clientOf(url, ADMIN_TOKEN) };
}
