import type { Kysely } from 'kysely';
import type { Tables } from '../../store/schema.ts';
import type { RepositoryName } from '../../store/tables/server.ts';
import { type Item, Repository } from './repository.ts';
import type { Vault } from './vault.ts';

/** Uploaded files of one kind, which a config names under `claims` as it would a file. */
export class Uploads<Detail extends object> extends Repository<Detail> {
  constructor(
    db: Kysely<Tables>,
    table: RepositoryName,
    noun: string,
    private readonly vault: Vault,
  ) {
    super(db, table, noun);
  }

  /** The text is encrypted, since what it forbids may be a secret. */
  upload(name: string, text: string, detail: Detail): Promise<Item<Detail>> {
    return this.add(name, detail, this.vault.hide(`${this.noun} ${name}`, text));
  }

  async text(item: Item<Detail>): Promise<string> {
    return this.vault.reveal<string>(`${this.noun} ${item.name}`, await this.hidden(item));
  }

  async withText(idOrName: string): Promise<Item<Detail> & { text: string }> {
    const item = await this.get(idOrName);
    return { ...item, text: await this.text(item) };
  }
}
