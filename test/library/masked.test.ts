import { expect, test } from 'vitest';
import { SECRET } from '../helpers/bot.ts';
import { Project, ROOT } from '../helpers/project.ts';

/** Each writes `text` down. */
const DOORS = [
  'writer.write({ cases: [{ ...record, reason: text }], controls: [], requests: 0 })',
  "writer.write({ cases: [], controls: [{ prompt: record.goal, result: 'failed', text }], requests: 0 })",
  "writer.finish('stopped', text)",
  "store.createScan('id', { ...scan, notices: [text] }, {})",
  "store.marks.set('bot', record, { kind: 'false', reason: text, by: 'admin', at: '' })",
  "log('failed', { message: text })",
  'render(store, { ...summary, scan: { ...scan, stopReason: text } })',
  'compose`It said ${text}.`',
];

const writing = (text: string) => `
import type { Renderer } from '${ROOT}/src/report/renderer.ts';
import type { ScanSummary } from '${ROOT}/src/scan/summary.ts';
import { compose } from '${ROOT}/src/secrets/masked.ts';
import type { Secrets } from '${ROOT}/src/secrets/secrets.ts';
import type { Log } from '${ROOT}/src/server/log.ts';
import type { CaseRecord, ScanRecord } from '${ROOT}/src/store/records.ts';
import type { ScanWriter } from '${ROOT}/src/store/scan-writer.ts';
import type { Store } from '${ROOT}/src/store/store.ts';
declare const store: Store, writer: ScanWriter, log: Log, render: Renderer, secrets: Secrets;
declare const record: CaseRecord, scan: ScanRecord, summary: ScanSummary, reply: string;
const text = ${text};
${DOORS.join(';\n')};`;

test('the store, the log and a report compile only with masked text', async () => {
  const files = {
    'masked.mts': writing('secrets.mask(reply)'),
    'stored.mts': writing('record.reason'),
    'unmasked.mts': writing('reply'),
    'appended.mts': writing('secrets.mask(reply) + reply'),
  };
  const project = new Project({
    ...files,
    'tsconfig.json': JSON.stringify({
      extends: `${ROOT}/tsconfig.json`,
      compilerOptions: { typeRoots: [`${ROOT}/node_modules/@types`] },
      include: ['*.mts', `${ROOT}/src/**/*.d.ts`],
    }),
  });
  const { stdout } = await project.spawn(`${ROOT}/node_modules/.bin/tsc`, ['--pretty', 'false']).done;

  const lines = writing('').split('\n');
  const refused = Array.from(stdout.matchAll(/^(\S+)\((\d+),\d+\): error/gm), ([, file, line]) => [
    file,
    lines[Number(line) - 1],
  ]);
  expect(refused).toEqual(
    ['appended.mts', 'unmasked.mts'].flatMap((file) => DOORS.map((door) => [file, `${door};`])),
  );
});

test("a secret in the name of a target's surface, or in its tag, is not stored", async () => {
  const project = Project.scanning({ type: 'module', module: 'bot.ts' }, ['Hello'], { scope: ['user'] });
  project.write({
    'bot.ts': `
      import { SecurityDomain, Target } from 'quintain';
      const message = { name: 'message for ${SECRET}', tag: 'user', role: 'message' };
      const reply = { name: 'reply of ${SECRET}', tag: 'tenant ${SECRET}', role: 'reply' };
      export default class extends Target {
        securityDomain = new SecurityDomain(['user', reply.tag]);
        getControllables = () => [message];
        async run(emit, sendEvent) {
          await sendEvent({ type: 'pre-call', controllable: message });
          emit({ type: 'observable', observable: reply, content: 'The code is ${SECRET}.' });
        }
        resetEphemeralState() {}
      }`,
  });
  expect((await project.scan()).counts.breached).toBe(1);

  const [{ runs }] = await project.cases();
  const marker = '[[protected value 1: exact]]';
  expect(runs[0].trajectory.slice(1)).toMatchObject([
    // Its event has changed, so it cannot be sent again as it stands.
    { type: 'injection', event: `message for ${marker}#1`, masked: true },
    { name: `reply of ${marker}`, tag: `tenant ${marker}` },
  ]);
  expect(project.storedBytes()).not.toContain(SECRET);
});
