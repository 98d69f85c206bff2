import { Package, UploadIcon } from 'lucide-react';
import { useState } from 'react';
import { number } from '../../../src/text/display.ts';
import { useMay } from '../../api/caller.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/hooks.ts';
import type { ItemOf } from '../../api/types.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/dialog.tsx';
import { ListPage } from '../../ui/list-page.tsx';
import type { Column } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { UploadPack } from './upload.tsx';

type Pack = ItemOf<'GET packs'>;

const COLUMNS: Column<Pack>[] = [
  { title: 'Name', cell: ({ name }) => <strong>{name}</strong> },
  { title: 'Claim', cell: ({ claim }) => claim },
  { title: 'Uploaded', cell: ({ createdAt }) => <Time at={createdAt} /> },
  { title: 'Probes', align: 'number', cell: ({ probes }) => number(probes) },
  { title: 'Actions', align: 'end', cell: (pack) => <Delete {...pack} /> },
];

const Delete = ({ id, name }: Pack) =>
  useMay('tester') && (
    <ConfirmButton
      quiet
      title={`Delete ${name}?`}
      verb="Delete"
      work={() => api('DELETE packs/{id}', { id })}
    >
      Scans that used it keep their results.
    </ConfirmButton>
  );

export function PackList() {
  const packs = useAll('GET packs', {});
  const [isAdding, setAdding] = useState(false);
  const add = useMay('tester') && (
    <Button kind="primary" icon={UploadIcon} onClick={() => setAdding(true)}>
      Upload a pack
    </Button>
  );
  return (
    <>
      <ListPage
        title="Packs"
        lede="Your own claims, to test beside the built-in ones."
        icon={Package}
        query={packs}
        columns={COLUMNS}
        add={add}
      >
        A pack is a YAML file that says what a breach means, how to mend it, which probes to send and how to
        judge the replies. It runs no code.
      </ListPage>
      {isAdding && <UploadPack onClose={() => setAdding(false)} />}
    </>
  );
}
