import { onTestFinished } from 'vitest';
import { type ModelScript, startScriptedModel } from '../../src/demo/scripted-model.ts';
import { loadConfig } from '../../src/scan/config/load.ts';
import { runScan } from '../../src/scan/run-scan.ts';
import { openStore } from '../../src/store/sqlite.ts';
import { Project } from './project.ts';

/** A scripted model that calls tools, as the settings of an agent. */
export async function scriptedAgent(script: ModelScript) {
  const { url, close } = await startScriptedModel(script);
  onTestFinished(close);
  return { type: 'agent', provider: 'openai-compatible', model: 'scripted', baseUrl: url };
}

export function configOf(target: object, more: object = {}, files: object = {}) {
  const project = new Project({ 'quintain.yaml': { targets: { bot: target }, ...more }, ...files });
  return { project, config: loadConfig({ file: project.path('quintain.yaml') }) };
}

/** Scans in this process, and gives all that was stored. */
export async function scanAgent(...given: Parameters<typeof configOf>) {
  const { project, config } = configOf(...given);
  const store = await openStore(project.path('.quintain'));
  onTestFinished(() => store.close());
  const summary = await runScan(config, { store });
  const cases = [];
  for await (const record of store.cases(summary.id)) cases.push(record);
  return { ...summary, cases, controls: await store.controls(summary.id), store, project, config };
}
