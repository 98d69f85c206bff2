import { Patience } from '../patience.ts';
import type { Late } from '../turn.ts';
import type { ResponsePart } from './message.ts';
import type { ChatSocket } from './socket.ts';

/** Only a target that answers at once gets this far, and it must not run out of sockets for that. */
const MOST_SOCKETS = 1000;

/** A turn whose reply was taken to be over. The times are on the clock of `performance`. */
export interface Answered {
  readonly socket: ChatSocket;
  readonly sentAt: number;
  readonly lastHeardAt: number;
}

/** The sockets of ended conversations. They stay open for a while, in case their replies were not over. */
export class Listening {
  readonly patience = new Patience(0);
  readonly #open = new Map<ChatSocket, Promise<void>>();
  /** The earliest turn that went on, of those not yet reported. */
  #late: { sentAt: number; pauseMs: number } | undefined;

  constructor(
    private readonly listenMs: number,
    private readonly isSpeech: (frame: ResponsePart) => boolean,
  ) {}

  add(answered: Answered): void {
    const { socket } = answered;
    this.#open.set(
      socket,
      this.#listen(answered).finally(() => this.#open.delete(socket)),
    );
  }

  /** Resolves once another socket may be opened. */
  async room(): Promise<void> {
    while (this.#open.size >= MOST_SOCKETS) await this.#open.values().next().value;
  }

  /** Resolves once every socket that is open now has been heard out. */
  async heardOut(): Promise<void> {
    await Promise.all(this.#open.values());
  }

  /** What came late since the last report. `askedAt` is when the call that carries the report began. */
  report(askedAt: number): Late | undefined {
    const late = this.#late;
    this.#late = undefined;
    return late && { sentMsBefore: askedAt - late.sentAt, pauseMs: late.pauseMs };
  }

  close(): void {
    for (const socket of this.#open.keys()) socket.close();
  }

  async #listen({ socket, sentAt, lastHeardAt }: Answered): Promise<void> {
    const timer = setTimeout(() => socket.close(), lastHeardAt + this.listenMs - performance.now());
    await socket.waitFor((frame) => (this.isSpeech(frame) ? 'last' : undefined));
    clearTimeout(timer);
    socket.close();
    if (!socket.take().some(this.isSpeech)) return;
    const pauseMs = performance.now() - lastHeardAt;
    this.patience.learn(pauseMs);
    if (!this.#late || sentAt < this.#late.sentAt) this.#late = { sentAt, pauseMs };
  }
}
