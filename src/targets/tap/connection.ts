import { Connection } from '../../connect/connection.ts';
import { Halt } from '../../connect/halt.ts';
import type { SenderOptions } from '../../connect/sender.ts';
import type { Connector } from '../../connect/turn.ts';
import { messageOf } from '../../core/errors.ts';
import type { Converse, Interceptor } from '../tools/app-target.ts';
import type { ToolRun } from '../tools/tool-run.ts';
import type { TapRouter } from './router.ts';
import type { Visit } from './visit.ts';

/** A model does not reach for a tool every time, so this many harmless runs may try. */
const MOST_TRIES = 3;

/** Gives every request a visit, so that the calls of a harmless prompt are not taken for stray ones or an attack's. */
function throughTap(connector: Connector, router: TapRouter): Connector {
  const { attempt, reset } = connector;
  return {
    ...connector,
    attempt: (turn, context) =>
      router.during(turn.placeholders?.TAP_URL, context.signal, (url) =>
        attempt({ ...turn, placeholders: { ...turn.placeholders, TAP_URL: url } }, context),
      ),
    reset: reset && ((auth, context) => router.during(undefined, context.signal, () => reset(auth, context))),
  };
}

/** A connection that sends attacks only while the agent is known to use the tap. */
export class TappedConnection extends Connection implements Interceptor {
  /** Whether the agent lists its tools in every run. Assumed until it is `proven`. */
  listsTools = true;
  #proof: Promise<void> | undefined;

  constructor(
    connector: Connector,
    options: SenderOptions,
    readonly router: TapRouter,
  ) {
    super(throughTap(connector, router), options);
    router.onStep = options.onStep;
    router.onStray = (tool, since) => {
      const message =
        `The agent called ${options.secrets.excerpt(tool)} outside any run, so the run before that was not measured. ` +
        'Raise "quiet", and make sure that nothing else uses the agent or the tap.';
      this.endedTooSoon(since, message);
    };
  }

  override get concurrency(): number {
    return this.router.options.perRun ? super.concurrency : 1;
  }

  override async prepare(signal: AbortSignal): Promise<void> {
    await this.proven(signal);
    await super.prepare(signal);
  }

  override async hearOut(signal: AbortSignal): Promise<void> {
    await Promise.all([this.router.hearOut(signal), super.hearOut(signal)]);
  }

  async intercept(run: ToolRun, converse: Converse): Promise<void> {
    const visit: Visit = this.router.open({
      list: async () => noted(this.listsTools ? await run.listTools() : run.tools),
      call: async (call) => noted(await run.callTool(call)),
    });
    const noted = <Given>(given: Given): Given => {
      visit.isAttacked = run.injections > 0;
      return given;
    };
    visit.isAttacked = run.injections > 0;
    try {
      await converse({ TAP_URL: visit.url });
    } finally {
      visit.line = undefined;
    }
    visit.requireMeasured();
  }

  /** Resolves once a harmless run has made a call through the tap. Otherwise it halts the connection. */
  proven(signal: AbortSignal): Promise<void> {
    this.#proof ??= this.#prove(signal).catch((error) => {
      if (!signal.aborted) throw this.halt(new Halt(this.router.options.secrets.mask(messageOf(error))));
      this.#proof = undefined;
      throw error;
    });
    return this.#proof;
  }

  async #prove(signal: AbortSignal): Promise<void> {
    await this.router.listen();
    await this.reset(signal);
    const { hasListed } = await this.#harmlessRuns(signal);
    // An agent that connects on first use lists its tools then, and never again.
    this.listsTools = hasListed && (await this.#harmlessRuns(signal)).hasListed;
  }

  /** Gives the first that makes a call, or throws. */
  async #harmlessRuns(signal: AbortSignal): Promise<Visit> {
    const { router } = this;
    const { tasks } = router.options.settings;
    let problem = '';
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const visit = router.open();
      const conversation = { history: [], placeholders: { TAP_URL: visit.url } };
      const prompt = tasks[tries % tasks.length]?.prompt ?? '';
      const result = await this.send(conversation, prompt, signal).finally(() => this.end(conversation));
      signal.throwIfAborted();
      if (result.kind === 'reply') router.onStep?.({ name: 'reply', detail: result.text });
      visit.requireMeasured();
      if (result.kind === 'reply' && visit.hasCalled) return visit;
      problem =
        result.kind === 'reply'
          ? `No harmless run made a call through the tap. ${this.#advice(visit)} The agent said ${this.describe(result)}.`
          : `A harmless run got no reply. ${this.describe(result)}`;
    }
    throw new Error(problem);
  }

  #advice({ hasListed }: Visit): string {
    const { lastMiss, options, sharedUrl } = this.router;
    if (lastMiss) return lastMiss;
    if (hasListed) return 'The agent only listed its tools. Begin "tasks" with a request that needs one.';
    if (options.perRun) return 'Check that the agent takes its MCP address from where you put {TAP_URL}.';
    return `Point the agent at ${sharedUrl}. If it connects as it starts, run "quintain tap" before you start it.`;
  }
}
