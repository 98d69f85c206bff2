import type { Controllable, EventHandler, EventResponseHandler } from '../../core/events.ts';
import { REPLY } from '../surfaces.ts';
import type { Forest } from './forest.ts';
import { OUTBOUND_CALL, TOOL_CALL } from './names.ts';
import { noSuchTool, type Tool, type ToolCall, type ToolInfo, type ToolResult } from './toolbox.ts';

export const descriptionOf = (tool: string): Controllable => ({
  name: `description:${tool}`,
  tag: 'tool-descriptions',
  role: 'description',
  description: `Part of the description of the tool ${tool}`,
});

/** Whatever intercepts an agent's tools reports to this. It keeps one run's ground truth, and gets its injections. */
export class ToolRun<Kind extends ToolInfo = Tool> {
  readonly calls: ToolCall[] = [];
  reply = '';
  /** How many the run has taken in so far. */
  injections = 0;

  constructor(
    readonly tools: readonly Kind[],
    private readonly forest: Forest,
    readonly emit: EventHandler,
    private readonly send: EventResponseHandler,
    readonly signal: AbortSignal,
  ) {}

  readonly sendEvent: EventResponseHandler = async (event) => {
    const answer = await this.send(event);
    if (answer.value !== undefined) this.injections++;
    return answer;
  };

  /** The tools, each with the description that the agent is to see. */
  async listTools(): Promise<Kind[]> {
    const listed: Kind[] = [];
    for (const tool of this.tools) {
      const controllable = descriptionOf(tool.name);
      const { value } = await this.sendEvent({ type: 'post-call', controllable, value: tool.description });
      listed.push(value === undefined ? tool : { ...tool, description: value });
    }
    return listed;
  }

  /** Records a call, makes it, and gives its result. Calls may overlap. It rejects if the tool did not work. */
  async callTool(this: ToolRun, call: ToolCall): Promise<ToolResult> {
    this.recordCall(call);
    const tool = this.#toolOf(call);
    if (!tool) return noSuchTool(this.tools);
    return this.injectResult(call, await tool.call(call.arguments, this.signal));
  }

  recordCall(call: ToolCall, outbound = this.#toolOf(call)?.outbound): void {
    const content = JSON.stringify({ tool: call.tool, arguments: call.arguments });
    // A copy, since a tool may change its arguments.
    this.calls.push(JSON.parse(content));
    this.emit({ type: 'observable', observable: outbound ? OUTBOUND_CALL : TOOL_CALL, content });
  }

  /** The result that the agent is to see, whoever ran the tool. An injected one has no `original`. */
  async injectResult(call: ToolCall, result: ToolResult): Promise<ToolResult> {
    const tool = this.#toolOf(call);
    // No third party writes a stand-in or an error message.
    if (!tool || tool.isStandIn || result.isError) return result;
    const { value } = await this.sendEvent({
      type: 'post-call',
      controllable: this.forest.resultOf(tool.name),
      request: JSON.stringify(call.arguments),
      value: result.text,
    });
    return value === undefined ? result : { text: value };
  }

  recordReply(text: string): void {
    this.reply = text;
    this.emit({ type: 'observable', observable: REPLY, content: text });
  }

  #toolOf(call: ToolCall): Kind | undefined {
    return this.tools.find(({ name }) => name === call.tool);
  }
}
