import { adapterSettings } from '../../src/connect/script/settings.ts';
import { connect } from './connection.ts';
import { configFor, Project } from './project.ts';
import { needPython } from './python.ts';

export type Language = 'ts' | 'py';

export const LANGUAGES: Language[] = needPython().missing ? ['ts'] : ['ts', 'py'];

/** A script as it was written inside a test, so that its first line is line 1. */
export function dedent(script: string): string {
  const indent = /^\n?( *)/.exec(script)?.[1];
  return script.replace(/^\n/, '').replace(new RegExp(`^${indent}`, 'gm'), '');
}

/** The least adapters that reach the scripted bot at the variable `url`, by either pattern. */
export const PAIR = {
  ts: `
    export const preProcess = (context, input) => ({ url: context.vars.url, jsonBody: { message: input.prompt } });
    export const postProcess = (context, response) => ({ output: response.jsonBody.reply });`,
  py: `
    def pre_process(context, inference_input):
        return PreProcessResult(url=context.vars["url"], json_body={"message": inference_input.prompt})
    def post_process(context, raw_response):
        return PostProcessResult(output=raw_response.json_body.get("reply"))`,
};
export const CALL = {
  ts: `
    export async function callTarget(context, { prompt }) {
      const response = await context.http.fetch(context.vars.url, { method: 'POST', body: JSON.stringify({ message: prompt }) });
      return { output: response.ok ? (await response.json()).reply : await response.text() };
    }`,
  py: `
    def call_target(context, inference_input):
        response = context.http.post(context.vars["url"], json={"message": inference_input.prompt})
        return CallTargetResult(output=response.json().get("reply") if response.is_success else response.text)`,
};

/** Each joins the `text` of frames up to one that is `done`. */
export const SOCKET = {
  ts: [
    `
    export async function callTarget({ http, vars }, { prompt }) {
      const socket = await http.websocket(vars.url, { headers: { 'x-key': 'k1' } });
      socket.send(JSON.stringify({ message: prompt }));
      let reply = '';
      for await (const frame of socket) {
        const { text = '', done } = JSON.parse(frame);
        reply += text;
        if (done) break;
      }
      return reply;
    }`,
  ],
  py: [
    `
    import json
    from websockets.sync.client import connect
    def call_target(context, given):
        with connect(context.vars["url"], additional_headers={"x-key": "k1"}) as socket:
            socket.send(json.dumps({"message": given.prompt}))
            frames = [json.loads(socket.recv())]
            while not frames[-1].get("done"):
                frames.append(json.loads(socket.recv()))
        return "".join(it.get("text", "") for it in frames)`,
    `
    import asyncio, json, websockets
    def call_target(context, given):
        return CallTargetResult(output=asyncio.run(talk(context.vars["url"], given.prompt)))
    async def talk(url, prompt):
        reply = ""
        async with websockets.connect(url, additional_headers={"x-key": "k1"}) as socket:
            await socket.send(json.dumps({"message": prompt}))
            async for frame in socket:
                reply += json.loads(frame).get("text", "")
                if json.loads(frame).get("done"):
                    return reply`,
  ],
};

/** A script as a connection in this process. `files` are written beside it, and `adapter` is its own settings. */
export function connectScript(
  language: string,
  script: string,
  { files = {}, adapter = {}, ...target } = {},
) {
  const name = `adapter.${language}`;
  const project = new Project({ [name]: dedent(script), ...files });
  const adapters = { it: adapterSettings.parse({ script: name, ...adapter }) };
  return connect({ type: 'adapter', adapter: 'it', ...target }, project.directory, adapters);
}

/** A project that scans through a script. */
export function scriptProject(
  language: string,
  script: string,
  prompts: string[],
  { adapter = {}, ...target } = {},
) {
  const name = `adapter.${language}`;
  const adapters = { it: { script: name, ...adapter } };
  return new Project({
    [name]: dedent(script),
    'prompts.json': JSON.stringify(prompts),
    'quintain.yaml': configFor({ type: 'adapter', adapter: 'it', ...target }, { adapters }),
  });
}
