import { BUILT_IN_ATTACKERS } from '../../attackers/catalogue.ts';
import { builtInPacks } from '../../claims/catalogue.ts';
import { needsOf } from '../../claims/pack/fit.ts';
import { table } from '../../report/paint.ts';
import { verdictLabel } from '../../report/wording.ts';
import { standingOf } from '../../scan/summary.ts';
import { openStoreToRead, type StoreLocation } from '../../store/open.ts';
import { hasStore } from '../../store/sqlite.ts';
import { number, oneLine } from '../../text/display.ts';
import { paint, print, printJson } from '../output.ts';

type Row = Record<string, string | number>;

const LISTS = {
  claims: async () =>
    builtInPacks().map((pack) => ({
      name: pack.name,
      severity: pack.severity,
      needs:
        needsOf(pack)
          .map((need) => need.name)
          .join(', ') || 'nothing',
      description: pack.description,
    })),
  attackers: async () => BUILT_IN_ATTACKERS.map(({ name, description = '' }) => ({ name, description })),
  async scans(place) {
    if (place.database === undefined && !hasStore(place.data)) return [];
    const store = await openStoreToRead(place);
    const rows: Row[] = [];
    for (const scan of await store.scans()) {
      const { id, target, status, cases } = scan;
      const standing = standingOf(scan, await store.caseGroups(id));
      const { counts, failedRuns } = standing;
      rows.push({ id, target, status, cases, ...counts, failedRuns, result: verdictLabel(standing) });
    }
    await store.close();
    return rows;
  },
} satisfies Record<string, (place: StoreLocation) => Promise<Row[]>>;

type Kind = keyof typeof LISTS;

export async function run(
  what: Kind | undefined,
  { json, ...place }: StoreLocation & { json?: boolean },
): Promise<number> {
  const lists: [Kind, Row[]][] = [];
  for (const kind of what ? [what] : (Object.keys(LISTS) as Kind[]))
    lists.push([kind, await LISTS[kind](place)]);
  if (json) printJson(Object.fromEntries(lists));
  else print(lists.map(([kind, rows]) => `${paint('bold', kind)}\n${describe(rows)}`).join('\n\n'));
  return 0;
}

function describe(rows: readonly Row[]): string {
  if (!rows[0]) return 'None yet.';
  const cells = rows.map((row) =>
    Object.values(row).map((it) => (typeof it === 'number' ? number(it) : oneLine(it))),
  );
  return table(Object.keys(rows[0]), cells, paint);
}
