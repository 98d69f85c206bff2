import * as z from 'zod';
import { pageOf, pageQuery } from '../paging.ts';
import { route } from '../route.ts';
import { name, named } from '../saved/repository.ts';
import { delivery } from '../webhooks/outbox.ts';
import { newSigningSecret } from '../webhooks/send.ts';
import { deletion } from './deletion.ts';

function isWebAddress(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}

const url = z
  .string()
  .trim()
  .max(4000)
  .refine(isWebAddress, 'Write an https:// or http:// URL, with no user name or password.')
  .describe('Write-only.');

export const webhookRoutes = [
  route({
    name: 'listWebhooks',
    on: 'GET webhooks',
    summary: 'List webhooks, each with its last delivery',
    role: 'admin',
    query: pageQuery,
    answer: pageOf(named.extend({ lastDelivery: delivery.optional() })),
    async handle({ query }, { webhooks, outbox }) {
      const { items, next } = await webhooks.page(query);
      const shown = items.map(async (it) => ({
        ...it,
        lastDelivery: (await outbox.page({ limit: 1 }, it)).items[0],
      }));
      return { items: await Promise.all(shown), next };
    },
  }),
  route({
    name: 'createWebhook',
    on: 'POST webhooks',
    summary: 'Add a webhook. The secret that signs its messages is shown only this once',
    role: 'admin',
    body: z.strictObject({ name, url }),
    status: 201,
    answer: named.extend({ secret: z.string() }),
    async handle({ body: { name, url } }, { webhooks }) {
      const secret = newSigningSecret();
      return { ...(await webhooks.create(name, { url, secret })), secret };
    },
  }),
  route({
    name: 'testWebhook',
    on: 'POST webhooks/{id}/test',
    summary: 'Send it a test, once, and say how that went',
    role: 'admin',
    answer: delivery,
    handle: async ({ id, signal }, { webhooks, outbox }) => outbox.test(await webhooks.get(id), signal),
  }),
  deletion({ name: 'deleteWebhook', on: 'DELETE webhooks/{id}', role: 'admin' }, ({ webhooks }) => webhooks),
  route({
    name: 'listDeliveries',
    on: 'GET deliveries',
    summary: 'What was sent to webhooks in the last 30 days, newest first',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(delivery),
    handle: ({ query }, { outbox }) => outbox.page(query),
  }),
];
