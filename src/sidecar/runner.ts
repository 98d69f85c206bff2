import {
  BadFrame,
  encode,
  type Hello,
  type HubFrame,
  MOST_HELD,
  MOST_LINES,
  type SentSpec,
  type SidecarFrame,
  sidecarFrame,
} from '../connect/channel/frames.ts';
import type { ChannelAnswer } from '../connect/channel/messages.ts';
import { Seal } from '../connect/seal.ts';
import { messageOf } from '../core/errors.ts';
import { openWithin, type Policy } from './policy.ts';
import { SecretGuard } from './secret-guard.ts';
import { type Service, serviceOf } from './service.ts';

interface Held {
  readonly cancellation: AbortController;
  /** What it has said, to be said again on a new link. */
  readonly frames: string[];
}

/** Runs the hub's calls. It outlives a link, and keeps each answer in memory until the hub has it. */
export class Runner {
  readonly #lines = new Map<string, Service>();
  readonly #held = new Map<string, Held>();
  readonly #running = new Set<string>();
  readonly #seal: Seal | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly capacity: number,
    private readonly send: (frame: string) => void,
  ) {
    if (policy.secrets.length > 0) this.#seal = Seal.from(policy.secrets.map(({ value }) => value));
  }

  get holding(): Pick<Hello, 'calls' | 'lines'> {
    return { calls: [...this.#held.keys()], lines: [...this.#lines.keys()] };
  }

  repeatAnswers(): void {
    for (const { frames } of this.#held.values()) frames.forEach(this.send);
  }

  obey(frame: HubFrame): void {
    if (frame.type === 'open') this.#open(frame.line, frame.spec);
    else if (frame.type === 'call') this.#start(frame);
    else if (frame.type === 'forget') for (const id of frame.ids) this.#forget(id);
    else if (frame.type === 'end') this.#lines.get(frame.line)?.endConversation(frame.session);
    else if (frame.type === 'close') {
      void this.#lines.get(frame.line)?.close();
      this.#lines.delete(frame.line);
    }
  }

  async close(): Promise<void> {
    for (const id of this.#held.keys()) this.#forget(id);
    await Promise.all([...this.#lines.values()].map((service) => service.close()));
  }

  #open(line: string, spec: SentSpec): void {
    if (this.#lines.has(line) || this.#lines.size >= MOST_LINES) return;
    const service = serviceOf(() => openWithin(this.policy, spec));
    this.#lines.set(
      line,
      this.#seal ? new SecretGuard(service, this.policy.secrets, this.#seal.for(spec)) : service,
    );
  }

  #start({ id, line, call }: HubFrame & { type: 'call' }): void {
    if (this.#held.has(id)) throw new BadFrame('a call came twice');
    if (this.#running.size >= this.capacity || this.#held.size >= MOST_HELD)
      throw new BadFrame("a call came beyond the sidecar's capacity");
    const held: Held = { cancellation: new AbortController(), frames: [] };
    this.#held.set(id, held);
    this.#running.add(id);
    const { signal } = held.cancellation;
    const say = (frame: SidecarFrame) => {
      if (signal.aborted) return;
      const text = encode(sidecarFrame, frame);
      held.frames.push(text);
      this.send(text);
    };
    const finish = (answer: ChannelAnswer) => {
      this.#running.delete(id);
      say({ type: 'answer', id, answer });
    };
    const refuse = (message: string) => finish({ is: 'refusal', message });

    const service = this.#lines.get(line);
    if (!service) refuse(`The sidecar has ${MOST_LINES} targets open already, which is the limit.`);
    service
      ?.answer(call, { signal, onAuth: (grant) => say({ type: 'auth', id, grant }) })
      .then(finish)
      .catch((error) => refuse(`The answer cannot cross the channel: ${messageOf(error)}.`));
  }

  #forget(id: string): void {
    if (this.#running.delete(id)) this.#held.get(id)?.cancellation.abort();
    this.#held.delete(id);
  }
}
