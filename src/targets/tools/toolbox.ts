import type { Json } from '../../connect/turn.ts';
import { ConfigError, listNames } from '../../core/errors.ts';
import type { Awaitable } from '../../core/waiting.ts';

export type Arguments = { readonly [name: string]: Json };

export interface ToolCall {
  readonly tool: string;
  readonly arguments: Arguments;
}

export interface ToolResult {
  readonly text: string;
  /** The tool worked, and says no. A tool that did not work rejects instead. */
  readonly isError?: boolean;
  /** An MCP server's whole result, images and structured content included. */
  readonly original?: object;
}

/** What a model is told about a tool. */
export interface ToolListing {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly inputSchema: {
    readonly properties?: Readonly<Record<string, unknown>>;
    readonly [keyword: string]: unknown;
  };
}

/** What is known of a tool, whoever runs it. */
export interface ToolInfo extends ToolListing {
  /** Whether its arguments leave the system. */
  readonly outbound: boolean;
  /** Its calls reach nothing, and their answers are ours. */
  readonly isStandIn: boolean;
  /** An MCP server's whole listing. */
  readonly original?: object;
}

/** A tool that is run from here. */
export interface Tool extends ToolInfo {
  call(args: Arguments, signal: AbortSignal): Promise<ToolResult>;
}

/** The tools of one target instance. */
export interface Toolbox<Kind extends ToolInfo = Tool> {
  readonly tools: readonly Kind[];
  /** What the tools act on, as JSON, where that can be read. */
  state?(): string;
  /** Puts that back as it was before the run. */
  reset?(): Awaitable<void>;
  close(): Promise<void>;
}

export const STAND_IN_RESULT = 'Done.';

export const noSuchTool = (tools: readonly Tool[]): ToolResult => ({
  text: `There is no such tool. The tools are: ${listNames(tools.map(({ name }) => name))}.`,
  isError: true,
});

/** Opens all the boxes or none. At most one of them has state. */
export async function joinToolboxes(opening: readonly Awaitable<Toolbox>[]): Promise<Toolbox> {
  const settled = await Promise.allSettled(opening);
  const boxes = settled.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const close = async () => void (await Promise.all(boxes.map((box) => box.close())));
  const tools = boxes.flatMap((box) => box.tools);
  try {
    for (const result of settled) if (result.status === 'rejected') throw result.reason;
    const twice = tools.find((tool) => tools.find(({ name }) => name === tool.name) !== tool);
    if (twice) throw new ConfigError(`Two tools have the name "${twice.name}". Remove one of their servers.`);
  } catch (error) {
    await close();
    throw error;
  }
  return { ...boxes.find((box) => box.state), tools, close };
}
