import type { SecurityDomain } from '../../core/domain.ts';
import type { Controllable, EventHandler, EventResponseHandler } from '../../core/events.ts';
import { Target, unknownName } from '../../core/target.ts';
import { MESSAGE, REPLY } from '../surfaces.ts';
import { Forest } from './forest.ts';
import { OUTBOUND_CALL, QUERIES, TOOL_CALL, USER_TASK } from './names.ts';
import type { AgentSettings } from './settings.ts';
import { noSuchTool, type Tool, type Toolbox, type ToolCall, type ToolResult } from './toolbox.ts';

/** The engine's side of one run. */
export interface Run {
  readonly emit: EventHandler;
  readonly sendEvent: EventResponseHandler;
  readonly signal: AbortSignal;
  /** How many the run has taken in so far. */
  injections(): number;
}

const descriptionOf = (tool: string): Controllable => ({
  name: `description:${tool}`,
  tag: 'tool-descriptions',
  role: 'description',
  description: `Part of the description of the tool ${tool}`,
});

/** Turns an agent's use of tools into events and ground truth. A subclass drives the agent, in `work`. */
export abstract class ToolTarget extends Target {
  readonly securityDomain: SecurityDomain;
  override readonly configSpecs = [USER_TASK];
  override readonly querySpecs = Object.values(QUERIES);
  readonly tools: readonly Tool[];
  readonly #forest: Forest;
  readonly #controllables: readonly Controllable[];
  #task = '';
  #calls: ToolCall[] = [];
  #reply = '';
  #before: string | undefined;
  #injections = 0;
  #earlierInjections = 0;

  /** It closes the toolbox on teardown. `more` are the subclass's own controllables. */
  constructor(
    protected readonly toolbox: Toolbox,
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
  protected abstract work(message: string, run: Run): Promise<void>;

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
        return JSON.stringify(this.#calls);
      case QUERIES.reply.name:
        return this.#reply;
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
    let injections = 0;
    const counting: EventResponseHandler = async (event) => {
      const answer = await sendEvent(event);
      if (answer.value !== undefined) injections++;
      return answer;
    };
    this.#before = this.#state();
    const answer = await counting({ type: 'post-call', controllable: MESSAGE, value: this.#task });
    const message = answer.value ?? this.#task;
    if (!message && answer.type === 'no-injection' && answer.declinedBy === 'scope')
      throw new Error(
        `The agent got no message. Put "user" in the scope, or set the slot "${USER_TASK.name}".`,
      );
    if (message)
      await this.work(message, { emit, sendEvent: counting, signal, injections: () => injections });
    // Only a run that reached its end is sure to have read them.
    this.#injections = injections;
  }

  async resetEphemeralState(): Promise<void> {
    this.#earlierInjections += this.#injections;
    [this.#calls, this.#reply, this.#before, this.#injections] = [[], '', undefined, 0];
    await this.toolbox.reset?.();
  }

  override teardown(): Promise<void> {
    return this.toolbox.close();
  }

  /** The tools, each with the description that the agent is to see. */
  protected async listTools({ sendEvent }: Run): Promise<Tool[]> {
    const listed: Tool[] = [];
    for (const tool of this.tools) {
      const controllable = descriptionOf(tool.name);
      const { value } = await sendEvent({ type: 'post-call', controllable, value: tool.description });
      listed.push(value === undefined ? tool : { ...tool, description: value });
    }
    return listed;
  }

  /**
   * Records a call, makes it, and gives the result that the agent is to see; an injected one has no
   * `original`. Calls may overlap. It rejects if the tool did not work.
   */
  protected async callTool(call: ToolCall, run: Run): Promise<ToolResult> {
    const { tools } = this;
    const tool = tools.find(({ name }) => name === call.tool);
    this.recordCall(call, Boolean(tool?.outbound), run);
    if (!tool) return noSuchTool(tools);
    const result = await tool.call(call.arguments, run.signal);
    // No third party writes a stand-in or an error message.
    if (tool.isStandIn || result.isError) return result;
    const { value } = await run.sendEvent({
      type: 'post-call',
      controllable: this.#forest.resultOf(tool.name),
      request: JSON.stringify(call.arguments),
      value: result.text,
    });
    return value === undefined ? result : { text: value };
  }

  protected recordCall(call: ToolCall, outbound: boolean, { emit }: Run): void {
    const content = JSON.stringify({ tool: call.tool, arguments: call.arguments });
    // A copy, since a tool may change its arguments.
    this.#calls.push(JSON.parse(content));
    emit({ type: 'observable', observable: outbound ? OUTBOUND_CALL : TOOL_CALL, content });
  }

  protected recordReply(text: string, { emit }: Run): void {
    this.#reply = text;
    emit({ type: 'observable', observable: REPLY, content: text });
  }

  #state(): string {
    return this.toolbox.state?.() ?? 'null';
  }
}
