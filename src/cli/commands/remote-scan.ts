import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { ConfigError, messageOf } from '../../core/errors.ts';
import type { ScanStart } from '../../scan/run-scan.ts';
import { isResumable, type ScanSummary } from '../../scan/summary.ts';
import type { Page } from '../../server/paging.ts';
import type { ScanProgress } from '../../server/results/scan-view.ts';
import { isUnderWay } from '../../store/records.ts';
import { inert } from '../../text/display.ts';
import { shellWord } from '../../text/shell.ts';
import { EXIT, interruption } from '../exit.ts';
import { applyGate } from '../gate.ts';
import { print, printJson, remark } from '../output.ts';
import { Progress } from '../progress.ts';
import { readScanOrder } from '../scan-order.ts';
import { exitCodeOf } from '../scanning.ts';
import { ServerClient, type ServerFlags, Unavailable } from '../server-client.ts';
import type { Flags } from './scan-flags.ts';

/** How long a server may be away, as for a restart. */
const PATIENCE_MS = 300_000;
const RETRY_MS = 500;

export async function run(flags: Flags & ServerFlags): Promise<number> {
  const { config: file, target, server } = flags;
  const client = await ServerClient.open(flags);
  const signal = interruption();
  const start = await begin(client, flags);
  const path = `scans/${start.id}`;
  try {
    await follow(client, start, signal);
    const summary = await client.json<ScanSummary>('GET', path);
    const { gate, text, exitCode } = applyGate(summary, flags);
    if (flags.json) printJson({ ...summary, gate });
    else {
      const described = await (await client.send('GET', `${path}/report?format=text`)).text();
      print(`\n${inert(described)}\n${text && `\n${text}\n`}`);
    }
    remark(inert(`Report:  ${client.address}/${path}`));
    const same = [...(file ? ['-c', file] : []), ...(target ? ['--target', target] : []), '--server', server];
    if (isResumable(summary))
      remark(inert(`Resume:  quintain scan ${same.map(shellWord).join(' ')} --resume ${start.id}`));
    if (flags.json && summary.scan.stopReason) remark(inert(`Stopped early. ${summary.scan.stopReason}`));
    return exitCodeOf(summary, exitCode);
  } catch (error) {
    // Exit 2 would say that nothing was sent.
    remark(inert(`Lost sight of the scan ${start.id}, which may still be running. ${messageOf(error)}`));
    return signal.aborted ? EXIT.interrupted : EXIT.inconclusive;
  }
}

async function begin(
  client: ServerClient,
  { config: file, target, resume, preset, seed }: Flags,
): Promise<ScanStart> {
  const { order, targetName, maxRequests } = readScanOrder({ file, target });
  if (resume === undefined) return client.json('POST', 'scans', { ...order, flags: { preset, seed } });
  const newest = `scans?limit=1&target=${encodeURIComponent(targetName)}`;
  const id =
    resume === 'latest' ? (await client.json<Page<ScanProgress>>('GET', newest)).items[0]?.id : resume;
  if (!id) throw new ConfigError(`The server has no scan of "${targetName}".`);
  return client.json('POST', `scans/${encodeURIComponent(id)}/resume`, { maxRequests });
}

/** Shows progress until the scan ends. Ctrl-C aborts it on the server, as it would here. */
async function follow(client: ServerClient, start: ScanStart, signal: AbortSignal): Promise<void> {
  const progress = new Progress(process.stderr);
  let [isRunning, lastHeard] = [true, Date.now()];
  let waiting: string | undefined;
  function onEvent({ data }: { data: string }) {
    const now: ScanProgress = JSON.parse(data);
    [isRunning, lastHeard] = [isUnderWay(now.status), Date.now()];
    if (now.waiting && now.waiting !== waiting) remark(inert(now.waiting));
    waiting = now.waiting;
    progress.onTotals(now);
  }
  async function listen() {
    const parser = createParser({ onEvent });
    for await (const piece of (await client.send('GET', `scans/${start.id}/events`)).setEncoding('utf8')) {
      parser.feed(String(piece));
      if (signal.aborted) return;
    }
  }
  progress.onStart(start);
  try {
    while (isRunning && !signal.aborted) {
      await listen().catch((error) => {
        if (error instanceof ConfigError && !(error instanceof Unavailable)) throw error;
      });
      if (Date.now() - lastHeard > PATIENCE_MS) throw new Error('The server does not answer.');
      if (isRunning && !signal.aborted) await sleep(RETRY_MS);
    }
    if (isRunning) await client.json('POST', `scans/${start.id}/abort`);
  } finally {
    progress.stop();
  }
}
