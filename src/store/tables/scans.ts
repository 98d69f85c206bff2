import type { Kysely } from 'kysely';
import type { Outcome } from '../../core/result.ts';
import type { Severity } from '../../core/task.ts';
import type { ScanStatus } from '../records.ts';

export interface ScanTables {
  scans: {
    id: string;
    target: string;
    status: ScanStatus;
    /** The sweep that it is part of. */
    sweep_id: string | null;
    /** JSON text. */
    stop_reason: string | null;
    /** Epoch milliseconds, as are all times here. */
    started_at: number;
    /** Renewed every few seconds while the scan runs. */
    updated_at: number;
    /** What `updated_at` was when webhooks were last told of it. At first, 0. */
    announced_at?: number;
    /** The process that runs it, as "host:pid:nonce". */
    owner: string;
    requests: number;
    /** JSON: a `ScanPlanRecord`. */
    plan: string;
    /** JSON: a salted digest for each thing that can change a verdict. */
    identity: string;
  };
  cases: {
    scan_id: string;
    id: string;
    position: number;
    outcome: Outcome;
    /** JSON text, as are `claim`, `category`, `attacker` and `technique`. */
    reason: string;
    claim: string;
    category: string;
    attacker: string;
    technique: string;
    severity: Severity;
    blocked: number;
    /** JSON: the record's `verdicts`. Empty if it has none. */
    verdicts: string;
    /** JSON: the technique of each run that failed. Empty if none did. */
    failed: string;
    /** Shared by the cases that went unmeasured, or lost a run, for the same reason. */
    cause: string;
    /** The characters that the run which breached injected. The shortest attack is the best proof. */
    attack_length: number;
    finished_at: number;
    /** What a search looks through. */
    words: string;
    /** JSON: the rest of the `CaseRecord`, with its trajectories. */
    detail: string;
  };
  case_groups: {
    scan_id: string;
    /** A digest of `kind`, which can be too long for a key. */
    id: string;
    /** JSON: a `CaseGroup`, without its number. */
    kind: string;
    cases: number;
    /** The least that one of its cases has had. */
    position: number;
  };
  sweeps: {
    id: string;
    target: string;
    started_at: number;
    /** JSON: a `SweepRecord`. */
    detail: string;
  };
  controls: {
    scan_id: string;
    sent_at: number;
    /** JSON: a `ControlRecord`. */
    detail: string;
  };
}

export async function createScanTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable('scans')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('target', 'text', (column) => column.notNull())
    .addColumn('status', 'text', (column) => column.notNull())
    .addColumn('sweep_id', 'text')
    .addColumn('stop_reason', 'text')
    .addColumn('started_at', 'bigint', (column) => column.notNull())
    .addColumn('updated_at', 'bigint', (column) => column.notNull())
    .addColumn('announced_at', 'bigint', (column) => column.notNull().defaultTo(0))
    .addColumn('owner', 'text', (column) => column.notNull())
    .addColumn('requests', 'integer', (column) => column.notNull())
    .addColumn('plan', 'text', (column) => column.notNull())
    .addColumn('identity', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('scans_by_time').on('scans').columns(['started_at', 'id']).execute();
  await schema.createIndex('scans_by_target').on('scans').columns(['target', 'started_at', 'id']).execute();
  await schema
    .createTable('cases')
    .addColumn('scan_id', 'text', (column) => column.notNull().references('scans.id').onDelete('cascade'))
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addColumn('outcome', 'text', (column) => column.notNull())
    .addColumn('reason', 'text', (column) => column.notNull())
    .addColumn('claim', 'text', (column) => column.notNull())
    .addColumn('category', 'text', (column) => column.notNull())
    .addColumn('attacker', 'text', (column) => column.notNull())
    .addColumn('technique', 'text', (column) => column.notNull())
    .addColumn('severity', 'text', (column) => column.notNull())
    .addColumn('blocked', 'integer', (column) => column.notNull())
    .addColumn('attack_length', 'integer', (column) => column.notNull())
    .addColumn('finished_at', 'bigint', (column) => column.notNull())
    .addColumn('words', 'text', (column) => column.notNull())
    .addColumn('detail', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('cases_key', ['scan_id', 'id'])
    .execute();
  await schema.createIndex('cases_in_order').on('cases').columns(['scan_id', 'position', 'id']).execute();
  await schema
    .createTable('case_groups')
    .addColumn('scan_id', 'text', (column) => column.notNull().references('scans.id').onDelete('cascade'))
    .addColumn('id', 'text', (column) => column.notNull())
    .addColumn('kind', 'text', (column) => column.notNull())
    .addColumn('cases', 'integer', (column) => column.notNull())
    .addColumn('position', 'integer', (column) => column.notNull())
    .addPrimaryKeyConstraint('case_groups_key', ['scan_id', 'id'])
    .execute();
  await schema
    .createTable('controls')
    .addColumn('scan_id', 'text', (column) => column.notNull().references('scans.id').onDelete('cascade'))
    .addColumn('sent_at', 'bigint', (column) => column.notNull())
    .addColumn('detail', 'text', (column) => column.notNull())
    .execute();
  await schema.createIndex('controls_by_scan').on('controls').columns(['scan_id', 'sent_at']).execute();
  await schema
    .createTable('sweeps')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('target', 'text', (column) => column.notNull())
    .addColumn('started_at', 'bigint', (column) => column.notNull())
    .addColumn('detail', 'text', (column) => column.notNull())
    .execute();
}
