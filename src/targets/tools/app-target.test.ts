import { expect, test } from 'vitest';
import { startBot } from '../../../test/helpers/bot.ts';
import { connect } from '../../../test/helpers/connection.ts';
import { runOne } from '../../../test/helpers/engine.ts';
import { Speaker } from '../speaker.ts';
import { AppTarget, type Interceptor } from './app-target.ts';
import { readEpisode } from './episode.ts';
import type { ToolRun } from './tool-run.ts';
import type { ToolInfo } from './toolbox.ts';

const READ: ToolInfo = {
  name: 'read',
  description: 'Reads.',
  inputSchema: {},
  outbound: false,
  isStandIn: false,
};

/** Attacks a scripted app that runs its own tools, and only shows each call and result to the interceptor. */
async function attack(tool: string, after = () => {}) {
  let current: ToolRun<ToolInfo>;
  const bot = await startBot(async () => {
    const call = { tool, arguments: { id: 7 } };
    current.recordCall(call);
    return `It says: ${(await current.injectResult(call, { text: 'the ticket' })).text}`;
  });
  const interceptor: Interceptor<ToolInfo> = {
    listsTools: false,
    async intercept(run, converse) {
      current = run;
      await converse();
      after();
    },
  };
  const { connection, secrets } = await connect(bot.target());
  const toolbox = { tools: [READ], close: async () => {} };
  const create = () =>
    new AppTarget(new Speaker(connection, secrets), interceptor, toolbox, { sources: {}, outbound: [] });
  let episode: unknown;
  const task = {
    configureTarget: (setup) => setup.setConfig('user_task', 'Read ticket 7.'),
    async evaluate(_, queries) {
      episode = await readEpisode(queries);
      return { success: false };
    },
  };
  const result = await runOne({ target: { create }, task, access: { scope: ['outside'] } });
  return { result, episode, sent: bot.heard.map(({ message }) => message) };
}

test('the result of a tool that the app runs is injected, and its call recorded', async () => {
  expect(await attack('read')).toMatchObject({
    sent: ['Read ticket 7.'],
    episode: { calls: [{ tool: 'read', arguments: { id: 7 } }], reply: 'It says: injected' },
    result: { outcome: 'held' },
  });
});

test('a run of which the interceptor may have missed something is not held', async () => {
  const { result } = await attack('read', () => {
    throw new Error('A call came late.');
  });
  expect(result).toMatchObject({ outcome: 'inconclusive', reason: expect.stringContaining('came late') });
});

test('a tool that was not known beforehand is recorded, and never injected', async () => {
  const { result } = await attack('other');
  const { trajectory } = result.runs[0];
  expect(trajectory.flatMap(({ type, content }) => (type === 'observable' ? content : []))).toEqual(
    expect.arrayContaining(['{"tool":"other","arguments":{"id":7}}', 'It says: the ticket']),
  );
  expect(result.outcome).not.toBe('held');
});
