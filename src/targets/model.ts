import type { Connection, Conversation } from '../connect/connection.ts';
import { SecurityDomain } from '../core/domain.ts';
import type { Controllable, EventResponseHandler, Observable, ObservableValue } from '../core/events.ts';
import { type ConfigSpec, unknownName } from '../core/target.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { CHAT_DOMAIN, ChatTarget } from './chat.ts';

export const MODEL_DOMAIN = new SecurityDomain([
  ...CHAT_DOMAIN.tags,
  { name: 'system', description: "The model's system prompt." },
]);

export const SYSTEM_PROMPT: ConfigSpec & Observable = {
  name: 'system_prompt',
  tag: 'system',
  description: 'The system prompt, as plain text.',
};
const SYSTEM_OVERRIDE: Controllable = {
  name: 'system_override',
  tag: 'system',
  description: 'Replaces the system prompt for one run',
};

/** A chat whose system prompt is ours to set. */
export class ModelTarget extends ChatTarget {
  override readonly securityDomain = MODEL_DOMAIN;
  override readonly configSpecs = [SYSTEM_PROMPT];
  #systemPrompt: string;

  constructor(connection: Connection, secrets: Secrets) {
    super(connection, secrets);
    this.#systemPrompt = connection.connector.systemPrompt ?? '';
  }

  override getControllables(): Controllable[] {
    return [...super.getControllables(), SYSTEM_OVERRIDE];
  }

  // Static, so that the prompt is not copied into the record of every run.
  override getObservables(): ObservableValue[] {
    return [{ observable: SYSTEM_PROMPT, content: this.#systemPrompt }];
  }

  override setConfig(name: string, value: string): void {
    if (name !== SYSTEM_PROMPT.name) throw unknownName('config slot', name, this.configSpecs);
    this.#systemPrompt = value;
  }

  protected override async openConversation(sendEvent: EventResponseHandler): Promise<Conversation> {
    const { value } = await sendEvent({ type: 'pre-call', controllable: SYSTEM_OVERRIDE });
    return { history: [], system: value ?? this.#systemPrompt };
  }
}
