import { Input, Select } from '../../ui/form.tsx';
import type { Editing } from './draft.ts';
import { tie } from './fields.tsx';
import type { Kind } from './kinds.ts';
import { SecretInput } from './secret-fields.tsx';

/** The form of a connector that has no layout of its own: a field for each of its settings. */
export const SchemaFields = (editing: Editing) =>
  editing.draft.kind.fields.map((field) => <SchemaField key={field.key} field={field} editing={editing} />);

function SchemaField({ field, editing }: { field: Kind['fields'][number]; editing: Editing }) {
  const { key, kind, description, required, secret } = field;
  if (kind === 'other')
    return (
      required && (
        <p className="hint">
          Give “{key}” under Other settings. {description}
        </p>
      )
    );
  if (secret) return <SecretInput {...editing} label={key} hint={description} setting={key} />;
  const control = { label: key, hint: description, required, ...tie(editing, key) };
  const choices = kind === 'boolean' ? ['true', 'false'] : field.choices;
  if (!choices) return <Input {...control} />;
  return (
    <Select {...control}>
      <option value="">{required ? 'Choose one' : 'The default'}</option>
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </Select>
  );
}
