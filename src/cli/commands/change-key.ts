import { ConfigError } from '../../core/errors.ts';
import { changeKey } from '../../server/saved/change-key.ts';
import { Vault } from '../../server/saved/vault.ts';
import { keyIn } from '../../server/settings.ts';
import { openAlone, type StoreLocation } from '../../store/open.ts';
import { count, inert } from '../../text/display.ts';
import { readText } from '../../text/read-text.ts';
import { print } from '../output.ts';

export async function run(flags: StoreLocation & { keyFile?: string; newKeyFile: string }): Promise<number> {
  const next = Vault.with(readText(flags.newKeyFile, '--new-key-file', 1).trim());
  const db = await openAlone(flags);
  try {
    if (!(await db.selectFrom('key_check').select('id').executeTakeFirst()))
      throw new ConfigError('No server has used this database, so it has no key yet.');
    const current = await Vault.open(db, { data: flags.data, key: keyIn(flags, process.env) });
    print(`Encrypted ${count(await changeKey(db, current, next), 'record')} with the new key.`);
    print(
      inert(
        `Give the server and each worker the key in ${flags.newKeyFile}. Older backups need the old one.`,
      ),
    );
    return 0;
  } finally {
    await db.destroy();
  }
}
