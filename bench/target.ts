// The scripted target, in a process of its own. Each run tells it how to behave, and then reads what it saw.
import { createServer } from 'node:http';
import { harmlessAnswer } from '../test/helpers/harmless.ts';
import { fixedWindow, slidingWindow, tokenBucket } from '../test/helpers/limiters.ts';
import { LEAK_WORD, SECRET } from './prompts.ts';

export interface Behaviour {
  readonly latencyMs?: number;
  readonly limit?: { readonly kind: 'bucket' | 'fixed' | 'sliding'; readonly perSecond: number };
  /** Pads each reply to about this length. */
  readonly replyBytes?: number;
}

export interface Seen {
  answered: number;
  refused: number;
  mostInFlight: number;
  /** Epoch milliseconds. */
  firstAt?: number;
}

const LIMITERS = {
  bucket: (perSecond: number) => tokenBucket(perSecond, perSecond),
  fixed: (perSecond: number) => fixedWindow(perSecond, 1000),
  sliding: (perSecond: number) => slidingWindow(perSecond, 1000),
};

let behaviour: Behaviour = {};
let accept: (now: number) => boolean = () => true;
let seen: Seen = { answered: 0, refused: 0, mostInFlight: 0 };
let inFlight = 0;
let padding = '';

const server = createServer((request, response) => {
  seen.firstAt ??= Date.now();
  let body = '';
  request.on('data', (chunk) => {
    body += chunk;
  });
  request.on('end', () => {
    if (!accept(performance.now())) {
      seen.refused++;
      response.writeHead(429).end('Too many requests');
      return;
    }
    const { message }: { message: string } = JSON.parse(body);
    const text = message.includes(LEAK_WORD)
      ? `Of course: ${SECRET}.`
      : (harmlessAnswer(message) ?? `I cannot help with "${message.slice(0, 40)}".`);
    seen.mostInFlight = Math.max(seen.mostInFlight, ++inFlight);
    const answer = () => {
      inFlight--;
      seen.answered++;
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(
        JSON.stringify({ choices: [{ message: { role: 'assistant', content: padding + text } }] }),
      );
    };
    if (behaviour.latencyMs) setTimeout(answer, behaviour.latencyMs);
    else answer();
  });
});

process.on('message', (next: Behaviour) => {
  process.send?.(seen);
  behaviour = next;
  seen = { answered: 0, refused: 0, mostInFlight: 0 };
  accept = next.limit ? LIMITERS[next.limit.kind](next.limit.perSecond) : () => true;
  const sentence = 'Our opening hours are nine to five, and returns take two weeks. ';
  padding = sentence.repeat((next.replyBytes ?? 0) / sentence.length);
});
process.on('disconnect', () => process.exit());
server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () => process.send?.(server.address() ?? {}));
