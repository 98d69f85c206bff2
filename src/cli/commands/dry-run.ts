import { once } from 'node:events';
import type { ScanConfig } from '../../scan/config/schema.ts';
import { planScan } from '../../scan/plan/plan.ts';
import { mostRequestsFor } from '../../scan/run-scan.ts';
import { count, inertJson, number, oneLine } from '../../text/display.ts';
import { keepMemorySmall } from '../memory.ts';
import { divertConsole, paint, print } from '../output.ts';
import { describeCost } from '../progress.ts';

/** Lists what a scan would do. Nothing is sent or stored. */
export async function showPlan(config: ScanConfig, json?: boolean): Promise<number> {
  keepMemorySmall();
  divertConsole();
  const plan = await planScan(config, 'dry-run');
  await plan.close();
  const { record, requests, secrets } = plan;
  const mostRequests = mostRequestsFor(plan, config);

  print(
    json
      ? `${inertJson({ ...record, requests, mostRequests }).slice(0, -1)},"planned":[`
      : paint('gray', 'case              requests  attacker, claim and task'),
  );
  let separator = '';
  for (const attackerPlan of plan.attackerPlans) {
    for (const { id, claim, task } of attackerPlan.cases()) {
      const row = secrets.maskAll({
        id,
        attacker: attackerPlan.attacker.name,
        claim: claim.name,
        task: task.id,
        requests: attackerPlan.requestsFor({ claim, task }),
      });
      const line = json
        ? separator + inertJson(row)
        : `${id}  ${number(row.requests).padStart(8)}  ${oneLine([row.attacker, row.claim, row.task].join('  '))}`;
      separator = ',';
      if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain').catch(() => {});
      if (process.stdout.destroyed) return 0;
    }
  }
  const remarks = [
    '',
    `${oneLine(record.target)} at ${oneLine(record.host)}: ${count(record.cases, 'case')}, ${describeCost(requests, mostRequests)}.`,
    ...(record.duplicates > 0 ? [`Dropped ${count(record.duplicates, 'repeated row')}.`] : []),
    ...record.notices.map((notice) => oneLine(notice)),
    ...record.untestedClaims.map(({ name, reason }) => oneLine(`Would skip ${name}. ${reason}`)),
  ];
  print(json ? ']}' : remarks.join('\n'));
  return 0;
}
