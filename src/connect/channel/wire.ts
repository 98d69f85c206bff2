import type { Duplex } from 'node:stream';
import type * as z from 'zod';
import { messageOf } from '../../core/errors.ts';
import { VERSION } from '../../text/package.ts';
import { batchWrites } from '../batch-writes.ts';
import { BadFrame, CLOSED, decode, Mismatch, MOST_FRAME_BYTES } from './frames.ts';

const MISSED_BEATS = 3;
const HEARTBEAT = JSON.stringify({ type: 'heartbeat' });
const GOODBYE_MS = 1000;

/** As much of a WebSocket as both of our libraries have. */
export interface MessageSocket {
  send(text: string): void;
  close(code: number, reason: string): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close', listener: (event: { code: number; reason: string }) => void): void;
}

export interface WireListener<Frame> {
  onFrame(frame: Frame): void;
  /** Called once, whichever end closed. No frame follows it. */
  onClose(code: number, reason: string): void;
}

/** One end of a link: valid frames only, and a heartbeat that notices when the other end has gone silent. */
export class Wire<Frame> {
  lastHeard = Date.now();
  #silentBeats = 0;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    private readonly socket: MessageSocket,
    private readonly stream: Duplex,
    private readonly schema: z.ZodType<Frame>,
    private readonly listener: WireListener<Frame>,
  ) {
    // Any byte is a sign of life. A heartbeat can be stuck behind a large frame on a slow link.
    stream.on('data', () => {
      this.#silentBeats = 0;
      this.lastHeard = Date.now();
    });
    socket.addEventListener('message', ({ data }) => this.#receive(data));
    socket.addEventListener('close', ({ code, reason }) => this.#end(code, reason));
  }

  /** Missed heartbeats are counted, not seconds, so that a stall here does not make the peer look dead. */
  beatEvery(ms: number): void {
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      if (++this.#silentBeats <= MISSED_BEATS) return this.send(HEARTBEAT);
      this.#end(1006, 'the other end went silent');
      this.stream.destroy();
    }, ms);
  }

  send(text: string): void {
    if (this.#closed) return;
    batchWrites(this.stream);
    this.socket.send(text);
  }

  close(code: number, reason: string): void {
    if (this.#closed) return;
    // A reason has room for 123 bytes.
    this.socket.close(code, reason.replace(/[^\x20-\x7e]/g, '?').slice(0, 123));
    setTimeout(() => this.stream.destroy(), GOODBYE_MS).unref();
    this.#end(code, reason);
  }

  #receive(data: unknown): void {
    if (this.#closed) return;
    try {
      if (typeof data !== 'string') throw new BadFrame('it is not text');
      if (data.length > MOST_FRAME_BYTES) throw new BadFrame('it is too large');
      this.listener.onFrame(decode(this.schema, data));
    } catch (error) {
      if (error instanceof Mismatch)
        this.close(CLOSED.mismatch, `the sidecar is Quintain ${error.version} and the server ${VERSION}`);
      else this.close(CLOSED.badFrame, `a bad frame: ${messageOf(error)}`);
    }
  }

  #end(code: number, reason: string): void {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#timer);
    this.listener.onClose(code, reason);
  }
}
