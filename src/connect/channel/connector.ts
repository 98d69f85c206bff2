import { ConfigError, messageOf } from '../../core/errors.ts';
import { Halt } from '../halt.ts';
import { definitionOf, type Spec } from '../spec.ts';
import {
  type AttemptContext,
  CANCELLED,
  type Connector,
  type Json,
  NOTHING_ARRIVED,
  type TurnResult,
  targetError,
} from '../turn.ts';
import type { ChannelCall, ChannelLink, ChannelReport, Dial } from './messages.ts';

const OURS = { ...NOTHING_ARRIVED, ours: true } as const;
const LOST = { ...OURS, ...targetError('The sidecar went away before it answered.', 'fresh-session') };

/** A session, and the sidecar that may hold a socket for it. */
type Carried = { readonly sidecar: string; readonly state: Json };

/** Carries each attempt to a sidecar, where the spec's own connector makes it. */
export async function channelConnector(
  dial: Dial,
  spec: Spec,
  signal = new AbortController().signal,
): Promise<Connector> {
  const caller = new Caller(dial, spec);
  const { listens, ...description } = await caller.describe(signal).catch((error) => {
    caller.close();
    throw error;
  });
  const { settings } = spec;
  const { sticky: isSticky, generates } = definitionOf(settings.type);
  const connector: Connector = {
    ...description,
    async attempt({ auth, expiredAuth, session, ...turn }, context) {
      const { sidecar, state } = (session ?? {}) as Partial<Carried>;
      const call = { do: 'attempt', auth, expiredAuth, turn: { ...turn, session: state } } as const;
      return caller.run(call, context, isSticky ? sidecar : undefined);
    },
    endConversation(session) {
      const { sidecar, state } = session as Carried;
      if (isSticky) caller.line.send({ type: 'end', sidecar, session: state });
    },
    hearOut: listens ? (context) => caller.hearOut(context) : undefined,
    close: async () => caller.close(),
  };
  if (generates) {
    return {
      ...connector,
      generate: (request, auth, context) => caller.run({ do: 'generate', request, ...auth }, context),
    };
  }
  if (!('reset' in settings && settings.reset)) return connector;
  return {
    ...connector,
    async reset(auth, context) {
      const result = await caller.run({ do: 'reset', ...auth }, context);
      // Wiping twice does no harm.
      return result === LOST ? { ...LOST, retry: 'same-session' } : result;
    },
  };
}

/** Turns a line's messages into calls that can be awaited. */
class Caller {
  readonly line: ChannelLink;
  readonly #waiting = new Map<number, (report?: ChannelReport) => void>();
  /** The sidecars that have answered since they were last heard out. */
  readonly #served = new Set<string>();
  #serial = 0;
  #closed = false;

  constructor(
    dial: Dial,
    private readonly spec: Spec,
  ) {
    try {
      this.line = dial(spec, (report) => this.#waiting.get(report.id)?.(report));
    } catch (error) {
      throw new ConfigError(`The settings cannot cross the channel: ${messageOf(error)}.`);
    }
  }

  async describe(signal: AbortSignal) {
    for (let tries = 0; tries < 3; tries++) {
      const report = await this.#call({ do: 'describe' }, { signal, onAuth() {} });
      signal.throwIfAborted();
      if (report?.type !== 'answer') continue;
      if (report.answer.is === 'description') return report.answer.description;
      if (report.answer.is === 'refusal') throw new ConfigError(report.answer.message);
    }
    throw new Halt("The channel's sidecars keep going away before they answer. See their logs.");
  }

  async run(call: ChannelCall, context: AttemptContext, prefers?: string): Promise<TurnResult> {
    const report = await this.#call({ ...call, watched: context.onStep && true }, context, prefers);
    if (report?.type !== 'answer') return report ? LOST : { ...OURS, ...CANCELLED };
    const { answer, sidecar = '' } = report;
    if (answer.is !== 'result')
      throw new Error(answer.is === 'refusal' ? answer.message : 'The sidecar gave no result.');
    const { result, steps } = answer;
    if (call.do === 'attempt') this.#served.add(sidecar);
    for (const step of steps) context.onStep?.(step);
    if (result.session === undefined) return result;
    return { ...result, session: { sidecar, state: result.session } satisfies Carried };
  }

  /** Each sidecar listens on its own sockets. The earliest late turn stands for all. */
  async hearOut(context: AttemptContext): Promise<TurnResult> {
    const asking = Array.from(this.#served, (sidecar) => this.run({ do: 'hearOut' }, context, sidecar));
    this.#served.clear();
    const reports = (await Promise.all(asking)).flatMap(({ late }) => late ?? []);
    const [late] = reports.sort((one, other) => other.sentMsBefore - one.sentMsBefore);
    return { ...NOTHING_ARRIVED, kind: 'reply', late };
  }

  close(): void {
    this.#closed = true;
    this.line.close();
    for (const hear of this.#waiting.values()) hear();
  }

  /** Gives nothing if the call was cancelled. */
  #call(
    call: ChannelCall,
    { signal, onAuth }: AttemptContext,
    sidecar?: string,
  ): Promise<ChannelReport | undefined> {
    return new Promise((resolve, reject) => {
      if (signal.aborted || this.#closed) return resolve(undefined);
      const id = this.#serial++;
      const hear = (report?: ChannelReport) => {
        if (report?.type === 'auth') return onAuth(report.grant);
        this.#waiting.delete(id);
        signal.removeEventListener('abort', cancel);
        if (report?.type === 'offline') reject(this.#offline());
        else resolve(report);
      };
      const cancel = () => {
        this.line.send({ type: 'cancel', id });
        hear();
      };
      this.#waiting.set(id, hear);
      signal.addEventListener('abort', cancel);
      this.line.send({ type: 'call', id, call, sidecar });
    });
  }

  #offline(): Halt {
    const { channel, maxWait } = this.spec.settings;
    const which = channel === undefined ? 'The channel' : `The channel "${channel}"`;
    return new Halt(
      `${which} is offline, and "maxWait" is ${maxWait} s. Start its sidecar, or see why it cannot join.`,
    );
  }
}
