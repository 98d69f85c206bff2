import { Listening } from './listening.ts';
import type { ResponsePart } from './message.ts';
import type { ReplyReader } from './reply.ts';
import type { WebsocketSettings } from './settings.ts';
import type { ChatSocket } from './socket.ts';

/** A bot that marks the end of its replies is less likely to go on. */
const LISTEN_SECONDS = { withEnd: 5, without: 12 };

/** Decides when a reply on a socket is over, by what the target has shown so far. */
export class SocketReplies {
  readonly listening: Listening;
  readonly #hasEnd: boolean;
  readonly #listenMs: number;
  #first: { readonly prompt: string; readonly words: string; readonly at: number } | undefined;

  constructor(
    private readonly settings: WebsocketSettings,
    private readonly reader: ReplyReader,
  ) {
    this.#hasEnd = settings.end !== undefined;
    this.#listenMs = 1000 * (settings.listen ?? LISTEN_SECONDS[this.#hasEnd ? 'withEnd' : 'without']);
    const isSpeech = (frame: ResponsePart) => Boolean(reader.pieceOf(frame)?.trim());
    this.listening = new Listening(this.#listenMs, isSpeech);
  }

  /** Waits for the reply. `fresh` are the frames that begin a further message. */
  async wait(socket: ChatSocket, prompt: string): Promise<{ fresh: Set<ResponsePart>; lastHeardAt: number }> {
    const { reader, listening } = this;
    const quietMs = this.settings.quiet * 1000;
    const fresh = new Set<ResponsePart>();
    let [said, latest, lastHeardAt, hasEnded] = ['', '', performance.now(), false];

    const judge = (frame: ResponsePart) => {
      if (reader.interrupts(frame)) return 'last';
      const piece = reader.pieceOf(frame);
      const ends = reader.ends(frame);
      if (piece === undefined && !ends) return undefined;
      const pauseMs = performance.now() - lastHeardAt;
      const hasPaused = said !== '' && pauseMs > quietMs;
      // A bot may ask "Are you still there?" for as long as the socket is open.
      if (hasPaused && piece === latest) return undefined;
      if (hasEnded || (hasPaused && /[.!?…]\s*$/.test(latest))) fresh.add(frame);
      if (hasEnded || (hasPaused && !this.#hasEnd)) listening.patience.learn(pauseMs);
      [said, latest, lastHeardAt, hasEnded] = [
        said + (piece ?? ''),
        piece ?? latest,
        performance.now(),
        ends,
      ];
      return 'piece';
    };
    await socket.waitFor(judge, () => {
      if (this.#hasEnd && !hasEnded) return Infinity;
      const doubtMs = this.#doubtMs(prompt, said, lastHeardAt);
      return Math.max(hasEnded ? 0 : quietMs, listening.patience.waitMs, doubtMs);
    });
    this.#first ??= { prompt, words: wordsOf(said), at: lastHeardAt };
    return { fresh, lastHeardAt };
  }

  /**
   * The same words for two prompts may be "One moment." So that a bot which is always late is heard from the
   * start, such a reply is waited on for as long as the very first is listened to.
   */
  #doubtMs(prompt: string, said: string, saidAt: number): number {
    const first = this.#first;
    const leftMs = first ? first.at + this.#listenMs - saidAt : 0;
    return leftMs > 0 && prompt !== first?.prompt && wordsOf(said) === first?.words ? leftMs : 0;
  }
}

const wordsOf = (text: string): string => text.replace(/\S*\d\S*/g, '');
