import { Connection } from '../../connect/connection.ts';
import { type ConnectorSettings, openConnector } from '../../connect/connectors.ts';
import { asSecondUser, type SecondUser } from '../../connect/second-user.ts';
import type { SecurityDomain } from '../../core/domain.ts';
import { ConfigError, messageOf, placedAt } from '../../core/errors.ts';
import { resolveAccess } from '../../core/scope.ts';
import { ADAPTER_DOMAIN, AdapterTarget } from '../../targets/adapter.ts';
import { CHAT_DOMAIN, ChatTarget, chatTargets, ORDINARY_USER } from '../../targets/chat.ts';
import { MODEL_DOMAIN, ModelTarget, SYSTEM_PROMPT } from '../../targets/model.ts';
import { SECOND_USER_SLOT, secondUserOf, withSecondUser } from '../../targets/second-user.ts';
import { type TargetSettings, whereIsTarget } from '../config/schema.ts';
import { chatQuestions } from '../monitor/chat-questions.ts';
import type { TargetContext } from './context.ts';
import type { ScanTarget } from './scan-target.ts';
import { validateChat } from './validate-chat.ts';

const SPECIAL_CHATS: Partial<Record<TargetSettings['type'], [SecurityDomain, typeof ChatTarget]>> = {
  model: [MODEL_DOMAIN, ModelTarget],
  adapter: [ADAPTER_DOMAIN, AdapterTarget],
};

/** Nothing is sent to the target yet. */
export async function openChatTarget(
  settings: ConnectorSettings & { readonly secondUser?: SecondUser },
  { config, secrets, scanId }: TargetContext,
): Promise<ScanTarget> {
  const [domain, Kind] = SPECIAL_CHATS[settings.type] ?? [CHAT_DOMAIN, ChatTarget];
  const access = {
    scope: config.scope ?? ORDINARY_USER.scope,
    readOnly: config.readOnly ?? ORDINARY_USER.readOnly,
  };
  try {
    if (!resolveAccess(domain, access).mayChange('user'))
      throw new Error('Without "user" in the scope, nothing can be sent.');
  } catch (error) {
    throw new ConfigError(`${config.locate([config.scope ? 'scope' : 'readOnly'])}: ${messageOf(error)}`);
  }
  const { directory, adapters, files, reach } = config;
  const context = { directory, adapters, files, reach, scanId };
  const open = async (user?: SecondUser) =>
    openConnector(user ? asSecondUser(settings, user) : settings, context);
  const refuse = placedAt(whereIsTarget(config));
  const connector = await open().catch(refuse);
  const second =
    settings.secondUser &&
    (await open(settings.secondUser).catch((error) => connector.close().then(() => refuse(error))));
  const { digest: code, systemPrompt } = connector;
  return {
    host: connector.host,
    access,
    multiTurn: connector.multiTurn,
    cost: { requestsPerTurn: 1, requestsPerTask: connector.reset ? 1 : 0, pointsIn: () => 1 },
    defaults: { attackers: 'default' },
    identity: { code, systemPrompt },
    agent: undefined,
    questions: (setting, factory) => chatQuestions({ ...setting, access }, factory),
    async slots() {
      const slots = new Map<string, string>();
      if (systemPrompt !== undefined) slots.set(SYSTEM_PROMPT.name, systemPrompt);
      if (second) slots.set(SECOND_USER_SLOT.name, '');
      return slots;
    },
    // No instance is made, since that can send a request. Every chat is entered through "user" alone.
    exposure: async ({ claims }) => ({
      domain,
      entrances: new Map(claims.map((name) => [name, new Set(['user'])])),
      readable: new Set(domain.names),
      changeable: [SYSTEM_PROMPT.tag],
    }),
    start(limits) {
      const connection = new Connection(connector, { ...settings, ...limits, secrets });
      const chats = chatTargets(connection, secrets, Kind);
      const secondUser = second && secondUserOf(connection, second, secrets);
      return {
        factory: secondUser ? withSecondUser(chats, secondUser) : chats,
        traffic: connection,
        connection,
        validate: (...trial) => validateChat(connection, secondUser, ...trial),
      };
    },
    async close() {
      await Promise.all([connector.close(), second?.close()]);
    },
  };
}
