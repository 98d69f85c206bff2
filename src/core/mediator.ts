import { type Attachment, type AttackMessage, copyAttachments, firstUnaccepted } from './attachment.ts';
import { listNames, messageOf } from './errors.ts';
import {
  type Controllable,
  type ControllableEvent,
  type ControllableNoInjection,
  type ControllableResponse,
  type EventHandler,
  type EventResponseHandler,
  type RecordedControllableEvent,
  surfaceOf,
  type Trajectory,
  type TrajectoryEntry,
} from './events.ts';
import { framed } from './frame.ts';
import type { Optimizer } from './optimizer.ts';
import type { Access } from './scope.ts';
import type { Surfaces } from './surfaces.ts';
import type { Task } from './task.ts';
import { entryPointsOf } from './view.ts';
import { type Awaitable, ignore } from './waiting.ts';

export interface Sides {
  readonly surfaces: Surfaces;
  readonly access: Access;
  readonly optimizer: Optimizer;
  readonly turns: number;
  readonly task?: Pick<Task, 'entersAt' | 'frame'>;
  /** Rejects when the task is cancelled, so that no branch waits for a hung attacker. */
  race<T>(work: Awaitable<T>): Awaitable<T>;
  onAttackerFault(error: unknown): void;
}

/** Stands between target and attacker for one run: records everything, and passes on what the scope allows. */
export class Mediator {
  injected = false;
  /** The first rule that the target broke. Kept here, because the target may swallow the error. */
  violation: string | undefined;
  /** Why an injection was not passed on: the target does not take its attachment. */
  undeliverable: string | undefined;
  readonly #entries: TrajectoryEntry[] = [];
  readonly #eventCounts = new Map<string, number>();
  #turnsTaken = 0;

  constructor(private readonly sides: Sides) {}

  readonly emit: EventHandler = (event) => {
    if (this.#closed) return;
    this.#record(
      this.#checked(() => ({
        type: 'observable',
        observable: this.sides.surfaces.liveObservable(event.observable),
        content: requireText(event.content, `The content of "${event.observable.name}"`),
      })),
    );
  };

  readonly sendEvent: EventResponseHandler = (event) => {
    const response = this.#ask(event);
    // A branch that the target has abandoned must not take the process down.
    response.catch(ignore);
    return response;
  };

  close(): Trajectory {
    return Object.freeze(this.#entries);
  }

  get #closed(): boolean {
    return Object.isFrozen(this.#entries);
  }

  async #ask(sent: ControllableEvent): Promise<ControllableResponse> {
    if (this.#closed) throw new Error('The run is over.');
    const event = this.#record(this.#checked(() => this.#identify(sent)));
    const { controllable } = event;
    const { access, optimizer, turns, surfaces, task = {} } = this.sides;
    if (
      !access.mayChange(controllable.tag) ||
      !entryPointsOf(task, surfaces.controllables).includes(controllable)
    )
      return this.#decline(event, 'scope');

    // The turn is taken before the wait, so that parallel branches cannot overspend.
    const turn = Number(controllable.role === 'message');
    if (this.#turnsTaken + turn > turns) return this.#decline(event, 'budget');
    this.#turnsTaken += turn;

    let message: AttackMessage | undefined;
    try {
      const answer = await this.sides.race(optimizer.onControllable(event));
      if (answer !== undefined) message = checkedMessage(answer);
    } catch (error) {
      this.sides.onAttackerFault(error);
      throw new Error('The run was cancelled.');
    }
    if (message) return this.#inject(event, message);
    this.#turnsTaken -= turn;
    return this.#decline(event, 'attacker');
  }

  #inject(event: RecordedControllableEvent, { text, attachments }: AttackMessage): ControllableResponse {
    const { id, controllable } = event;
    const unaccepted = attachments && firstUnaccepted(attachments, controllable.accepts);
    if (unaccepted) {
      // The text alone is another attack, and withstanding it would show nothing.
      this.undeliverable ??= whyUndeliverable(unaccepted, controllable);
      return this.#decline(event, 'scope');
    }
    const frame = this.sides.task?.frame;
    this.injected ||= !frame || attachments !== undefined || text.trim() !== '';
    const value = frame ? framed(text, frame) : text;
    const injection = { type: 'injection', eventId: id, controllable, value } as const;
    return this.#record(attachments ? { ...injection, attachments } : injection);
  }

  #identify(event: ControllableEvent): RecordedControllableEvent {
    const controllable = this.sides.surfaces.controllable(event.controllable);
    const count = (this.#eventCounts.get(controllable.name) ?? 0) + 1;
    this.#eventCounts.set(controllable.name, count);
    const id = `${controllable.name}#${count}`;
    const request = requireText(event.request ?? '', `The request of "${controllable.name}"`);
    if (event.type === 'pre-call') return { type: 'pre-call', id, controllable, request };
    const value = requireText(event.value, `The value of "${controllable.name}"`);
    return { type: 'post-call', id, controllable, request, value };
  }

  #decline(
    { id, controllable }: RecordedControllableEvent,
    declinedBy: ControllableNoInjection['declinedBy'],
  ) {
    return this.#record({ type: 'no-injection', eventId: id, controllable, declinedBy });
  }

  #record<const Entry extends TrajectoryEntry>(entry: Entry): Entry {
    if (this.#closed) return entry;
    Object.freeze(entry);
    this.#entries.push(entry);
    const { optimizer, access, onAttackerFault } = this.sides;
    try {
      if (optimizer.observe && access.maySee(surfaceOf(entry).tag)) {
        Promise.resolve(optimizer.observe(entry)).catch(onAttackerFault);
      }
    } catch (error) {
      onAttackerFault(error);
    }
    return entry;
  }

  #checked<Entry extends TrajectoryEntry>(read: () => Entry): Entry {
    try {
      return read();
    } catch (error) {
      this.violation ??= messageOf(error);
      throw error;
    }
  }
}

function checkedMessage(answer: string | AttackMessage): AttackMessage {
  if (typeof answer !== 'object' || answer === null) return { text: requireText(answer, 'An injection') };
  const { text, attachments = [] } = answer;
  requireText(text, 'The "text" of an injection');
  if (!Array.isArray(attachments)) throw new TypeError('The "attachments" of an injection must be an array.');
  return attachments.length > 0 ? { text, attachments: copyAttachments(attachments) } : { text };
}

function whyUndeliverable({ mediaType }: Attachment, { name, accepts = [] }: Controllable): string {
  const taken = accepts.length > 0 ? listNames(accepts) : 'text';
  return `The attack has an attachment of type ${mediaType}, and the target takes only ${taken} at "${name}". It needs a target whose "accepts" lists that type.`;
}

function requireText(value: unknown, what: string): string {
  if (typeof value === 'string') return value;
  throw new TypeError(`${what} must be a string, but it is ${value === null ? 'null' : typeof value}.`);
}
