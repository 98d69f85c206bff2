import { useId } from 'react';
import { useMay } from '../../api/caller.ts';
import { ValueBox } from '../../ui/pairs.tsx';
import { type Editing, secretNamesIn } from './draft.ts';

const variableIn = (text = '') => /^\$\{(\w+)\}$/.exec(text)?.[1];

interface SlotProps extends Editing {
  /** What the setting holds now: a `${NAME}`, or nothing. */
  readonly written: string | undefined;
  /** For a setting that names no secret yet. */
  readonly freshName: string;
  readonly box: { id?: string; 'aria-label'?: string; placeholder?: string };
  /** The change that makes the setting hold this. */
  write(text: string): Parameters<Editing['change']>[0];
}

/** A setting whose value is a secret. The value is kept apart, and the setting only names it. */
export function SecretSlot({ draft, savedSecrets, change, written, freshName, box, write }: SlotProps) {
  const name = variableIn(written) ?? freshName;
  const isSaved = Boolean(written) && savedSecrets.includes(name);
  const type = (value: string) =>
    change({ secrets: { ...draft.secrets, [name]: value }, ...write(value || isSaved ? `\${${name}}` : '') });
  return (
    <ValueBox
      {...box}
      isSecret
      isSaved={isSaved}
      value={(written && draft.secrets[name]) || ''}
      onValue={type}
    />
  );
}

/** The field of a setting that is marked as a secret. */
export function SecretInput({
  label,
  hint,
  setting,
  ...editing
}: Editing & { label: string; hint?: string; setting: string }) {
  const id = useId();
  const { fields } = editing.draft;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <SecretSlot
        {...editing}
        box={{ id }}
        written={fields[setting]}
        freshName={setting.replace(/[A-Z]/g, '_$&').toUpperCase()}
        write={(text) => ({ fields: { ...fields, [setting]: text } })}
      />
      {hint && <p className="hint">{hint}</p>}
    </div>
  );
}

/** A box for each secret that the settings name, and that has no slot of its own. */
export function SecretFields({ draft, savedSecrets, change }: Editing) {
  const id = useId();
  const isAdmin = useMay('admin');
  const inFields = draft.kind.fields.filter(({ secret }) => secret).map(({ key }) => draft.fields[key]);
  const inSlots = [...inFields, ...Object.values(draft.overrides)].map(variableIn);
  const names = secretNamesIn(draft).filter((name) => !inSlots.includes(name));
  if (names.length === 0) return null;
  return (
    <fieldset className="pairs">
      <legend>Secrets</legend>
      {names.map((name, at) => (
        <div key={name} className="named-secret">
          <label className="mono" htmlFor={`${id}-${at}`}>
            {name}
          </label>
          <ValueBox
            id={`${id}-${at}`}
            isSecret
            isSaved={savedSecrets.includes(name)}
            value={draft.secrets[name] ?? ''}
            onValue={(value) => change({ secrets: { ...draft.secrets, [name]: value } })}
          />
        </div>
      ))}
      <p className="hint">
        {isAdmin || savedSecrets.length === 0
          ? 'They are stored encrypted, and never shown again.'
          : 'An edit could send them elsewhere. To change more than the pace, give each again.'}
      </p>
    </fieldset>
  );
}
