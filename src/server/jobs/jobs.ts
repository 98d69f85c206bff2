import type { Kysely } from 'kysely';
import type { Masked } from '../../secrets/masked.ts';
import { decode, encode } from '../../store/rows.ts';
import type { Tables } from '../../store/schema.ts';
import type { Vault } from '../saved/vault.ts';
import type { Job } from './job.ts';

export interface JobDetail {
  readonly startedBy: string;
  /** The ids of its target, channels, adapter, models and prompt sets. */
  readonly uses: readonly string[];
  /** Whether it runs on the server's own sidecar. */
  readonly isLocal: boolean;
  /** Of the practice bot, which has no config here. */
  readonly isPractice?: true;
  /** The schedule that started it. */
  readonly schedule?: { readonly id: string; readonly name: string };
  /** Why it could not go on after a restart. */
  readonly problem?: Masked;
}

export interface JobState extends JobDetail {
  readonly id: string;
  readonly wanted: boolean;
}

/** The scans that this server was asked to run. */
export class Jobs {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly vault: Vault,
  ) {}

  async add(id: string, job: Job, detail: JobDetail): Promise<void> {
    const row = { scan_id: id, wanted: 1, detail: encode(detail), hidden: this.vault.hide(`job ${id}`, job) };
    await this.db.insertInto('jobs').values(row).execute();
  }

  /** Notes who ran a practice scan that has ended. */
  async addPractice(id: string, startedBy: string): Promise<void> {
    const detail = encode({ startedBy, uses: [], isLocal: false, isPractice: true } satisfies JobDetail);
    await this.db.insertInto('jobs').values({ scan_id: id, wanted: 0, detail, hidden: '' }).execute();
  }

  async state(id: string): Promise<JobState | undefined> {
    return (await this.#states('scan_id', id))[0];
  }

  wanted(): Promise<JobState[]> {
    return this.#states('wanted', 1);
  }

  /** Gives nothing once the job is forgotten. */
  async open(id: string): Promise<Job | undefined> {
    const row = await this.db
      .selectFrom('jobs')
      .select('hidden')
      .where('scan_id', '=', id)
      .executeTakeFirst();
    return row?.hidden ? this.vault.reveal<Job>(`job ${id}`, row.hidden) : undefined;
  }

  async want(id: string, job: Job): Promise<void> {
    await this.#update(id, { wanted: 1, hidden: this.vault.hide(`job ${id}`, job) }).execute();
  }

  /** With an `owner`, it does nothing if the scan has passed to another since. */
  async release(id: string, problem?: Masked, owner?: string): Promise<void> {
    const state = await this.state(id);
    if (!state) return;
    const { id: _, wanted: __, ...detail } = { ...state, problem };
    const release = this.#update(id, { wanted: 0, detail: encode(detail) });
    const owned = this.db
      .selectFrom('scans')
      .select('id')
      .where((row) => row.and({ id, owner }));
    await (owner ? release.where('scan_id', 'in', owned) : release).execute();
  }

  /** Drops the config and secrets of a scan that has nothing left to resume or replay. */
  forget(id: string): Promise<unknown> {
    return this.#update(id, { hidden: '' }).execute();
  }

  async remove(id: string): Promise<void> {
    await this.db.deleteFrom('jobs').where('scan_id', '=', id).execute();
  }

  #update(id: string, change: Partial<Tables['jobs']>) {
    return this.db.updateTable('jobs').set(change).where('scan_id', '=', id);
  }

  async #states(column: 'scan_id' | 'wanted', value: string | number): Promise<JobState[]> {
    const query = this.db
      .selectFrom('jobs')
      .select(['scan_id', 'wanted', 'detail'])
      .where(column, '=', value);
    return (await query.execute()).map(({ scan_id: id, wanted, detail }) => ({
      ...decode<JobDetail>(detail),
      id,
      wanted: wanted === 1,
    }));
  }
}
