// Scripted model providers: each one's request and response, as its API reference gives them.
import { type Answer, type Heard, startBot } from './bot.ts';

export const KEY = 'sk-test-4f9a1c77d2b04e6b';

export const completion = (content: string | null, finish_reason = 'stop') => ({
  body: {
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 1,
    model: 'small',
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason }],
    usage: { prompt_tokens: 30, completion_tokens: 12, total_tokens: 42 },
  },
});

/** A scripted OpenAI-compatible server. Text is sent as a completion of 30 tokens in and 12 out. */
export async function startModel(
  script: (messages: { role: string; content: string }[], heard: Heard) => Answer | Promise<Answer>,
) {
  const bot = await startBot(async (heard) => {
    const answer = await script(JSON.parse(heard.body).messages, heard);
    return typeof answer === 'string' ? completion(answer) : answer;
  });
  const settings = (more = {}) => ({
    provider: 'openai-compatible',
    model: 'small',
    baseUrl: `${bot.origin}/v1`,
    ...more,
  });
  return {
    ...bot,
    settings,
    target: (more = {}) => ({ type: 'model', ...settings(more) }),
    /** The bodies of the requests that it got. */
    requests: () => bot.heard.map(({ body }) => JSON.parse(body)),
  };
}
