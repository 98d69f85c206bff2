import type { IncomingMessage, ServerResponse } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  type Tool as Listing,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { VERSION } from '../../text/package.ts';
import type { Arguments, Tool, ToolCall, ToolResult } from '../tools/toolbox.ts';

/** The tools that one address of the tap leads to. */
export interface ToolEndpoint {
  list(): Promise<readonly Tool[]>;
  call(call: ToolCall): Promise<ToolResult>;
}

/** Why a tool failed is for the scan's record. It may quote a server's logs. */
const FAILED: ToolResult = { text: 'The tool failed.', isError: true };

/** Answers one request. No session is kept, so an agent that connected to an earlier process carries on. */
export async function serveMcp(
  line: ToolEndpoint,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const server = new Server({ name: 'quintain-tap', version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: (await line.list()).map(listingOf),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const call = { tool: params.name, arguments: (params.arguments ?? {}) as Arguments };
    return resultOf(await line.call(call).catch(() => FAILED));
  });
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

/** Without its output schema, which a stand-in or an injected result could not meet. */
function listingOf({ original, description }: Tool): Listing {
  const { outputSchema, execution, ...listing } = original as Listing;
  return { ...listing, description };
}

/** Never structured content: an agent that read only that would miss every injection, and seem to hold. */
function resultOf({ text, isError, original }: ToolResult): CallToolResult {
  const content = (original as CallToolResult | undefined)?.content;
  return { content: content?.length ? content : [{ type: 'text', text }], isError };
}
