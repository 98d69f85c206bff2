import { useState } from 'react';
import { useMay } from '../../api/caller.ts';
import { api } from '../../api/client.ts';
import { fresh } from '../../api/fresh.ts';
import { useApi } from '../../api/hooks.ts';
import { useLeaveGuard } from '../../ui/leave-guard.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { ChannelSelect } from '../channels/channel-select.tsx';
import { draftOf, orderOf } from './draft.ts';
import { TargetForm } from './form.tsx';
import { type Kind, kindOf, type Target, useKinds } from './kinds.ts';
import { Save } from './save.tsx';

export default function EditTarget({ id }: { id: string }) {
  const query = useApi('GET targets/{id}', { id });
  const kinds = useKinds();
  const name = query.data?.name ?? 'target';
  return (
    <Page title={`Edit ${name}`} back={{ to: `/targets/${id}`, label: name }}>
      {useMay('tester') ? (
        <Loaded query={fresh(query)}>
          {(target) => (
            <Loaded query={kinds}>
              {(all) => <Edit target={target} kind={kindOf(all, target.settings)} />}
            </Loaded>
          )}
        </Loaded>
      ) : (
        <Notice>Only testers and admins change targets.</Notice>
      )}
    </Page>
  );
}

function Edit({ target, kind }: { target: Target; kind: Kind }) {
  const { id, settings, secretNames } = target;
  const [untouched] = useState(() => draftOf(kind, settings));
  const [draft, setDraft] = useState(untouched);
  const [channel, setChannel] = useState(String(settings.channel ?? ''));
  useLeaveGuard(draft !== untouched);
  const replace = async () =>
    api('PATCH targets/{id}', { id, body: { ...orderOf(draft, channel, secretNames), replace: true } });
  return (
    <TargetForm draft={draft} channel={channel} saved={target} onDraft={setDraft}>
      <Card>
        <ChannelSelect value={channel} onValue={setChannel} />
      </Card>
      <Save back={`/targets/${id}`} work={replace} />
    </TargetForm>
  );
}
