import { ConfigError } from '../../core/errors.ts';
import { describeSweep } from '../../report/sweep/terminal.ts';
import { nameOf } from '../../report/sweep/wording.ts';
import { loadConfig } from '../../scan/config/load.ts';
import type { ScanSummary } from '../../scan/summary.ts';
import { runSweep, type SweepStart } from '../../scan/sweep/run-sweep.ts';
import type { ScanPlanRecord, SweepFlags } from '../../store/records.ts';
import { openExistingStore, openStore } from '../../store/sqlite.ts';
import { count, inert, number, oneLine } from '../../text/display.ts';
import { shellWord } from '../../text/shell.ts';
import { EXIT, interruption } from '../exit.ts';
import { keepMemorySmall } from '../memory.ts';
import { divertConsole, paint, print, printJson, remark } from '../output.ts';
import { dataFlag } from '../scanning.ts';

interface Flags extends SweepFlags {
  readonly config?: string;
  readonly target?: string;
  readonly data: string;
  readonly json?: boolean;
  readonly resume?: string;
}

export async function run({
  config: file,
  target,
  data,
  json,
  resume: id,
  ...flags
}: Flags): Promise<number> {
  if (flags.maxScopes === 0) throw new ConfigError('--max-scopes must be at least 1.');
  const fresh = id === undefined ? loadConfig({ file, target }) : undefined;
  const store = await (fresh ? openStore(data) : openExistingStore(data));
  try {
    const resume = id === undefined ? undefined : await store.sweep(id, target);
    const loaded = fresh ?? loadConfig({ file, target: target ?? resume?.target });
    const config = { ...loaded, replayCommand: loaded.replayCommand + dataFlag(data) };
    const signal = interruption();
    divertConsole();
    keepMemorySmall();
    const summary = await runSweep(config, { store, flags, resume, signal, onOpen, onStart, onScanned });
    if (json) printJson(summary);
    else print(`\n${await describeSweep(store, summary, paint)}\n`);

    remark(inert(`Report:  quintain report ${summary.id}${dataFlag(data)} -o report.html`));
    const where = (file ? ` -c ${shellWord(file)}` : '') + dataFlag(data);
    if (!summary.complete) remark(inert(`Resume:  quintain sweep${where} --resume ${summary.id}`));
    if (json && summary.stopReason) remark(inert(`Stopped early. ${summary.stopReason}`));
    return EXIT[signal.aborted ? 'interrupted' : summary.verdict];
  } finally {
    await store.close();
  }
}

function onOpen({ target, host, claims }: ScanPlanRecord): void {
  remark(`Sweeping ${oneLine(target)} at ${oneLine(host)}: ${count(claims.length, 'claim')}.`);
}

function onStart({ sweep, mostScopes, mostRequests }: SweepStart): void {
  remark(`At most ${count(mostScopes, 'scope')}, and ${count(mostRequests, 'request')} before retries.`);
  remark(`Sweep ${sweep.id}`);
}

function onScanned({ scan, counts }: ScanSummary): void {
  const found = Object.entries(counts).filter(([, cases]) => cases > 0);
  remark(
    `  ${nameOf(scan.scope)}: ${found.map(([outcome, cases]) => `${number(cases)} ${outcome}`).join(', ') || 'nothing run'}`,
  );
}
