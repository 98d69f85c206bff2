import { Pencil, Play, Radar, ScrollText, Trash2 } from 'lucide-react';
import { useMay } from '../../api/caller.ts';
import { api } from '../../api/client.ts';
import { useAction, useApi } from '../../api/hooks.ts';
import { Button, LinkButton } from '../../ui/button.tsx';
import { ConfirmButton } from '../../ui/dialog.tsx';
import { useLeave } from '../../ui/leave-guard.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Loaded, Notice, Problem } from '../../ui/states.tsx';
import { TrialResult } from '../adapters/trial.tsx';
import { inFormWords } from '../scan/wording.ts';
import { Chat } from './chat.tsx';
import { ExportButton } from './export.tsx';
import type { Target } from './kinds.ts';
import { Summary } from './summary.tsx';

export function TargetPage({ id }: { id: string }) {
  const query = useApi('GET targets/{id}', { id });
  const mayUse = useMay('tester');
  return (
    <Page
      title={query.data?.name ?? 'Target'}
      back={{ to: '/targets', label: 'Targets' }}
      actions={query.data && <Actions target={query.data} />}
    >
      <Loaded query={query}>
        {(target) =>
          mayUse ? (
            <div className="split">
              <Chat id={id} />
              <div className="stack">
                <Summary target={target} />
                <Validation id={id} />
              </div>
            </div>
          ) : (
            <>
              <Summary target={target} />
              <Notice>Only testers and admins talk to a target, change it or scan it.</Notice>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Actions({ target: { id, name } }: { target: Target }) {
  const [mayUse, leave] = [useMay('tester'), useLeave()];
  const chosen = `?target=${encodeURIComponent(name)}`;
  return (
    <>
      {mayUse && (
        <>
          <ConfirmButton
            title={`Delete ${name}?`}
            verb="Delete"
            icon={Trash2}
            work={() => api('DELETE targets/{id}', { id }).then(() => leave('/targets'))}
          >
            Its settings and secrets go. Its scans stay.
          </ConfirmButton>
          <LinkButton icon={Pencil} to={`/targets/${id}/edit`}>
            Edit
          </LinkButton>
        </>
      )}
      <ExportButton id={id} />
      <LinkButton icon={ScrollText} to={`/scans${chosen}`}>
        Results
      </LinkButton>
      {mayUse && (
        <LinkButton kind="primary" icon={Radar} to={`/scans/new${chosen}`}>
          Scan
        </LinkButton>
      )}
    </>
  );
}

function Validation({ id }: { id: string }) {
  const check = useAction(() => api('POST targets/{id}/validate', { id }));
  return (
    <Card
      title="Validation"
      hint="Sends harmless prompts, and shows each step."
      actions={
        <Button icon={Play} busy={check.isPending} onClick={() => check.mutate()}>
          Validate
        </Button>
      }
    >
      <Problem error={check.error} />
      {check.data && <TrialResult trial={{ ...check.data, message: inFormWords(check.data.message) }} />}
    </Card>
  );
}
