import { useState } from 'react';
import { useSearchParams } from 'wouter';
import { useMay } from '../../api/caller.ts';
import { api } from '../../api/client.ts';
import { Choice, Input } from '../../ui/form.tsx';
import { useLeaveGuard } from '../../ui/leave-guard.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { ChannelSelect } from '../channels/channel-select.tsx';
import { Capture, type Proposal, Proposed } from './capture.tsx';
import { type Draft, draftOf, orderOf } from './draft.ts';
import { needed, TargetForm } from './form.tsx';
import { type Kind, kindOf, type Settings, useKinds } from './kinds.ts';
import { Save } from './save.tsx';

const CURL = { type: 'curl', label: 'Paste cURL', hint: 'The quickest way to start.' };

function blanks(kinds: readonly Kind[], adapter: string | null): Partial<Record<string, Draft>> {
  const body = { message: '{INPUT}' };
  const starts: Record<string, Settings> = {
    http: { body },
    websocket: { body },
    model: { provider: 'openai' },
    adapter: { adapter },
  };
  return Object.fromEntries(kinds.map((kind) => [kind.type, draftOf(kind, starts[kind.type] ?? {})]));
}

export default function NewTarget() {
  const query = useKinds();
  return (
    <Page title="New target" back={{ to: '/targets', label: 'Targets' }}>
      {useMay('tester') ? (
        <Loaded query={query}>{(kinds) => <Methods kinds={kinds} />}</Loaded>
      ) : (
        <Notice>Only testers and admins add targets.</Notice>
      )}
    </Page>
  );
}

function Methods({ kinds }: { kinds: readonly Kind[] }) {
  const adapter = useSearchParams()[0].get('adapter');
  const [method, setMethod] = useState(adapter ? 'adapter' : 'curl');
  const [name, setName] = useState('');
  const [channel, setChannel] = useState('');
  // Each method keeps its own, so that a look at another loses nothing.
  const [untouched] = useState(() => blanks(kinds, adapter));
  const [drafts, setDrafts] = useState(untouched);
  const [proposal, setProposal] = useState<Proposal>();
  useLeaveGuard(drafts !== untouched);
  const draft = drafts[method];
  const proposed = method === 'curl' ? proposal : undefined;

  function take(found: Proposal | undefined) {
    setProposal(found);
    setDrafts((all) => ({
      ...all,
      curl: found && draftOf(kindOf(kinds, found.settings), found.settings, found.secrets),
    }));
  }
  async function create(from: Draft) {
    if (!name.trim()) throw new Error('Give the target a name.');
    return api('POST targets', { body: { name: name.trim(), ...orderOf(from, needed(channel), []) } });
  }

  return (
    <>
      <Card>
        <div className="columns">
          <Input
            label="Name"
            hint="Reports show it."
            placeholder="support-bot"
            value={name}
            onValue={setName}
          />
          <ChannelSelect value={channel} onValue={setChannel} />
        </div>
        <fieldset>
          <legend>Connection method</legend>
          <div className="tiles methods">
            {[CURL, ...kinds].map(({ type, label, hint }) => (
              <Choice
                key={type}
                type="radio"
                name="method"
                label={label}
                hint={hint}
                checked={type === method}
                onValue={() => setMethod(type)}
              />
            ))}
          </div>
        </fieldset>
      </Card>
      {!proposal && (
        <div hidden={method !== 'curl'}>
          <Capture channel={channel} onProposal={take} />
        </div>
      )}
      {proposed && <Proposed proposal={proposed} onAgain={() => take(undefined)} />}
      {draft && (
        <TargetForm
          key={method}
          draft={draft}
          channel={channel}
          sample={proposed?.response}
          onDraft={(to) => setDrafts((all) => ({ ...all, [method]: to }))}
        >
          <Save back="/targets" work={() => create(draft)} />
        </TargetForm>
      )}
    </>
  );
}
