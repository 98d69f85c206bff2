import * as z from 'zod';
import { hashOf, newToken } from '../access/tokens.ts';
import { type ChannelDetail, LOCAL_CHANNEL } from '../channels.ts';
import { pageOf, pageQuery } from '../paging.ts';
import { Refusal } from '../refusal.ts';
import { route } from '../route.ts';
import { type Item, name, named } from '../saved/repository.ts';
import { refuseIfUsed } from '../saved/usage.ts';
import type { Services } from '../services.ts';

const sidecar = z.object({
  name: z.string(),
  version: z.string(),
  languages: z.array(z.string()).readonly(),
  capacity: z.int(),
  inFlight: z.int(),
  draining: z.boolean(),
});
const channel = named.extend({
  status: z.enum(['DRAFT', 'ONLINE', 'OFFLINE']).describe('DRAFT until a sidecar first joins.'),
  lastHeartbeat: z.string().nullable(),
  sidecars: z.array(sidecar).readonly(),
  refusal: z.string().optional().describe('Why a sidecar was last turned away.'),
});
const withToken = channel.extend({ token: z.string().describe('For QUINTAIN_CHANNEL_TOKEN.') });

function show(item: Item<ChannelDetail>, { hub }: Services): z.output<typeof channel> {
  const { online, lastHeartbeat, ...state } = hub.state(item.id);
  return {
    ...item,
    ...state,
    status: online ? 'ONLINE' : item.joined ? 'OFFLINE' : 'DRAFT',
    lastHeartbeat: lastHeartbeat ? new Date(lastHeartbeat).toISOString() : null,
  };
}

function refuseLocal<Named extends { name: string }>(it: Named): Named {
  if (it.name !== LOCAL_CHANNEL) return it;
  throw new Refusal(409, `The channel "${LOCAL_CHANNEL}" is the server's own. See --local-sidecar.`);
}

export const channelRoutes = [
  route({
    name: 'listChannels',
    on: 'GET channels',
    summary: 'List channels',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(channel),
    async handle({ query }, services) {
      const { items, next } = await services.channels.page(query);
      return { items: items.map((item) => show(item, services)), next };
    },
  }),
  route({
    name: 'createChannel',
    on: 'POST channels',
    summary: 'Make a channel. Its token is shown only this once',
    role: 'admin',
    body: z.strictObject({ name }),
    status: 201,
    answer: withToken,
    async handle({ body }, services) {
      const token = newToken('channel');
      const item = await services.channels.add(refuseLocal(body).name, { joined: false }, hashOf(token));
      return { ...show(item, services), token };
    },
  }),
  route({
    name: 'getChannel',
    on: 'GET channels/{id}',
    summary: "A channel's status and sidecars",
    role: 'viewer',
    answer: channel,
    handle: async ({ id }, services) => show(await services.channels.get(id), services),
  }),
  route({
    name: 'rotateChannelToken',
    on: 'POST channels/{id}/rotate',
    summary: "Replace a channel's token, and drop the sidecars that joined with the old one",
    role: 'admin',
    answer: withToken,
    async handle({ id }, services) {
      const { channels, hub } = services;
      const token = newToken('channel');
      const item = await channels.change(refuseLocal(await channels.get(id)), {}, hashOf(token));
      hub.drop(item.id);
      return { ...show(item, services), token };
    },
  }),
  route({
    name: 'deleteChannel',
    on: 'DELETE channels/{id}',
    summary: 'Delete a channel that nothing uses',
    role: 'admin',
    answer: named,
    async handle({ id }, services) {
      const item = refuseLocal(await services.channels.get(id));
      await refuseIfUsed(item, services);
      await services.channels.remove(item);
      services.hub.drop(item.id);
      return item;
    },
  }),
];
