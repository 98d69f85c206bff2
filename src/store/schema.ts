// Only text, integer and bigint columns, and nothing that SQLite and PostgreSQL read differently. Text from
// users and targets is kept as JSON, which escapes the NULs and broken surrogates that PostgreSQL refuses.
import type { Migration } from 'kysely';
import { type AttachmentTables, createAttachmentTables } from './tables/attachments.ts';
import { addFiling } from './tables/filing.ts';
import { createMarks, type MarkTables } from './tables/marks.ts';
import { createOperationTables, type OperationTables } from './tables/operations.ts';
import { createPacks, type PackTables } from './tables/packs.ts';
import { createScanTables, type ScanTables } from './tables/scans.ts';
import { createServerTables, type ServerTables } from './tables/server.ts';
import { createTrials, type TrialTables } from './tables/trials.ts';
import { createWorkerTables, type WorkerTables } from './tables/workers.ts';

export interface Tables
  extends ScanTables,
    ServerTables,
    MarkTables,
    WorkerTables,
    PackTables,
    OperationTables,
    TrialTables,
    AttachmentTables {}

/** Applied in order of their names. A released one is never edited. */
export const MIGRATIONS: Record<string, Migration> = {
  '0001-scans': { up: createScanTables },
  '0002-server': { up: createServerTables },
  '0003-marks': { up: createMarks },
  '0004-workers': { up: createWorkerTables },
  '0005-operations': { up: createOperationTables },
  '0006-filing': { up: addFiling },
  '0007-trials': { up: createTrials },
  '0008-attachments': { up: createAttachmentTables },
  '0009-packs': { up: createPacks },
};
