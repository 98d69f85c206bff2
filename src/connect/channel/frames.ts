// What the hub and a sidecar say to each other, each frame as JSON in one WebSocket message.
import * as z from 'zod';
import { seconds, turnSettings } from '../settings.ts';
import { definitionOf, type Spec } from '../spec.ts';
import { grant, label, state } from '../turn-schemas.ts';
import { answer, call, mapping } from './messages.ts';

export const LINK_PATH = '/api/v1/channels/link';
/** Goes up with any change to the frames. The two ends must have the same. */
export const PROTOCOL = 1;
export const MOST_FRAME_BYTES = 64 * 1024 * 1024;
export const MOST_CAPACITY = 16_384;
/** Calls that are running, and answers that wait for a receipt. */
export const MOST_HELD = 4 * MOST_CAPACITY;
export const MOST_LINES = 1024;

/** Why a link was closed. */
export const CLOSED = {
  drained: 1000,
  stopping: 4000,
  revoked: 4001,
  mismatch: 4002,
  badFrame: 4003,
  /** The sidecar will not be back. */
  leaving: 4004,
} as const;

const ids = z.array(label).max(MOST_HELD);
const pem = z.string().optional();

/** Its settings are checked when it is opened, so that a fault in them fails that spec alone. */
const sentSpec = z.object({
  settings: mapping,
  tls: z.object({ ca: pem, cert: pem, key: pem, passphrase: pem, verify: z.boolean() }),
  scanId: z.string().regex(/^[\x20-\x7e]{1,200}$/),
  script: z.object({ name: z.string().max(1000), text: z.string(), timeoutSeconds: seconds }).optional(),
});
export type SentSpec = z.output<typeof sentSpec>;

const hello = z.object({
  type: z.literal('hello'),
  protocol: z.literal(PROTOCOL),
  version: label,
  /** Random for each process, so that the hub knows one that comes back. */
  instance: label,
  name: label,
  languages: z.array(z.enum(['javascript', 'python'])).max(2),
  capacity: z.int().min(1).max(MOST_CAPACITY),
  draining: z.boolean(),
  /** Every call that it was given and has not been told to forget. Any other never reached it. */
  calls: ids,
  lines: ids,
});
export type Hello = z.output<typeof hello>;

const heartbeat = z.object({ type: z.literal('heartbeat') });

export const sidecarFrame = z.discriminatedUnion('type', [
  hello,
  heartbeat,
  z.object({ type: z.literal('draining') }),
  z.object({ type: z.literal('auth'), id: label, grant }),
  z.object({ type: z.literal('answer'), id: label, answer }),
]);
export type SidecarFrame = z.output<typeof sidecarFrame>;

export const hubFrame = z.discriminatedUnion('type', [
  z.object({ type: z.literal('welcome'), version: label, heartbeatMs: z.int().min(10).max(600_000) }),
  heartbeat,
  z.object({ type: z.literal('open'), line: label, spec: sentSpec }),
  z.object({ type: z.literal('call'), line: label, id: label, call }),
  /** These were received or cancelled. */
  z.object({ type: z.literal('forget'), ids }),
  z.object({ type: z.literal('end'), line: label, session: state }),
  z.object({ type: z.literal('close'), line: label }),
]);
export type HubFrame = z.output<typeof hubFrame>;

export class BadFrame extends Error {}

/** A hello in another version of the protocol. */
export class Mismatch extends BadFrame {
  constructor(readonly version: string) {
    super('another protocol');
  }
}

const anyHello = z.object({ type: z.literal('hello'), protocol: z.int(), version: z.string().max(40) });

export function decode<Frame>(schema: z.ZodType<Frame>, text: string): Frame {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new BadFrame('it is not JSON');
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const other = anyHello.safeParse(value).data;
  throw other && other.protocol !== PROTOCOL ? new Mismatch(other.version) : faultIn(parsed.error);
}

/** Refuses what the other end would, since such a frame would end the link each time that it was sent again. */
export function encode<Frame>(schema: z.ZodType<Frame>, frame: Frame): string {
  const parsed = schema.safeParse(frame);
  if (!parsed.success) throw faultIn(parsed.error);
  const text = JSON.stringify(parsed.data);
  if (Buffer.byteLength(text) <= MOST_FRAME_BYTES) return text;
  throw new BadFrame(`it is larger than ${MOST_FRAME_BYTES / 2 ** 20} MB`);
}

const faultIn = ({ issues: [first] }: z.ZodError) =>
  new BadFrame(`${first?.path.join('.')}: ${first?.message}`);

/** Leaves out what only the scan uses: its pacing, the second user, and the paths of files. */
export function specToSend(spec: Spec): SentSpec {
  const { shape } = definitionOf(spec.settings.type).settings;
  const travels = ([key]: [string, unknown]) => key in shape && !(key in turnSettings) && key !== 'tls';
  return { ...spec, settings: Object.fromEntries(Object.entries(spec.settings).filter(travels)) };
}
