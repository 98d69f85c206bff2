import { useApi } from '../../api/hooks.ts';
import type { Answer } from '../../api/types.ts';

export type Target = Answer<'GET targets/{id}'>;
export type Settings = Target['settings'];
/** A kind of connector, as the server describes it. */
export type Kind = Answer<'GET catalogue'>['connectors'][number];

export function useKinds() {
  const { data, error, refetch } = useApi('GET catalogue', {});
  return { data: data?.connectors, error, refetch };
}

/** Also for a target that was saved by a server with more connectors than this one. */
export function kindOf(kinds: readonly Kind[] | undefined, settings: Settings): Kind {
  const type = String(settings.type);
  return (
    kinds?.find((it) => it.type === type) ?? {
      type,
      label: type,
      hint: '',
      fields: [],
      address: [],
      files: [],
    }
  );
}

/** The parts of its address that every target of the kind has. */
export function placeOf({ address, fields }: Kind, settings: Settings): string {
  const isShown = (key: string) => fields.some((it) => it.key === key && it.required && it.kind !== 'other');
  return address
    .filter(isShown)
    .map((key) => settings[key])
    .join(' at ');
}
