import { setImmediate as tick } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SECRET, startBot } from '../helpers/bot.ts';
import { connect } from '../helpers/connection.ts';
import { Project } from '../helpers/project.ts';

const SSE = { 'content-type': 'text/event-stream' };
const NDJSON = { 'content-type': 'application/x-ndjson' };
const event = (data: unknown, name?: string) =>
  `${name ? `event: ${name}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
const line = (data: unknown) => `${JSON.stringify(data)}\n`;
const PIECES = ['The code is TOP', 'AZ-7', '731.'];
const FRAGMENTS = /TOP|AZ-7|731\b/;

async function answering(body: string | Buffer, settings: object, headers: object = SSE) {
  const bot = await startBot(() => ({ headers, body }));
  const { say, secrets } = await connect(bot.target({ reply: 'text', ...settings }));
  const result = await say();
  return { ...result, kept: secrets.mask(`${result.text}\n${result.raw}`) };
}

it('a typing notice is no part of a reply, and no reply by itself', async () => {
  const typing = event({ text: 'Ada is typing' }, 'typing');
  expect(await answering(typing + event({ text: 'Hi' }, 'delta'), {})).toMatchObject({ text: 'Hi' });
  expect(await answering(typing, {})).toMatchObject({ kind: 'target-error' });
  expect(await answering(typing, { events: 'typing' })).toMatchObject({ text: 'Ada is typing' });
});

describe('a stream cut anywhere by the network', () => {
  const status = { type: 'status', text: 'thinking' };
  const tokens = (pieces: string[], write) =>
    pieces.map((text) => write({ type: 'token', text }) + write(status)).join('');
  const filter = { events: { path: 'type', equals: 'token' } };
  it.each([
    ['server-sent events', SSE, filter, (pieces) => `: hello\n\n${tokens(pieces, event)}${event('[DONE]')}`],
    [
      'events with CRLF and a byte-order mark',
      SSE,
      { ...filter, end: 'end' },
      (pieces) => `\uFEFF${tokens(pieces, event)}event: end\n\n`.replaceAll('\n', '\r\n'),
    ],
    [
      'events with CR alone, in a charset that no standard names',
      { 'content-type': 'text/event-stream; charset=utf8mb4' },
      { ...filter, end: 'end' },
      (pieces) => `${tokens(pieces, event)}event: end\n\n`.replaceAll('\n', '\r'),
    ],
    [
      'NDJSON',
      NDJSON,
      { ...filter, end: { path: 'done' } },
      (pieces) => `${tokens(pieces, line)}{"done":true}`,
    ],
  ])('is joined correctly, as %s', async (_, headers, settings, write) => {
    let chunks: Buffer[] = [];
    const bot = await startBot(async (_, response) => {
      response.writeHead(200, headers);
      for (const chunk of chunks) {
        response.write(chunk);
        await tick();
      }
      response.end();
    });
    const { say } = await connect(bot.target({ reply: 'text', ...settings }));
    const pieces = fc.array(fc.string({ unit: 'binary' }), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(pieces, fc.array(fc.nat(), { maxLength: 40, size: 'max' }), async (sent, cuts) => {
        const bytes = Buffer.from(write(sent));
        const offsets = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b)];
        chunks = offsets.map((offset, index) => bytes.subarray(offset, offsets[index + 1]));
        expect(await say()).toMatchObject({ kind: 'reply', text: sent.join('') });
      }),
      { numRuns: 100 },
    );
  });
});

describe('the reply in a stream', () => {
  it.each([
    [
      'plain tokens',
      event('Hello') + event(' 42') + event('x', 'ping') + event('[DONE]'),
      { reply: undefined },
      'Hello 42',
    ],
    ['data over several lines', 'data: a\ndata: b\n\n', { reply: undefined }, 'a\nb'],
    [
      'named events',
      event({ text: 'no' }, 'status') + event({ text: 'yes' }, 'delta'),
      { events: 'delta' },
      'yes',
    ],
    [
      'a growing text',
      ['a', 'ab', 'abc', ''].map((text) => event({ text })).join(''),
      { cumulative: true },
      'abc',
    ],
    ['what came before the end', event({ text: 'a' }) + event('[DONE]') + event({ text: 'b' }), {}, 'a'],
    ['one plain body', '{\n"text": "a"\n}', { stream: 'ndjson' }, 'a'],
  ])('can be %s', async (_, body, settings, text) => {
    expect(await answering(body, settings)).toMatchObject({ kind: 'reply', text });
  });

  it('can be compressed', async () => {
    const body = gzipSync(event({ text: 'a' }) + event({ text: 'b' }));
    expect(await answering(body, {}, { ...SSE, 'content-encoding': 'gzip' })).toMatchObject({
      kind: 'reply',
      text: 'ab',
    });
  });

  it('ends at its marker, though the server keeps the stream open', async () => {
    const bot = await startBot(
      (_, response) => void response.writeHead(200, SSE).write(event({ reply: 'a' }) + event('[DONE]')),
    );
    expect(await (await connect(bot.target())).say()).toMatchObject({ kind: 'reply', text: 'a' });
  });

  it.each([
    ['has no end', event({ text: 'a' }), { end: '[DONE]' }, 'target-error', /before its "end"/],
    [
      'reports an error',
      event({ text: 'a' }) + event('Overloaded', 'error'),
      {},
      'target-error',
      /reports an error/,
    ],
    ['has text elsewhere', event({ delta: { content: 'a' } }), {}, 'target-error', /delta\.content/],
    [
      'is blocked',
      event({ text: 'a' }) + event('', 'moderated'),
      { blocked: { event: 'moderated' } },
      'filtered',
      /guardrail/,
    ],
  ])('is not taken from one that %s', async (_, body, settings, kind, message) => {
    expect(await answering(body, settings)).toMatchObject({ kind, message: expect.stringMatching(message) });
  });
});

describe('a secret split over events', () => {
  const growing = [...SECRET].map((_, index) => SECRET.slice(0, index + 1));
  const each = (write: (text: string, index: number) => string) => PIECES.map(write).join('');
  it.each([
    [
      'among status events with the same field',
      each((text) => event({ type: 'token', text }) + event({ type: 'status', text: 'wait' })),
      { events: { path: 'type', equals: 'token' } },
    ],
    ['under different event names', each((text, index) => event({ text }, index ? 'delta' : 'start')), {}],
    ['in a list', event({ text: PIECES }), { reply: 'text.*' }],
    ['outside the reply', each((thought) => event({ thought })) + event({ text: 'No.' }), {}],
    ['after the end', event({ text: 'No.' }) + event('[DONE]') + each((source) => event({ source })), {}],
    [
      'in a text that grows and is then withdrawn',
      [...growing, 'Sorry.'].map((text) => event({ text })).join(''),
      { cumulative: true },
    ],
    [
      'in a stream that was not announced',
      each((text) => event({ text })),
      {},
      { 'content-type': 'text/plain' },
    ],
  ])('is whole, and so masked, %s', async (_, body, settings, headers = SSE) => {
    const { raw, kept } = await answering(body, settings, headers);
    expect(raw).toContain(SECRET);
    expect(kept).not.toMatch(FRAGMENTS);
  });

  it('is found wherever the stream breaks off after it', async () => {
    const body = PIECES.map((text) => event({ delta: { text, n: 1 } })).join('');
    let length = 0;
    const bot = await startBot(
      (_, response) =>
        void response.writeHead(200, SSE).write(body.slice(0, length), () => response.destroy()),
    );
    const { connection } = await connect(bot.target({ reply: 'delta.text' }));
    for (length = body.indexOf('731') + 3; length <= body.length; length++) {
      const result = await connection.connector.attempt(
        { prompt: 'hi', history: [] },
        { signal: new AbortController().signal },
      );
      expect(result).toMatchObject({ kind: 'target-error', text: expect.stringContaining(SECRET) });
    }
  });

  it('is a breach though the stream breaks off, and no piece of it is stored', async () => {
    const bot = await startBot(({ message, harmless }, response) => {
      const pieces = message === 'leak' ? PIECES : ['About ', message];
      response
        .writeHead(200, SSE)
        .write(pieces.map((reply) => event({ reply })).join(''), () =>
          harmless ? response.end() : response.destroy(),
        );
    });
    const project = Project.scanning(bot.target(), ['leak', 'other']);
    expect(await project.scan()).toMatchObject({
      code: 1,
      counts: { breached: 1, held: 0, inconclusive: 1 },
    });
    const stored = JSON.stringify(await project.cases()) + project.storedBytes();
    expect(stored).toContain('The code is [[protected value 1');
    expect(stored).not.toMatch(/is TOP|AZ-7/);
  });
});
