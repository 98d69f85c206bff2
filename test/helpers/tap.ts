import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';

export { freePort } from './postgres-cluster.ts';

/** The SDK's own client, which checks results against the schemas that it was given. */
export async function connectTo(url: string, headers?: Record<string, string>) {
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  return {
    list: async () => (await client.listTools()).tools,
    call: async (name: string, args = {}): Promise<string> =>
      (await client.callTool({ name, arguments: args })).content[0].text,
  };
}
