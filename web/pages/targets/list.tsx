import { Crosshair, Plus } from 'lucide-react';
import { Link } from 'wouter';
import { oneLine } from '../../../src/text/display.ts';
import { useMay } from '../../api/caller.ts';
import { useAll } from '../../api/hooks.ts';
import { LinkButton } from '../../ui/button.tsx';
import { ListPage } from '../../ui/list-page.tsx';
import type { Column } from '../../ui/table.tsx';
import { type Kind, kindOf, placeOf, type Target, useKinds } from './kinds.ts';
import { TargetChannel } from './summary.tsx';

const columnsFor = (kinds?: readonly Kind[]): Column<Target>[] => [
  {
    title: 'Name',
    cell: ({ id, name, settings }) => (
      <>
        <Link to={`/targets/${id}`}>{name}</Link>
        <p className="hint">{oneLine(placeOf(kindOf(kinds, settings), settings), 80)}</p>
      </>
    ),
  },
  { title: 'Connection', cell: ({ settings }) => kindOf(kinds, settings).label },
  { title: 'Channel', cell: ({ settings }) => <TargetChannel settings={settings} /> },
  {
    title: 'Results',
    align: 'end',
    cell: ({ name }) => (
      <LinkButton kind="quiet" to={`/scans?target=${encodeURIComponent(name)}`}>
        Results <span className="unseen">of {name}</span>
      </LinkButton>
    ),
  },
];

export function TargetList() {
  const targets = useAll('GET targets', {});
  const kinds = useKinds();
  const add = useMay('tester') && (
    <LinkButton kind="primary" icon={Plus} to="/targets/new">
      New target
    </LinkButton>
  );
  return (
    <ListPage
      title="Targets"
      lede="The bots and models that you own or may test."
      icon={Crosshair}
      query={targets}
      columns={columnsFor(kinds.data)}
      add={add}
    >
      {add
        ? 'A cURL command, copied from your browser, is all that it takes.'
        : 'Ask a tester or an admin to add one.'}
    </ListPage>
  );
}
