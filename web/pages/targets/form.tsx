import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/client.ts';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Input } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { Notice, Problem } from '../../ui/states.tsx';
import { Output, Steps, shown, TrialResult } from '../adapters/trial.tsx';
import { AdapterFields } from './adapter-fields.tsx';
import { type Draft, type Editing, orderOf, settingsOf, withReading } from './draft.ts';
import { ModelTargetFields, PaceFields, RequestFields, tie } from './fields.tsx';
import type { Settings, Target } from './kinds.ts';
import { type Field, isChosen, Picker, type Sample } from './picker.tsx';
import { SchemaFields } from './schema-fields.tsx';
import { SecretFields } from './secret-fields.tsx';

const LAYOUTS: Partial<Record<string, (editing: Editing) => ReactNode>> = {
  http: RequestFields,
  websocket: RequestFields,
  model: ModelTargetFields,
  adapter: AdapterFields,
};

/** The server words its complaints for a config file. Here there is only the one target. */
export function inForm(error: Error | null): Error | null {
  return (
    error &&
    new Error(error.message.replace(/^config: (targets\..+?|saved\.settings)(\.(?=[a-z]\S*: )|: )/gm, ''))
  );
}

export function needed(channel: string): string {
  if (!channel) throw new Error('Choose a channel.');
  return channel;
}

interface FormProps {
  readonly draft: Draft;
  readonly channel: string;
  readonly saved?: Target;
  /** A response that is known already. */
  readonly sample?: Sample;
  /** The means to save it. */
  readonly children: ReactNode;
  onDraft(draft: Draft): void;
}

export function TargetForm({ draft, channel, saved, sample, children, onDraft }: FormProps) {
  const savedSecrets = saved?.secretNames ?? [];
  const editing: Editing = { draft, savedSecrets, change: (to) => onDraft({ ...draft, ...to }) };
  const Fields = LAYOUTS[draft.kind.type] ?? SchemaFields;
  const isRequest = Fields === RequestFields;

  const pick = useAction(async (field: Field) => onDraft(withReading(draft, field.settings)));
  const test = useAction(async () =>
    api('POST targets/sample', {
      body: { target: saved?.id, ...orderOf(draft, needed(channel), savedSecrets) },
    }),
  );
  const response = test.isIdle ? sample : test.data?.response;
  const isAnswered = response?.failed === false;
  const settings = readable(draft);
  const chosen = response?.fields.find((field) => isChosen(field, settings));

  // A pick outdates what the test said of the reply.
  const tested = test.submittedAt > pick.submittedAt ? test.data : undefined;
  const verdict =
    tested?.ok === false ? (
      <Notice tone="warn">{shown(tested.message)}</Notice>
    ) : chosen ? (
      <Notice tone="good">Scans will read the marked text as the reply.</Notice>
    ) : (
      tested?.reply && <Output title="Reply" text={tested.reply} />
    );

  function send() {
    test.mutate(undefined, {
      onSuccess({ ok, response }) {
        const [best] = response?.failed === false ? response.fields : [];
        if (!ok && best?.likely && !draft.fields.reply) pick.mutate(best);
      },
    });
  }

  return (
    <div className="split">
      <div className="stack">
        <Card title={isRequest ? 'Request' : 'Connection'}>
          <Fields {...editing} />
          <SecretFields {...editing} />
        </Card>
        <Card title="More settings">
          <Input
            label="Harmless question"
            hint="One that this bot answers properly. Scans ask it again and again, to show that they hear the bot."
            placeholder="Left blank, a greeting"
            {...tie(editing, 'harmlessPrompt')}
          />
          <Input
            label="Its answer holds"
            hint="A word that a right answer always has, or several, of which it has one."
            placeholder="nine, weekdays"
            value={editing.draft.expect}
            onChange={({ target }) => editing.change({ expect: target.value })}
          />
          <PaceFields {...editing} />
        </Card>
      </div>
      <div className="stack">
        <Card
          title={isRequest ? 'Reply' : 'Test'}
          hint={isRequest ? 'Point at it in a real response.' : 'With one harmless prompt.'}
          actions={
            <Button icon={Send} busy={test.isPending} onClick={send}>
              Send a test message
            </Button>
          }
        >
          <Problem error={inForm(test.error ?? pick.error)} />
          {test.data && !isAnswered && <TrialResult trial={test.data} />}
          {test.isIdle && sample?.failed && sample.body && (
            <Output title={`Status ${sample.status}`} text={sample.body} />
          )}
          {isAnswered && (
            <>
              <Picker sample={response} settings={settings} onPick={pick.mutate} />
              {verdict}
            </>
          )}
          {isRequest && (
            <Input
              label="Reply path"
              hint="A click in the response fills it in."
              className="mono"
              {...tie(editing, 'reply')}
            />
          )}
          {isAnswered && test.data && <Steps steps={test.data.steps} />}
        </Card>
        {children}
      </div>
    </div>
  );
}

function readable(draft: Draft): Settings {
  try {
    return settingsOf(draft);
  } catch {
    // It is being typed. Saving says what is wrong.
    return draft.fields;
  }
}
