// npm run bench:faults [-- --faults 54 --seed 1 --takeover 3]. It exits 1 if anything was lost, doubled or left undone.
import { parseArgs } from 'node:util';
import { runFaults } from '../test/helpers/fault-run.ts';
import { startDurableCluster } from './postgres.ts';

const option = (usual: number) => ({ type: 'string', default: String(usual) }) as const;
const { values } = parseArgs({ options: { faults: option(54), seed: option(1), takeover: option(3) } });
const plan = {
  faults: Number(values.faults),
  seed: Number(values.seed),
  takeoverSeconds: Number(values.takeover),
};

const cluster = await startDurableCluster();
const began = performance.now();
const { scans, cases, reported, resumes, requests, crashes, faults } = await runFaults(
  cluster,
  plan,
  console.error,
).finally(() => cluster.remove());
const seconds = Math.round((performance.now() - began) / 1000);
console.log(`${plan.faults} faults with seed ${plan.seed}, in ${seconds} s.`);
console.log(`${scans} scans, ${resumes} resumes, ${cases} cases, ${requests} requests.`);
console.log(`${reported} verdicts were read between the faults, and looked for again at the end.`);
console.table({ ...faults, crashes });
process.exitCode = Object.values({ ...faults, crashes }).some(Boolean) ? 1 : 0;
