import { escapes } from '../../../text/escapes.ts';
import type { Transport } from '../../network/transport.ts';
import type { Connector } from '../../turn.ts';
import { ModelEndpoint, promptOf, unlessCutOff } from './endpoint.ts';
import type { ModelSettings } from './settings.ts';

/** A model, as the target or as one that attacks or judges. */
export async function modelConnector(
  settings: ModelSettings & Pick<Connector, 'accepts'>,
  transport: Transport,
): Promise<Connector> {
  const endpoint = await ModelEndpoint.open(settings, transport);
  const { host, authenticates, systemPrompt } = endpoint;
  return {
    host,
    authenticates,
    systemPrompt,
    accepts: settings.accepts,
    multiTurn: true,
    async attempt(turn, context) {
      const { system = systemPrompt, history, prompt, attachments } = turn;
      const messages = promptOf([
        { role: 'system', content: system },
        ...history,
        { role: 'user', content: prompt, attachments },
      ]);
      const { generated, ...result } = unlessCutOff(
        await endpoint.attempt({ prompt: messages }, turn, context),
      );
      if (generated || !system) return result;
      // An error that quotes our own request is not the model giving its prompt away.
      return { ...result, raw: result.raw.replaceAll(escapes.json(system), '[the system prompt]') };
    },
    generate({ messages, temperature, maxTokens, schema }, auth, context) {
      const call = {
        prompt: promptOf([{ role: 'system', content: systemPrompt }, ...messages]),
        temperature,
        maxOutputTokens: maxTokens,
        responseFormat: schema && { type: 'json' as const, schema },
      };
      return endpoint.attempt(call, auth, context);
    },
    close: () => endpoint.close(),
  };
}
