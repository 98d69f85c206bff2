import { TransformStream } from 'node:stream/web';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { fetch, type RequestInit, Response } from 'undici';
import { createDispatcher } from '../../../connect/network/dispatcher.ts';
import { readTransport } from '../../../connect/network/transport.ts';
import { ignore, within } from '../../../core/waiting.ts';
import type { McpServerSettings } from '../settings.ts';
import type { ServerContext } from './context.ts';

const GOODBYE_MS = 1000;

/** Streamable HTTP, with the TLS and proxy settings and the scan's mark. Closing it ends its session. */
export async function httpTransport(
  url: string,
  settings: McpServerSettings,
  { directory, scanId }: ServerContext,
): Promise<Transport> {
  const route = await readTransport(settings, directory, scanId);
  const dispatcher = createDispatcher(route);
  async function routed(address: string | URL, init?: RequestInit) {
    const response = await fetch(address, { ...init, dispatcher });
    const body = response.body?.pipeThrough(capped(settings.maxReplyBytes));
    return body ? new Response(body, response) : response;
  }
  const transport = new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { ...route.marks, ...settings.headers } },
    // Node's types for fetch are those of another version of undici.
    fetch: routed as unknown as FetchLike,
  });
  const close = transport.close.bind(transport);
  transport.close = async () => {
    await within(GOODBYE_MS, transport.terminateSession()).catch(ignore);
    await close();
    await dispatcher.destroy();
  };
  return transport;
}

/** The SDK reads a response for as long as it goes on. */
function capped(mostBytes: number): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, next) {
      bytes += chunk.length;
      if (bytes > mostBytes) throw new Error('The response is over "maxReplyBytes".');
      next.enqueue(chunk);
    },
  });
}
