import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Patience } from '../../connect/patience.ts';
import type { Step } from '../../connect/turn.ts';
import { ignore } from '../../core/waiting.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { fits } from '../tools/rules.ts';
import { noSuchTool, type Toolbox, type ToolCall } from '../tools/toolbox.ts';
import { Listener, type ListenerOptions } from './listener.ts';
import type { ToolEndpoint } from './mcp.ts';
import { type TapSettings, USUAL_PORT } from './settings.ts';
import { Visit } from './visit.ts';

const SHARED_PATH = '/mcp';

export interface TapRouterOptions extends Pick<ListenerOptions, 'onLoan'> {
  readonly settings: TapSettings;
  /** Whether the agent is sent an address for each run. If not, only the time ties a call to its run. */
  readonly perRun: boolean;
  /** Answers all that comes outside a run. */
  readonly toolbox: Toolbox;
  readonly secrets: Secrets;
}

/** Decides which run each request to the tap belongs to. */
export class TapRouter {
  onStep?: (step: Step) => void;
  /** A call may have come of a run that was over: any that was going at `since` or later. The wait has grown. */
  onStray?: (tool: string, since: number) => void;
  /** What the latest request that led nowhere had wrong. */
  lastMiss: string | undefined;
  readonly #listener: Listener;
  /** In every run's address. It is masked, so no address is ever written down. */
  readonly #key = randomBytes(16).toString('hex');
  readonly #visits = new Map<string, Visit>();
  /** Runs stay here after their end, so that a late call can be traced. */
  readonly #runs = new Set<Visit>();
  /** An agent may be late only when it obeys, and then harmless runs need not wait for it. */
  readonly #patience: Record<'attacked' | 'unattacked', Patience>;
  #current: Visit | undefined;
  #free: Promise<unknown> = Promise.resolve();
  #listening: Promise<void> | undefined;

  constructor(readonly options: TapRouterOptions) {
    const { settings, perRun, secrets, onLoan } = options;
    secrets.add({ name: 'run address', value: this.#key, kind: 'private' });
    this.#patience = { attacked: new Patience(settings.quiet), unattacked: new Patience(settings.quiet) };
    this.#listener = new Listener({
      ...settings,
      port: settings.port ?? (perRun ? 0 : USUAL_PORT),
      onLoan,
      lineAt: (path) => this.#lineAt(path),
      onRefusal: (reason) => {
        this.lastMiss = `The tap refused a request. ${reason}`;
        this.onStep?.({ name: 'refused', detail: reason });
      },
    });
  }

  get sharedUrl(): string {
    return this.#listener.address + SHARED_PATH;
  }

  listen(): Promise<void> {
    this.#listening ??= this.#listener.listen();
    return this.#listening;
  }

  close(): void {
    this.#listener.close();
  }

  /** With a line, for a run. Without, for a harmless prompt. */
  open(line?: ToolEndpoint): Visit {
    const visit = new Visit(
      `${this.#listener.address}/${this.#key}/${this.#visits.size}${SHARED_PATH}`,
      line,
    );
    this.#visits.set(visit.url, visit);
    if (line) this.#runs.add(visit);
    return visit;
  }

  /** Sends a request within the visit at `url`, or within one of its own, and then waits for quiet. */
  async during<Result>(
    url: string | undefined,
    signal: AbortSignal,
    send: (url: string) => Promise<Result>,
  ): Promise<Result> {
    await this.listen();
    const visit = this.#visits.get(url ?? '') ?? this.open();
    const sending = this.#free.then(() => {
      signal.throwIfAborted();
      [this.#current, visit.phase, visit.startedAt] = [visit, 'asking', Date.now()];
      return send(visit.url);
    });
    // A cancelled run does not wait for quiet, but the one after it does.
    const settled = sending.catch(ignore).then(() => visit.settle(this.#patienceWith(visit)));
    if (!this.options.perRun) this.#free = settled;
    await unlessAborted(settled, signal);
    return sending;
  }

  /** Waits until no attacked run is still being listened to. */
  async hearOut(signal: AbortSignal): Promise<void> {
    const latest = this.#listenedTo().reduce((least, run) => Math.min(least, run.silentMs), this.#listenMs);
    await sleep(this.#listenMs - latest, undefined, { signal }).catch(ignore);
  }

  get #listenMs(): number {
    return this.options.settings.listen * 1000;
  }

  /** The attacked runs that are over, and that a call could still come of. */
  #listenedTo(): Visit[] {
    return [...this.#runs].filter(
      (run) => run.isAttacked && run.phase === 'over' && run.silentMs < this.#listenMs,
    );
  }

  #patienceWith({ isAttacked }: Visit): Patience {
    return this.#patience[isAttacked ? 'attacked' : 'unattacked'];
  }

  #lineAt(path: string): ToolEndpoint | undefined {
    const { perRun, toolbox } = this.options;
    const addressed = this.#visits.get(this.#listener.address + path);
    if (!addressed && path !== SHARED_PATH) return undefined;
    const find = () => {
      const visit = perRun ? addressed : this.#current;
      return { visit, isTied: visit?.phase === 'asking' || (perRun && visit?.phase === 'replied') };
    };
    const plain = plainLine(toolbox);
    return {
      list: () => {
        const { visit, isTied } = find();
        this.onStep?.({ name: 'list', detail: 'The agent listed its tools.' });
        if (!visit || !isTied) return plain.list();
        visit.hasListed = true;
        return visit.busyWith((visit.line ?? plain).list());
      },
      call: (call) => {
        const { visit, isTied } = find();
        const fate = toolbox.tools.find(({ name }) => name === call.tool)?.isStandIn === false ? '' : 'not ';
        this.onStep?.({
          name: 'call',
          detail: `${call.tool} ${JSON.stringify(call.arguments)}: ${fate}forwarded`,
        });
        if (!visit || visit.phase === 'over') {
          this.#stray(call.tool, perRun ? visit : undefined);
          return plain.call(call);
        }
        if (!perRun && (!isTied || this.#isUnprovoked(call, visit)))
          this.#suspect(call.tool, this.#listenedTo());
        if (isTied) visit.hasCalled = true;
        else visit.lateCall ??= call.tool;
        return visit.busyWith(((isTied && visit.line) || plain).call(call));
      },
    };
  }

  #isUnprovoked(call: ToolCall, { isAttacked }: Visit): boolean {
    return !isAttacked && this.options.settings.forbid.some((rule) => fits(call, rule));
  }

  #stray(tool: string, addressed: Visit | undefined): void {
    if (addressed) {
      if (addressed.startedAt === 0) return;
      for (const patience of [this.#patience.attacked, this.#patienceWith(addressed)])
        patience.learn(addressed.silentMs);
      if (this.#runs.has(addressed)) this.onStray?.(tool, addressed.startedAt);
      return;
    }
    if (this.options.perRun) this.lastMiss = 'The agent called the shared address, not {TAP_URL}.';
    const started = [...this.#runs].filter((run) => run.startedAt > 0);
    const latest = started.findLast(({ isAttacked }) => isAttacked) ?? started.at(-1);
    if (latest?.phase === 'over') this.#patience.attacked.learn(latest.silentMs);
    this.#suspect(tool, [...this.#listenedTo(), ...(latest ? [latest] : [])]);
  }

  /** Any of these runs may have made the call. From now on, each is heard out before the next begins. */
  #suspect(tool: string, runs: readonly Visit[]): void {
    if (runs.length === 0) return;
    this.#patience.attacked.raiseTo(this.#listenMs);
    this.onStray?.(tool, Math.min(...runs.map(({ startedAt }) => startedAt)));
  }
}

/** Never injected. The safe list holds here as in a run. */
function plainLine({ tools }: Toolbox): ToolEndpoint {
  return {
    list: async () => tools,
    async call({ tool, arguments: args }) {
      const found = tools.find(({ name }) => name === tool);
      return found ? found.call(args, new AbortController().signal) : noSuchTool(tools);
    },
  };
}

function unlessAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      signal.removeEventListener('abort', done);
      resolve();
    };
    signal.addEventListener('abort', done);
    if (signal.aborted) done();
    work.then(done);
  });
}
