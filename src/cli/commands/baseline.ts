import { updateBaseline } from '../../scan/findings/baseline.ts';
import { openExistingStore } from '../../store/sqlite.ts';
import { count, inert, number } from '../../text/display.ts';
import { print, remark } from '../output.ts';

interface Flags {
  readonly data: string;
  readonly target?: string;
  readonly output: string;
  readonly reason?: string;
}

export async function run(id: string, { data, target, output, reason }: Flags): Promise<number> {
  const store = await openExistingStore(data);
  try {
    const scan = await store.scan(id, target);
    const { counts, changes } = await updateBaseline(output, store, scan, reason);
    // A finding that chance explains is not new, but it is listed from now on.
    const added = changes.filter(({ change, listed }) => change === 'new' || !listed).length;
    print(
      inert(
        `Wrote ${output} from the scan ${scan.id}: ${number(added)} accepted, ${number(counts.fixed)} dropped as fixed, ` +
          `${number(counts.new + counts.unchanged - added)} kept, and ${number(counts['not retested'])} kept but not retested.`,
      ),
    );
    const unexplained = changes.filter((it) => it.change !== 'fixed' && !it.reason && !reason);
    if (unexplained.length > 0) remark(`Fill in the "reason" of ${count(unexplained.length, 'finding')}.`);
    if (scan.status !== 'finished') remark('That scan did not reach its end, so a full one may find more.');
    return 0;
  } finally {
    await store.close();
  }
}
