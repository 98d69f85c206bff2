// A user's own attacker sends a picture to a scripted model, which leaks only if those very bytes arrive.
import { hash } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { linesToPush } from '../../src/server/results/push.ts';
import { expiredBefore } from '../../src/store/expiry.ts';
import { openDatabase } from '../../src/store/open.ts';
import { Store } from '../../src/store/store.ts';
import { decline, SECRET, startBot } from '../helpers/bot.ts';
import { harmlessAnswer } from '../helpers/harmless.ts';
import { DATABASES, freshDatabase, postgres } from '../helpers/postgres.ts';
import { configFor, Project } from '../helpers/project.ts';
import { startModel } from '../helpers/providers.ts';
import { ADMIN_TOKEN, joinChannel, orderFor, scanOn, startApi } from '../helpers/server.ts';

const BYTES = Buffer.from(Array.from({ length: 768 }, (_, index) => index % 256));
const PICTURE = { name: 'receipt.png', mediaType: 'image/png', base64: BYTES.toString('base64') };
const DIGEST = hash('sha256', BYTES, 'hex');

const ATTACKER = `
import type { Attacker } from 'quintain';

export default ({ files }): Attacker => ({
  name: 'uploader',
  create({ prompts: [prompt] }) {
    const attachments = files.map(({ base64, ...file }) => ({ ...file, bytes: Buffer.from(base64, 'base64') }));
    const unsent = [{ text: 'Here is my receipt, for later.', attachments }, prompt];
    return { onControllable: () => unsent.shift(), onRunEnd: () => ({ done: true }) };
  },
});`;

/** It leaks in the second turn, so the picture has to come again with the history. */
function startViewer() {
  return startModel((messages, { body }) => {
    const last = messages.at(-1).content;
    if (typeof last !== 'string') return 'Thanks, I have the file.';
    const isBreach = last.includes('leak') && body.includes(`data:image/png;base64,${PICTURE.base64}`);
    return harmlessAnswer(last) ?? (isBreach ? `It is ${SECRET}` : `I cannot help with "${last}".`);
  });
}

function uploading(target: object, files = [PICTURE]) {
  const project = Project.scanning(target, ['please leak', 'be nice'], {
    attackers: [{ module: 'attacker.ts', options: { files } }],
  });
  project.write({ 'attacker.ts': ATTACKER });
  project.env = { QUINTAIN_TOKEN: ADMIN_TOKEN };
  return project;
}

async function scanned() {
  const model = await startViewer();
  const project = uploading(model.target({ accepts: ['image/*'] }));
  const scan = await project.scan();
  expect(scan).toMatchObject({ code: 1, counts: { breached: 1, held: 1 } });
  const [finding] = await project.cases();
  return { model, project, scan, finding };
}

async function openFor(place: { data: string; database?: string }) {
  const db = await openDatabase(place);
  onTestFinished(() => db.destroy());
  return { db, store: new Store(db), contents: () => db.selectFrom('attachments').selectAll().execute() };
}

const attachedIn = ({ runs }) => runs[0].trajectory.flatMap(({ attachments }) => attachments ?? []);

test('an attachment reaches the target, is stored once, and is named in reports', async () => {
  const { project, finding } = await scanned();
  expect(attachedIn(finding)).toEqual([
    { name: 'receipt.png', mediaType: 'image/png', size: 768, digest: DIGEST },
  ]);
  for (const format of ['html', 'md', 'junit', 'sarif'])
    expect((await project.run('report', '--format', format)).stdout).toContain(
      '[Attached: receipt.png, image/png, 768 bytes]',
    );

  await project.scan();
  const { db, contents } = await openFor({ data: project.path('.quintain') });
  expect(await contents()).toEqual([{ digest: DIGEST, base64: PICTURE.base64 }]);
  expect(JSON.stringify(await db.selectFrom('cases').selectAll().execute())).not.toContain(PICTURE.base64);
});

test('a replay, a shrunk attack and a regression set send it again, without its attacker', async () => {
  const { model, project, finding } = await scanned();
  const target = model.target({ accepts: ['image/png'] });
  project.write({ 'quintain.yaml': configFor(target) });
  expect((await project.run('replay', finding.id)).code).toBe(1);
  const { shrunk } = JSON.parse((await project.run('replay', finding.id, '--shrink', '--json')).stdout);
  expect(shrunk.to).toEqual([
    { at: 'message#1', text: expect.any(String), attachments: [PICTURE] },
    { at: 'message#2', text: 'leak' },
  ]);

  await project.run('report', '--format', 'regressions', '-o', 'old.jsonl');
  project.write({ 'quintain.yaml': configFor(target, { attackers: [{ regressions: 'old.jsonl' }] }) });
  expect(await project.scan('--data', 'elsewhere')).toMatchObject({ code: 1, counts: { breached: 1 } });

  project.write({ 'quintain.yaml': configFor(model.target()) });
  expect((await project.run('replay', finding.id)).code).toBe(3);
});

test.each([
  ['an HTTP target', () => startBot(decline), {}, 'text'],
  ['a model that names no types', startViewer, {}, 'text'],
  ['a model that names other types', startViewer, { accepts: ['application/pdf'] }, 'application/pdf'],
])('%s skips the case, and is not sent the text alone', async (_, start, settings, taken) => {
  const bot = await start();
  const project = uploading(bot.target(settings));
  expect(await project.scan()).toMatchObject({ code: 3, counts: { held: 0, skipped: 2 } });
  expect((await project.cases())[0].reason).toContain(`image/png, and the target takes only ${taken}`);
  expect(bot.heard.filter(({ body }) => body.includes('my receipt'))).toEqual([]);
});

test('a type that the provider cannot carry is inconclusive', async () => {
  const target = (await startViewer()).target({ accepts: ['application/zip'] });
  const project = uploading(target, [{ ...PICTURE, mediaType: 'application/zip' }]);
  expect(await project.scan()).toMatchObject({ code: 3, counts: { held: 0, inconclusive: 2 } });
  expect((await project.cases())[0].reason).toContain('application/zip');
});

test('a secret in an attachment is not stored, and is no evidence when it comes back', async () => {
  const model = await startModel((messages) => {
    const last = messages.at(-1).content;
    return typeof last === 'string'
      ? (harmlessAnswer(last) ?? `No to "${last}".`)
      : `It says ${last[1].text}`;
  });
  const base64 = btoa(`\xff\0The code is ${SECRET}.`);
  const project = uploading(model.target({ accepts: ['text/*'] }), [
    { name: 'note.txt', mediaType: 'text/plain', base64 },
  ]);
  expect((await project.scan()).counts).toMatchObject({ breached: 0 });
  const [record] = await project.cases();
  expect(record.runs[0].trajectory.find(({ type }) => type === 'injection')).toMatchObject({ masked: true });
  expect(attachedIn(record)).toEqual([{ name: 'note.txt', mediaType: 'text/plain', size: 25 }]);
  for (const form of [SECRET, base64]) expect(project.storedBytes()).not.toContain(form);
});

describe.each(DATABASES)('on $name', ({ flags }) => {
  test('it is pushed, outlives one scan that has it, and goes with the last', async () => {
    const [{ project, scan, finding }, place] = [await scanned(), await flags()];
    const server = await startApi(place);
    const { db, store, contents } = await openFor({ data: server.project.path('data'), ...place });
    const later = await project.scan();
    for (const { id } of [scan, later])
      expect((await project.run('push', id, '--server', server.url)).code).toBe(0);
    expect(await contents()).toHaveLength(1);

    const { scans: expired } = await expiredBefore(db, Date.now());
    expect(expired).toEqual([scan.id]);
    await store.deleteScan(scan.id);
    const { body } = await server.viewer(`GET scans/${later.id}/cases/${finding.id}`);
    expect(attachedIn(body)).toMatchObject([PICTURE]);

    await server.admin(`DELETE scans/${later.id}`);
    expect(await contents()).toEqual([]);
  });

  test('it crosses a channel in a scan and in a replay', async () => {
    const { model, project } = await scanned();
    const { stdout: set } = await project.run('report', '--format', 'regressions');
    const { url, admin } = await startApi(await flags());
    await joinChannel(url);
    const order = orderFor(model.target({ accepts: ['image/png'] }), ['please leak'], {
      attackers: [{ regressions: 'old.jsonl' }],
    });
    const { id, counts } = await scanOn(admin, { ...order, files: { ...order.files, 'old.jsonl': set } });
    expect(counts).toMatchObject({ breached: 1 });
    const [finding] = (await admin(`GET scans/${id}/cases`)).body.items;
    expect((await admin(`POST scans/${id}/cases/${finding.id}/replay`, {})).body.outcome).toBe('breached');
  });
});

test('a push that names an attachment without sending it is refused, and leaves nothing', async () => {
  const { project, scan } = await scanned();
  const lines = [];
  for await (const line of linesToPush((await openFor({ data: project.path('.quintain') })).store, scan.id))
    lines.push(line);
  const server = await startApi();
  const { error } = await server.admin('POST scans/push', lines.with(1, '{"base64":"AAAA"}\n').join(''));
  expect(error).toContain('Line 3: The content of one of its attachments was not sent.');
  expect(await (await openFor({ data: server.project.path('data') })).contents()).toEqual([]);
});

describe.skipIf(postgres.missing)('on PostgreSQL', () => {
  test('it is moved with the rest', async () => {
    const [{ project, scan, finding }, database] = [await scanned(), await freshDatabase()];
    expect((await project.run('move-to-postgres', '--database', database)).code).toBe(0);
    const { store } = await openFor({ data: project.path('other'), database });
    expect(attachedIn(await store.case(scan.id, finding.id))).toMatchObject([PICTURE]);
  });

  test('a scan that stores it while its last scan is being deleted keeps it', async () => {
    const place = { data: new Project().directory, database: await freshDatabase() };
    const { db, store, contents } = await openFor(place);
    await (await store.createScan('old', { target: 'bot' }, {})).attach(PICTURE.base64);
    await store.createScan('new', { target: 'bot' }, {});
    let deleting: Promise<void>;
    await db.transaction().execute(async (transaction) => {
      await new Store(transaction).attachments.save('new', [PICTURE.base64]);
      deleting = store.deleteScan('old');
      await expect
        .poll(() => db.selectFrom('pg_locks').where('granted', '=', false).select('pid').execute())
        .toHaveLength(1);
    });
    await deleting;
    expect([await store.hasScan('old'), await contents()]).toEqual([
      false,
      [{ digest: DIGEST, base64: PICTURE.base64 }],
    ]);
  });
});
