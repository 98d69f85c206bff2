// An attachment as JSON can carry it: in a turn, and in a regression set.
import * as z from 'zod';
import type { Attachment } from '../core/attachment.ts';

export const encodedAttachment = z.object({ name: z.string(), mediaType: z.string(), base64: z.base64() });
export type EncodedAttachment = Readonly<z.output<typeof encodedAttachment>>;

export function encodeAttachment({ name, mediaType, bytes }: Attachment): EncodedAttachment {
  return { name, mediaType, base64: Buffer.from(bytes).toString('base64') };
}

export function decodeAttachment({ name, mediaType, base64 }: EncodedAttachment): Attachment {
  return { name, mediaType, bytes: Buffer.from(base64, 'base64') };
}
