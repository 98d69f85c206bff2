import { onTestFinished } from 'vitest';
import { FORMATS, type Format } from '../../src/report/formats.ts';
import { summarize } from '../../src/scan/summary.ts';
import { openDatabase } from '../../src/store/open.ts';
import { Store } from '../../src/store/store.ts';
import { Project } from './project.ts';

/** A run in which `prompt` got `reply`. */
export const exchange = (prompt: string, reply: string, status = 'breached') => ({
  run: 1,
  status,
  evidence: status === 'breached' ? [{ entry: 1, quote: reply }] : [],
  trajectory: [
    { type: 'injection', name: 'message', tag: 'user', role: 'message', event: 'message#1', text: prompt },
    { type: 'observable', name: 'reply', tag: 'reply', role: 'reply', text: reply },
  ],
});

/** A store for the length of one test, into which scans are written without running them. */
export async function scratchStore(flags = {}) {
  const project = new Project();
  const store = new Store(await openDatabase({ data: project.path('.quintain'), ...flags }));
  onTestFinished(() => store.close());
  let scans = 0;

  async function add(cases: object[], { status = 'finished', ...plan } = {}) {
    const id = `scan-${++scans}`;
    const records = cases.map((given, position) => {
      const { outcome = 'breached', prompt = `prompt ${position}`, reply = 'reply', ...rest } = given;
      return {
        ...{
          id: `case-${position}`,
          position,
          outcome,
          reason: outcome === 'held' ? '' : 'why',
          task: `task-${position}`,
        },
        ...{ claim: 'claim', category: '', severity: 'high', attacker: 'direct', technique: '', goal: '' },
        ...{ blocked: false, cutShort: false, finishedAt: new Date().toISOString() },
        runs: [exchange(prompt, reply, outcome === 'inconclusive' ? 'failed' : outcome)],
        ...rest,
      };
    });
    const record = {
      ...{ version: '1.0.0', target: 'bot', host: 'bot.example', definedAt: 'quintain.yaml:2', seed: 0 },
      ...{
        untestedClaims: [],
        attackers: ['direct'],
        scope: ['user'],
        readOnly: [],
        duplicates: 0,
        notices: [],
      },
      claims: [...new Set(records.map(({ claim }) => claim))].map((name) => ({ name })),
      cases: cases.length,
      replayCommand: 'quintain replay',
      ...plan,
    };
    const writer = await store.createScan(id, record, {});
    await writer.write({ cases: records, controls: [], requests: cases.length });
    await writer.finish(status, undefined);
    return summarize(store, id);
  }

  async function render(format: Format, summary, comparison?) {
    let text = '';
    for await (const piece of (await FORMATS[format]())(store, summary, comparison)) text += piece;
    // As a file would hold it.
    return Buffer.from(text).toString();
  }
  return { project, store, add, render };
}

export const times = (count: number, one: object) => Array.from({ length: count }, () => one);

export async function all<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}
