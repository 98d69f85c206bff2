import type { Kysely } from 'kysely';
import * as z from 'zod';
import type { Tables } from '../../store/schema.ts';
import type { ScanOrder } from '../jobs/job.ts';
import { Refusal } from '../refusal.ts';
import { type Item, Repository } from '../saved/repository.ts';
import type { Vault } from '../saved/vault.ts';
import type { Timetable } from './timetable.ts';

export const scheduleRun = z.object({
  at: z.string().describe('When it was first tried.'),
  triedAt: z.string(),
  state: z.enum(['starting', 'waiting', 'started', 'failed']),
  scanId: z.string().optional(),
  problem: z.string().optional().describe('Why it waits, or could not start.'),
  skipped: z.int().optional().describe('Later runs that were left out because its scan had not ended.'),
});
export type ScheduledScan = z.output<typeof scheduleRun>;

export interface ScheduleDetail extends Timetable {
  readonly target: string;
  /** The name of the token whose rights its scans have. */
  readonly owner: string;
  /** The address at which the owner reached this server. */
  readonly server: string;
  /** The ids of its target, models and prompt sets. */
  readonly uses: readonly string[];
  /** Null while it is paused. */
  readonly nextAt: string | null;
  readonly lastRun?: ScheduledScan;
}
export type Schedule = Item<ScheduleDetail>;

export const isConflict = (error: unknown): boolean => error instanceof Refusal && error.status === 409;

export class Schedules extends Repository<ScheduleDetail> {
  constructor(
    db: Kysely<Tables>,
    private readonly vault: Vault,
  ) {
    super(db, 'schedules', 'schedule');
  }

  /** The order is encrypted, since it holds what is under `protect`. */
  create(name: string, detail: ScheduleDetail, order: ScanOrder): Promise<Schedule> {
    return this.add(name, detail, this.vault.hide(`schedule ${name}`, order));
  }

  async order(schedule: Schedule): Promise<ScanOrder> {
    return this.vault.reveal<ScanOrder>(`schedule ${schedule.name}`, await this.hidden(schedule));
  }

  /** Changes it as it is now, whatever was changed since it was read. Gives nothing if it is gone. */
  async amend(id: string, change: Partial<ScheduleDetail>): Promise<Schedule | undefined> {
    for (;;) {
      const schedule = await this.findBy('id', id);
      try {
        return schedule && (await this.change(schedule, change));
      } catch (error) {
        if (!isConflict(error)) throw error;
      }
    }
  }
}
