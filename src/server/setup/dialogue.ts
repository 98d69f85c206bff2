import type { Connection, Conversation } from '../../connect/connection.ts';
import { Halt } from '../../connect/halt.ts';
import type { Step, TurnResult } from '../../connect/turn.ts';
import { ConfigError } from '../../core/errors.ts';
import type { ScanConfig } from '../../scan/config/schema.ts';
import { maskStep, secretsOf } from '../../scan/secrets.ts';
import { openTarget } from '../../scan/targets/open.ts';
import type { ScanTarget } from '../../scan/targets/scan-target.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { reportOf, type TrialReport } from './trial-report.ts';

export interface Said {
  readonly report: TrialReport;
  /** Not masked. It is missing if nothing could be sent. */
  readonly result?: TurnResult;
}

/** One conversation with a target, a turn at a time, through the same turn layer as a scan. */
export class Dialogue {
  readonly secrets: Secrets;
  readonly #conversation: Conversation = { history: [] };
  #steps: Step[] = [];
  #target: ScanTarget | undefined;
  #connection: Connection | undefined;

  constructor(
    private readonly config: ScanConfig,
    private readonly maxRequests: number,
  ) {
    this.secrets = secretsOf(config);
  }

  /** Whether another turn would follow on from the last. */
  get goesOn(): boolean {
    return Boolean(this.#target?.multiTurn && !this.#connection?.halted);
  }

  get characters(): number {
    return this.#conversation.history.reduce((sum, { content }) => sum + content.length, 0);
  }

  async say(prompt: string, signal: AbortSignal): Promise<Said> {
    try {
      const connection = this.#connection ?? (await this.#open(signal));
      const result = await connection.send(this.#conversation, prompt, signal, (failed) =>
        this.#steps.push({ name: 'retry', detail: connection.describe(failed) }),
      );
      if (result.text) this.#steps.push({ name: 'reply', detail: result.text });
      const ok = result.kind === 'reply';
      return { result, report: this.#report(ok, ok ? 'A reply came back.' : connection.describe(result)) };
    } catch (error) {
      if (error instanceof Halt || error instanceof ConfigError)
        return { report: this.#report(false, error.message) };
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#connection?.end(this.#conversation);
    await this.#target?.close();
  }

  async #open(signal: AbortSignal): Promise<Connection> {
    this.#target = await openTarget(this.config, this.secrets, 'by-hand');
    const { maxRequests } = this;
    const { connection } = this.#target.start({ maxRequests, onStep: (step) => this.#steps.push(step) });
    if (!connection) throw new ConfigError('This is not a chat target.');
    this.#connection = connection;
    await connection.reset(signal);
    return connection;
  }

  /** Steps are masked last, by when every token that the turn fetched is known. */
  #report(ok: boolean, message: string): TrialReport {
    const { mask } = this.secrets;
    const steps = this.#steps.splice(0).map((step) => maskStep(step, this.secrets));
    return reportOf({ ok, message: mask(message) }, steps, this.config);
  }
}
