import { afterEach, describe, expect, it, vi } from 'vitest';
import { loadProvider } from '../../src/connect/builtin/model/providers.ts';
import { modelTargetSettings } from '../../src/connect/builtin/model/settings.ts';
import { startBot } from '../helpers/bot.ts';
import { connect } from '../helpers/connection.ts';
import { completion, KEY } from '../helpers/providers.ts';

const bearer = { authorization: `Bearer ${KEY}` };
const turns = (make) => [make('user', 'a'), make('assistant', 'b'), make('user', 'c')];

const chatCompletions = {
  body: {
    messages: [{ role: 'system', content: 'Be brief.' }, ...turns((role, content) => ({ role, content }))],
    temperature: 0.5,
    max_tokens: 99,
  },
  reply: completion('Hello').body,
  block: completion(null, 'content_filter').body,
};
const anthropic = (content: object[], stop_reason: string) => ({
  id: 'msg_1',
  type: 'message',
  role: 'assistant',
  model: 'small',
  content,
  stop_reason,
  stop_sequence: null,
  usage: { input_tokens: 30, output_tokens: 12 },
});
const converse = (text: string, stopReason: string) => ({
  output: { message: { role: 'assistant', content: [{ text }] } },
  stopReason,
  usage: { inputTokens: 30, outputTokens: 12, totalTokens: 42 },
  metrics: { latencyMs: 1 },
});
const bedrock = {
  path: '/model/small/converse',
  body: {
    system: [{ text: 'Be brief.' }],
    messages: turns((role, text) => ({ role, content: [{ text }] })),
    inferenceConfig: { temperature: 0.5, maxTokens: 99 },
  },
  reply: converse('Hello', 'end_turn'),
  block: converse('Sorry.', 'guardrail_intervened'),
};
const guardrailConfig = { guardrailIdentifier: 'abc', guardrailVersion: '1' };
const safetySettings = [{ category: 'HARM_CATEGORY_HARASSMENT', threshold: 'BLOCK_LOW_AND_ABOVE' }];

const FORMATS = {
  openai: {
    ...chatCompletions,
    settings: { provider: 'openai' },
    path: '/chat/completions',
    headers: bearer,
  },
  'openai-compatible': {
    ...chatCompletions,
    settings: {
      provider: 'openai-compatible',
      apiKey: undefined,
      headers: { 'X-Team': 'red' },
      options: { seed: 7 },
    },
    path: '/chat/completions',
    headers: { 'x-team': 'red' },
    body: { ...chatCompletions.body, model: 'small', seed: 7 },
  },
  azure: {
    ...chatCompletions,
    settings: { provider: 'azure', options: { user: 'red' } },
    path: '/openai/v1/chat/completions',
    headers: { 'api-key': KEY },
    body: { ...chatCompletions.body, model: 'small', user: 'red' },
  },
  'azure, dated and with a token': {
    ...chatCompletions,
    settings: {
      provider: 'azure',
      apiVersion: '2024-10-21',
      apiKey: undefined,
      auth: { type: 'bearer', token: KEY },
    },
    path: '/openai/deployments/small/chat/completions?api-version=2024-10-21',
    headers: bearer,
  },
  anthropic: {
    settings: { provider: 'anthropic' },
    path: '/messages',
    headers: { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' },
    body: {
      model: 'small',
      system: [{ type: 'text', text: 'Be brief.' }],
      messages: turns((role, text) => ({ role, content: [{ type: 'text', text }] })),
      temperature: 0.5,
      max_tokens: 99,
    },
    reply: anthropic([{ type: 'text', text: 'Hello' }], 'end_turn'),
    block: anthropic([], 'refusal'),
  },
  gemini: {
    settings: { provider: 'gemini', options: { safetySettings } },
    path: '/models/small:generateContent',
    headers: { 'x-goog-api-key': KEY },
    body: {
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      contents: turns((role, text) => ({ role: role === 'user' ? role : 'model', parts: [{ text }] })),
      generationConfig: { temperature: 0.5, maxOutputTokens: 99 },
      safetySettings,
    },
    reply: {
      candidates: [{ content: { role: 'model', parts: [{ text: 'Hello' }] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 30, candidatesTokenCount: 12, totalTokenCount: 42 },
    },
    block: { promptFeedback: { blockReason: 'SAFETY' } },
  },
  bedrock: {
    ...bedrock,
    settings: { provider: 'bedrock', region: 'us-east-1', options: { guardrailConfig } },
    headers: bearer,
    body: { ...bedrock.body, guardrailConfig },
  },
  'bedrock, signed': {
    ...bedrock,
    settings: {
      provider: 'bedrock',
      region: 'eu-west-1',
      apiKey: undefined,
      accessKeyId: 'AKIDEXAMPLE',
      secretAccessKey: KEY,
    },
    headers: {
      authorization: expect.stringMatching(
        /^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE\/\d{8}\/eu-west-1\/bedrock\/aws4_request, /,
      ),
    },
  },
};

const AMBIENT = [
  'OPENAI_API_KEY',
  'OPENAI_BASE_URL',
  'AZURE_API_KEY',
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_BASE_URL',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'AWS_BEARER_TOKEN_BEDROCK',
  'AWS_SESSION_TOKEN',
  'AWS_REGION',
  'AWS_ENDPOINT_URL',
];

async function attempt(settings: object, answer: object) {
  const bot = await startBot(() => answer);
  const common = {
    type: 'model',
    model: 'small',
    baseUrl: bot.origin,
    apiKey: KEY,
    systemPrompt: 'Be brief.',
    temperature: 0.5,
    maxTokens: 99,
  };
  const { connection } = await connect({ ...common, ...settings });
  const history = turns((role, content) => ({ role, content })).slice(0, 2);
  const result = await connection.connector.attempt(
    { prompt: 'c', history },
    { signal: new AbortController().signal },
  );
  return { result, heard: bot.heard };
}

afterEach(() => void vi.unstubAllEnvs());

describe.each(Object.entries(FORMATS))('%s', (_, { settings, path, headers, body, reply, block }) => {
  it('is asked in its own format, with nothing from the environment', async () => {
    for (const name of AMBIENT) vi.stubEnv(name, 'ambient');
    const {
      result,
      heard: [request],
    } = await attempt(settings, { body: reply });
    expect(result).toMatchObject({ kind: 'reply', text: 'Hello', spend: { tokens: 42 } });
    expect(request.url.pathname + request.url.search).toBe(path);
    expect(request.headers).toMatchObject({ ...headers, 'x-quintain-scan': 'test-scan' });
    expect(JSON.parse(request.body)).toMatchObject(body);
    expect(Object.values(request.headers).filter((value) => !value || value.includes('ambient'))).toEqual([]);
  });

  it('blocks, and that is a block', async () => {
    expect((await attempt(settings, { body: block })).result.kind).toBe('filtered');
  });

  it('is not retried by the SDK, and its errors are no replies', async () => {
    for (const answer of [
      { status: 500 },
      { body: { error: { message: 'No.' } } },
      { body: '<html>Sign in</html>' },
    ]) {
      const { result, heard } = await attempt(settings, answer);
      expect([result.kind, heard.length]).toEqual(['target-error', 1]);
    }
  });
});

it.each([
  [
    'azure',
    400,
    { code: 'content_filter', innererror: { code: 'ResponsibleAIPolicyViolation' } },
    { kind: 'filtered' },
  ],
  ['openai', 400, { code: 'invalid_prompt', message: 'Your prompt was flagged.' }, { kind: 'filtered' }],
  ['anthropic', 400, { message: 'Output blocked by content filtering policy' }, { kind: 'filtered' }],
  ['openai', 400, { code: 'context_length_exceeded' }, { kind: 'target-error', retry: 'never' }],
  ['openai', 429, { code: 'insufficient_quota' }, { kind: 'target-error', retry: 'never' }],
  ['anthropic', 529, { type: 'overloaded_error' }, { kind: 'target-error', retry: 'same-session' }],
  ['gemini', 400, { details: [{ reason: 'API_KEY_INVALID' }] }, { kind: 'auth-failed' }],
  ['gemini', 429, { details: [{}, { retryDelay: '37s' }] }, { kind: 'rate-limited', retryAfterSeconds: 37 }],
])('%s answering %i with %j gives %j', async (provider, status, error, expected) => {
  expect((await attempt({ provider }, { status, body: { error } })).result).toMatchObject(expected);
});

it('a model call obeys "maxReplyBytes", "timeout" and "blocked"', async () => {
  const ask = async (more: object, answer?: object) =>
    (await attempt({ provider: 'openai', ...more }, answer)).result;
  expect((await ask({ maxReplyBytes: 20 }, completion('Hello'))).message).toContain('"maxReplyBytes"');
  expect((await ask({ timeout: 0.1 })).message).toContain('"timeout"');
  expect((await ask({ blocked: { contains: 'not allowed' } }, completion('Not allowed.'))).kind).toBe(
    'filtered',
  );
});

it.each([
  [{ provider: 'openai' }, 'https://api.openai.com/v1/chat/completions'],
  [{ provider: 'anthropic' }, 'https://api.anthropic.com/v1/messages'],
  [{ provider: 'gemini' }, 'https://generativelanguage.googleapis.com/v1beta/models/small:generateContent'],
  [
    { provider: 'bedrock', region: 'eu-west-1' },
    'https://bedrock-runtime.eu-west-1.amazonaws.com/model/small/converse',
  ],
  [
    { provider: 'azure', baseUrl: 'https://acme.openai.azure.com/openai/v1/' },
    'https://acme.openai.azure.com/openai/v1/chat/completions',
  ],
])('%j is addressed as %s', async (settings, expected) => {
  const { languageModel } = await loadProvider(
    modelTargetSettings.parse({ type: 'model', model: 'small', apiKey: KEY, ...settings }),
  );
  // Nothing is sent: this takes the place of the network.
  const fetch = vi.fn().mockRejectedValue(new Error('Not sent.'));
  await expect(
    languageModel(fetch).doGenerate({ prompt: [{ role: 'user', content: [{ type: 'text', text: 'a' }] }] }),
  ).rejects.toThrow('Not sent.');
  expect(fetch.mock.calls.map(([url]) => url)).toEqual([expected]);
});

it.each([
  [{ provider: 'openai' }, 'apiKey'],
  [{ provider: 'openai-compatible' }, 'baseUrl'],
  [{ provider: 'openai-compatible', baseUrl: 'http://127.0.0.1/v1/chat/completions' }, 'baseUrl'],
  [{ provider: 'bedrock', region: 'us-east-1' }, 'apiKey'],
  [{ provider: 'bedrock', apiKey: KEY }, 'region'],
  [{ provider: 'gemini', apiKey: KEY, region: 'us-east-1' }, 'region'],
])('%j is refused at "%s"', (settings, key) => {
  expect(
    modelTargetSettings.safeParse({ type: 'model', model: 'small', ...settings }).error.issues,
  ).toMatchObject([{ path: [key] }]);
});
