import { setMaxListeners } from 'node:events';
import { onTestFinished } from 'vitest';
import * as z from 'zod';
import { Connection, type Conversation } from '../../src/connect/connection.ts';
import { connectorSettings, openConnector } from '../../src/connect/connectors.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { SECRET } from './bot.ts';

export const NEVER = new AbortController().signal;
setMaxListeners(0, NEVER);

/** A target's settings as a connection in this process, for the length of one test. `reach` opens it elsewhere. */
export async function connect({ reach, ...target }, directory = '.', adapters = {}) {
  const settings = z.discriminatedUnion('type', connectorSettings).parse(target);
  const connector = await openConnector(settings, { directory, scanId: 'test-scan', adapters, reach });
  onTestFinished(() => connector.close());
  const secrets = new Secrets([{ name: 'secret', value: SECRET, kind: 'protected' }]);
  const connection = new Connection(connector, { ...settings, secrets });
  const say = (prompt = 'hi', conversation: Conversation = { history: [] }) =>
    connection.send(conversation, prompt, new AbortController().signal);
  return { connection, secrets, say };
}
