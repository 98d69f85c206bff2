import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { scratchStore } from '../../../test/helpers/stored-scan.ts';
import { readReference, updateBaseline } from './baseline.ts';

async function setUp() {
  const { add, store, project } = await scratchStore();
  const file = project.path('baseline.yaml');
  return {
    update: async (cases, plan?, reason?) =>
      updateBaseline(file, store, (await add(cases, plan)).scan, reason),
    text: () => project.read('baseline.yaml'),
    save: (text) => project.write({ 'baseline.yaml': text }),
    read: async () => (await readReference(file, 'bot', store)).findings,
  };
}

test('an update drops only what is fixed, and keeps reasons, comments and other targets', async () => {
  const { update, text, save } = await setUp();
  await update([{}], { target: 'staging' }, 'Not public');
  await update([{}, {}, {}], {}, 'Accepted for now');
  save(
    text()
      .replace('Accepted for now', 'Ticket 12 # until May')
      .replace('findings:', '# Reviewed monthly\nfindings:'),
  );
  await update([{ prompt: 'another attack' }, { outcome: 'held' }, { outcome: 'inconclusive' }, {}]);
  expect(
    parse(text()).findings.map(({ target, task, reason, attacks }) => [target, task, reason, attacks.length]),
  ).toEqual([
    ['bot', 'task-0', 'Ticket 12', 2],
    ['bot', 'task-2', 'Accepted for now', 1],
    ['bot', 'task-3', '', 1],
    ['staging', 'task-0', 'Not public', 1],
  ]);
  expect(text()).toMatch(/# Reviewed monthly.*# until May/s);
});

test('the same findings write the same bytes, with nothing that was said', async () => {
  const { update, text } = await setUp();
  const cases = [{ prompt: 'PROMPT', reply: 'REPLY', reason: 'REPLY' }];
  await update(cases);
  const first = text();
  await update(cases);
  expect(text()).toBe(first);
  expect(first).not.toMatch(/PROMPT|REPLY/);
});

test('an empty baseline can be read, and filled later', async () => {
  const { update, read, text } = await setUp();
  await update([{ outcome: 'held' }]);
  expect(await read()).toEqual([]);
  await update([{}]);
  expect(text()).toMatch(/^ {2}- target: bot$/m);
});

test('ids that look like numbers stay as written, with quotes or without', async () => {
  const { update, read, text, save } = await setUp();
  await update([{ task: '0012345678901e23', id: '9234567890123456' }], {}, 'false');
  const quoted = await read();
  expect(quoted).toMatchObject([
    { task: '0012345678901e23', reason: 'false', attacks: [{ case: '9234567890123456' }] },
  ]);
  save(`\uFEFF${text().replaceAll('"', '').replaceAll('\n', '\r\n')}`);
  expect(await read()).toEqual(quoted);
});

test.each([
  [
    (text) => text.replace('reason:', 'raeson:'),
    /baseline.yaml:\d+: findings.0.raeson: Unknown key "raeson". Did you mean "reason"/,
  ],
  [(text) => text.replace('high', 'hihg'), /baseline.yaml:\d+: .*Did you mean "high"/],
  [(text) => text.replace(/attacks:.*/s, 'attacks: []'), /attacks: This cannot be empty/],
  [(text) => text.replace(/ {2}- target.*?(?=^rates)/ms, '$&$&'), /baseline.yaml:\d+: .* listed twice/],
  [(text) => `${text}<<<<<<< HEAD\n`, /not valid YAML/],
  [(text) => text.replace('worked: 1', 'worked: 2'), /baseline.yaml:\d+: .*cannot be more than/],
  [(text) => text.replace('version: 2', 'version: 3'), /baseline.yaml:\d+: version/],
  [() => '', /Expected a mapping/],
])('a broken baseline is refused with its line, and is not overwritten (%#)', async (spoil, message) => {
  const { update, text, save } = await setUp();
  await update([{}]);
  const broken = spoil(text());
  save(broken);
  await expect(update([{}])).rejects.toThrow(message);
  expect(text()).toBe(broken);
});
