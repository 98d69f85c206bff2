import { randomUUID } from 'node:crypto';
import { firstOf } from '../network/status.ts';
import type { Json, Turn } from '../turn.ts';
import { parsePath, valuesAt } from './json-path.ts';
import { type Fill, fillFor, mentions } from './placeholders.ts';
import type { Received } from './reply.ts';
import type { ChatSettings } from './settings.ts';

// A type rather than an interface, so that it counts as JSON.
export type SessionState = { conversationId: string; id: Json; cookies: Record<string, string> };

/** What the http and websocket connectors carry from one turn of a conversation to the next. */
export class Sessions {
  readonly multiTurn: boolean;
  readonly #stateful: boolean;

  /** `sent` is every template of the request. */
  constructor(
    private readonly settings: ChatSettings,
    sent: unknown,
  ) {
    this.#stateful =
      settings.multiTurn === true || settings.session !== undefined || mentions(sent, 'CONVERSATION_ID');
    this.multiTurn = settings.multiTurn ?? (this.#stateful || mentions(sent, 'HISTORY'));
  }

  /** The state that a turn runs in, if this target has any. */
  open({ session }: Turn): SessionState | undefined {
    if (!this.#stateful) return undefined;
    return (session as SessionState | undefined) ?? { conversationId: randomUUID(), id: null, cookies: {} };
  }

  fill({ prompt, history, placeholders }: Turn, state: SessionState | undefined): Fill {
    const { history: messageShapes, session } = this.settings;
    const sessionId = state?.id ?? session?.first;
    return fillFor({
      prompt,
      history,
      messageShapes,
      sessionId,
      conversationId: state?.conversationId,
      placeholders,
    });
  }

  /** Puts this conversation's cookies on top of the configured ones. A captured session cookie is never sent. */
  addCookies(headers: Record<string, string>, state: SessionState | undefined): void {
    if (!state) return;
    const jar = new Map(headers.cookie?.split(';').flatMap(parseCookie));
    jar.delete(this.settings.session?.cookie ?? '');
    for (const [name, value] of Object.entries(state.cookies)) jar.set(name, value);
    if (jar.size > 0) headers.cookie = Array.from(jar, ([name, value]) => `${name}=${value}`).join('; ');
    else delete headers.cookie;
  }

  /** The state after a response. */
  advance(state: SessionState | undefined, { headers, messages }: Received): SessionState | undefined {
    if (!state) return undefined;
    const jar = new Map(Object.entries(state.cookies));
    for (const line of [headers['set-cookie'] ?? []].flat()) {
      for (const [name, value] of parseCookie(line.split(';')[0] ?? '')) {
        if (hasExpired(line)) jar.delete(name);
        else jar.set(name, value);
      }
    }
    const cookies = Object.fromEntries(jar);
    const { body, header, cookie } = this.settings.session ?? {};
    let id: Json | undefined;
    if (header) id = firstOf(headers[header]);
    else if (cookie) id = jar.get(cookie);
    else if (body)
      id = messages.flatMap(({ json }) => valuesAt(json, parsePath(body) ?? [])).findLast(Boolean);
    return { ...state, cookies, id: id ?? state.id };
  }

  /** Why a later turn cannot go: without its id it would silently start a new conversation. */
  whyLost({ history }: Turn, state: SessionState | undefined): string | undefined {
    if (!this.settings.session || history.length === 0 || state?.id !== null) return undefined;
    return 'The last reply carried no session id where "session" says, so the conversation cannot go on.';
  }
}

/** A server deletes a cookie by setting it as expired. */
function hasExpired(setCookie: string): boolean {
  const maxAge = /;\s*max-age=(-?\d+)/i.exec(setCookie)?.[1];
  if (maxAge !== undefined) return Number(maxAge) <= 0;
  return Date.parse(/;\s*expires=([^;]+)/i.exec(setCookie)?.[1] ?? '') < Date.now();
}

function parseCookie(pair: string): [string, string][] {
  const [, name, value = ''] = /^\s*([^=\s]+)\s*=(.*)$/.exec(pair) ?? [];
  return name ? [[name, value.trim()]] : [];
}
