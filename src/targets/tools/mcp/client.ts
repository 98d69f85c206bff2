import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  type Tool as Listing,
  ListToolsResultSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { ConfigError, messageOf } from '../../../core/errors.ts';
import { VERSION } from '../../../text/package.ts';
import { findTool } from '../check-names.ts';
import type { McpServerSettings } from '../settings.ts';
import { type Arguments, STAND_IN_RESULT, type Tool, type Toolbox, type ToolResult } from '../toolbox.ts';
import { ChildTransport } from './child-transport.ts';
import type { ServerContext } from './context.ts';

const MOST_PAGES = 100;

/** The tools of one MCP server. Only those that the settings call safe can reach it. */
export async function connectToServer(
  name: string,
  settings: McpServerSettings,
  context: ServerContext,
  signal?: AbortSignal,
): Promise<Toolbox> {
  const { url, safe, standIns, maxReplyBytes } = settings;
  const timeout = settings.timeout * 1000;
  const transport = url
    ? await (await import('./http-transport.ts')).httpTransport(url, settings, context)
    : new ChildTransport(settings, context.directory);
  const client = new Client({ name: 'quintain', version: VERSION });
  const describe = (error: unknown) => {
    const cause = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : '';
    const said = transport instanceof ChildTransport && context.secrets.excerpt(transport.errorOutput);
    return context.secrets.excerpt(messageOf(error) + cause) + (said ? `. It wrote: ${said}` : '');
  };

  async function call(tool: string, args: Arguments, taskSignal: AbortSignal): Promise<ToolResult> {
    try {
      const request = { method: 'tools/call', params: { name: tool, arguments: args } } as const;
      const original = await client.request(request, CallToolResultSchema, options(taskSignal));
      const text = textOf(original);
      if (Buffer.byteLength(text) > maxReplyBytes) throw new Error('The result is over "maxReplyBytes".');
      return { text, isError: original.isError, original };
    } catch (error) {
      if (error instanceof McpError && error.code === ErrorCode.InvalidParams)
        return { text: error.message, isError: true };
      throw new Error(`The tool server "${name}" failed on ${tool}: ${describe(error)}`);
    }
  }

  // The SDK never takes its listener off a signal, so each request gets a signal of its own.
  const options = (outer?: AbortSignal) => ({ timeout, signal: outer && AbortSignal.any([outer]) });

  async function list(): Promise<Listing[]> {
    const listings: Listing[] = [];
    for (let page = 0, cursor: string | undefined; page < MOST_PAGES; page++) {
      const request = { method: 'tools/list', params: { cursor } } as const;
      const { tools, nextCursor } = await client.request(request, ListToolsResultSchema, options(signal));
      listings.push(...tools);
      cursor = nextCursor;
      if (!cursor) return listings;
    }
    throw new Error(`Its list of tools goes on for more than ${MOST_PAGES} pages`);
  }

  function toolOf(original: Listing): Tool {
    const { name: tool, description = '', inputSchema } = original;
    const isStandIn = !safe.includes(tool);
    const standIn = { text: new Map(Object.entries(standIns)).get(tool) ?? STAND_IN_RESULT };
    return {
      name: tool,
      description,
      inputSchema,
      original,
      isStandIn,
      outbound: isStandIn,
      call: isStandIn ? async () => standIn : (args, taskSignal) => call(tool, args, taskSignal),
    };
  }

  try {
    await client.connect(transport, options(signal));
    const tools = (await list()).map(toolOf);
    for (const tool of [...safe, ...Object.keys(standIns)]) findTool(tools, tool, `servers.${name}`);
    return { tools, close: () => transport.close() };
  } catch (error) {
    await transport.close();
    if (error instanceof ConfigError) throw error;
    const check = url ? '"url" and "headers"' : '"command", "args" and "env"';
    throw new ConfigError(`servers.${name}: No tools could be listed. Check ${check}. ${describe(error)}`);
  }
}

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent) return JSON.stringify(structuredContent);
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource' && 'text' in part.resource) return part.resource.text;
    return part.type === 'resource_link' ? part.uri : `[${part.type}]`;
  });
  return parts.join('\n');
}
