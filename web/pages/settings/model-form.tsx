import { useState } from 'react';
import { api } from '../../api/client.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Input } from '../../ui/form.tsx';
import { Loaded } from '../../ui/states.tsx';
import { ChannelSelect } from '../channels/channel-select.tsx';
import { draftOf, type Editing, orderOf } from '../targets/draft.ts';
import { ModelFields, PaceFields } from '../targets/fields.tsx';
import { type Kind, kindOf, useKinds } from '../targets/kinds.ts';
import { SecretFields } from '../targets/secret-fields.tsx';
import type { Model } from './types.ts';

interface Props {
  readonly model?: Model;
  onClose(): void;
}

export default function ModelForm(props: Props) {
  return (
    <Loaded query={useKinds()}>
      {(kinds) => <ModelDialog {...props} kind={kindOf(kinds, { type: 'model' })} />}
    </Loaded>
  );
}

function ModelDialog({ model, kind, onClose }: Props & { kind: Kind }) {
  const [name, setName] = useState('');
  const [channel, setChannel] = useState(String(model?.settings.channel ?? ''));
  const [draft, setDraft] = useState(() => draftOf(kind, { provider: 'openai', ...model?.settings }));
  const savedSecrets = model?.secretNames ?? [];
  const editing: Editing = { draft, savedSecrets, change: (to) => setDraft({ ...draft, ...to }) };

  async function save() {
    const { settings: all, secrets } = orderOf(draft, channel, savedSecrets);
    const settings = { ...all, type: undefined };
    await (model
      ? api('PATCH models/{id}', { id: model.id, body: { settings, secrets, replace: true } })
      : api('POST models', { body: { name: name.trim(), settings, secrets } }));
  }
  return (
    <FormDialog
      title={model ? `Edit ${model.name}` : 'New model'}
      verb="Save model"
      work={save}
      onClose={onClose}
    >
      {!model && <Input label="Name" placeholder="house-judge" required value={name} onValue={setName} />}
      <ModelFields {...editing} />
      <ChannelSelect value={channel} onValue={setChannel} without="None: this server calls it" />
      <details className="fold">
        <summary>More settings</summary>
        <div className="stack">
          <PaceFields {...editing} />
        </div>
      </details>
      <SecretFields {...editing} />
    </FormDialog>
  );
}
