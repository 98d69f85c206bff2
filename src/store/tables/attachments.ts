// The content of attachments, once each however many cases and scans have sent it.
import type { Kysely } from 'kysely';

export interface AttachmentTables {
  attachments: {
    /** SHA-256, in hexadecimal. */
    digest: string;
    base64: string;
  };
  /** An attachment is kept for as long as a scan has it. */
  scan_attachments: {
    scan_id: string;
    digest: string;
  };
}

export async function createAttachmentTables({ schema }: Kysely<unknown>): Promise<void> {
  await schema
    .createTable('attachments')
    .addColumn('digest', 'text', (column) => column.primaryKey())
    .addColumn('base64', 'text', (column) => column.notNull())
    .execute();
  await schema
    .createTable('scan_attachments')
    .addColumn('scan_id', 'text', (column) => column.notNull().references('scans.id').onDelete('cascade'))
    .addColumn('digest', 'text', (column) => column.notNull().references('attachments.digest'))
    .addPrimaryKeyConstraint('scan_attachments_key', ['scan_id', 'digest'])
    .execute();
  await schema.createIndex('scan_attachments_by_digest').on('scan_attachments').column('digest').execute();
}
