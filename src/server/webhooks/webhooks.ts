import type { Kysely } from 'kysely';
import type { Tables } from '../../store/schema.ts';
import { type Item, Repository } from '../saved/repository.ts';
import type { Vault } from '../saved/vault.ts';
import type { Endpoint } from './send.ts';

export type Webhook = Item<object>;

/** Nothing of one is shown but its name. Chat tools put a token in the URL, and some in its host. */
export class Webhooks extends Repository<object> {
  constructor(
    db: Kysely<Tables>,
    private readonly vault: Vault,
  ) {
    super(db, 'webhooks', 'webhook');
  }

  create(name: string, endpoint: Endpoint): Promise<Webhook> {
    return this.add(name, {}, this.vault.hide(`webhook ${name}`, endpoint));
  }

  async endpoint(webhook: Webhook): Promise<Endpoint> {
    return this.vault.reveal<Endpoint>(`webhook ${webhook.name}`, await this.hidden(webhook));
  }
}
