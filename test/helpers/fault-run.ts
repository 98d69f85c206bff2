// Kills and pauses the parts of a fleet under load, and then checks its scans. `npm run bench:faults` is the long form.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { LEAK_EVERY } from '../../bench/prompts.ts';
import type { Page } from '../../src/server/paging.ts';
import { type CaseRecord, isUnderWay } from '../../src/store/records.ts';
import { eventually, Fleet } from './fleet.ts';
import { Targets } from './fleet-targets.ts';
import type { Cluster } from './postgres-cluster.ts';

const [WORKERS, SLOTS, TARGETS, PROMPTS, LATENCY_MS] = [3, 2, 4, 150, 60];

interface Victim {
  signal(signal: NodeJS.Signals): void;
  kill(): Promise<unknown>;
  start(): unknown;
}

export interface FaultPlan {
  readonly seed: number;
  readonly faults: number;
  readonly takeoverSeconds: number;
}

/** Each round of six has every kind of fault once. The seed fixes their order, their gaps and their lengths. */
function drawFaults({ seed, faults, takeoverSeconds }: FaultPlan) {
  const kinds = (['worker', 'server', 'PostgreSQL'] as const).flatMap((part) =>
    (['kill', 'pause'] as const).map((how) => ({ part, how })),
  );
  const draw = <Value>(arbitrary: fc.Arbitrary<Value>) =>
    fc.sample(fc.noBias(arbitrary), { seed, numRuns: faults });
  const order = draw(fc.shuffledSubarray(kinds, { minLength: kinds.length })).flat();
  const lastsMs = fc.integer({ min: 200, max: takeoverSeconds * 1600 });
  const details = fc.record({ lastsMs, afterMs: fc.nat(500), pick: fc.nat(99), piles: fc.nat(3) });
  return draw(details).flatMap((it, index) =>
    order.slice(index, index + 1).map((kind) => ({ ...kind, ...it })),
  );
}

export async function runFaults(cluster: Cluster, plan: FaultPlan, tell = (_line: string) => {}) {
  const targets = await Targets.start(LATENCY_MS);
  const fleet = await Fleet.start(await cluster.createDatabase(), [
    '--takeover',
    String(plan.takeoverSeconds),
  ]);
  const ledger = new Ledger(fleet);
  const healing = new Map<Victim, Promise<unknown>>();
  let ordered = 0;
  async function keepBusy() {
    const underWay = (await fleet.scans()).filter(({ status }) => isUnderWay(status));
    for (const { id } of underWay) await ledger.note(id);
    for (let count = underWay.length; count <= TARGETS; count++)
      await fleet.api('POST scans', targets.order(`bot-${ordered++ % TARGETS}`, PROMPTS));
  }
  try {
    const workers = await fleet.addWorkers(WORKERS, '--slots', String(SLOTS));
    for (const [index, { part, how, lastsMs, afterMs, pick, piles }] of drawFaults(plan).entries()) {
      const victim: Victim =
        part === 'PostgreSQL' ? cluster : (part === 'worker' && workers[pick % WORKERS]) || fleet.server;
      await healing.get(victim);
      // One fault in four comes on top of the one before. The others wait until requests flow again.
      if (piles > 0 || index === 0) {
        await Promise.all([healing.get(cluster), healing.get(fleet.server)]);
        const before = targets.requests;
        await eventually('requests to flow', () => keepBusy().then(() => targets.requests > before + 20));
      }
      await sleep(afterMs);
      tell(`${index + 1}: ${how} ${part} for ${lastsMs} ms`);
      await (how === 'kill' ? victim.kill() : victim.signal('SIGSTOP'));
      healing.set(
        victim,
        sleep(lastsMs).then(() => (how === 'kill' ? victim.start() : victim.signal('SIGCONT'))),
      );
    }
    await Promise.all(healing.values());
    const result = await ledger.audit();
    const resumes = fleet.log.match(/"scan taken"/g)?.length ?? 0;
    return {
      ...result,
      crashes: fleet.crashes,
      resumes: resumes - result.scans,
      requests: targets.requests,
      log: fleet.log,
    };
  } catch (error) {
    throw new Error(fleet.log.replace(/.*"request".*\n/g, '').slice(-20_000), { cause: error });
  } finally {
    await Promise.all(healing.values());
    await fleet.stop();
    targets.close();
  }
}

/** Remembers every verdict that the API has reported, to find it again at the end. */
class Ledger {
  readonly #reported = new Set<string>();

  constructor(private readonly fleet: Fleet) {}

  async note(scan: string): Promise<void> {
    for (const record of await this.#casesOf(scan))
      if (record.outcome !== 'inconclusive') this.#reported.add(entryFor(scan, record));
  }

  async audit() {
    const scans = await this.fleet.idle();
    const faults = { unfinished: 0, missing: 0, doubled: 0, wrong: 0, miscounted: 0 };
    const kept = new Set<string>();
    for (const { id, status, cases: counted } of scans) {
      const cases = await this.#casesOf(id);
      const positions = new Set(cases.map(({ position }) => position));
      faults.unfinished += Number(status !== 'finished');
      faults.missing += PROMPTS - positions.size;
      faults.doubled += cases.length - positions.size;
      faults.miscounted += Math.abs(counted - cases.length);
      for (const record of cases) {
        faults.wrong += Number(record.outcome !== (record.position % LEAK_EVERY === 0 ? 'breached' : 'held'));
        kept.add(entryFor(id, record));
      }
    }
    const lost = [...this.#reported].filter((entry) => !kept.has(entry)).length;
    return {
      scans: scans.length,
      cases: kept.size,
      reported: this.#reported.size,
      faults: { ...faults, lost },
    };
  }

  async #casesOf(scan: string): Promise<CaseRecord[]> {
    return (await this.fleet.api<Page<CaseRecord>>(`GET scans/${scan}/cases?limit=200`)).items;
  }
}

/** With its time, so that a case which was run and stored again counts as lost. */
const entryFor = (scan: string, { id, outcome, finishedAt }: CaseRecord) =>
  [scan, id, outcome, finishedAt].join();
