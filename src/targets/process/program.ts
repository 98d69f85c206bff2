import type * as z from 'zod';
import { lineOf } from '../../connect/script/link.ts';
import { messageOf, RestartRun } from '../../core/errors.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { type Guarded, startGuarded } from './guarded.ts';
import {
  complaintOf,
  LineReader,
  type Notification,
  parseMessage,
  type Request,
  type RunEvent,
} from './protocol.ts';
import type { ProcessSettings } from './settings.ts';

/** Far more is kept than shown, so that a secret is whole when it is masked. */
const STDERR_KEPT = 128 * 1024;
const STDERR_SHOWN = 400;
const MOST_EVENTS_IN_A_RUN = 100_000;
const MOST_CHARACTERS_IN_A_RUN = 128 * 1024 * 1024;

export interface Launch extends ProcessSettings {
  readonly directory: string;
  readonly masker: Secrets;
}

interface Pending {
  events: number;
  characters: number;
  readonly onEvent?: (event: RunEvent) => void;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** One running program: requests go in, checked messages come out. After its first fault it is heard no more. */
export class Program {
  readonly ended: Promise<void>;
  readonly #process: Guarded;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  #stderr = '';
  #fault: Error | undefined;

  constructor(private readonly launch: Launch) {
    const { command, directory, env, secrets, maxMessageBytes } = launch;
    this.#process = startGuarded(command, directory, { PATH: process.env.PATH, ...env, ...secrets });
    const lines = new LineReader(maxMessageBytes);
    this.#process.stdout.on('data', (chunk: Buffer) => {
      if (this.#fault) return;
      try {
        for (const line of lines.read(chunk)) this.#receive(line);
      } catch (error) {
        this.fail(messageOf(error));
      }
    });
    this.#process.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
    });
    this.ended = this.#process.ended.then((how) => void this.fail(`The program ended with ${how}.`));
  }

  get failed(): boolean {
    return this.#fault !== undefined;
  }

  /** A request that must be answered in time. */
  async ask<Value>(request: Request, schema: z.ZodType<Value>): Promise<Value> {
    const { timeout } = this.launch;
    const late = `The program did not answer "${request.type}" within ${timeout} s. It must end each message with a newline and flush it. See also "timeout".`;
    const timer = setTimeout(() => this.fail(late), timeout * 1000);
    return this.begin(request, schema).result.finally(() => clearTimeout(timer));
  }

  begin<Value>(request: Request, schema: z.ZodType<Value>, onEvent?: Pending['onEvent']) {
    const id = ++this.#lastId;
    const answered = new Promise((resolve, reject) => {
      if (this.#fault) return reject(this.#fault);
      this.#pending.set(id, { events: 0, characters: 0, onEvent, resolve, reject });
      this.#process.stdin.write(lineOf({ id, ...request }));
    });
    const result = answered.then((value) => {
      const parsed = schema.safeParse(value);
      if (parsed.success) return parsed.data;
      const complaint = this.launch.masker.excerpt(complaintOf(parsed.error));
      throw this.fail(`The program's answer to "${request.type}" is not valid (${complaint}).`);
    });
    return { id, result };
  }

  tell(notice: Notification): void {
    if (!this.#fault) this.#process.stdin.write(lineOf(notice));
  }

  /** Ends the program and all that waits for it. The first fault stands, and is returned. */
  fail(message: string): Error {
    if (this.#fault) return this.#fault;
    const { mask } = this.launch.masker;
    const complaint = mask(this.#stderr).trim().slice(-STDERR_SHOWN).toWellFormed();
    this.#fault = new Error(mask(message) + (complaint && ` The end of its standard error: ${complaint}`));
    for (const { reject } of this.#pending.values()) reject(this.#fault);
    this.#pending.clear();
    this.#process.dismiss();
    return this.#fault;
  }

  stop(): Promise<void> {
    this.fail('The program was stopped.');
    return this.ended;
  }

  #receive(line: string): void {
    const { masker } = this.launch;
    const refuse = (problem: string) =>
      new Error(
        `The program wrote a line that is not valid (${masker.excerpt(problem)}): ${masker.excerpt(line)}`,
      );
    const message = parseMessage(line);
    if ('problem' in message) throw refuse(message.problem);

    if ('run' in message) {
      // The run's verdict may already rest on a trajectory that lacks this event.
      const run = this.#pending.get(message.run);
      if (!run?.onEvent) throw refuse(`there is no run ${message.run} under way`);
      run.characters += line.length;
      if (++run.events > MOST_EVENTS_IN_A_RUN || run.characters > MOST_CHARACTERS_IN_A_RUN)
        throw new Error('The program sent over 100,000 events, or over 128 MB, in one run.');
      run.onEvent(message);
      return;
    }
    const request = this.#pending.get(message.id);
    if (!request) throw refuse(`no request ${message.id} is waiting`);
    this.#pending.delete(message.id);
    if (message.type === 'result') request.resolve(message.value);
    else request.reject(new (message.restart ? RestartRun : Error)(masker.excerpt(message.message)));
  }
}
