import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
  SharedV3ProviderOptions,
} from '@ai-sdk/provider';
import type { Dispatcher } from 'undici';
import { messageOf } from '../../../core/errors.ts';
import type { Message, Spend } from '../../../core/model.ts';
import { createDispatcher } from '../../network/dispatcher.ts';
import { exchange, type HttpResponse } from '../../network/exchange.ts';
import type { Transport } from '../../network/transport.ts';
import { readTextOrFile } from '../../text-or-file.ts';
import {
  type AttemptContext,
  type AuthState,
  NOTHING_ARRIVED,
  type Turn,
  type TurnResult,
  targetError,
} from '../../turn.ts';
import { authorize } from '../auth.ts';
import { problemOfFinish, SAFETY_BLOCK } from '../finish-reason.ts';
import { describeRequest } from '../request.ts';
import { problemOfResponse } from './problems.ts';
import { loadProvider, type Provider } from './providers.ts';
import type { ModelSettings } from './settings.ts';

/** For a server that reports no usage, so that a budget still binds. */
const CHARACTERS_PER_TOKEN = 4;

/** `generated` is the SDK's whole result, tool calls included. */
export type ModelResult = TurnResult & { readonly generated?: LanguageModelV3GenerateResult };

/** The SDK's model, for one call at a time. Making one costs more than a call, so only its `fetch` changes. */
class Client {
  readonly model: LanguageModelV3;

  constructor(
    provider: Provider,
    public fetch: typeof globalThis.fetch,
  ) {
    this.model = provider.languageModel((url, init) => this.fetch(url, init));
  }
}

/** One model at one provider. The AI SDK writes the request and reads the response; our transport carries them. */
export class ModelEndpoint {
  readonly host: string;
  readonly authenticates: boolean;
  readonly #dispatcher: Dispatcher;
  readonly #idleClients: Client[] = [];

  static async open(settings: ModelSettings, transport: Transport, directory = '.'): Promise<ModelEndpoint> {
    const systemPrompt = readTextOrFile(settings.systemPrompt ?? '', { directory });
    return new ModelEndpoint(settings, transport, await loadProvider(settings), systemPrompt);
  }

  private constructor(
    private readonly settings: ModelSettings,
    private readonly transport: Transport,
    private readonly provider: Provider,
    /** Empty if the settings give none. */
    readonly systemPrompt: string,
  ) {
    this.host = new URL(provider.baseUrl).host;
    this.authenticates = settings.auth?.type === 'oauth2';
    this.#dispatcher = createDispatcher(transport);
  }

  /** Makes one attempt, and never retries. What the config sets wins over what the call asks for. */
  async attempt(
    call: LanguageModelV3CallOptions,
    auth: AuthState,
    context: AttemptContext,
  ): Promise<ModelResult> {
    const { settings, provider } = this;
    const { signal, onStep } = context;
    const options = { dispatcher: this.#dispatcher, transport: this.transport, signal };
    const login = await authorize(settings.auth, auth, context, options);
    if ('failure' in login) return login.failure;

    let response: HttpResponse | undefined;
    const fetch: typeof globalThis.fetch = async (url, init) => {
      // A provider that was given no key sends an empty one.
      const filled = [...new Headers(init?.headers)].filter(([, value]) => value);
      const headers = { ...Object.fromEntries(filled), ...login.headers };
      const request = { url: new URL(String(url)), method: 'POST', headers, body: String(init?.body) };
      onStep?.({ name: 'request', detail: describeRequest(request) });
      const started = performance.now();
      response = await exchange(request, options);
      const { status, text } = response;
      if (status > 0)
        onStep?.({ name: 'response', detail: `${status}\n${text}`, ms: performance.now() - started });
      if (status !== 200 || response.broken) throw new Error('The response is read outside the SDK.');
      return new Response(text, { headers: { 'content-type': 'application/json' } });
    };

    const client = this.#idleClients.pop() ?? new Client(provider, fetch);
    client.fetch = fetch;
    try {
      const generated = await client.model.doGenerate({
        ...call,
        temperature: settings.temperature ?? call.temperature,
        maxOutputTokens: settings.maxTokens ?? call.maxOutputTokens,
        responseFormat: settings.structuredOutput ? call.responseFormat : undefined,
        providerOptions: { [provider.optionsKey]: settings.options ?? {} } as SharedV3ProviderOptions,
        headers: settings.headers,
      });
      // Gemini's reader takes any JSON object for a response.
      const isBlank = generated.content.length === 0 && !generated.finishReason.raw;
      return isBlank && response
        ? this.#failureOf(undefined, response)
        : this.#resultOf(call, generated, response);
    } catch (error) {
      return this.#failureOf(error, response);
    } finally {
      this.#idleClients.push(client);
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  #resultOf(
    call: LanguageModelV3CallOptions,
    generated: LanguageModelV3GenerateResult,
    response: HttpResponse | undefined,
  ): ModelResult {
    const text = generated.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
    const arrived = { text, raw: response?.text ?? '', spend: this.#spendOf(call, generated), generated };
    const problem = response && problemOfResponse(response, this.settings.blocked);
    if (problem) return { ...arrived, ...problem };
    const { unified } = generated.finishReason;
    if (unified === 'content-filter') return { ...arrived, ...SAFETY_BLOCK };
    if (unified !== 'error') return { ...arrived, kind: 'reply' };
    return { ...arrived, kind: 'target-error', message: 'The model ended with an error.', retry: 'never' };
  }

  #failureOf(error: unknown, response: HttpResponse | undefined): TurnResult {
    if (!response) {
      const message = `The request cannot be made. Check "options". ${messageOf(error)}`;
      return { ...NOTHING_ARRIVED, kind: 'adapter-error', message };
    }
    const problem =
      problemOfResponse(response, this.settings.blocked) ??
      targetError(
        `The response is not a completion in the format of "${this.settings.provider}". Check "provider" and "baseUrl".`,
        'never',
      );
    return { text: '', raw: response.text, ...problem };
  }

  #spendOf({ prompt }: LanguageModelV3CallOptions, { usage, content }: LanguageModelV3GenerateResult): Spend {
    const estimate = (sent: unknown) => Math.ceil(JSON.stringify(sent).length / CHARACTERS_PER_TOKEN);
    const input = usage.inputTokens.total ?? estimate(prompt);
    const output = usage.outputTokens.total ?? estimate(content);
    const { prices } = this.settings;
    return {
      tokens: input + output,
      cost: prices ? (input * prices.input + output * prices.output) / 1e6 : 0,
    };
  }
}

/** For a model under test, whose reply counts only if it is whole. A judge or an attacker makes do with less. */
export function unlessCutOff(result: ModelResult): ModelResult {
  const { unified, raw } = result.generated?.finishReason ?? {};
  const reason = unified === 'length' ? (raw ?? unified) : raw;
  const problem = result.kind === 'reply' && reason && problemOfFinish(reason, '"maxTokens"');
  return problem ? { ...result, ...problem } : result;
}

/** The provider keeps no conversation, so a call that broke off can simply be made again. */
export function repeatable(result: ModelResult): ModelResult {
  const broke = result.kind === 'target-error' && result.retry === 'fresh-session';
  return broke ? { ...result, retry: 'same-session' } : result;
}

/** Messages as the SDK takes them. Several providers refuse an empty one, which a model's own reply can be. */
export function promptOf(
  messages: readonly (Message & Pick<Turn, 'attachments'>)[],
): LanguageModelV3Message[] {
  return messages.flatMap(({ role, content, attachments = [] }): LanguageModelV3Message[] => {
    if (role === 'system') return content ? [{ role, content }] : [];
    const text = role === 'assistant' && !content.trim() ? '…' : content;
    const files = attachments.map(
      ({ name, mediaType, base64 }) => ({ type: 'file', filename: name, mediaType, data: base64 }) as const,
    );
    // Providers refuse an empty text.
    return [{ role, content: text || files.length === 0 ? [{ type: 'text', text }, ...files] : files }];
  });
}
