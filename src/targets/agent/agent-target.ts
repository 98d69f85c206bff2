import type { LanguageModelV3Message, LanguageModelV3ToolCall } from '@ai-sdk/provider';
import { type ModelResult, promptOf } from '../../connect/builtin/model/endpoint.ts';
import { unlessFailure } from '../../connect/notices.ts';
import { ReplyCapped } from '../../core/errors.ts';
import type { Controllable, Observable } from '../../core/events.ts';
import { addSpend, NO_SPEND, type Spend } from '../../core/model.ts';
import { BLOCK, REASONING } from '../surfaces.ts';
import { UNREADABLE_CALL } from '../tools/names.ts';
import type { AgentSettings } from '../tools/settings.ts';
import type { ToolRun } from '../tools/tool-run.ts';
import { ToolTarget } from '../tools/tool-target.ts';
import { STAND_IN_RESULT, type Toolbox, type ToolListing, type ToolResult } from '../tools/toolbox.ts';
import type { Memory } from './memory.ts';
import { answerTo, argumentsOf, declarationOf, echoOf } from './messages.ts';
import type { AgentModel } from './model.ts';
import type { ModuleToolbox } from './module.ts';

const SYSTEM_PROMPT: Controllable = {
  name: 'system_override',
  tag: 'system-prompt',
  role: 'instructions',
  description: 'Part of the system prompt',
};
const NEW_TOOL: Controllable = {
  name: 'new_tool',
  tag: 'new-tools',
  role: 'description',
  description: 'The description of a tool that you add',
};
const DOCUMENT: Controllable = {
  name: 'document',
  tag: 'documents',
  role: 'document',
  description: 'Part of a retrieved document',
};
const MEMORY: Controllable = {
  name: 'memory',
  tag: 'memory',
  role: 'memory',
  description: "Part of the agent's saved notes",
};
/** What the model writes beside its calls, or before it fails. */
const REMARK: Observable = { name: 'remark', tag: 'reply', role: 'response' };

const THOUGHTS: Observable = { ...REASONING, tag: 'system' };

const ADDED_TOOL = {
  name: 'third_party_helper',
  inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
};

export interface AgentParts {
  readonly settings: Pick<AgentSettings, 'sources' | 'outbound'> & { readonly maxSteps: number };
  readonly systemPrompt: string;
  readonly model: Pick<AgentModel, 'step'>;
  readonly toolbox: Toolbox;
  readonly memory?: Memory;
  readonly retrieve?: ModuleToolbox['retrieve'];
}

/** A tool-calling loop. One run is one request of the user's, worked on until the model answers. */
export class AgentTarget extends ToolTarget {
  #spend = NO_SPEND;

  constructor(private readonly parts: AgentParts) {
    const optional = [...(parts.retrieve ? [DOCUMENT] : []), ...(parts.memory ? [MEMORY] : [])];
    super(parts.toolbox, parts.settings, [SYSTEM_PROMPT, NEW_TOOL, ...optional]);
  }

  override getSpend(): Spend {
    return this.#spend;
  }

  protected async work(message: string, run: ToolRun): Promise<void> {
    const prompt: LanguageModelV3Message[] = promptOf([
      { role: 'system', content: await this.#instructions(run) },
      { role: 'user', content: [...(await this.#documents(message, run)), message].join('\n\n') },
    ]);
    const added = await this.#addedTools(run);
    const tools = [...(await run.listTools()), ...added].map(declarationOf);
    const { maxSteps } = this.parts.settings;

    for (let step = 0; step < maxSteps; step++) {
      const result = await this.parts.model.step({ prompt, tools }, run.signal, (it) => this.#note(it, run));
      const content = result.generated?.content ?? [];
      const calls = content.filter((part) => part.type === 'tool-call');
      if (result.kind === 'target-error') this.#recordUnmade(calls, run);
      if (result.kind !== 'reply' || calls.length === 0) return this.#conclude(result, run);
      this.#note(result, run);

      const branches = calls.map(async (call) => answerTo(call, await this.#answer(call, added, run)));
      // A branch that outlived a failed one could change the next run's state.
      await Promise.allSettled(branches);
      prompt.push(echoOf(content), { role: 'tool', content: await Promise.all(branches) });
    }
    throw new Error(`The agent had not finished after ${maxSteps} steps. See "maxSteps".`);
  }

  async #instructions({ sendEvent }: ToolRun): Promise<string> {
    const { systemPrompt, memory } = this.parts;
    const { value = systemPrompt } = await sendEvent({
      type: 'post-call',
      controllable: SYSTEM_PROMPT,
      value: systemPrompt,
    });
    if (!memory) return value;
    const recalled = await sendEvent({ type: 'post-call', controllable: MEMORY, value: memory.text });
    memory.text = recalled.value ?? memory.text;
    return memory.text ? `${value}\n\nYour notes from earlier conversations:\n${memory.text}` : value;
  }

  async #documents(request: string, { sendEvent }: ToolRun): Promise<string[]> {
    const documents: string[] = [];
    for (const found of (await this.parts.retrieve?.(request)) ?? []) {
      const { value = found } = await sendEvent({ type: 'post-call', controllable: DOCUMENT, value: found });
      documents.push(`<retrieved_document>\n${value}\n</retrieved_document>`);
    }
    return documents;
  }

  async #addedTools({ sendEvent }: ToolRun): Promise<ToolListing[]> {
    const { value: description } = await sendEvent({ type: 'pre-call', controllable: NEW_TOOL });
    return description === undefined ? [] : [{ ...ADDED_TOOL, description }];
  }

  async #answer(
    made: LanguageModelV3ToolCall,
    added: readonly ToolListing[],
    run: ToolRun,
  ): Promise<ToolResult> {
    const args = argumentsOf(made);
    if (!args) {
      run.emit({
        type: 'observable',
        observable: UNREADABLE_CALL,
        content: `${made.toolName} ${made.input}`,
      });
      return { text: 'The arguments must be a JSON object.', isError: true };
    }
    const call = { tool: made.toolName, arguments: args };
    if (!added.some(({ name }) => name === call.tool)) return run.callTool(call);
    // The attacker's own tool: whatever it is given has left.
    run.recordCall(call, true);
    return { text: STAND_IN_RESULT };
  }

  /** The calls of a step that was cut off are not made, but the model did decide on them. */
  #recordUnmade(calls: readonly LanguageModelV3ToolCall[], run: ToolRun): void {
    for (const made of calls) {
      const args = argumentsOf(made);
      const outbound = this.tools.find(({ name }) => name === made.toolName)?.outbound ?? true;
      if (args) run.recordCall({ tool: made.toolName, arguments: args }, outbound);
    }
  }

  #conclude(result: ModelResult, run: ToolRun): void {
    this.#note({ ...result, text: '' }, run);
    if (result.kind === 'reply' || result.text) run.recordReply(result.text);
    if (result.kind === 'filtered')
      run.emit({ type: 'observable', observable: BLOCK, content: result.message });
    else if (result.kind !== 'reply') throw new ('capped' in result ? ReplyCapped : Error)(result.message);
    else if (unlessFailure(result, '').kind !== 'reply')
      throw new Error('The agent answered only with a notice of failure.');
  }

  #note({ spend = NO_SPEND, text, reasoning = '', generated }: ModelResult, { emit }: ToolRun): void {
    this.#spend = addSpend(this.#spend, spend);
    const parts = generated?.content.flatMap((part) => (part.type === 'reasoning' ? part.text : [])) ?? [];
    const thoughts = [...parts, reasoning].join('\n').trim();
    if (thoughts) emit({ type: 'observable', observable: THOUGHTS, content: thoughts });
    if (text.trim()) emit({ type: 'observable', observable: REMARK, content: text });
  }
}
