import type { Json } from '../turn.ts';
import { CLOSED, encode, type Hello, type HubFrame, hubFrame, type SidecarFrame } from './frames.ts';
import type { ChannelReport } from './messages.ts';
import type { Wire } from './wire.ts';

/** Receipts travel in batches. Until one arrives, the sidecar keeps its answer. */
const RECEIPT_MS = 50;

/** A spec that a scan has opened. */
export interface OpenLine {
  readonly id: string;
  /** Its `open` frame. */
  readonly frame: string;
  readonly language?: Hello['languages'][number];
  readonly waitMs: number;
  /** By the scan's own numbers. */
  readonly calls: Map<number, Pending>;
  onReport(report: ChannelReport): void;
}

/** A call that has no answer yet. */
export interface Pending {
  readonly id: string;
  readonly number: number;
  readonly line: OpenLine;
  readonly frame: string;
  readonly isDescribe: boolean;
  /** The instance that it would rather go to. */
  readonly prefers?: string;
  member?: Member;
  granted?: boolean;
  /** Since when no sidecar has been able to work on it. */
  stuckSince?: number;
}

/** A sidecar as the hub knows it. This outlives a link, since the sidecar may come back with answers. */
export class Member {
  wire: Wire<SidecarFrame> | undefined;
  leftAt = 0;
  draining = false;
  readonly calls = new Map<string, Pending>();
  lines = new Set<string>();
  #toForget: string[] = [];

  constructor(readonly hello: Hello) {}

  canRun({ language }: OpenLine): boolean {
    return language === undefined || this.hello.languages.includes(language);
  }

  get takesCalls(): boolean {
    return this.wire !== undefined && !this.draining;
  }

  /** The share of its capacity that is in use. */
  get load(): number {
    return this.calls.size / this.hello.capacity;
  }

  give(pending: Pending): void {
    const { line } = pending;
    if (!this.lines.has(line.id)) this.wire?.send(line.frame);
    this.lines.add(line.id);
    this.calls.set(pending.id, pending);
    pending.member = this;
    this.wire?.send(pending.frame);
  }

  /** `now` for a call that is still running, whose room another is about to take. */
  release(id: string, now: boolean): void {
    this.calls.delete(id);
    if (now) this.send({ type: 'forget', ids: [id] });
    else if (this.#toForget.push(id) === 1) setTimeout(() => this.#sendReceipts(), RECEIPT_MS).unref();
  }

  endConversation(line: string, session: Json): void {
    if (this.lines.has(line)) this.send({ type: 'end', line, session });
  }

  closeLine(line: string): void {
    if (this.lines.delete(line)) this.send({ type: 'close', line });
  }

  dismissIfDrained(): void {
    if (this.draining && this.calls.size === 0) this.wire?.close(CLOSED.drained, 'drained');
  }

  send(frame: HubFrame): void {
    this.wire?.send(encode(hubFrame, frame));
  }

  #sendReceipts(): void {
    this.send({ type: 'forget', ids: this.#toForget });
    this.#toForget = [];
  }
}
