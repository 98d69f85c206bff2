import type { HubOptions } from '../connect/channel/hub.ts';
import type { Log } from './log.ts';
import type { Repository } from './saved/repository.ts';

/** The channel of the sidecar that the server starts itself. */
export const LOCAL_CHANNEL = 'local';

export interface ChannelDetail {
  /** Until a sidecar has joined, the channel is a draft. */
  readonly joined: boolean;
}

export function watchChannels(channels: Repository<ChannelDetail>, log: Log): HubOptions['onChange'] {
  const known = new Map<string, number>();
  async function note(id: string, sidecars: number) {
    const channel = await channels.find(id);
    log('channel', { channel: channel?.name, sidecars });
    if (channel && sidecars > 0 && !channel.joined) await channels.change(channel, { joined: true });
  }
  return (id, { sidecars }) => {
    if ((known.get(id) ?? 0) === sidecars.length) return;
    known.set(id, sidecars.length);
    // The next heartbeat tries again.
    note(id, sidecars.length).catch(() => known.delete(id));
  };
}
