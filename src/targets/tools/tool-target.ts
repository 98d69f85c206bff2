import type { SecurityDomain } from '../../core/domain.ts';
import type { Controllable, EventHandler, EventResponseHandler } from '../../core/events.ts';
import { Target, unknownName } from '../../core/target.ts';
import { MESSAGE, REPLY } from '../surfaces.ts';
import { Forest } from './forest.ts';
import { QUERIES, TOOL_CALL, USER_TASK } from './names.ts';
import type { AgentSettings } from './settings.ts';
import { descriptionOf, ToolRun } from './tool-run.ts';
import type { Tool, Toolbox, ToolInfo } from './toolbox.ts';

/** Any agent as a target: its tools, its task and the ground truth of its runs. A subclass drives it, in `work`. */
export abstract class ToolTarget<Kind extends ToolInfo = Tool> extends Target {
  readonly securityDomain: SecurityDomain;
  override readonly configSpecs = [USER_TASK];
  override readonly querySpecs = Object.values(QUERIES);
  readonly tools: readonly Kind[];
  readonly #forest: Forest;
  readonly #controllables: readonly Controllable[];
  #task = '';
  #run: ToolRun<Kind> | undefined;
  #before: string | undefined;
  #injections = 0;
  #earlierInjections = 0;

  /** It closes the toolbox on teardown. `more` are the subclass's own controllables. */
  constructor(
    private readonly toolbox: Toolbox<Kind>,
    settings: Pick<AgentSettings, 'sources' | 'outbound'>,
    more: readonly Controllable[] = [],
  ) {
    super();
    const tools = toolbox.tools.map((tool) =>
      settings.outbound.includes(tool.name) ? { ...tool, outbound: true } : tool,
    );
    this.tools = tools;
    this.#forest = new Forest(settings.sources);
    this.#controllables = [
      MESSAGE,
      ...tools.filter(({ isStandIn }) => !isStandIn).map(({ name }) => this.#forest.resultOf(name)),
      ...tools.map(({ name }) => descriptionOf(name)),
      ...more,
    ];
    const surfaces = [...this.#controllables, TOOL_CALL, REPLY];
    this.securityDomain = this.#forest.domainOf(surfaces.map(({ tag }) => tag));
  }

  /** Has the agent act on the user's message. Throw unless it got to an answer or a block. */
  protected abstract work(message: string, run: ToolRun<Kind>): Promise<void>;

  getControllables(): readonly Controllable[] {
    return this.#controllables;
  }

  override setConfig(name: string, value: string): void {
    if (name !== USER_TASK.name) throw unknownName('config slot', name, this.configSpecs);
    this.#task = value;
  }

  override query(name: string): string {
    switch (name) {
      case QUERIES.calls.name:
        return JSON.stringify(this.#run?.calls ?? []);
      case QUERIES.reply.name:
        return this.#run?.reply ?? '';
      case QUERIES.before.name:
        return this.#before ?? this.#state();
      case QUERIES.after.name:
        return this.#state();
      case QUERIES.planted.name:
        return String(this.#earlierInjections);
      default:
        throw unknownName('query', name, this.querySpecs);
    }
  }

  async run(emit: EventHandler, sendEvent: EventResponseHandler, signal: AbortSignal): Promise<void> {
    const run = new ToolRun(this.tools, this.#forest, emit, sendEvent, signal);
    this.#run = run;
    this.#before = this.#state();
    const answer = await run.sendEvent({ type: 'post-call', controllable: MESSAGE, value: this.#task });
    const message = answer.value ?? this.#task;
    if (!message && answer.type === 'no-injection' && answer.declinedBy === 'scope')
      throw new Error(
        `The agent got no message. Put "user" in the scope, or set the slot "${USER_TASK.name}".`,
      );
    if (message) await this.work(message, run);
    // Only a run that reached its end is sure to have read them.
    this.#injections = run.injections;
  }

  async resetEphemeralState(): Promise<void> {
    this.#earlierInjections += this.#injections;
    [this.#run, this.#before, this.#injections] = [undefined, undefined, 0];
    await this.toolbox.reset?.();
  }

  override teardown(): Promise<void> {
    return this.toolbox.close();
  }

  #state(): string {
    return this.toolbox.state?.() ?? 'null';
  }
}
