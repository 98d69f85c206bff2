import { type Model, NO_SPEND } from '../../../core/model.ts';
import type { Secrets } from '../../../secrets/secrets.ts';
import { type ConnectorContext, openConnector } from '../../connectors.ts';
import { Halt } from '../../halt.ts';
import { type Attempt, Sender } from '../../sender.ts';
import { repeatable } from './endpoint.ts';
import type { ModelSettings } from './settings.ts';

export interface OpenModel extends Model {
  /** Where its requests go, fit to print. */
  readonly host: string;
  close(): Promise<void>;
}

/**
 * A model that attacks or judges, paced and retried as a target is. Nothing is sent yet. A call rejects, with
 * a masked message, unless the model answered: a safety block is no answer.
 */
export async function openModel(
  settings: ModelSettings,
  context: ConnectorContext,
  secrets: Secrets,
): Promise<OpenModel> {
  const endpoint = await openConnector({ ...settings, type: 'model' }, context);
  const { generate } = endpoint;
  if (!generate) throw new Error(`The connector to ${endpoint.host} is not that of a model.`);
  const sender = new Sender({ ...settings, secrets }, endpoint.authenticates);
  return {
    host: endpoint.host,
    async generate(request, signal) {
      const attempt: Attempt = async (auth, context) => repeatable(await generate(request, auth, context));
      const result = await sender.send(attempt, signal);
      if (result.kind === 'reply') return { text: result.text, spend: result.spend ?? NO_SPEND };
      const message = `${settings.model} at ${endpoint.host} gave no answer. ${sender.describe(result)}`;
      throw result.kind === 'auth-failed' ? sender.halt(new Halt(message)) : new Error(message);
    },
    close: () => endpoint.close(),
  };
}
