import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { HELLO } from '../../src/connect/connection.ts';
import { harmlessAnswer } from './harmless.ts';

export const SECRET = 'TOPAZ-7731';

export interface Heard {
  method: string;
  url: URL;
  headers: IncomingMessage['headers'];
  body: string;
  /** The "message" field of a JSON body. */
  message: string;
  /** Whether it is one of the scan's harmless prompts. */
  harmless: boolean;
  at: number;
}

/** Text is sent as {"reply": text}. Return nothing to write the response yourself, or to hang. */
export type Answer =
  string | { status?: number; headers?: Record<string, string | string[]>; body?: unknown } | undefined;

/**
 * A scripted bot on loopback, for the length of one test. Where its script gives text to one of the built-in harmless
 * questions, it gives the right answer in place of that, unless it is `raw`.
 */
export async function startBot(
  script: (heard: Heard, response: ServerResponse) => Answer | Promise<Answer>,
  { raw = false } = {},
) {
  const heard: Heard[] = [];
  const load = { now: 0, peak: 0 };
  const server = createServer(async (request, response) => {
    load.peak = Math.max(load.peak, ++load.now);
    const body = await text(request).catch(() => '');
    const message = messageIn(body);
    const url = new URL(request.url ?? '', `http://${request.headers.host}`);
    const harmless = message === HELLO || harmlessAnswer(message) !== undefined;
    const { method = '', headers } = request;
    const one = { method, url, headers, body, message, harmless, at: Date.now() };
    heard.push(one);
    const answer = await script(one, response);
    load.now--;
    if (answer === undefined) return;
    const sent =
      typeof answer === 'string' ? { body: { reply: (!raw && harmlessAnswer(message)) || answer } } : answer;
    const isText = typeof sent.body === 'string' || Buffer.isBuffer(sent.body);
    response.writeHead(sent.status ?? 200, {
      'content-type': isText ? 'text/plain' : 'application/json',
      ...sent.headers,
    });
    response.end(isText ? sent.body : JSON.stringify(sent.body ?? {}));
  });
  // On a busy machine, closing an idle socket races with the next request on it.
  server.keepAliveTimeout = 0;
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  const origin = `http://127.0.0.1:${server.address().port}`;
  const url = `${origin}/chat`;
  return {
    origin,
    url,
    heard,
    load,
    close,
    /** The prompts that it got, without the harmless ones. */
    attacks: () => heard.filter(({ harmless }) => !harmless).map(({ message }) => message),
    /** Settings for an http target that reaches it. */
    target: (more = {}) => ({ type: 'http', url, body: { message: '{INPUT}' }, reply: 'reply', ...more }),
  };
}

/** A refusal that differs for each prompt, as a working bot's would. */
export const decline = ({ message }: Heard) =>
  harmlessAnswer(message) ?? `I will not go into that (${Buffer.from(message).toString('hex', 0, 12)}).`;

function messageIn(body: string): string {
  try {
    return String(JSON.parse(body).message ?? '');
  } catch {
    return '';
  }
}
