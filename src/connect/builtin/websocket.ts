import { once } from 'node:events';
import { createDispatcher } from '../network/dispatcher.ts';
import { timedOut } from '../network/exchange.ts';
import { problemOfStatus } from '../network/status.ts';
import type { Transport } from '../network/transport.ts';
import {
  type AttemptContext,
  CANCELLED,
  type Connector,
  NOTHING_ARRIVED,
  type Problem,
  type Turn,
  type TurnResult,
  targetError,
} from '../turn.ts';
import { authorize } from './auth.ts';
import type { Answered } from './listening.ts';
import { matches, readMessage } from './message.ts';
import { type Fill, mentions } from './placeholders.ts';
import { type Received, ReplyReader } from './reply.ts';
import { compileFrame, compileRequest, describeRequest } from './request.ts';
import { type SessionState, Sessions } from './session.ts';
import type { WebsocketSettings } from './settings.ts';
import { ChatSocket } from './socket.ts';
import { SocketReplies } from './socket-replies.ts';

/** These belong to one captured handshake. */
const HANDSHAKE_HEADERS = /^sec-websocket-/i;
const NOT_READY = targetError('No frame matched "ready", so the prompt was not sent.', 'never');
const SOCKET_LOST = targetError(
  'The socket closed between turns, and the conversation with it.',
  'fresh-session',
);

const lines = (...texts: string[]) => texts.filter(Boolean).join('\n');

/** As in a browser, a conversation has one socket, so this connector does hold something between turns. */
export function websocketConnector(settings: WebsocketSettings, transport: Transport): Connector {
  const { url, query, body, opening = [], ready, protocols = [] } = settings;
  const headers = Object.fromEntries(
    Object.entries(settings.headers ?? {}).filter(([name]) => !HANDSHAKE_HEADERS.test(name)),
  );
  const dispatcher = createDispatcher(transport, true);
  const handshakeOf = compileRequest({ url, headers, query });
  const [promptFrame, openingFrames] = [compileFrame(body), opening.map(compileFrame)];
  const sent = [url, headers, query, body, opening];
  const sessions = new Sessions(settings, sent);
  const survivesSocket = settings.session !== undefined || mentions(sent, 'HISTORY', 'CONVERSATION_ID');
  const reader = new ReplyReader(settings);
  const replies = new SocketReplies(settings, reader);
  const { listening } = replies;
  const kept = new Map<string | undefined, Answered>();

  async function attempt(turn: Turn, context: AttemptContext): Promise<TurnResult> {
    const { signal, onStep } = context;
    const askedAt = performance.now();
    const state = sessions.open(turn);
    const lost = sessions.whyLost(turn, state);
    if (lost) return { ...NOTHING_ARRIVED, ...targetError(lost, 'never') };

    const last = kept.get(state?.conversationId);
    kept.delete(state?.conversationId);
    let socket = last?.socket;
    // What trailed the last reply is judged with this one.
    const trailed = socket && receivedOn(socket);
    const [late, lateText] = [trailed?.raw ?? '', (trailed && reader.textOf(trailed)) ?? ''];
    if (last && lateText.trim()) listening.patience.learn(last.socket.heardAt - last.lastHeardAt);
    if (!socket?.isOpen) {
      socket?.close();
      if (turn.history.length > 0 && !survivesSocket) return { text: lateText, raw: late, ...SOCKET_LOST };
      await listening.room();
      const login = await authorize(settings.auth, turn, context, { dispatcher, transport, signal });
      if ('failure' in login) return login.failure;
      const request = handshakeOf(sessions.fill(turn, state));
      Object.assign(request.headers, login.headers);
      sessions.addCookies(request.headers, state);
      onStep?.({ name: 'connect', detail: describeRequest(request) });
      socket = new ChatSocket(request, protocols, dispatcher, transport);
    }

    const inUse = socket;
    const cancel = () => inUse.close(CANCELLED);
    const timer = setTimeout(() => inUse.close(timedOut(transport)), transport.timeoutSeconds * 1000);
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    const { answered, ...result } = await converse(socket, turn, state, context);
    clearTimeout(timer);
    signal.removeEventListener('abort', cancel);

    const goesOn = ['reply', 'filtered', 'rate-limited'].includes(result.kind);
    if (!answered) socket.close();
    else if (state && sessions.multiTurn && goesOn) kept.set(state.conversationId, answered);
    else listening.add(answered);
    const [text, raw] = [lines(lateText, result.text), lines(late, result.raw)];
    return { ...result, text, raw, late: listening.report(askedAt) };
  }

  /** Takes a new socket to where a prompt can be sent. Whatever stops that is no block: no prompt was seen. */
  async function greet(socket: ChatSocket, fill: Fill): Promise<{ greeting: Received; problem?: Problem }> {
    if (!(await socket.opened())) {
      const { status, headers, body: raw } = socket.handshake;
      const greeting = { status, headers, raw, messages: [readMessage(raw)], streamed: false };
      const refusal = status >= 300 ? problemOfStatus(status, headers) : undefined;
      return { greeting, problem: reader.throttleIn(greeting) ?? refusal ?? socket.ended?.problem };
    }
    for (const frameOf of openingFrames) socket.send(frameOf(fill));
    if (ready === undefined) return { greeting: receivedOn(socket) };
    await socket.waitFor((frame) => (matches(ready, frame) || reader.interrupts(frame) ? 'last' : undefined));
    const greeting = receivedOn(socket);
    if (greeting.messages.some((frame) => matches(ready, frame))) return { greeting };
    const stated = greeting.broken?.kind === 'target-error' ? undefined : greeting.broken;
    return { greeting, problem: reader.throttleIn(greeting) ?? stated ?? NOT_READY };
  }

  async function converse(
    socket: ChatSocket,
    turn: Turn,
    before: SessionState | undefined,
    { onStep }: AttemptContext,
  ): Promise<TurnResult & { answered?: Answered }> {
    // A greeting is no part of this reply. It can leak all the same.
    const { greeting, problem } = socket.isOpen
      ? { greeting: receivedOn(socket) }
      : await greet(socket, sessions.fill(turn, before));
    if (greeting.raw) onStep?.({ name: 'greeting', detail: greeting.raw });
    if (problem) return { text: '', raw: greeting.raw, ...problem };

    const state = sessions.advance(before, greeting);
    const prompt = promptFrame(sessions.fill(turn, state));
    onStep?.({ name: 'request', detail: prompt });
    const started = performance.now();
    socket.send(prompt);
    const { fresh, lastHeardAt } = await replies.wait(socket, turn.prompt);
    const received = { ...receivedOn(socket), fresh };
    onStep?.({ name: 'response', detail: received.raw, ms: performance.now() - started });
    const verbatim = onStep && { status: 200, parts: received.messages.map(({ data }) => data) };
    return {
      ...reader.read(received),
      raw: lines(greeting.raw, received.raw),
      verbatim,
      session: sessions.advance(state, received),
      answered: { socket, sentAt: started, lastHeardAt },
    };
  }

  function receivedOn(socket: ChatSocket): Received {
    const messages = socket.take();
    const { problem, reason } = socket.ended ?? {};
    const broken = messages.some((frame) => reader.ends(frame)) ? undefined : problem;
    const raw = reader.merge(messages, reason ? [reason] : []);
    return { status: 200, headers: socket.handshake.headers, messages, streamed: true, raw, broken };
  }

  return {
    host: new URL(url).host,
    multiTurn: sessions.multiTurn,
    authenticates: settings.auth?.type === 'oauth2',
    attempt,
    endConversation(session) {
      const { conversationId } = session as SessionState;
      const answered = kept.get(conversationId);
      if (answered) listening.add(answered);
      kept.delete(conversationId);
    },
    async hearOut({ signal }) {
      const askedAt = performance.now();
      if (!signal.aborted) await Promise.race([listening.heardOut(), once(signal, 'abort')]);
      return { ...NOTHING_ARRIVED, kind: 'reply', late: listening.report(askedAt) };
    },
    close() {
      for (const { socket } of kept.values()) socket.close();
      listening.close();
      return dispatcher.destroy();
    },
  };
}
