import type { Kysely } from 'kysely';
import { decode, encode } from '../../store/rows.ts';
import type { Tables } from '../../store/schema.ts';
import { cutPage, numberIn, type Page, type PageQuery } from '../paging.ts';
import { Refusal } from '../refusal.ts';
import { type Item, Repository } from './repository.ts';
import type { Vault } from './vault.ts';

export interface AdapterDetail {
  /** The newest. */
  readonly version: number;
  /** The one that scans get. */
  readonly activeVersion: number | null;
  /** The ids of the channels through which an admin has activated it. */
  readonly channels: readonly string[];
}

export interface AdapterContent {
  readonly language: 'python' | 'typescript' | 'javascript';
  readonly script: string;
  readonly vars: Record<string, string>;
  readonly secrets: Record<string, string>;
  readonly timeout: number;
}

export interface AdapterVersion extends Omit<AdapterContent, 'secrets'> {
  readonly version: number;
  readonly secretNames: string[];
  readonly savedAt: string;
  readonly savedBy: string;
}

type Adapter = Item<AdapterDetail>;

/** Adapters and their versions. A version never changes, its secrets included. */
export class Adapters extends Repository<AdapterDetail> {
  constructor(
    db: Kysely<Tables>,
    private readonly vault: Vault,
  ) {
    super(db, 'adapters', 'adapter');
  }

  /** Makes the first version of a name, or the next of an adapter. */
  save(of: string | Adapter, { secrets, ...shown }: AdapterContent, savedBy: string): Promise<Adapter> {
    return this.db.transaction().execute(async (transaction) => {
      const repository = this.within(transaction);
      const adapter = await (typeof of === 'string'
        ? repository.add(of, { version: 1, activeVersion: null, channels: [] })
        : repository.change(of, { version: of.version + 1 }));
      const { id, version } = adapter;
      const savedAt = new Date().toISOString();
      const detail: AdapterVersion = {
        ...shown,
        version,
        secretNames: Object.keys(secrets),
        savedAt,
        savedBy,
      };
      const hidden = this.vault.hide(`adapter ${id} ${version}`, secrets);
      await transaction
        .insertInto('adapter_versions')
        .values({ adapter_id: id, version, detail: encode(detail), hidden })
        .execute();
      return adapter;
    });
  }

  async version(adapter: Adapter, version = adapter.version): Promise<AdapterVersion> {
    return decode<AdapterVersion>((await this.#row(adapter, version)).detail);
  }

  async content(adapter: Adapter, version: number): Promise<AdapterContent> {
    const { detail, hidden } = await this.#row(adapter, version);
    const { language, script, vars, timeout } = decode<AdapterVersion>(detail);
    const secrets = this.vault.reveal<AdapterContent['secrets']>(`adapter ${adapter.id} ${version}`, hidden);
    return { language, script, vars, timeout, secrets };
  }

  /** Newest first. */
  async versions(adapter: Adapter, { limit, cursor }: PageQuery): Promise<Page<AdapterVersion>> {
    const rows = await this.#versionsOf(adapter)
      .where('version', '<', cursor ? numberIn(cursor) : adapter.version + 1)
      .orderBy('version', 'desc')
      .limit(limit + 1)
      .execute();
    const versions = rows.map(({ detail }) => decode<AdapterVersion>(detail));
    return cutPage(versions, limit, ({ version }) => String(version));
  }

  #versionsOf({ id }: Adapter) {
    return this.db.selectFrom('adapter_versions').selectAll().where('adapter_id', '=', id);
  }

  #row(adapter: Adapter, version: number) {
    return this.#versionsOf(adapter)
      .where('version', '=', version)
      .executeTakeFirstOrThrow(() => new Refusal(404, 'The adapter has no such version.'));
  }
}
