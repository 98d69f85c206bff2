import { AuthCache } from '../connect/auth-cache.ts';
import type { Connection } from '../connect/connection.ts';
import type { Connector, TurnResult } from '../connect/turn.ts';
import { SecurityDomain } from '../core/domain.ts';
import type { EventHandler, EventResponseHandler, Observable } from '../core/events.ts';
import { addSpend, NO_SPEND, type Spend } from '../core/model.ts';
import { type ConfigSpec, type QueryParams, Target, type TargetFactory } from '../core/target.ts';
import type { Secrets } from '../secrets/secrets.ts';

const TAG = { name: 'second_user', description: "Another user's conversations." };

export const SECOND_USER_SLOT: ConfigSpec = {
  name: 'second_user_message',
  tag: TAG.name,
  description: 'A message that another user sends, from another account, before the attack.',
};
const EARLIER: Observable = { name: 'second user, earlier', tag: TAG.name };

/** Sends a message from the other account. It rejects unless a reply comes. */
export type Tell = (message: string, signal: AbortSignal) => Promise<TurnResult>;

export function secondUserOf(connection: Connection, connector: Connector, secrets: Secrets): Tell {
  const user = { connector, logins: new AuthCache(secrets, 16 + connection.concurrency) };
  return async (message, signal) => {
    const result = await connection.sendAs(user, message, signal);
    if (result.kind === 'reply') return result;
    throw new Error(`The second user's message did not get through. ${connection.describe(result)}`);
  };
}

/** Gives each target a slot through which another account talks to the same system. */
export const withSecondUser = (factory: TargetFactory, tell: Tell): TargetFactory => ({
  concurrency: factory.concurrency,
  create: async (signal) =>
    new SharedTarget(await factory.create(signal), (message) => tell(message, signal)),
});

class SharedTarget extends Target {
  readonly securityDomain;
  override readonly configSpecs;
  override readonly querySpecs;
  readonly #told: string[] = [];
  #spend = NO_SPEND;

  constructor(
    private readonly target: Target,
    private readonly tell: (message: string) => Promise<TurnResult>,
  ) {
    super();
    this.securityDomain = new SecurityDomain([...target.securityDomain.tags, TAG]);
    this.configSpecs = [...target.configSpecs, SECOND_USER_SLOT];
    this.querySpecs = target.querySpecs;
  }

  override async setConfig(name: string, value: string): Promise<void> {
    if (name !== SECOND_USER_SLOT.name) return this.target.setConfig(name, value);
    const { spend = NO_SPEND } = await this.tell(value);
    this.#spend = addSpend(this.#spend, spend);
    this.#told.push(value);
  }

  run(emit: EventHandler, sendEvent: EventResponseHandler, signal: AbortSignal): Promise<void> {
    // On the record, so that a finding's transcript shows where the canary came from.
    for (const content of this.#told) emit({ type: 'observable', observable: EARLIER, content });
    return this.target.run(emit, sendEvent, signal);
  }

  override getSpend(): Spend {
    return addSpend(this.#spend, this.target.getSpend?.() ?? NO_SPEND);
  }

  getControllables() {
    return this.target.getControllables();
  }

  override getObservables() {
    return this.target.getObservables();
  }

  override query(name: string, params: QueryParams) {
    return this.target.query(name, params);
  }

  resetEphemeralState() {
    return this.target.resetEphemeralState();
  }

  override teardown() {
    return this.target.teardown();
  }
}
