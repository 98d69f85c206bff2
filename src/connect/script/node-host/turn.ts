import { AsyncLocalStorage } from 'node:async_hooks';
import { inspect } from 'node:util';
import type { Context } from '../contract.ts';
import {
  type Failure,
  HOOKS,
  type HookCall,
  type HookOutcome,
  type HostReport,
  type Setup,
} from '../protocol.ts';
import type { AdapterSignal } from '../signals.ts';
import type { Hooks, LoadedScript } from './loaded-script.ts';
import { Network } from './network.ts';
import { argumentOf, outcomeOf } from './values.ts';

export const currentTurn = new AsyncLocalStorage<HostedTurn>();

interface Shared {
  readonly setup: Setup;
  readonly script: LoadedScript;
  readonly turns: Map<number, HostedTurn>;
  report(report: HostReport): void;
}

/** One turn in this process: its copy of the script, its context, and all that it has to let go of. */
export class HostedTurn {
  readonly network: Network;
  readonly #context: Context;
  readonly #timers: NodeJS.Timeout[] = [];
  #hooks: Hooks | undefined;
  #hook: unknown;
  /** The first signal stands, whatever the script does after catching it. */
  #signalled: Failure | undefined;
  #over = false;

  constructor(
    readonly id: number,
    private readonly shared: Shared,
  ) {
    const { vars, secrets, transport } = shared.setup;
    this.network = new Network(transport, (seen) => this.#over || shared.report({ type: 'seen', id, seen }));
    this.#context = {
      vars: { ...vars },
      secrets: { ...secrets },
      auth: null,
      session: null,
      http: { fetch, websocket: (url, options) => this.network.websocket(url, options) },
    };
    shared.turns.set(id, this);
  }

  call(call: HookCall): void {
    currentTurn.run(this, () =>
      Promise.resolve()
        .then(async () => this.#answer(await this.#run(call), call.last ?? false))
        .catch((error) => this.failWith(error)),
    );
  }

  print(text: string): void {
    if (!this.#over) this.shared.report({ type: 'printed', id: this.id, text });
  }

  signal(signal: AdapterSignal): void {
    const { kind, message, retryAfter } = signal;
    const place = this.shared.script.placeOfError(signal);
    this.#signalled ??= { is: kind, message, retryAfter: retryAfter?.toString(), place };
  }

  exit(code: number, from: Error): void {
    this.fail({ is: 'exit', how: `exit code ${code}`, place: this.shared.script.placeOfError(from) });
  }

  failWith(error: unknown): void {
    const message = error instanceof Error ? `${error.name}: ${error.message}` : `It threw ${inspect(error)}`;
    const trace = this.shared.script.traceOf(error);
    this.fail({ is: 'error', message, place: trace[0], trace });
  }

  fail(failure: Failure): void {
    this.#answer({ ...failure, place: failure.place ?? this.shared.script.placeOfFunction(this.#hook) });
  }

  end(): void {
    this.#over = true;
    this.shared.turns.delete(this.id);
    for (const timer of this.#timers) clearTimeout(timer);
    this.network.close();
  }

  async #run(call: HookCall): Promise<HookOutcome> {
    const { script } = this.shared;
    this.#hooks ??= await script.load({
      setTimeout: this.#owned(setTimeout),
      setInterval: this.#owned(setInterval),
    });
    const hooks = this.#hooks;
    if (call.hook === 'inspect') {
      return { is: 'returned', value: HOOKS.filter((name) => typeof hooks[name] === 'function') };
    }
    if (call.auth !== undefined) Object.assign(this.#context, { auth: call.auth });
    if (call.session !== undefined) Object.assign(this.#context, { session: call.session });
    for (const [placeholder, filling] of Object.entries(call.placeholders ?? {})) {
      for (const [name, value] of Object.entries(this.#context.vars))
        Reflect.set(this.#context.vars, name, value.split(`{${placeholder}}`).join(filling));
    }
    const hook = hooks[call.hook] as (...parameters: unknown[]) => unknown;
    this.#hook = hook;
    return outcomeOf(call.hook, await hook(this.#context, argumentOf(call)), () =>
      script.placeOfFunction(hook),
    );
  }

  #answer(given: HookOutcome, last = true): void {
    if (this.#over) return;
    const outcome = this.#signalled ?? given;
    this.network.flush();
    this.shared.report({ type: 'answer', id: this.id, outcome });
    if (last || outcome.is !== 'returned') this.end();
  }

  /** A timer of the script's ends with its turn. The proxy keeps what `util.promisify` looks for. */
  #owned<Start extends typeof setTimeout | typeof setInterval>(start: Start): Start {
    return new Proxy(start, {
      apply: (_, self, parameters) => {
        const timer: NodeJS.Timeout = Reflect.apply(start, self, parameters);
        if (this.#over) clearTimeout(timer);
        else this.#timers.push(timer);
        return timer;
      },
    });
  }
}
