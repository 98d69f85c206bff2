import { randomUUID } from 'node:crypto';
import type { Kysely } from 'kysely';
import * as z from 'zod';
import { decode, encode } from '../../store/rows.ts';
import type { Tables } from '../../store/schema.ts';
import type { RepositoryName, RepositoryRow } from '../../store/tables/server.ts';
import { cutPage, type Page, type PageQuery } from '../paging.ts';
import { Refusal } from '../refusal.ts';

export const name = z
  .string()
  .regex(/^[a-z0-9][\w .-]{0,99}$/i, 'A name has up to 100 letters, digits, spaces, dots, "_" and "-".');

export const named = z.object({ id: z.string(), name: z.string(), createdAt: z.string() });

export type Item<Detail> = Detail & z.output<typeof named> & { readonly revision: number };

const SHOWN = ['id', 'name', 'created_at', 'revision', 'detail'] as const;

/** Named things of one kind. Each has a part that may be shown, and a hidden one that must be asked for. */
export class Repository<Detail extends object> {
  constructor(
    protected readonly db: Kysely<Tables>,
    private readonly table: RepositoryName,
    readonly noun: string,
  ) {}

  within(transaction: Kysely<Tables>): Repository<Detail> {
    return new Repository(transaction, this.table, this.noun);
  }

  async add(name: string, detail: Detail, hidden = ''): Promise<Item<Detail>> {
    const row = {
      id: randomUUID(),
      name,
      created_at: Date.now(),
      revision: 1,
      detail: encode(detail),
      hidden,
    };
    const { numInsertedOrUpdatedRows } = await this.db
      .insertInto(this.table)
      .values(row)
      .onConflict((conflict) => conflict.column('name').doNothing())
      .executeTakeFirst();
    if (!numInsertedOrUpdatedRows) throw new Refusal(409, `The ${this.noun} "${name}" exists already.`);
    return this.#itemOf(row);
  }

  async find(idOrName: string): Promise<Item<Detail> | undefined> {
    if (!name.safeParse(idOrName).success) return undefined;
    return (await this.findBy('id', idOrName)) ?? this.findBy('name', idOrName);
  }

  async findBy(column: 'id' | 'name' | 'hidden', value: string): Promise<Item<Detail> | undefined> {
    const row = await this.#rows.select(SHOWN).where(column, '=', value).executeTakeFirst();
    return row && this.#itemOf(row);
  }

  /** For what the request's address names. */
  async get(idOrName: string): Promise<Item<Detail>> {
    const item = await this.find(idOrName);
    if (!item) throw new Refusal(404, `There is no such ${this.noun}.`);
    return item;
  }

  /** For what the request's body names. */
  async need(idOrName: string): Promise<Item<Detail>> {
    const item = await this.find(idOrName);
    if (!item) throw new Refusal(400, `This server has no ${this.noun} "${idOrName.slice(0, 100)}".`);
    return item;
  }

  /** Of the very revision that was read, so that secrets never meet the settings of another. */
  async hidden({ id, revision }: Item<Detail>): Promise<string> {
    const query = this.#rows.select('hidden').where((row) => row.and({ id, revision }));
    return (await query.executeTakeFirstOrThrow(() => this.#changedMeanwhile())).hidden;
  }

  async page({ limit, cursor = '' }: PageQuery): Promise<Page<Item<Detail>>> {
    const query = this.#rows.select(SHOWN).where('name', '>', cursor).orderBy('name');
    const rows = await query.limit(limit + 1).execute();
    return cutPage(rows.map(this.#itemOf), limit, (item) => item.name);
  }

  async all(): Promise<Item<Detail>[]> {
    return (await this.#rows.select(SHOWN).orderBy('name').execute()).map(this.#itemOf);
  }

  async change(item: Item<Detail>, change: Partial<Detail>, hidden?: string): Promise<Item<Detail>> {
    const { id, name: _, createdAt: __, revision, ...detail } = { ...item, ...change };
    const { numUpdatedRows } = await this.db
      .updateTable(this.table)
      .set({ detail: encode(detail), hidden, revision: revision + 1 })
      .where((row) => row.and({ id, revision }))
      .executeTakeFirst();
    if (!numUpdatedRows) throw this.#changedMeanwhile();
    return { ...item, ...change, revision: revision + 1 };
  }

  async remove({ id }: Item<Detail>): Promise<void> {
    await this.db.deleteFrom(this.table).where('id', '=', id).execute();
  }

  get #rows() {
    return this.db.selectFrom(this.table);
  }

  #changedMeanwhile(): Refusal {
    return new Refusal(409, `The ${this.noun} was changed meanwhile. Read it again, and retry.`);
  }

  readonly #itemOf = ({
    id,
    name,
    created_at,
    revision,
    detail,
  }: Omit<RepositoryRow, 'hidden'>): Item<Detail> => ({
    ...decode<Detail>(detail),
    id,
    name,
    revision,
    createdAt: new Date(Number(created_at)).toISOString(),
  });
}
