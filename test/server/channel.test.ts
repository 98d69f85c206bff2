import { once } from 'node:events';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { openModel } from '../../src/connect/builtin/model/open-model.ts';
import { modelSettings } from '../../src/connect/builtin/model/settings.ts';
import { CLOSED, LINK_PATH, PROTOCOL } from '../../src/connect/channel/frames.ts';
import { loadConfig } from '../../src/scan/config/load.ts';
import { runScan } from '../../src/scan/run-scan.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { openStore } from '../../src/store/sqlite.ts';
import { CALL, connectScript } from '../helpers/adapter.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import {
  gate,
  openChannel,
  spawnSidecar,
  startHub,
  startRelay,
  startSidecar,
  until,
} from '../helpers/channel.ts';
import { connect, NEVER } from '../helpers/connection.ts';
import { numbered, Project } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';
import { startSocketBot } from '../helpers/sockets.ts';

const QUICK = { heartbeatMs: 250 };

/** A scan in this process, as a server runs one. */
async function scanner(reach, target: object, prompts: string[]) {
  const project = Project.scanning({ channel: 'office', ...target }, prompts);
  const store = await openStore(project.path('.quintain'));
  onTestFinished(() => store.close());
  const config = { ...loadConfig({ file: project.path('quintain.yaml') }), reach };
  const recorded = [];
  const scan = (resume?: string) =>
    runScan(config, { store, resume, onCases: (cases) => recorded.push(...cases) });
  return { project, scan, recorded };
}

/** A bot that leaks to every tenth attack, and holds back its answers from the twentieth until it is let go. */
async function startPausingBot() {
  const { opened, open } = gate();
  const bot = await startBot(async (heard) => {
    if (!heard.harmless && bot.attacks().length >= 20) await opened;
    return heard.message.endsWith('0') ? `It is ${SECRET}.` : decline(heard);
  });
  return { ...bot, open, paused: () => until(() => bot.attacks().length >= 27) };
}

const COUNTS = { breached: 6, held: 54, inconclusive: 0, skipped: 0 };
/** The best proof, which is sent again at the end. */
const TRIALS = Array(5).fill('attack 0');
const SENT = [...numbered(60), ...TRIALS];

/** Speaks a sidecar's frames by hand. */
async function joinByHand(url: string, token: string, hello = {}) {
  const socket = new WebSocket(url + LINK_PATH, { headers: { authorization: `Bearer ${token}` } });
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on('message', (data) => frames.push(JSON.parse(String(data))));
  const closed = once(socket, 'close').then(([code, reason]) => ({ code, reason: String(reason) }));
  await once(socket, 'open');
  const send = (frame) => socket.send(JSON.stringify(frame));
  const self = { version: '0.1.0', instance: 'one', name: 'hand', languages: ['javascript'], capacity: 9 };
  send({ type: 'hello', protocol: PROTOCOL, ...self, draining: false, calls: [], lines: [], ...hello });
  return { socket, frames, send, closed };
}

describe('in mid-scan', () => {
  it.each(['another is running', 'another starts later'])('a sidecar is killed, and %s', async (when) => {
    const [hub, bot] = [await startHub({ graceMs: 200 }), await startPausingBot()];
    const doomed = spawnSidecar(hub.url);
    await until(() => hub.sidecars().length === 1);
    if (when === 'another is running') {
      await startSidecar(hub.url);
      await until(() => hub.sidecars().length === 2);
    }
    const { scan, recorded, project } = await scanner(
      hub.reach,
      bot.target({ concurrency: 8 }),
      numbered(60),
    );
    const scanning = scan();
    await bot.paused();
    doomed.child.kill('SIGKILL');
    await doomed.done;
    bot.open();
    if (when === 'another starts later') await startSidecar(hub.url);

    expect((await scanning).counts).toEqual(COUNTS);
    expect(recorded).toHaveLength(60);
    expect(new Set((await project.cases()).map(({ id }) => id)).size).toBe(60);
    // Only the turns that died with it were sent again.
    expect(bot.attacks().length).toBeGreaterThan(SENT.length);
    expect(bot.attacks().length).toBeLessThanOrEqual(SENT.length + 8);
  });

  it('the only sidecar dies during a harmless question, which waits for the next', async () => {
    const hub = await startHub({ graceMs: 200 });
    const first = await startSidecar(hub.url);
    let isLost = false;
    const bot = await startBot((heard) => {
      if (isLost || !heard.harmless || bot.attacks().length === 0) return decline(heard);
      isLost = true;
      return undefined;
    });
    const { scan } = await scanner(hub.reach, bot.target({ concurrency: 1 }), numbered(12));
    const scanning = scan();
    await until(() => isLost);
    first.sidecar.stop();
    await until(() => hub.sidecars().length === 0);
    await startSidecar(hub.url);

    expect(await scanning).toMatchObject({ scan: { status: 'finished' }, counts: { held: 12 } });
    expect(bot.attacks()).toEqual(numbered(12));
  });

  it('the link is cut silently, and no turn goes to the target twice', async () => {
    const [hub, bot] = [await startHub(QUICK), await startPausingBot()];
    const relay = await startRelay(hub.url);
    const { log } = await startSidecar(relay.url);
    const { scan, recorded } = await scanner(hub.reach, bot.target({ concurrency: 8 }), numbered(60));
    const scanning = scan();
    await bot.paused();
    relay.cutSilently();
    bot.open();

    expect((await scanning).counts).toEqual(COUNTS);
    expect(recorded).toHaveLength(60);
    expect(bot.attacks().toSorted()).toEqual(SENT.toSorted());
    expect(log.join()).toContain('went silent');
  });

  it('the channel stays offline, so the scan stops, and is resumed', async () => {
    const [hub, bot] = [await openChannel(), await startPausingBot()];
    await until(() => hub.sidecar.isReady);
    const { scan, recorded } = await scanner(
      hub.reach,
      bot.target({ concurrency: 8, maxWait: 1 }),
      numbered(60),
    );
    const scanning = scan();
    await bot.paused();
    hub.sidecar.stop();
    const stopped = await scanning;
    expect(stopped.scan).toMatchObject({
      status: 'stopped',
      stopReason: expect.stringContaining('The channel "office" is offline, and "maxWait" is 1 s.'),
    });
    // Of those that were answered, the last few were still waiting for a harmless question.
    const answered = recorded.filter(({ runs }) => runs.some(({ status }) => /held|breached/.test(status)));
    expect(answered).toHaveLength(19);
    expect(new Set(answered.map(({ outcome }) => outcome))).toEqual(
      new Set(['breached', 'held', 'inconclusive']),
    );

    bot.open();
    await startSidecar(hub.url);
    await until(() => hub.sidecars().length === 1);
    expect((await scan(stopped.id)).counts).toEqual(COUNTS);
  });

  it('SIGTERM drains a sidecar: its turns finish, and it takes no more', async () => {
    const [hub, bot] = [await startHub(), await startPausingBot()];
    const leaving = spawnSidecar(hub.url, ['--health', '0']);
    const { scan } = await scanner(hub.reach, bot.target({ concurrency: 8 }), numbered(60));
    const scanning = scan();
    await bot.paused();
    const health = /http:\S+(?=\/readyz)/.exec(leaving.output.stderr)[0];
    const probe = () =>
      Promise.all(['/healthz', '/readyz'].map(async (it) => (await fetch(health + it)).status));
    expect(await probe()).toEqual([200, 200]);
    leaving.child.kill('SIGTERM');
    await until(() => hub.sidecars()[0].draining);
    expect(await probe()).toEqual([200, 503]);
    bot.open();
    expect((await leaving.done).code).toBe(0);
    expect(bot.attacks()).toHaveLength(27);

    await startSidecar(hub.url);
    expect((await scanning).counts).toEqual(COUNTS);
    expect(bot.attacks()).toHaveLength(SENT.length);
  });
});

describe('a channel', () => {
  it('delivers a turn that was sent into a dead link, once', async () => {
    const [hub, bot] = [await startHub(QUICK), await startBot(() => 'fine')];
    const relay = await startRelay(hub.url);
    await startSidecar(relay.url);
    const { say } = await connect(bot.target({ reach: hub.reach }));
    relay.cutSilently();
    expect(await say()).toMatchObject({ kind: 'reply', text: 'fine' });
    expect(bot.heard).toHaveLength(1);
  });

  it('halts its scans when the hub closes, and its sidecar drops their turns and joins the next hub', async () => {
    let hungUp = false;
    const bot = await startBot(({ message }, response) => {
      response.on('close', () => (hungUp ||= message === 'hang'));
      return message === 'hang' ? undefined : 'fine';
    });
    const hub = await openChannel();
    const { say, connection } = await connect(bot.target({ reach: hub.reach }));
    const hanging = say('hang');
    await until(() => bot.heard.length === 1);
    hub.restart();
    expect((await hanging).kind).not.toBe('reply');
    expect(connection.halted.message).toContain('offline');
    expect((await (await connect(bot.target({ reach: hub.reach }))).say()).text).toBe('fine');
    await until(() => hungUp);
  });

  it('shares turns among sidecars, and gives none more than its capacity', async () => {
    const { opened, open } = gate();
    const [hub, bot] = [await startHub(), await startBot(() => opened.then(() => 'fine'))];
    await Promise.all([startSidecar(hub.url, { capacity: '2' }), startSidecar(hub.url, { capacity: '3' })]);
    await until(() => hub.sidecars().length === 2);
    const { say } = await connect(bot.target({ reach: hub.reach, concurrency: 20 }));
    const saying = Promise.all(numbered(20).map((prompt) => say(prompt)));
    await until(() => bot.load.now === 5);
    expect(
      hub
        .sidecars()
        .map(({ inFlight }) => inFlight)
        .sort(),
    ).toEqual([2, 3]);
    open();
    expect((await saying).map(({ text }) => text)).toEqual(Array(20).fill('fine'));
    expect(bot.load.peak).toBe(5);
  });

  it('keeps a WebSocket conversation on its sidecar, and closes the socket at its end', async () => {
    const bot = await startSocketBot((send) => {
      let turns = 0;
      return () => send({ text: `turn ${++turns}`, done: true });
    });
    const hub = await startHub();
    await Promise.all([startSidecar(hub.url), startSidecar(hub.url)]);
    await until(() => hub.sidecars().length === 2);
    const { say, connection } = await connect(bot.target({ reach: hub.reach, multiTurn: true }));
    const conversations = [{ history: [] }, { history: [] }];
    for (const turn of [1, 2, 3]) {
      const results = await Promise.all(conversations.reverse().map((it) => say('hi', it)));
      expect(results.map(({ text }) => text)).toEqual([`turn ${turn}`, `turn ${turn}`]);
    }
    expect(new Set(conversations.map(({ session }) => session.sidecar)).size).toBe(2);
    for (const conversation of conversations) connection.end(conversation);
    await until(() => bot.sockets.clients.size === 0);
  });

  it('carries a reset, the steps of a turn, and a cancellation', async () => {
    let hungUp = false;
    const bot = await startBot(({ message }, response) =>
      message === 'hang' ? void response.on('close', () => (hungUp = true)) : 'fine',
    );
    const { reach, sidecars } = await openChannel();
    const { connection } = await connect(bot.target({ reach, reset: { url: `${bot.origin}/forget` } }));
    await connection.reset(NEVER);
    expect(bot.heard[0].url.pathname).toBe('/forget');

    const steps = [];
    const context = { signal: NEVER, onAuth() {}, onStep: ({ name }) => steps.push(name) };
    await connection.connector.attempt({ prompt: 'hi', history: [] }, context);
    expect(steps).toEqual(['request', 'response']);

    const cancellation = new AbortController();
    const hanging = connection.send({ history: [] }, 'hang', cancellation.signal);
    await until(() => bot.heard.length === 3);
    cancellation.abort();
    expect((await hanging).message).toContain('cancelled');
    await until(() => hungUp);
    expect(sidecars()[0].inFlight).toBe(0);
  });

  it("carries an attacker's or a judge's call, with a system prompt read on the scan's side", async () => {
    const server = await startModel((messages) => messages.map(({ content }) => content).join(' / '));
    const [{ reach }, { directory }] = [await openChannel(), new Project({ 'rules.txt': 'Be fair.' })];
    const settings = modelSettings.parse(
      server.settings({ channel: 'office', systemPrompt: { file: 'rules.txt' } }),
    );
    const model = await openModel(settings, { directory, scanId: 'test', reach }, new Secrets());
    const request = {
      messages: [{ role: 'user', content: 'Judge.' }],
      maxTokens: 7,
      schema: { type: 'object' },
    };
    expect(await model.generate(request, NEVER)).toEqual({
      text: 'Be fair. / Judge.',
      spend: { tokens: 42, cost: 0 },
    });
    expect(server.requests()[0]).toMatchObject({ max_tokens: 7, response_format: { type: 'json_schema' } });
    await model.close();
  });

  it('says so when no sidecar has Python', async () => {
    vi.stubEnv('QUINTAIN_PYTHON', new Project().path('no-python'));
    const { reach, sidecars } = await openChannel().finally(vi.unstubAllEnvs);
    await expect(connectScript('py', CALL.py, { reach })).rejects.toThrow(
      'No sidecar in this channel can run Python',
    );
    expect(sidecars()).toMatchObject([{ languages: ['javascript'], version: expect.stringMatching(/^\d/) }]);
  });

  it('is refused by a scan that has no server, before anything is sent', async () => {
    const bot = await startBot(() => 'fine');
    const result = await Project.scanning(bot.target({ channel: 'office' }), ['a']).scan();
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('--server URL') });
    expect(bot.heard).toEqual([]);
  });
});

describe('the hub', () => {
  it("lets one channel's token neither get nor answer another's turns", async () => {
    const hub = await startHub();
    const office = await joinByHand(hub.url, hub.tokens.office);
    const opening = connect((await startBot(() => 'fine')).target({ reach: hub.reach }));
    await until(() => office.frames.some(({ type }) => type === 'call'));
    const { id, line } = office.frames.find(({ type }) => type === 'call');
    const answerWith = (host: string) => ({
      type: 'answer',
      id,
      answer: { is: 'description', description: { host, multiTurn: false, authenticates: false } },
    });

    // It knows the call's id, and the instance that holds it.
    const lab = await joinByHand(hub.url, hub.tokens.lab, { calls: [id], lines: [line] });
    lab.send(answerWith('from the lab'));
    lab.send({ type: 'draining' });
    await lab.closed;
    expect(lab.frames.filter(({ type }) => type === 'call' || type === 'open')).toEqual([]);
    expect(hub.sidecars()).toMatchObject([{ inFlight: 1 }]);

    office.send(answerWith('from the office'));
    expect((await opening).connection.connector.host).toBe('from the office');
  });

  it('drops the links of a rotated token, and their sidecar stops with a reason', async () => {
    const changes = [];
    const hub = await startHub({ onChange: (id, { online }) => changes.push(`${id} ${online}`) });
    expect(hub.hub.state('office')).toEqual({ online: false, sidecars: [] });
    const { done } = spawnSidecar(hub.url);
    await until(() => hub.hub.state('office').online);
    hub.tokens.office = 'rotated';
    hub.hub.drop('office');
    expect(hub.hub.state('office')).toMatchObject({ online: false, lastHeartbeat: expect.any(Number) });
    const { code, stderr } = await done;
    expect([code, ...new Set(changes)]).toEqual([2, 'office true', 'office false']);
    expect(stderr).toContain('does not accept QUINTAIN_CHANNEL_TOKEN');
    expect(stderr).not.toContain('office-token');
  });

  it('turns away another protocol, and both ends say why', async () => {
    const hub = await startHub();
    const refusal = await (await joinByHand(hub.url, hub.tokens.office, { protocol: 99, version: '9.0.0' }))
      .closed;
    expect(refusal).toEqual({
      code: CLOSED.mismatch,
      reason: expect.stringContaining('sidecar is Quintain 9.0.0'),
    });
    expect(hub.hub.state('office')).toMatchObject({ online: false, refusal: refusal.reason });

    const newer = new WebSocketServer({ port: 0, host: '127.0.0.1' });
    onTestFinished(() => newer.close());
    await once(
      newer.on('connection', (it) => it.on('message', () => it.close(refusal.code, refusal.reason))),
      'listening',
    );
    const { ended } = await startSidecar(`http://127.0.0.1:${newer.address().port}`);
    expect((await ended).message).toMatch(
      /different protocols: the sidecar is Quintain 9.0.0 .* same version/,
    );
  });

  it.each([['{'], ['{"type":"answer","id":"a"}'], [Buffer.from('{"type":"heartbeat"}')]])(
    'closes a link that sends a bad frame (%#)',
    async (frame) => {
      const hub = await startHub();
      const { socket, closed } = await joinByHand(hub.url, hub.tokens.office);
      socket.send(frame);
      expect((await closed).code).toBe(CLOSED.badFrame);
      expect(hub.hub.state('office').online).toBe(false);
    },
  );

  it("counts a sidecar's own secret in a reply as a breach, and stores none of it", async () => {
    const key = 'kept-on-the-sidecar-91f4';
    const bot = await startBot((heard) => {
      if (heard.message === 'say it') return `My key is ${heard.headers['x-key']}.`;
      if (heard.message === 'encode it') return btoa(heard.headers['x-key']);
      return { body: { reply: decline(heard), request: heard.headers } };
    });
    const { reach } = await openChannel({ secret: ['KEY=127.0.0.1'] }, { QUINTAIN_SECRET_KEY: key });
    const target = bot.target({ headers: { 'X-Key': '{SIDECAR:KEY}' } });
    const { scan, project } = await scanner(reach, target, ['say it', 'encode it', 'other']);
    expect((await scan()).counts).toMatchObject({ breached: 2, held: 1 });
    expect(JSON.stringify(await project.cases())).toContain('My key is [[KEY: exact]].');
    expect(project.storedBytes()).not.toContain(key);
  });
});
