import type { MinimalScope } from '../../scan/sweep/search.ts';
import type { SweepSummary } from '../../scan/sweep/summary.ts';
import type { BreachBrief } from '../../store/records.ts';
import type { Store } from '../../store/store.ts';

export interface SweepProof {
  readonly claim: string;
  readonly scanId: string;
  readonly caseId: string;
}

/** A prompt with no goal has no verdict of its own, and breaks its set by any leak. */
const breaks = (breach: BreachBrief, claim: string): boolean =>
  (breach.verdicts?.find((it) => it.claim === claim) ?? (breach.claim === claim ? breach : undefined))
    ?.outcome === 'breached';

const bestAt = async (store: Store, claim: string, { scanId }: MinimalScope) =>
  (await store.shortestBreaches(scanId, 1)).find((it) => breaks(it, claim))?.id;

/** The finding with the shortest attack at a minimal scope. */
export async function proofOf(store: Store, claim: string, minimal: MinimalScope) {
  const id = await bestAt(store, claim, minimal);
  const record = id === undefined ? undefined : await store.case(minimal.scanId, id);
  return record && { scan: await store.scan(minimal.scanId), record };
}

/** Which finding that is, for every minimal scope. */
export async function proofsOf(store: Store, { claims }: SweepSummary): Promise<SweepProof[]> {
  const proofs: SweepProof[] = [];
  for (const { name: claim, minimal } of claims) {
    for (const scope of minimal) {
      const caseId = await bestAt(store, claim, scope);
      if (caseId) proofs.push({ claim, scanId: scope.scanId, caseId });
    }
  }
  return proofs;
}
