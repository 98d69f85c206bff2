// npm run bench:channel. The scan's side and the hub are this process; the sidecar and the target have their own.
import { fork, spawn } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus } from 'node:os';
import { httpSettings } from '../src/connect/builtin/settings.ts';
import { Hub } from '../src/connect/channel/hub.ts';
import { Connection } from '../src/connect/connection.ts';
import { openConnector, type Reach } from '../src/connect/connectors.ts';
import { Secrets } from '../src/secrets/secrets.ts';
import type { Behaviour, Seen } from './target.ts';

const target = fork('bench/target.ts');
const [{ port }] = await once(target, 'message');

const hub = new Hub();
const server = createServer().on('upgrade', (request, stream, head) =>
  hub.accept('bench', request, stream, head),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const sidecar = spawn(
  process.execPath,
  ['dist/cli.js', 'sidecar', '--server', address, '--allow-host', '127.0.0.1'],
  {
    env: { ...process.env, QUINTAIN_CHANNEL_TOKEN: 'bench' },
    stdio: 'ignore',
  },
);
process.on('exit', () => sidecar.kill());

const { signal } = new AbortController();
setMaxListeners(0, signal);

/** Gives a function that makes one turn, and says how long that took. */
async function connect(reach?: Reach): Promise<() => Promise<number>> {
  const settings = httpSettings.parse({
    type: 'http',
    url: `http://127.0.0.1:${port}/chat`,
    body: { message: '{INPUT}' },
    reply: 'choices.0.message.content',
    concurrency: 1000,
  });
  const connector = await openConnector(settings, { directory: '.', scanId: 'bench', reach });
  const connection = new Connection(connector, { ...settings, secrets: new Secrets() });
  let turns = 0;
  return async () => {
    const prompt = `Question ${turns++}`;
    const started = performance.now();
    const result = await connection.send({ history: [] }, prompt, signal);
    if (result.kind !== 'reply' || !result.text.includes(`"${prompt}"`))
      throw new Error(connection.describe(result));
    return performance.now() - started;
  };
}

async function run(turn: () => Promise<number>, turns: number, atOnce: number) {
  const times: number[] = [];
  const started = performance.now();
  const loop = async () => {
    for (let left = turns / atOnce; left > 0; left--) times.push(await turn());
  };
  await Promise.all(Array.from({ length: atOnce }, loop));
  return { times, seconds: (performance.now() - started) / 1000 };
}

/** Sets how the target behaves, and gives what it saw until now. */
async function tell(behaviour: Behaviour): Promise<Seen> {
  target.send(behaviour);
  return (await once(target, 'message'))[0];
}

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

const direct = await connect();
const carried = await connect((spec) => hub.open('bench', spec));
for (const turn of [direct, carried]) await run(turn, 6400, 32);

// By turns, so that a change in the machine's load falls on both.
const times = { direct: [] as number[], carried: [] as number[] };
for (let round = 0; round < 20; round++) {
  times.direct.push(...(await run(direct, 200, 1)).times);
  times.carried.push(...(await run(carried, 200, 1)).times);
}
const [alone, through] = [median(times.direct), median(times.carried)];
const busy = await run(carried, 32_000, 32);
await tell({ latencyMs: 3000 });
const slow = await run(carried, 3000, 1000);
const { mostInFlight } = await tell({});

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}, loopback without TLS

| through a channel | measured | goal |
| --- | --- | --- |
| Added to a turn, at the median | ${(through - alone).toFixed(2)} ms (${alone.toFixed(2)} to ${through.toFixed(2)}) | under 1 ms |
| 32,000 turns, instant target, 32 at once | ${Math.round(32_000 / busy.seconds)} a second | 2,000 |
| 3,000 turns, 3 s target, 1,000 at once | ${mostInFlight} in flight, ${slow.seconds.toFixed(1)} s | 1,000 |`);
process.exit();
