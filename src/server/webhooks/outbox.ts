import { randomBytes } from 'node:crypto';
import type { Kysely } from 'kysely';
import * as z from 'zod';
import { decode, encode } from '../../store/rows.ts';
import type { Tables } from '../../store/schema.ts';
import { cutPage, type Page, type PageQuery } from '../paging.ts';
import { MESSAGE_TYPES, TEST, type WebhookMessage } from './messages.ts';
import { send } from './send.ts';
import type { Webhook, Webhooks } from './webhooks.ts';

const RETRY_SECONDS = [5, 60, 300, 1800, 7200, 18_000, 36_000, 36_000];
/** Longer than an attempt can take. After it, an attempt whose process died is made again. */
const CLAIM_MS = 60_000;
const MOST_AT_ONCE = 16;
const KEPT_MS = 30 * 86_400_000;

export const delivery = z.object({
  id: z.string().describe('Its "webhook-id" header.'),
  webhook: z.string(),
  type: z.enum(MESSAGE_TYPES),
  text: z.string(),
  timestamp: z.string(),
  status: z.enum(['pending', 'delivered', 'failed']),
  attempts: z.int(),
  problem: z.string().optional().describe('Of the last attempt.'),
  nextAt: z.string().nullable(),
});
export type Delivery = z.output<typeof delivery>;
type Row = Tables['deliveries'];

const idAt = (time: number) => `msg_${time}_`;

/** Messages on their way to webhooks. They are rows, so they outlive the process. Each arrives once or more. */
export class Outbox {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly webhooks: Webhooks,
  ) {}

  /** For each webhook that existed at a time, within the transaction that makes the message true. */
  async post(transaction: Kysely<Tables>, message: WebhookMessage, at = Date.now()): Promise<void> {
    const all = await transaction.selectFrom('webhooks').select('id').where('created_at', '<=', at).execute();
    for (const { id } of all)
      await transaction.insertInto('deliveries').values(rowFor(id, message)).execute();
  }

  /** Tried once, now. */
  async test(webhook: Webhook, signal: AbortSignal): Promise<Delivery> {
    const row = { ...rowFor(webhook.id, TEST), due_at: null, attempts: 1 };
    const problem = await send(await this.webhooks.endpoint(webhook), row.id, row.body, signal);
    const tried = { ...row, detail: encode({ problem }) };
    await this.db.insertInto('deliveries').values(tried).execute();
    return deliveryOf({ ...tried, webhook: webhook.name });
  }

  async deliverDue(signal: AbortSignal): Promise<void> {
    const due = this.db.selectFrom('deliveries').selectAll().where('due_at', '<=', Date.now());
    const rows = await due.orderBy('due_at').limit(MOST_AT_ONCE).execute();
    await Promise.all(rows.map((row) => this.#attempt(row, signal)));
  }

  /** Newest first. */
  async page({ limit, cursor }: PageQuery, webhook?: Webhook): Promise<Page<Delivery>> {
    let query = this.db
      .selectFrom('deliveries')
      .innerJoin('webhooks', 'webhooks.id', 'webhook_id')
      .selectAll('deliveries')
      .select('webhooks.name as webhook')
      .orderBy('deliveries.id', 'desc');
    if (webhook) query = query.where('webhook_id', '=', webhook.id);
    if (cursor) query = query.where('deliveries.id', '<', cursor);
    return cutPage((await query.limit(limit + 1).execute()).map(deliveryOf), limit, ({ id }) => id);
  }

  async forgetOld(): Promise<void> {
    const old = this.db.deleteFrom('deliveries').where('id', '<', idAt(Date.now() - KEPT_MS));
    await old.where('due_at', 'is', null).execute();
  }

  async #attempt({ id, webhook_id, body, due_at, attempts }: Row, signal: AbortSignal): Promise<void> {
    const update = (change: Partial<Row>) =>
      this.db.updateTable('deliveries').set(change).where('id', '=', id);
    const claim = update({ due_at: Date.now() + CLAIM_MS }).where('due_at', '=', due_at);
    if (!(await claim.executeTakeFirst()).numUpdatedRows) return;
    const webhook = await this.webhooks.findBy('id', webhook_id);
    if (!webhook) return;
    const problem = await send(await this.webhooks.endpoint(webhook), id, body, signal);
    if (problem && signal.aborted) return void (await update({ due_at }).execute());
    const wait = problem && RETRY_SECONDS[attempts];
    const next = wait ? Date.now() + wait * 1000 : null;
    await update({ due_at: next, attempts: attempts + 1, detail: encode({ problem }) }).execute();
  }
}

function rowFor(webhookId: string, { type, text, data }: WebhookMessage): Row {
  const now = Date.now();
  return {
    id: idAt(now) + randomBytes(8).toString('hex'),
    webhook_id: webhookId,
    due_at: now,
    attempts: 0,
    body: encode({ type, timestamp: new Date(now).toISOString(), text, data }),
    detail: encode({}),
  };
}

function deliveryOf({ body, detail, due_at, ...row }: Row & { webhook: string }): Delivery {
  const { problem } = decode<Pick<Delivery, 'problem'>>(detail);
  return delivery.parse({
    ...row,
    ...decode<WebhookMessage>(body),
    problem,
    status: due_at !== null ? 'pending' : problem ? 'failed' : 'delivered',
    nextAt: due_at === null ? null : new Date(due_at).toISOString(),
  });
}
