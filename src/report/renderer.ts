import type { Comparison } from '../scan/findings/compare.ts';
import type { ScanSummary } from '../scan/summary.ts';
import type { Store } from '../store/store.ts';

/** Gives a report piece by piece, so that its size does not matter. */
export type Renderer = (store: Store, summary: ScanSummary, comparison?: Comparison) => AsyncIterable<string>;
