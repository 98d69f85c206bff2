import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { CLOSED, MOST_FRAME_BYTES } from '../../connect/channel/frames.ts';
import type { Hub } from '../../connect/channel/hub.ts';
import type { ChannelLink } from '../../connect/channel/messages.ts';
import { type MessageSocket, Wire } from '../../connect/channel/wire.ts';
import { hashOf, tokenHashIn } from '../access/tokens.ts';
import { Refusal } from '../refusal.ts';
import type { Vault } from '../saved/vault.ts';
import type { ServerSettings } from '../settings.ts';
import {
  LINK_HEARTBEAT_MS,
  type ServerFrame,
  type WorkerFrame,
  workerFrame,
  workerToken,
} from './link-frames.ts';

/** The server's end of its workers' links. It passes their lines on to the hub. */
export class WorkerLinks {
  readonly #wires = new Set<Wire<WorkerFrame>>();
  readonly #sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MOST_FRAME_BYTES,
  });

  constructor(
    private readonly hub: Hub,
    private readonly vault: Vault,
    private readonly settings: ServerSettings,
  ) {}

  accept(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    if (this.settings.database === undefined)
      throw new Refusal(404, 'Only a server on PostgreSQL has workers.');
    // Hashes are compared, so the time that it takes tells nothing of the token.
    if (tokenHashIn(request) !== hashOf(workerToken(this.vault)))
      throw new Refusal(401, "This is not a worker's token.");
    this.#sockets.handleUpgrade(request, stream, head, (socket) => {
      socket.on('error', () => {});
      this.#link(socket, stream);
    });
  }

  /** Call before the hub closes, or workers would take their channels for offline and stop their scans. */
  close(): void {
    this.#sockets.close();
    for (const wire of this.#wires) wire.close(CLOSED.stopping, 'the server is stopping');
  }

  #link(socket: MessageSocket, stream: Duplex): void {
    const lines = new Map<number, ChannelLink>();
    const send = (frame: ServerFrame) => wire.send(JSON.stringify(frame));
    const wire: Wire<WorkerFrame> = new Wire(socket, stream, workerFrame, {
      onFrame: (frame) => {
        if (frame.type === 'heartbeat') return;
        const { line } = frame;
        if (frame.type === 'order') lines.get(line)?.send(frame.order);
        else if (frame.type === 'open') {
          const dial = this.hub.dialer(frame.channel);
          lines.set(
            line,
            dial(frame.spec, (report) => send({ type: 'report', line, report })),
          );
        } else {
          lines.get(line)?.close();
          lines.delete(line);
        }
      },
      onClose: () => {
        this.#wires.delete(wire);
        for (const line of lines.values()) line.close();
      },
    });
    this.#wires.add(wire);
    wire.beatEvery(LINK_HEARTBEAT_MS);
    send({ type: 'welcome', takeoverSeconds: this.settings.takeover });
  }
}
