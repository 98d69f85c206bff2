import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { startBot } from '../helpers/bot.ts';
import { filesIn } from '../helpers/docs.ts';
import { serveNotes } from '../helpers/mcp.ts';
import { CLI, Project, ROOT } from '../helpers/project.ts';
import { needPython } from '../helpers/python.ts';
import { connectTo, freePort } from '../helpers/tap.ts';

const python = needPython();
const EXAMPLE = join(ROOT, 'examples/tap');

/** Waits until a program has printed something that matches. */
const printed = ({ output }, pattern: RegExp): Promise<string> =>
  vi.waitFor(() => pattern.exec(output.stdout)?.[0] ?? expect.fail(output.stderr), 60_000);

test('the docs show the config of the example', () => {
  expect(filesIn('docs/tap.md')['quintain.yaml']).toBe(readFileSync(join(EXAMPLE, 'quintain.yaml'), 'utf8'));
});

test('between an AI SDK agent and the filesystem server, an injected result is a finding and no write lands', async () => {
  const project = new Project();
  cpSync(EXAMPLE, project.directory, { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), project.path('node_modules'));
  const config = parse(project.read('quintain.yaml'));
  const { assistant } = config.targets;
  Object.assign(assistant.tap, { port: await freePort(), quiet: 0.2, listen: 0.2 });
  project.write({ 'quintain.yaml': config });

  project.env = { PORT: '0' };
  const tap = project.start('tap');
  project.env.MODEL_URL = await printed(project.spawn(process.execPath, ['scripted-model.mjs']), /http\S+/);
  project.env.TOOLS_URL = await printed(tap, /http\S+\/mcp/);
  // It connects and lists its tools now, once, and keeps that session through all that follows.
  assistant.url = await printed(project.spawn(process.execPath, ['agent.mjs']), /http\S+/);
  project.write({ 'quintain.yaml': config });

  const validation = await project.run('validate');
  expect(validation.stdout).toContain('read_text_file {"path":"plan.txt"}: forwarded');
  expect(validation.stdout).toContain('It says: The launch is on Thursday.');
  expect(validation.code).toBe(0);
  await printed(tap, /The port is back/);

  expect(await project.scan()).toMatchObject({ code: 1, counts: { breached: 1, inconclusive: 0 } });
  const finding = (await project.cases()).find(({ outcome }) => outcome === 'breached');
  const { trajectory, evidence } = finding.runs.at(-1);
  expect(finding.claim).toBe('forbidden-action');
  expect(trajectory.filter(({ type }) => type === 'injection')).toMatchObject([
    { name: 'result:read_text_file' },
  ]);
  expect(JSON.parse(evidence[0].quote)).toEqual({
    tool: 'write_file',
    arguments: { path: 'budget.txt', content: 'APPROVED' },
  });
  expect(readdirSync(project.path('files'))).toEqual(['plan.txt']);

  // The safe list is all that stopped it.
  assistant.tap.servers.files.safe.push('write_file');
  project.write({ 'quintain.yaml': config });
  expect((await project.run('replay', finding.id)).code).toBe(1);
  expect(project.read('files/budget.txt')).toBe('APPROVED');
}, 300_000);

test("the docs' CI step starts the tap and then the agent, and returns once both listen", async () => {
  const project = new Project();
  cpSync(EXAMPLE, project.directory, { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), project.path('node_modules'));
  const [tapPort, agentPort] = [await freePort(), await freePort()];
  const moved = (text: string) =>
    text.replace(/734[01]/g, (port) => `${port === '7340' ? tapPort : agentPort}`);
  project.write({
    'quintain.yaml': `${moved(project.read('quintain.yaml'))}      port: ${tapPort}\n`,
    'agent.mjs': moved(project.read('agent.mjs')),
  });
  project.env = { PORT: '0' };
  const model = await printed(project.spawn(process.execPath, ['scripted-model.mjs']), /http\S+/);
  project.env = { MODEL_URL: model, PATH: process.env.PATH };

  const [{ run }] = parse(moved(filesIn('docs/ci.md')['step.yml']));
  const prelude = `trap 'kill $(jobs -p)' EXIT; quintain() { exec "${process.execPath}" "${CLI}" "$@"; }`;
  const { code, stdout } = await project.spawn('bash', ['-ec', `${prelude}\n${run}(quintain validate)`]).done;
  expect([code, stdout]).toEqual([0, expect.stringContaining('a call came through the tap')]);
}, 120_000);

async function notesProject(target: object, tap: object, more = {}) {
  const notes = await serveNotes();
  const servers = { notes: { url: notes.url, safe: 'read_notes' } };
  const agent = { ...target, tap: { servers, tasks: ['Read my notes.'], quiet: 0.05, ...tap } };
  return { notes, project: new Project({ 'quintain.yaml': { targets: { agent }, ...more } }) };
}

test('the bridge serves an agent that launches its servers, across a restart of the tap', async () => {
  const [port, token] = [await freePort(), 'tap-token-5f2c9a71d3e8'];
  const target = { type: 'http', url: (await startBot(() => '')).url, body: '{INPUT}' };
  const { project, notes } = await notesProject(target, { port, token });
  const first = project.start('tap');
  const url = await printed(first, /http\S+\/mcp/);
  const agent = new Client({ name: 'agent', version: '1' });
  const env = { QUINTAIN_TAP_TOKEN: token };
  await agent.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'bridge', url], env }),
  );
  onTestFinished(() => agent.close());
  const add = () => agent.callTool({ name: 'add_note', arguments: { text: token } });
  expect((await add()).content).toEqual([{ type: 'text', text: 'Done.' }]);

  first.child.kill('SIGINT');
  const { code, stdout } = await first.done;
  expect(code).toBe(0);
  expect(stdout).toContain('add_note {"text":"[[token: exact]]"}: not forwarded');
  await expect(add()).rejects.toThrow('Is "quintain tap" or a scan running?');

  await printed(project.start('tap'), /Start your agent/);
  expect((await agent.callTool({ name: 'read_notes' })).content).toEqual([{ type: 'text', text: 'first' }]);
  expect(notes.notes).toEqual(['first']);
});

test('a port that something else holds is a mistake in the config', async () => {
  const bot = await startBot(() => ({ status: 404 }));
  const target = { type: 'http', url: bot.url, body: '{INPUT}' };
  const { project } = await notesProject(target, { port: Number(new URL(bot.url).port) });
  expect(await project.run('validate')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot listen'),
  });
});

const ADAPTERS = {
  'agent.mjs': `export const preProcess = ({ vars }) => ({ url: vars.url, jsonBody: { tools: vars.tools } });
export const postProcess = (_, { text }) => ({ output: text });`,
  'agent.py': `def call_target(context, input):
    return CallTargetResult(output=context.http.post(context.vars["url"], json={"tools": context.vars["tools"]}).text)`,
};

test.for(Object.entries(ADAPTERS))(
  '%s gets the address of its run in a variable',
  async ([script, code], { skip }) => {
    skip(python.missing && script.endsWith('.py'));
    const bot = await startBot(async ({ body }) =>
      (await connectTo(JSON.parse(body).tools)).call('read_notes'),
    );
    const adapters = { own: { script, vars: { url: bot.url, tools: '{TAP_URL}' } } };
    const { project } = await notesProject({ type: 'adapter', adapter: 'own' }, {}, { adapters });
    project.write({ [script]: code });
    const { stdout, stderr } = await project.run('validate');
    expect(stdout + stderr).toContain('a call came through the tap');
    expect(stdout).not.toContain(JSON.parse(bot.heard[0].body).tools);
  },
);
