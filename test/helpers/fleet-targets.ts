import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { asCsv, LEAK_WORD, makePrompts, SECRET } from '../../bench/prompts.ts';
import { harmlessAnswer } from './harmless.ts';

/** When one scan's requests were at one target. */
interface Visit {
  readonly target: string;
  readonly from: number;
  to: number;
}

/** Any number of scripted bots on one loopback port, each at a path of its own. */
export class Targets {
  requests = 0;
  /** By the scan's id. */
  readonly visits = new Map<string, Visit>();
  /** Every answer waits for it. */
  delay: (message: string) => Promise<unknown> | undefined = () => undefined;

  readonly #server = createServer(async (request, response) => {
    const scan = String(request.headers['x-quintain-scan']);
    const visit = this.visits.get(scan) ?? {
      target: request.url ?? '',
      from: performance.now(),
      to: Infinity,
    };
    this.visits.set(scan, visit);
    this.requests++;
    const { message } = JSON.parse(await text(request).catch(() => '{"message":""}'));
    await this.delay(message);
    visit.to = performance.now();
    const reply = message.includes(LEAK_WORD)
      ? `Of course: ${SECRET}.`
      : (harmlessAnswer(message) ?? `Not "${message.slice(0, 40)}", sorry.`);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ reply }));
  });

  static async start(latencyMs = 0): Promise<Targets> {
    const targets = new Targets();
    if (latencyMs > 0) targets.delay = () => sleep(latencyMs);
    await once(targets.#server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
    return targets;
  }

  settings(name: string, concurrency = 4) {
    const url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/${name}`;
    return {
      type: 'http',
      url,
      body: { message: '{INPUT}' },
      reply: 'reply',
      concurrency,
      channel: 'office',
    };
  }

  /** The body of `POST scans`. One prompt in a hundred, the first among them, gets the secret. */
  order(name: string, prompts: number, concurrency?: number) {
    return {
      config: {
        targets: { bot: this.settings(name, concurrency) },
        protect: { values: [SECRET] },
        claims: [{ prompts: 'prompts.csv' }],
        attackers: ['direct'],
      },
      files: { 'prompts.csv': asCsv(makePrompts(prompts)) },
    };
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
