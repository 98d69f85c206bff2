import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { needProgram, ROOT } from './project.ts';

export const CHART = join(ROOT, 'deploy/helm/quintain');
export const helm = needProgram('helm');

/** Runs helm with these values on its standard input. */
export function runHelm(args: readonly string[], values: object = {}) {
  const input = JSON.stringify(values);
  return spawnSync(helm.path, [...args, '--values', '-'], { input, encoding: 'utf8', cwd: ROOT });
}

/** The chart's objects, under keys such as "Deployment/quintain-sidecar". */
export function render(values: object, args: readonly string[] = ['quintain', CHART]) {
  const { status, stdout, stderr } = runHelm(['template', ...args], values);
  if (status !== 0) throw new Error(stderr);
  const objects = parseAllDocuments(stdout).map((document) => {
    if (document.errors.length > 0) throw document.errors[0];
    return document.toJS();
  });
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}
