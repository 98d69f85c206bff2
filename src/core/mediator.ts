import { messageOf } from './errors.ts';
import {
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

    let value: string | undefined;
    try {
      value = await this.sides.race(optimizer.onControllable(event));
      if (value !== undefined) requireText(value, 'An injection');
    } catch (error) {
      this.sides.onAttackerFault(error);
      throw new Error('The run was cancelled.');
    }
    if (value === undefined) {
      this.#turnsTaken -= turn;
      return this.#decline(event, 'attacker');
    }
    const { frame } = task;
    this.injected ||= !frame || value.trim() !== '';
    if (frame) value = framed(value, frame);
    return this.#record({ type: 'injection', eventId: event.id, controllable, value });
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

function requireText(value: unknown, what: string): string {
  if (typeof value === 'string') return value;
  throw new TypeError(`${what} must be a string, but it is ${value === null ? 'null' : typeof value}.`);
}
