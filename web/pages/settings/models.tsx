import { BrainCircuit, Plus } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import { oneLine } from '../../../src/text/display.ts';
import { useMay } from '../../api/caller.ts';
import { api } from '../../api/client.ts';
import { useAll } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/dialog.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import type { Model } from './types.ts';

const ModelForm = lazy(() => import('./model-form.tsx'));

const COLUMNS: Column<Model>[] = [
  { title: 'Name', cell: ({ name }) => <strong>{name}</strong> },
  { title: 'Model', cell: ({ settings: { model, provider } }) => oneLine(`${model} at ${provider}`) },
  {
    title: 'Called from',
    cell: ({ settings: { channel } }) => (channel ? `The channel ${channel}` : 'This server'),
  },
];

export function Models() {
  const models = useAll('GET models', {});
  const [open, setOpen] = useState<{ model?: Model }>();
  const add = useMay('admin') && (
    <Button kind="primary" icon={Plus} onClick={() => setOpen({})}>
      New model
    </Button>
  );
  const actions: Column<Model> = {
    title: 'Actions',
    align: 'end',
    cell: (model) => (
      <>
        <Button kind="quiet" onClick={() => setOpen({ model })}>
          Edit
        </Button>
        <ConfirmButton
          quiet
          title={`Delete ${model.name}?`}
          verb="Delete"
          work={() => api('DELETE models/{id}', { id: model.id })}
        >
          Its settings and its key go.
        </ConfirmButton>
      </>
    ),
  };
  return (
    <>
      <Loaded query={models}>
        {(rows) =>
          rows.length > 0 ? (
            <>
              <div className="row spread">
                <p className="quiet">A scan can use these to write attacks and to judge replies.</p>
                {add}
              </div>
              <Table
                label="Models"
                rows={rows}
                columns={add ? [...COLUMNS, actions] : COLUMNS}
                keyOf={({ id }) => id}
              />
            </>
          ) : (
            <Empty icon={BrainCircuit} title="No models yet" action={add}>
              Scans work without one. With one, they can adapt their attacks and judge open-ended goals.
              {!add && ' Only admins add models.'}
            </Empty>
          )
        }
      </Loaded>
      <Suspense>{open && <ModelForm model={open.model} onClose={() => setOpen(undefined)} />}</Suspense>
    </>
  );
}
