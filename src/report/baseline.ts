import { baselineText } from '../scan/findings/baseline.ts';
import { compare } from '../scan/findings/compare.ts';
import { NOTHING_KNOWN } from '../scan/findings/history.ts';
import { keyOf } from '../scan/findings/known.ts';
import type { Renderer } from './renderer.ts';
import { describeMark } from './wording.ts';

/**
 * A scan's marks as a baseline file. An entry there lets every attack on its task pass, so a task is listed only
 * if all of its findings are marked.
 */
export const renderBaseline: Renderer = async function* (store, { scan }) {
  const reasons = new Map<string, Set<string>>();
  const unmarked = new Set<string>();
  for await (const record of store.cases(scan.id, { outcome: 'breached' })) {
    const key = keyOf(record);
    if (record.mark) reasons.set(key, (reasons.get(key) ?? new Set<string>()).add(describeMark(record.mark)));
    else unmarked.add(key);
  }
  const { changes, rates } = await compare(store, scan, NOTHING_KNOWN);
  const marked = changes
    .filter((it) => !unmarked.has(keyOf(it)))
    .map((it) => ({ ...it, reason: [...(reasons.get(keyOf(it)) ?? [])].join('\n') }));
  yield baselineText(marked, rates);
};
