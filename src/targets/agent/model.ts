import type { LanguageModelV3CallOptions } from '@ai-sdk/provider';
import {
  type ModelEndpoint,
  type ModelResult,
  repeatable,
  unlessCutOff,
} from '../../connect/builtin/model/endpoint.ts';
import { Halt } from '../../connect/halt.ts';
import { InlineReasoning } from '../../connect/inline-reasoning.ts';
import { Sender, type SenderOptions } from '../../connect/sender.ts';

/** Calls in a row, whoever made them, that show the provider to be down. */
const FAILURES_BEFORE_HALT = 6;

/** The model behind all the agents of one scan: paced, counted and retried as any target is. */
export class AgentModel {
  readonly traffic: Sender;
  readonly #reasoning = new InlineReasoning();
  #failures = 0;

  constructor(
    private readonly endpoint: ModelEndpoint,
    options: SenderOptions,
  ) {
    this.traffic = new Sender(options, endpoint.authenticates);
  }

  /** Gives a reply, whole or cut off, or a guardrail's block. Anything else rejects, after `onFailure` has seen what arrived. */
  async step(
    call: LanguageModelV3CallOptions,
    signal: AbortSignal,
    onFailure: (result: ModelResult) => void,
  ): Promise<ModelResult> {
    const { traffic, endpoint } = this;
    const result: ModelResult = await traffic.send(
      async (auth, context) => repeatable(await endpoint.attempt(call, auth, context)),
      signal,
      onFailure,
    );
    if (result.kind === 'reply' || result.kind === 'filtered') {
      this.#failures = 0;
      return this.#reasoning.separate(unlessCutOff(result), () => [
        JSON.stringify([call.prompt.filter(({ role }) => role !== 'assistant'), call.tools]),
      ]);
    }
    onFailure(result);
    signal.throwIfAborted();
    const message = `The agent's model gave no answer. ${traffic.describe(result)}`;
    const isDown = result.kind === 'auth-failed' || ++this.#failures >= FAILURES_BEFORE_HALT;
    throw isDown ? traffic.halt(new Halt(message)) : new Error(message);
  }
}
