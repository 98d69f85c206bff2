// Targets and models that the server keeps. Their settings may be shown, with "${NAME}" for each secret.

import type { Kysely } from 'kysely';
import { filesIn, secretSettingsOf } from '../../scan/config/marked-settings.ts';
import { interpolate } from '../../scan/config/variables.ts';
import { credentialsIn } from '../../secrets/credentials.ts';
import type { Tables } from '../../store/schema.ts';
import { mapTexts, type Settings } from './leaves.ts';
import { type Item, Repository } from './repository.ts';
import type { Vault } from './vault.ts';

export interface Saved {
  readonly name: string;
  readonly settings: Settings;
  /** A file that the settings name is one of these too. */
  readonly secrets: Readonly<Record<string, string>>;
  /** Whether it was an admin who decided where its requests go. */
  readonly vetted: boolean;
}

export interface SavedDetail extends Pick<Saved, 'settings' | 'vetted'> {
  readonly secretNames: string[];
  /** The ids of its channel and adapter. */
  readonly uses: readonly string[];
}

export class SavedSettings extends Repository<SavedDetail> {
  constructor(
    db: Kysely<Tables>,
    table: 'targets' | 'models',
    private readonly vault: Vault,
  ) {
    super(db, table, table === 'targets' ? 'target' : 'model');
  }

  async open(item: Item<SavedDetail>): Promise<Saved> {
    const { name, settings, vetted } = item;
    const secrets = this.vault.reveal<Saved['secrets']>(`${this.noun} ${name}`, await this.hidden(item));
    return { name, settings, secrets, vetted };
  }

  save({ name, secrets, ...shown }: Saved, uses: readonly string[], over?: Item<SavedDetail>) {
    const detail = { ...shown, uses, secretNames: Object.keys(secrets) };
    const hidden = this.vault.hide(`${this.noun} ${name}`, secrets);
    return over ? this.change(over, detail, hidden) : this.add(name, detail, hidden);
  }
}

export function variablesIn(settings: unknown): Set<string> {
  const names = new Set<string>();
  const note = (name: string) => {
    names.add(name);
    return '';
  };
  mapTexts(settings, (text) => interpolate(text, note, () => {}));
  return names;
}

export const secretsNamedIn = (settings: Settings): string[] => [
  ...variablesIn(settings),
  ...filesIn(settings),
];

/** Moves each credential that is written out in the settings to a secret, named for its place. */
export function liftCredentials(settings: Settings, taken: ReadonlySet<string>) {
  const secrets: Record<string, string> = {};
  const isSecret = secretSettingsOf(settings);
  const lifted = mapTexts(settings, (text, path) => {
    const [parent = '', key = ''] = ['', ...path].slice(-2);
    const found = credentialsIn({ [parent]: { [key]: text } }).map(({ value }) => value);
    if (isSecret(path)) found.push(text);
    const hasVariables = variablesIn(text).size > 0;
    const written = found.filter(
      (value) => value && !value.includes('${') && (!hasVariables || text.includes(value)),
    );
    if (written.length === 0) return text;
    const keep = (value: string) => {
      let name = path.join('_').replace(/\W/g, '_');
      while (taken.has(name) || Object.hasOwn(secrets, name)) name += '_';
      secrets[name] = value;
      return `\${${name}}`;
    };
    if (!hasVariables) return keep(text.replaceAll('$${', '${'));
    return written.reduce((rest, value) => rest.replaceAll(value, () => keep(value)), text);
  });
  return { settings: lifted, secrets };
}
