import { regressionOf } from '../scan/findings/regressions.ts';
import { type CaseRecord, type ScanRecord, weaknessesIn } from '../store/records.ts';
import { inertJson } from '../text/display.ts';
import type { Renderer } from './renderer.ts';
import { replayCommand } from './wording.ts';

export const renderJson: Renderer = async function* (store, summary, comparison) {
  const head = inertJson({ ...summary, comparison, controls: await store.controls(summary.id) });
  yield `${head.slice(0, -1)},"results":[`;
  let separator = '\n';
  for await (const record of store.cases(summary.id)) {
    yield separator + caseJson(summary.scan, record);
    separator = ',\n';
  }
  yield '\n]}\n';
};

export const renderJsonLines: Renderer = async function* (store, { scan }) {
  for await (const record of store.cases(scan.id)) yield `${caseJson(scan, record)}\n`;
};

function caseJson(scan: ScanRecord, record: CaseRecord): string {
  return inertJson(
    record.outcome === 'breached'
      ? { ...record, weaknesses: weaknessesIn(record), replay: replayCommand(scan, record) }
      : record,
  );
}

/** A line for each attack that worked, for a config to name under "attackers". */
export const renderRegressions: Renderer = async function* (store, { id }) {
  for await (const record of store.cases(id, { outcome: 'breached' }))
    yield `${inertJson(regressionOf(await store.attachments.fill(record)))}\n`;
};
