import type { ScanConfig } from '../scan/config/schema.ts';
import { runScan } from '../scan/run-scan.ts';
import type { ScanSummary } from '../scan/summary.ts';
import type { Store } from '../store/store.ts';
import { shellWord } from '../text/shell.ts';
import { DEFAULT_DATA } from './data-folder.ts';
import { EXIT, interruption } from './exit.ts';
import { keepMemorySmall } from './memory.ts';
import { divertConsole } from './output.ts';
import { Progress } from './progress.ts';

export const dataFlag = (data: string): string => (data === DEFAULT_DATA ? '' : ` --data ${shellWord(data)}`);

export async function scanWithProgress(
  config: ScanConfig,
  store: Store,
  resume?: string,
): Promise<ScanSummary> {
  const progress = new Progress(process.stderr);
  divertConsole();
  keepMemorySmall();
  try {
    const { onStart, onCases } = progress;
    return await runScan(config, {
      store,
      resume,
      signal: interruption(),
      onStart,
      onCases,
    });
  } finally {
    progress.stop();
  }
}

export const exitCodeOf = ({ scan, verdict }: ScanSummary, byGate: number = EXIT[verdict]): number =>
  scan.status === 'interrupted' ? EXIT.interrupted : byGate;
