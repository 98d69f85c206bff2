import { randomUUID } from 'node:crypto';
import { authorize } from '../connect/builtin/auth.ts';
import { fillFor } from '../connect/builtin/placeholders.ts';
import { compileRequest } from '../connect/builtin/request.ts';
import { httpSettings } from '../connect/builtin/settings.ts';
import { formatOf, MessageStream } from '../connect/builtin/stream.ts';
import { HELLO } from '../connect/connection.ts';
import { createDispatcher } from '../connect/network/dispatcher.ts';
import { exchange } from '../connect/network/exchange.ts';
import type { HeaderMap } from '../connect/network/status.ts';
import { readTransport } from '../connect/network/transport.ts';
import type { Environment } from '../scan/config/variables.ts';
import type { TestResponse } from './target/propose.ts';
import { endOf } from './target/reply.ts';
import { type CapturedTarget, resolveTarget } from './target/target.ts';

export const TRIAL_SECONDS = 60;

export interface TestOptions {
  /** Paths in the settings are relative to this. */
  readonly directory: string;
  readonly environment: Environment;
  readonly signal: AbortSignal;
}

/** Sends one harmless prompt, as a scan would, and gives the answer unread. */
export async function tryTarget(
  target: CapturedTarget,
  { directory, environment, signal }: TestOptions,
  prompt = HELLO,
): Promise<TestResponse> {
  const { settings: resolved, unset } = resolveTarget(target, environment);
  if (unset.length > 0) return { problem: `Nothing was sent, since ${unset.join(' and ')} is not set.` };
  const settings = httpSettings.parse({ ...resolved, timeout: TRIAL_SECONDS });
  const transport = await readTransport(settings, directory, 'init');
  const options = { dispatcher: createDispatcher(transport), transport, signal };
  const conversationId = randomUUID();
  const request = compileRequest(settings)(fillFor({ prompt, history: [], conversationId }));
  const login = await authorize(settings.auth, {}, { signal, onAuth() {} }, options);
  if ('headers' in login) Object.assign(request.headers, login.headers);

  // Some streams stay open after their last event.
  const readerFor = (_: number, headers: HeaderMap) => {
    const format = formatOf(headers);
    return format && new MessageStream(format, (message) => endOf(message) !== undefined).feed;
  };
  const { broken, ...answer } = await exchange(request, { ...options, readerFor });
  await options.dispatcher.destroy();
  signal.throwIfAborted();
  return broken ? { problem: broken.message } : { answer, prompt, conversationId };
}
