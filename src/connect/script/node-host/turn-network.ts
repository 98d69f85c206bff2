import type { Transport } from '../../network/transport.ts';
import type { Seen } from '../protocol.ts';

/** A request or a socket that has not ended. */
export interface Open {
  /** Reports what has arrived so far. */
  flush(): void;
  close(): void;
}

/** What a client needs of the turn that it works for. */
export interface TurnNetwork {
  readonly open: Set<Open>;
  readonly transport: Transport;
  onSeen(seen: Seen): void;
}
