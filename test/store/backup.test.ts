// The commands of docs/operations.md, as they stand there.
import { chmodSync, realpathSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startBot } from '../helpers/bot.ts';
import { gate, startSidecar, until } from '../helpers/channel.ts';
import { filesIn } from '../helpers/docs.ts';
import { leaky, nightly, serveIn, startReceiver } from '../helpers/operations.ts';
import { DATABASES, postgres } from '../helpers/postgres.ts';
import { CLI, Project } from '../helpers/project.ts';
import { ADAPTER, joinChannel, orderFor, untilStatus } from '../helpers/server.ts';

const COMMANDS = filesIn('docs/operations.md');
const OLD_KEY = 'k'.repeat(32);

function operatorsFolder(database: string | undefined) {
  const project = new Project({ 'bin/quintain': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"` });
  chmodSync(project.path('bin/quintain'), 0o755);
  const programs = database ? dirname(realpathSync(postgres.path)) : '';
  project.env = {
    PATH: `${project.path('bin')}:${programs}:${process.env.PATH}`,
    QUINTAIN_ENCRYPTION_KEY: OLD_KEY,
  };
  if (database) project.env.QUINTAIN_DATABASE = database;
  return project;
}

describe.each(DATABASES)('on $name', ({ flags }) => {
  test('a backup taken during a scan is restored, gets a new key, and goes on', {
    timeout: 240_000,
  }, async () => {
    const { database } = await flags();
    const project = operatorsFolder(database);
    const shell = (name: string) => project.spawn('sh', ['-ec', COMMANDS[name]]).done;
    const succeed = async (name: string) => expect(await shell(name)).toMatchObject({ code: 0, stderr: '' });
    const { opened, open } = gate();
    const bot = await startBot(async (heard) => {
      if (heard.message === 'slow') await opened;
      return leaky(heard);
    });

    // One of each thing that is encrypted.
    const first = await serveIn(project, '--takeover', '3');
    const channel = await joinChannel(first.url);
    const receiver = await startReceiver(first.admin);
    const model = {
      provider: 'openai-compatible',
      model: 'm',
      baseUrl: bot.origin,
      apiKey: 'a-key-for-models',
    };
    for (const [path, body] of [
      ['adapters', { ...ADAPTER, secrets: { api_key: 'a-key-for-adapters' } }],
      ['models', { name: 'judge', settings: model }],
      ['prompt-sets', { name: 'set.txt', text: 'a' }],
      ['targets', { name: 'bot', settings: bot.target({ channel: 'office' }) }],
      ['schedules', nightly(['a'])],
    ])
      expect((await first.admin(`POST ${path}`, body)).error).toBeUndefined();
    const { id } = (await first.admin('POST scans', orderFor('bot', ['leak it', 'slow']))).body;
    await until(() => bot.attacks().includes('slow'));

    await succeed(database ? 'backup-postgres.sh' : 'backup-sqlite.sh');
    expect(await shell('change-key.sh')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is using it'),
    });
    rmSync(project.path('new.key'));
    channel.sidecar.stop();
    first.child.kill('SIGKILL');
    await first.done;
    open();

    if (database) {
      project.env.QUINTAIN_DATABASE = (await flags()).database;
      await succeed('restore-postgres.sh');
    } else {
      expect((await shell('backup-sqlite.sh')).stderr).toContain('has a database already');
      project.env.QUINTAIN_DATA = 'backups/monday';
    }
    await succeed('change-key.sh');
    const again = await project.run('change-key', '--new-key-file', 'new.key');
    expect(again.stderr).toContain('does not open this database');
    project.env.QUINTAIN_ENCRYPTION_KEY = project.read('new.key');
    const { url, admin } = await serveIn(project, '--takeover', '3');
    await startSidecar(url, {}, { QUINTAIN_CHANNEL_TOKEN: channel.token });
    expect((await untilStatus(admin, `scans/${id}`, 'finished')).counts).toMatchObject({
      breached: 1,
      held: 1,
    });
    await receiver.heard(1);
    expect((await admin('POST schedules/nightly/run')).body.lastRun.state).toBe('started');
  });
});
