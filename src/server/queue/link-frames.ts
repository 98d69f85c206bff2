// What a worker and the server say to each other: the lines of all its scans, over one WebSocket.
import * as z from 'zod';
import type { ChannelCommand, ChannelReport } from '../../connect/channel/messages.ts';
import { isMapping } from '../../connect/settings.ts';
import type { Spec } from '../../connect/spec.ts';
import { VERSION } from '../../text/package.ts';
import type { Vault } from '../saved/vault.ts';

export const WORKER_PATH = '/api/v1/workers/link';
export const LINK_HEARTBEAT_MS = 5000;

/** Whoever has the key can read every scan's secrets anyway. Another version could not resume the server's scans. */
export const workerToken = (vault: Vault): string => vault.nameFor(['worker', VERSION]);

/** The hub checks all that goes to a sidecar or comes from one, so only the envelope is checked here. */
const content = <Content>() => z.custom<Content>(isMapping);
const line = z.int();
const heartbeat = z.object({ type: z.literal('heartbeat') });

export const workerFrame = z.discriminatedUnion('type', [
  heartbeat,
  z.object({ type: z.literal('open'), line, channel: z.string(), spec: content<Spec>() }),
  z.object({ type: z.literal('order'), line, order: content<ChannelCommand>() }),
  z.object({ type: z.literal('close'), line }),
]);
export type WorkerFrame = z.output<typeof workerFrame>;

export const serverFrame = z.discriminatedUnion('type', [
  heartbeat,
  z.object({ type: z.literal('welcome'), takeoverSeconds: z.number() }),
  z.object({ type: z.literal('report'), line, report: content<ChannelReport>() }),
]);
export type ServerFrame = z.output<typeof serverFrame>;
