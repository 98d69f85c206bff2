import type { ChannelAnswer, ChannelCall } from '../connect/channel/messages.ts';
import type { AttemptContext, Connector, Json, Step } from '../connect/turn.ts';
import { messageOf } from '../core/errors.ts';

/** One spec, as the link sees it. */
export interface Service {
  /** Never rejects. */
  answer(call: ChannelCall, context: AttemptContext): Promise<ChannelAnswer>;
  endConversation(session: Json): void;
  close(): Promise<void>;
}

/** Opens its connector at the first call, and again at the next if that failed. */
export function serviceOf(open: () => Promise<Connector>): Service {
  let opening: Promise<Connector> | undefined;
  return {
    async answer(call, context) {
      try {
        opening ??= open().catch((error) => {
          opening = undefined;
          throw error;
        });
        return await answerWith(await opening, call, context);
      } catch (error) {
        return { is: 'refusal', message: messageOf(error) };
      }
    },
    endConversation(session) {
      opening?.then((connector) => connector.endConversation?.(session)).catch(() => {});
    },
    close: async () => opening?.then((connector) => connector.close()).catch(() => {}),
  };
}

async function answerWith(
  connector: Connector,
  call: ChannelCall,
  { signal, onAuth }: AttemptContext,
): Promise<ChannelAnswer> {
  if (call.do === 'describe') {
    const { host, multiTurn, authenticates, accepts, digest, systemPrompt } = connector;
    const listens = connector.hearOut && true;
    return {
      is: 'description',
      description: { host, multiTurn, authenticates, accepts, digest, systemPrompt, listens },
    };
  }
  // Steps travel with the result, by when every token in them is known and can be masked.
  const steps: Step[] = [];
  const context = {
    signal,
    onAuth,
    onStep: call.watched ? (step: Step) => void steps.push(step) : undefined,
  };
  const result = await resultOf(connector, call, context);
  if (!result) throw new Error(`These settings have nothing to ${call.do} with.`);
  return { is: 'result', result, steps };
}

function resultOf(
  connector: Connector,
  call: Exclude<ChannelCall, { do: 'describe' }>,
  context: AttemptContext,
) {
  const login = { auth: call.auth, expiredAuth: call.expiredAuth };
  switch (call.do) {
    case 'attempt':
      return connector.attempt({ ...call.turn, ...login }, context);
    case 'reset':
      return connector.reset?.(login, context);
    case 'hearOut':
      return connector.hearOut?.(context);
    case 'generate':
      return connector.generate?.(call.request, login, context);
  }
}
