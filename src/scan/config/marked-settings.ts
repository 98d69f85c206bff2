// The files and credentials in a target's or a model's settings, by the marks on their schema.
import { hasMark, type SettingPath } from '../../connect/marks.ts';
import { type Configured, credential, leavesIn, namesCredential } from '../../secrets/credentials.ts';
import { schemaOf } from './schema.ts';

export const fileSettingsOf = (settings: object): ((path: SettingPath) => boolean) =>
  hasMark(schemaOf(settings), 'file');

export const secretSettingsOf = (settings: object): ((path: SettingPath) => boolean) =>
  hasMark(schemaOf(settings), 'secret');

export function filesIn(settings: object = {}): string[] {
  const isFile = fileSettingsOf(settings);
  return [...leavesIn(settings)].flatMap(({ path, text }) => (isFile(path) ? text : []));
}

/** Those that only their mark shows to be credentials. The others are found by their names, wherever they stand. */
export function markedCredentialsIn(settings: object): Configured[] {
  const isSecret = secretSettingsOf(settings);
  return [...leavesIn(settings)].flatMap(({ path, text }) => {
    const [key = '', parent] = path.toReversed();
    return isSecret(path) && parent !== 'secrets' && !namesCredential(key) ? credential(key, text) : [];
  });
}
