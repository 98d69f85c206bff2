import { Input, Select, TextArea } from '../../ui/form.tsx';
import { Pairs } from '../../ui/pairs.tsx';
import type { Editing } from './draft.ts';
import { SecretInput } from './secret-fields.tsx';

const PROVIDERS = {
  openai: 'OpenAI',
  anthropic: 'Anthropic',
  gemini: 'Gemini',
  azure: 'Azure OpenAI',
  bedrock: 'Amazon Bedrock',
  'openai-compatible': 'OpenAI-compatible',
};

/** Ties a control to one of the draft's fields. */
export const tie = ({ draft: { fields }, change }: Editing, key: string) => ({
  value: fields[key] ?? '',
  onValue: (text: string) => change({ fields: { ...fields, [key]: text } }),
});

export function RequestFields(editing: Editing) {
  const { draft, change } = editing;
  const isHttp = draft.kind.type === 'http';
  return (
    <>
      <div className={isHttp ? 'address' : undefined}>
        {isHttp && (
          <Input label="Method" placeholder={draft.body ? 'POST' : 'GET'} {...tie(editing, 'method')} />
        )}
        <Input
          label="URL"
          required
          placeholder={isHttp ? 'https://bot.example/chat' : 'wss://bot.example/socket'}
          {...tie(editing, 'url')}
        />
      </div>
      <Pairs
        title="Headers"
        noun="header"
        hint={
          'A login such as Authorization becomes a secret when you save. To hide any other value, write ${NAME}.'
        }
        pairs={draft.headers}
        onPairs={(headers) => change({ headers })}
      />
      <TextArea
        label={isHttp ? 'Body' : 'Frame to send'}
        hint="{INPUT} is where each prompt goes."
        className="mono grows"
        value={draft.body}
        onValue={(body) => change({ body })}
      />
    </>
  );
}

export function ModelFields(editing: Editing) {
  const { fields } = editing.draft;
  return (
    <>
      <div className="columns is-narrow">
        <Select label="Provider" {...tie(editing, 'provider')}>
          {Object.entries(PROVIDERS).map(([provider, label]) => (
            <option key={provider} value={provider}>
              {label}
            </option>
          ))}
        </Select>
        <Input label="Model" required {...tie(editing, 'model')} />
      </div>
      <Input label="Address of the API" hint="Left blank, the provider’s own." {...tie(editing, 'baseUrl')} />
      {(fields.provider === 'bedrock' || fields.region) && (
        <Input label="Region" placeholder="us-east-1" {...tie(editing, 'region')} />
      )}
      <SecretInput {...editing} label="API key" setting="apiKey" />
    </>
  );
}

export const ModelTargetFields = (editing: Editing) => (
  <>
    <ModelFields {...editing} />
    <TextArea
      label="System prompt"
      hint="What your application tells it. Every role can read this."
      className="grows"
      {...tie(editing, 'systemPrompt')}
    />
  </>
);

export const PaceFields = (editing: Editing) => (
  <>
    <div className="columns is-narrow">
      <Input label="Requests at once" placeholder="4" inputMode="numeric" {...tie(editing, 'concurrency')} />
      <Input label="Rate limit" placeholder="Such as 60/minute" {...tie(editing, 'rateLimit')} />
    </div>
    <TextArea
      label="Other settings"
      hint="YAML or JSON, as in quintain.yaml: timeout, tls, proxy and more."
      className="mono grows"
      value={editing.draft.rest}
      onValue={(rest) => editing.change({ rest })}
    />
  </>
);
