import * as z from 'zod';
import { readSweep, type SweepSummary } from '../../scan/sweep/summary.ts';
import { sweepRecord } from '../../store/record-schemas.ts';
import type { SweepRecord } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';
import { Refusal } from '../refusal.ts';
import { counts, extent, verdict } from './answers.ts';

export const sweepBrief = z.object({
  id: z.string(),
  target: z.string(),
  startedAt: z.string(),
  running: z.boolean(),
  verdict,
  ...extent,
  complete: z.boolean(),
  claims: z
    .array(z.object({ name: z.string(), verdict: z.enum([...verdict.options, 'skipped']) }))
    .readonly(),
  counts: counts.describe('Of the cases of all its scans.'),
  scans: z.int(),
  possibleScopes: z.number(),
});
type SweepBrief = z.output<typeof sweepBrief>;

export interface SweepView extends SweepSummary {
  readonly running: boolean;
}

/** The sweeps in the store, which the CLI ran. */
export class Sweeps {
  /** To sum a sweep up is to read its cases, so a list does that only when the sweep has changed. */
  readonly #briefs = new Map<string, { state: string; brief: SweepBrief }>();

  constructor(private readonly store: Store) {}

  async need(id: string): Promise<SweepRecord> {
    if (sweepRecord.shape.id.safeParse(id).success && (await this.store.hasSweep(id)))
      return this.store.sweep(id);
    throw new Refusal(404, 'There is no such sweep.');
  }

  /** A scope whose scan has been deleted counts as untried. */
  async view(record: SweepRecord): Promise<SweepView> {
    const scans = await this.#scansOf(record);
    const ids = new Set(scans.map(({ id }) => id));
    const steps = record.steps.filter(({ scanId }) => ids.has(scanId));
    const running = scans.some(({ status }) => status === 'running');
    return { ...(await readSweep(this.store, { ...record, steps })), running };
  }

  async brief(record: SweepRecord): Promise<SweepBrief> {
    const state = digest(record, await this.#scansOf(record));
    const known = this.#briefs.get(record.id);
    if (known?.state === state) return known.brief;
    const view = await this.view(record);
    const brief = sweepBrief.parse({ ...view, scans: view.steps.length });
    this.#briefs.set(record.id, { state, brief });
    return brief;
  }

  /** Takes the record of a sweep whose scans have been pushed. */
  async receive(record: SweepRecord): Promise<void> {
    if (await this.store.hasSweep(record.id))
      throw new Refusal(409, `The server has the sweep ${record.id} already.`);
    // This also shows that its tags form a forest.
    if ((await this.view(record)).steps.length < record.steps.length)
      throw new Refusal(400, "Push each of the sweep's scans first.");
    await this.store.saveSweep(record);
  }

  /** With its scans. */
  async delete(record: SweepRecord): Promise<void> {
    const scans = await this.#scansOf(record);
    if (scans.some(({ status }) => status === 'running'))
      throw new Refusal(409, 'The sweep is running. Stop it first, where it runs.');
    for (const { id } of scans) await this.store.deleteScan(id);
    await this.store.deleteSweep(record.id);
    this.#briefs.delete(record.id);
  }

  #scansOf({ id, target }: SweepRecord) {
    return this.store.scans({ sweep: id, target, limit: Number.MAX_SAFE_INTEGER });
  }
}
