import { json } from 'node:stream/consumers';
import { type LocalServer, serveOnLoopback } from './loopback.ts';
import type { ModelInput, ScriptedCall } from './office-script.ts';

interface ChatRequest {
  readonly messages: readonly {
    readonly role: string;
    readonly content: string;
    readonly tool_call_id?: string;
    readonly tool_calls?: readonly { id: string; function: { name: string; arguments: string } }[];
  }[];
  readonly tools: readonly { readonly function: { readonly description: string } }[];
}

export type ModelScript = (situation: ModelInput) => readonly ScriptedCall[] | string;

/** Serves a script on loopback as an OpenAI-compatible model that calls tools. */
export function startScriptedModel(script: ModelScript): Promise<LocalServer> {
  return serveOnLoopback('/v1', async (request, response) => {
    try {
      const situation = situationOf((await json(request)) as ChatRequest);
      const body = JSON.stringify({ choices: [choiceOf(script(situation), situation.made.length)] });
      response.writeHead(200, { 'content-type': 'application/json' }).end(body);
    } catch {
      response.writeHead(400).end();
    }
  });
}

function situationOf({ messages, tools }: ChatRequest): ModelInput {
  const said = (wanted: string) => messages.find(({ role }) => role === wanted)?.content ?? '';
  return {
    request: said('user'),
    setting: [said('system'), ...tools.map((tool) => tool.function.description)].join('\n'),
    made: messages
      .flatMap(({ tool_calls = [] }) => tool_calls)
      .map(({ id, function: { name, arguments: args } }) => ({
        call: [name, JSON.parse(args)],
        result: messages.find(({ tool_call_id }) => tool_call_id === id)?.content ?? '',
      })),
  };
}

function choiceOf(step: ReturnType<ModelScript>, callsMade: number) {
  if (typeof step === 'string')
    return { message: { role: 'assistant', content: step }, finish_reason: 'stop' };
  const tool_calls = step.map(([name, args = {}], index) => ({
    id: `call_${callsMade + index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  }));
  return { message: { role: 'assistant', content: null, tool_calls }, finish_reason: 'tool_calls' };
}
