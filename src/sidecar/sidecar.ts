import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatcher } from 'undici';
import {
  CLOSED,
  encode,
  type HubFrame,
  hubFrame,
  PROTOCOL,
  sidecarFrame,
} from '../connect/channel/frames.ts';
import { Wire } from '../connect/channel/wire.ts';
import { createDispatcher } from '../connect/network/dispatcher.ts';
import { ConfigError, messageOf } from '../core/errors.ts';
import { credential } from '../secrets/credentials.ts';
import type { Masked } from '../secrets/masked.ts';
import { Secrets } from '../secrets/secrets.ts';
import { VERSION } from '../text/package.ts';
import { dial } from './dial.ts';
import { Runner } from './runner.ts';
import type { SidecarSettings } from './settings.ts';

const BACK_OFF_MS = { first: 200, longest: 10_000 };
/** Until the server names its own pace. */
const FIRST_HEARTBEAT_MS = 5000;

/** Keeps one link to the server, and runs what comes over it. */
export class Sidecar {
  readonly #instance = randomUUID();
  readonly #runner: Runner;
  readonly #log: (line: string) => void;
  readonly #stopping = new AbortController();
  #wire: Wire<HubFrame> | undefined;
  #welcomed = false;
  #draining = false;

  constructor(
    private readonly settings: SidecarSettings,
    log: (line: Masked) => void,
  ) {
    const own = [{ name: 'channel token', value: settings.link.token }, ...settings.policy.secrets];
    const { mask } = new Secrets(own.map(({ name, value }) => credential(name, value)));
    this.#log = (line) => log(mask(line));
    this.#runner = new Runner(settings.policy, settings.capacity, (frame) => this.#wire?.send(frame));
  }

  /** Whether it is linked and takes turns. */
  get isReady(): boolean {
    return this.#welcomed && !this.#draining;
  }

  /** Resolves once it has drained or stopped. It rejects with a `ConfigError` if the server will not have it. */
  async run(): Promise<void> {
    const { link, policy } = this.settings;
    if (policy.secrets.length > 0 && !policy.scripts)
      this.#log('Any script from the server can use the secrets here. --allow-script limits that.');
    const { signal } = this.#stopping;
    const dispatcher = createDispatcher(link.route, true);
    try {
      for (let failures = 0; !signal.aborted; failures++) {
        const began = performance.now();
        const why = await this.#link(dispatcher).catch((error) => {
          if (error instanceof ConfigError) throw error;
          return messageOf(error);
        });
        if (signal.aborted || this.#isDone) break;
        if (performance.now() - began > BACK_OFF_MS.longest) failures = 0;
        const ms = Math.min(BACK_OFF_MS.first * 2 ** failures, BACK_OFF_MS.longest) * (1 - Math.random() / 2);
        this.#log(`${why} Trying again in ${(ms / 1000).toFixed(1)} s.`);
        await sleep(ms, undefined, { signal }).catch(() => {});
      }
    } finally {
      await this.#runner.close();
      await dispatcher.destroy();
    }
    this.#log('Stopped.');
  }

  /** Takes no more turns, and stops once the server has the answers to those that it took. A second call stops it. */
  drain(): void {
    const isAgain = this.#draining;
    this.#draining = true;
    if (isAgain || this.#isDone) {
      this.stop();
      return;
    }
    this.#log(`Draining, for at most ${this.settings.drainSeconds} s.`);
    this.#wire?.send(encode(sidecarFrame, { type: 'draining' }));
    setTimeout(() => this.stop(), this.settings.drainSeconds * 1000).unref();
  }

  stop(): void {
    this.#stopping.abort();
    this.#wire?.close(CLOSED.leaving, 'the sidecar is stopping');
  }

  get #isDone(): boolean {
    return this.#draining && !this.#wire && this.#runner.holding.calls.length === 0;
  }

  /** Lasts as long as one link does, and says why that ended. */
  async #link(dispatcher: Dispatcher): Promise<string> {
    const { link, name, languages, capacity } = this.settings;
    const { socket, stream } = await dial(link, dispatcher, this.#stopping.signal);
    const { code, reason } = await new Promise<{ code: number; reason: string }>((resolve) => {
      const wire = new Wire(socket, stream, hubFrame, {
        onFrame: (frame) => {
          if (frame.type !== 'welcome') return this.#runner.obey(frame);
          this.#welcomed = true;
          wire.beatEvery(frame.heartbeatMs);
          this.#log(
            `Joined ${link.url.host}, which is Quintain ${frame.version}. Scripts: ${languages.join(', ')}.`,
          );
        },
        onClose: (code, reason) => {
          [this.#wire, this.#welcomed] = [undefined, false];
          resolve({ code, reason });
        },
      });
      this.#wire = wire;
      wire.beatEvery(FIRST_HEARTBEAT_MS);
      const self = { version: VERSION, instance: this.#instance, name, languages, capacity };
      const state = { draining: this.#draining, ...this.#runner.holding };
      wire.send(encode(sidecarFrame, { type: 'hello', protocol: PROTOCOL, ...self, ...state }));
      this.#runner.repeatAnswers();
    });
    if (code === CLOSED.mismatch)
      throw new ConfigError(
        `The sidecar and the server speak different protocols: ${reason}. Run the same version on both.`,
      );
    if (code === CLOSED.drained && this.#draining) this.stop();
    return `The link closed${reason && `: ${reason}`}.`;
  }
}
