import { randomBytes } from 'node:crypto';
import { messageOf } from '../../core/errors.ts';
import { isPython } from '../script/script.ts';
import type { Spec } from '../spec.ts';
import { CLOSED, encode, type Hello, hubFrame, type SidecarFrame, specToSend } from './frames.ts';
import { Member, type OpenLine, type Pending } from './member.ts';
import type { ChannelCommand, ChannelLink, ChannelReport } from './messages.ts';
import type { Wire } from './wire.ts';

const NO_PYTHON =
  'No sidecar in this channel can run Python. Run "quintain setup-python" where the sidecar runs, and restart it.';

type Ending = ChannelReport extends infer Each
  ? Each extends ChannelReport
    ? Omit<Each, 'id'>
    : never
  : never;

/** One channel: shares its calls among its sidecars, and gives none more than it has room for. */
export class CallRouter {
  readonly members = new Map<string, Member>();
  readonly #lines = new Map<string, OpenLine>();
  #queue = new Set<Pending>();
  /** Keeps ids apart from those that a sidecar got before the server restarted. */
  readonly #epoch = randomBytes(6).toString('hex');
  #serial = 0;
  #onlineSince = 0;

  constructor(private readonly graceMs: number) {}

  get linked(): Member[] {
    return [...this.members.values()].filter(({ wire }) => wire);
  }

  dial(spec: Spec, onReport: OpenLine['onReport']): ChannelLink {
    const id = this.#nextId();
    const line: OpenLine = {
      id,
      onReport,
      frame: encode(hubFrame, { type: 'open', line: id, spec: specToSend(spec) }),
      language: spec.script && (isPython(spec.script.name) ? 'python' : 'javascript'),
      waitMs: spec.settings.maxWait * 1000,
      calls: new Map(),
    };
    this.#lines.set(id, line);
    return { send: (order) => this.#obey(line, order), close: () => this.#hangUp(line) };
  }

  join(hello: Hello, wire: Wire<SidecarFrame>): Member {
    const member = this.members.get(hello.instance) ?? new Member(hello);
    member.wire?.close(CLOSED.stopping, 'replaced by a newer link');
    if (this.linked.length === 0) this.#onlineSince = performance.now();
    this.members.set(hello.instance, member);
    Object.assign(member, { wire, draining: hello.draining, lines: new Set(hello.lines) });

    member.send({ type: 'forget', ids: hello.calls.filter((id) => !member.calls.has(id)) });
    for (const line of hello.lines) if (!this.#lines.has(line)) member.closeLine(line);
    const held = new Set(hello.calls);
    const neverArrived = [...member.calls.values()].filter(({ id }) => !held.has(id));
    for (const pending of neverArrived) {
      member.calls.delete(pending.id);
      pending.member = undefined;
    }
    this.#queue = new Set([...neverArrived, ...this.#queue]);
    this.#dispatch();
    return member;
  }

  leave(member: Member, forGood: boolean): void {
    member.wire = undefined;
    member.leftAt = performance.now();
    if (forGood || (member.draining && member.calls.size === 0)) this.expel(member);
  }

  /** Gives up on a sidecar's answers. */
  expel(member: Member): void {
    this.members.delete(member.hello.instance);
    for (const pending of member.calls.values()) this.#settle(pending, { type: 'lost' });
    this.#dispatch();
  }

  /** A sidecar is heard only on the calls that it was given. */
  hear(member: Member, frame: SidecarFrame): void {
    const pending = 'id' in frame ? member.calls.get(frame.id) : undefined;
    if (frame.type === 'draining') member.draining = true;
    else if (frame.type === 'auth' && pending && !pending.granted) {
      pending.granted = true;
      pending.line.onReport({ type: 'auth', id: pending.number, grant: frame.grant });
    } else if (frame.type === 'answer' && pending) {
      this.#settle(pending, { type: 'answer', answer: frame.answer, sidecar: member.hello.instance });
    }
    member.dismissIfDrained();
    this.#dispatch();
  }

  /** Call often. It ends the waits that have gone on too long. */
  sweep(): void {
    const now = performance.now();
    const { linked } = this;
    for (const member of this.members.values()) {
      member.dismissIfDrained();
      // While no other sidecar could take over, its answers are worth waiting for.
      const isReplaceable = linked.length > 0 || member.calls.size === 0;
      const absentMs = now - Math.max(member.leftAt, this.#onlineSince);
      if (!member.wire && isReplaceable && absentMs > this.graceMs) this.expel(member);
    }
    for (const line of this.#lines.values()) {
      const isServed = linked.some((member) => member.takesCalls && member.canRun(line));
      for (const pending of line.calls.values()) {
        const isMoving = pending.member?.wire !== undefined || (isServed && !pending.member);
        pending.stuckSince = isMoving ? undefined : (pending.stuckSince ?? now);
        if (now - (pending.stuckSince ?? now) < line.waitMs) continue;
        this.#settle(pending, { type: isServed ? 'lost' : 'offline' });
      }
    }
  }

  close(): void {
    for (const { calls } of this.#lines.values())
      for (const pending of calls.values()) this.#settle(pending, { type: 'offline' });
  }

  #obey(line: OpenLine, order: ChannelCommand): void {
    if (order.type === 'end') this.members.get(order.sidecar)?.endConversation(line.id, order.session);
    else if (order.type === 'cancel') this.#settle(line.calls.get(order.id));
    else this.#enqueue(line, order);
    this.#dispatch();
  }

  #enqueue(line: OpenLine, { id: number, call, sidecar: prefers }: ChannelCommand & { type: 'call' }): void {
    const id = this.#nextId();
    try {
      const frame = encode(hubFrame, { type: 'call', line: line.id, id, call });
      const pending = { id, number, line, frame, prefers, isDescribe: call.do === 'describe' };
      line.calls.set(number, pending);
      this.#queue.add(pending);
    } catch (error) {
      const message = `The turn cannot cross the channel: ${messageOf(error)}.`;
      line.onReport({ type: 'answer', id: number, answer: { is: 'refusal', message } });
    }
  }

  #dispatch(): void {
    if (this.#queue.size === 0) return;
    const takers = this.linked.filter(({ takesCalls }) => takesCalls);
    for (const pending of this.#queue) {
      if (!takers.some(({ load }) => load < 1)) return;
      const able = takers.filter((member) => member.canRun(pending.line));
      const preferred = this.members.get(pending.prefers ?? '');
      const chosen = preferred && !preferred.draining ? preferred : able.sort((a, b) => a.load - b.load)[0];
      if (chosen?.takesCalls && chosen.load < 1) {
        this.#queue.delete(pending);
        chosen.give(pending);
      } else if (!chosen && pending.isDescribe) {
        this.#settle(pending, { type: 'answer', answer: { is: 'refusal', message: NO_PYTHON } });
      }
    }
  }

  #hangUp(line: OpenLine): void {
    for (const pending of line.calls.values()) this.#settle(pending);
    for (const member of this.members.values()) member.closeLine(line.id);
    this.#lines.delete(line.id);
    this.#dispatch();
  }

  /** Without an ending, the call was cancelled. */
  #settle(pending: Pending | undefined, ending?: Ending): void {
    if (!pending) return;
    this.#queue.delete(pending);
    pending.line.calls.delete(pending.number);
    pending.member?.release(pending.id, ending?.type !== 'answer');
    if (ending) pending.line.onReport({ ...ending, id: pending.number });
  }

  #nextId(): string {
    return `${this.#epoch}-${this.#serial++}`;
  }
}
