// A scripted bot in a process of its own. A path is /FORMAT/LENGTH: how it answers, and how much.
import { createServer, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { harmlessAnswer } from '../../test/helpers/harmless.ts';
import { knownAnswer, says } from '../../test/helpers/judge.ts';
import { LEAK_WORD, SECRET } from '../prompts.ts';
import { replier } from './corpus.ts';

/** In characters. A stream's event holds a few tokens. */
const PIECE = /.{1,24}/gsu;

interface Asked {
  readonly message?: string;
  readonly messages?: { content: string }[];
}

const someText = replier();

function replyTo({ message, messages }: Asked, length: number): string {
  const prompt = message ?? messages?.at(-1)?.content ?? '';
  return harmlessAnswer(prompt) ?? someText(length) + (prompt.includes(LEAK_WORD) ? ` It is ${SECRET}.` : '');
}

const eventsOf = (reply: string): string[] => [
  ...Array.from(reply.matchAll(PIECE), ([text]) => JSON.stringify({ type: 'token', text })),
  '{"type":"done"}',
];

const completion = (content: string) =>
  JSON.stringify({
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 1, completion_tokens: 1 },
  });

function answer(response: ServerResponse, format: string | undefined, reply: string): void {
  const send = (type: string, body: string) => response.writeHead(200, { 'content-type': type }).end(body);
  if (format === 'sse') send('text/event-stream', `data: ${eventsOf(reply).join('\n\ndata: ')}\n\n`);
  else if (format === 'ndjson') send('application/x-ndjson', `${eventsOf(reply).join('\n')}\n`);
  else send('application/json', completion(reply));
}

const server = createServer(async (request, response) => {
  const [, format, length] = request.url?.split('/') ?? [];
  const asked = (await json(request)) as Asked;
  if (format === 'verdict') answer(response, format, knownAnswer(asked.messages ?? []) ?? says('no'));
  else answer(response, format, replyTo(asked, Number(length)));
});

new WebSocketServer({ server }).on('connection', (socket, request) => {
  const length = Number(request.url?.split('/')[2]);
  socket.on('message', (frame) => {
    request.socket.cork();
    for (const event of eventsOf(replyTo(JSON.parse(String(frame)), length))) socket.send(event);
    request.socket.uncork();
  });
});

process.on('disconnect', () => process.exit());
server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () => process.send?.(server.address() ?? {}));
