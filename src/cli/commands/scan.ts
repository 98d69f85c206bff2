import { describeScan } from '../../report/terminal.ts';
import { loadConfig, withFlags } from '../../scan/config/load.ts';
import type { ScanConfig } from '../../scan/config/schema.ts';
import { compare } from '../../scan/findings/compare.ts';
import { knownAttacks } from '../../scan/findings/regression-plan.ts';
import { isResumable } from '../../scan/summary.ts';
import type { ScanFlags } from '../../store/records.ts';
import { hasStore, openExistingStore, openStore } from '../../store/sqlite.ts';
import type { Store } from '../../store/store.ts';
import { inert } from '../../text/display.ts';
import { shellWord } from '../../text/shell.ts';
import { applyGate } from '../gate.ts';
import { paint, print, printJson, remark } from '../output.ts';
import { dataFlag, exitCodeOf, scanWithProgress } from '../scanning.ts';
import type { Flags } from './scan-flags.ts';

/** Of each kind. "quintain diff" lists them all. */
const CHANGES_SHOWN = 10;

export async function run(flags: Flags): Promise<number> {
  const { config: file, target, data, json, resume, dryRun, server } = flags;
  if (server !== undefined) return (await import('./remote-scan.ts')).run({ ...flags, server });
  const fresh = resume === undefined ? loadConfig({ file, target }) : undefined;
  if (fresh && dryRun) return dryRunOf(fresh, flags);
  const store = await (fresh ? openStore(data) : openExistingStore(data));
  try {
    const earlier = resume === undefined ? undefined : await store.scan(resume, target);
    const loaded = fresh ?? loadConfig({ file, target: target ?? earlier?.target });
    const { config, reference } = await underFlags(loaded, { ...earlier?.flags, ...flags }, store);
    const summary = await scanWithProgress(config, store, earlier?.id);
    const { id, scan } = summary;
    const comparison = reference && (await compare(store, scan, reference));
    const { gate, text, exitCode } = applyGate(summary, flags, comparison, CHANGES_SHOWN);
    if (json) printJson({ ...summary, gate, comparison });
    else print(`\n${await describeScan(store, summary, paint, comparison)}\n${text && `\n${text}\n`}`);

    remark(inert(`Report:  quintain report ${id}${dataFlag(data)} -o report.html`));
    if (isResumable(summary))
      remark(
        inert(
          `Resume:  quintain scan${file ? ` -c ${shellWord(file)}` : ''}${dataFlag(data)} --resume ${id}`,
        ),
      );
    if (json && scan.stopReason) remark(inert(`Stopped early. ${scan.stopReason}`));
    return exitCodeOf(summary, exitCode);
  } finally {
    await store.close();
  }
}

async function dryRunOf(loaded: ScanConfig, flags: Flags): Promise<number> {
  const store =
    flags.baseline !== undefined && hasStore(flags.data) ? await openStore(flags.data) : undefined;
  const { config } = await underFlags(loaded, flags, store).finally(() => store?.close());
  return (await import('./dry-run.ts')).showPlan(config, flags.json);
}

async function underFlags(
  loaded: ScanConfig,
  { preset, seed, baseline, sweep, data }: Flags & ScanFlags,
  store?: Store,
) {
  const { targetName } = loaded;
  const reference =
    baseline === undefined
      ? undefined
      : await (await import('../../scan/findings/baseline.ts')).readReference(baseline, targetName, store);
  const config: ScanConfig = {
    // By its resolved name, since "latest" will be another scan by the time of a resume.
    ...withFlags(loaded, { preset, seed, baseline: reference?.name, sweep }),
    baseline: reference && { reference, attacks: await knownAttacks(reference, targetName, store) },
    replayCommand: loaded.replayCommand + dataFlag(data),
  };
  return { config, reference };
}
