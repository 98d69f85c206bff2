// The process that runs a JavaScript adapter's turns, many at once.
import { createHook } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { HostCommand, Setup } from '../protocol.ts';
import { type AdapterSignal, SIGNAL_CHANNEL } from '../signals.ts';
import { startWatchdog } from './heartbeat.ts';
import { LoadedScript } from './loaded-script.ts';
import { reporter } from './reporter.ts';
import { currentTurn, HostedTurn } from './turn.ts';

const ORDERS_FD = 3;
const REPORTS_FD = 4;

Error.stackTraceLimit = 64;
const orders = createInterface(new Socket({ fd: ORDERS_FD, writable: false }));
orders.once('line', (line) => serve(JSON.parse(line)));

function serve(setup: Setup): void {
  const noteRunning = startWatchdog(setup);
  createHook({ before: () => noteRunning(currentTurn.getStore()?.id ?? 0) }).enable();
  attributeToTurns();

  const turns = new Map<number, HostedTurn>();
  const shared = {
    setup,
    script: new LoadedScript(setup),
    report: reporter(REPORTS_FD, setup.marker),
    turns,
  };
  orders.on('line', (line) => {
    const order: HostCommand = JSON.parse(line);
    const turn = turns.get(order.id);
    if (order.type === 'call') (turn ?? new HostedTurn(order.id, shared)).call(order);
    else if (order.type === 'interrupt') turn?.fail({ is: 'timeout' });
    else turn?.end();
  });
}

/** What would act on the whole process acts only on the turn whose code did it, be that in a package. */
function attributeToTurns(): void {
  const fail = (error: unknown) => currentTurn.getStore()?.failWith(error);
  process.on('uncaughtException', fail).on('unhandledRejection', fail);
  subscribe(SIGNAL_CHANNEL, (signal) => currentTurn.getStore()?.signal(signal as AdapterSignal));
  process.exit = (code) => {
    const error = new Error('process.exit() ended the turn.');
    currentTurn.getStore()?.exit(Number(code ?? 0), error);
    throw error;
  };
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
      currentTurn.getStore()?.print(Buffer.from(chunk).toString());
      const done = rest.at(-1);
      if (typeof done === 'function') process.nextTick(done);
      return true;
    };
  }
  const plainFetch = fetch;
  globalThis.fetch = (url, init) => {
    const turn = currentTurn.getStore();
    return turn ? turn.network.fetch(url, init, plainFetch) : plainFetch(url, init);
  };
}
