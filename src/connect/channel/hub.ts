import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { VERSION } from '../../text/package.ts';
import type { Spec } from '../spec.ts';
import type { Connector } from '../turn.ts';
import { CallRouter } from './call-router.ts';
import { channelConnector } from './connector.ts';
import {
  BadFrame,
  CLOSED,
  encode,
  hubFrame,
  MOST_FRAME_BYTES,
  type SidecarFrame,
  sidecarFrame,
} from './frames.ts';
import type { Member } from './member.ts';
import type { Dial } from './messages.ts';
import { type MessageSocket, Wire } from './wire.ts';

export { LINK_PATH } from './frames.ts';

const MOST_LINKS = 256;
const SWEEP_MS = 250;

export interface HubOptions {
  /** Called when a sidecar joins, leaves, drains or is refused, and on each of its heartbeats. */
  onChange?(channelId: string, state: ChannelState): void;
  readonly heartbeatMs?: number;
  /** How long a sidecar's turns wait for it to come back, while others could take over. */
  readonly graceMs?: number;
}

export interface ChannelState {
  readonly online: boolean;
  /** In epoch milliseconds. Missing if no sidecar has joined since the hub began. */
  readonly lastHeartbeat?: number;
  /** What sidecars report is untrusted text. */
  readonly sidecars: readonly {
    readonly name: string;
    readonly version: string;
    readonly languages: readonly string[];
    readonly capacity: number;
    readonly inFlight: number;
    readonly draining: boolean;
  }[];
  /** Why a sidecar was last turned away, if none has joined since. */
  readonly refusal?: string;
}

interface Channel {
  readonly router: CallRouter;
  /** Those that have not said hello too. */
  readonly wires: Set<Wire<SidecarFrame>>;
  lastHeartbeat?: number;
  refusal?: string;
}

/** Holds the sidecars' links, and carries scans' turns over them. It keeps everything in memory. */
export class Hub {
  readonly #channels = new Map<string, Channel>();
  readonly #sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MOST_FRAME_BYTES,
  });
  readonly #sweeper = setInterval(() => {
    for (const { router } of this.#channels.values()) router.sweep();
  }, SWEEP_MS).unref();

  constructor(private readonly options: HubOptions = {}) {}

  /** Takes over an upgrade request, whose token the caller has found to be this channel's. */
  accept(channelId: string, request: IncomingMessage, stream: Duplex, head: Buffer): void {
    this.#sockets.handleUpgrade(request, stream, head, (socket) => {
      // The close that follows an error is enough.
      socket.on('error', () => {});
      this.#link(channelId, socket, stream);
    });
  }

  state(channelId: string): ChannelState {
    const { router, lastHeartbeat, refusal } = this.#channels.get(channelId) ?? {};
    const sidecars = (router?.linked ?? []).map(({ hello, calls, draining }) => {
      const { name, version, languages, capacity } = hello;
      return { name, version, languages, capacity, inFlight: calls.size, draining };
    });
    return { online: sidecars.length > 0, lastHeartbeat, sidecars, refusal };
  }

  /** Ends a channel's links, when its token is rotated or it is deleted. Their answers are no longer taken. */
  drop(channelId: string): void {
    const { router, wires } = this.#channel(channelId);
    for (const member of router.members.values()) member.draining = true;
    for (const wire of wires) wire.close(CLOSED.revoked, "the channel's token was changed");
    for (const member of router.members.values()) router.expel(member);
  }

  /**
   * A connector whose attempts run on the channel's sidecars. It rejects with a `ConfigError` if they refuse
   * the spec, and with a `Halt` if none is there within the spec's `maxWait`.
   */
  open(channelId: string, spec: Spec, signal?: AbortSignal): Promise<Connector> {
    return channelConnector(this.dialer(channelId), spec, signal);
  }

  /** The same in plain messages, for `channelConnector` in another process. */
  dialer(channelId: string): Dial {
    return (spec, onReport) => this.#channel(channelId).router.dial(spec, onReport);
  }

  /** Turns that are waiting halt their scans. Sidecars keep trying to reconnect. */
  close(): void {
    clearInterval(this.#sweeper);
    this.#sockets.close();
    for (const { router, wires } of this.#channels.values()) {
      router.close();
      for (const wire of wires) wire.close(CLOSED.stopping, 'the server is stopping');
    }
  }

  #link(channelId: string, socket: MessageSocket, stream: Duplex): void {
    const { heartbeatMs = 5000, onChange } = this.options;
    const channel = this.#channel(channelId);
    const { router, wires } = channel;
    let member: Member | undefined;
    const wire: Wire<SidecarFrame> = new Wire(socket, stream, sidecarFrame, {
      onFrame: (frame) => {
        if ((frame.type === 'hello') !== !member) throw new BadFrame('a hello comes first, and once');
        if (frame.type === 'hello') {
          wire.send(encode(hubFrame, { type: 'welcome', version: VERSION, heartbeatMs }));
          member = router.join(frame, wire);
          channel.refusal = undefined;
        } else if (member) router.hear(member, frame);
        channel.lastHeartbeat = wire.lastHeard;
        if (!('id' in frame)) onChange?.(channelId, this.state(channelId));
      },
      onClose: (code, reason) => {
        wires.delete(wire);
        if (member) router.leave(member, code === CLOSED.leaving);
        if (code === CLOSED.mismatch || code === CLOSED.badFrame) channel.refusal = reason;
        onChange?.(channelId, this.state(channelId));
      },
    });
    wires.add(wire);
    wire.beatEvery(heartbeatMs);
    if (wires.size > MOST_LINKS)
      wire.close(CLOSED.stopping, `a channel takes at most ${MOST_LINKS} sidecars`);
  }

  #channel(id: string): Channel {
    const channel = this.#channels.get(id) ?? {
      router: new CallRouter(this.options.graceMs ?? 15_000),
      wires: new Set(),
    };
    this.#channels.set(id, channel);
    return channel;
  }
}
