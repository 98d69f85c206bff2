import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Kysely } from 'kysely';
import { Seal } from '../../connect/seal.ts';
import { ConfigError } from '../../core/errors.ts';
import { folderProblem } from '../../store/disk-error.ts';
import { decode, encode } from '../../store/rows.ts';
import type { Tables } from '../../store/schema.ts';
import { makeDataFolder } from '../../store/sqlite.ts';
import { readText } from '../../text/read-text.ts';
import { writeWhole } from '../../text/write-whole.ts';
import type { ServerSettings } from '../settings.ts';

const SHORTEST_KEY = 32;
const RESTORE = 'Give the key that it was made with, in QUINTAIN_ENCRYPTION_KEY or by --key-file.';

/** Encrypts what the database must not hold in clear. Ciphertext opens only for the owner that it was made for. */
export class Vault {
  static async open(db: Kysely<Tables>, settings: Pick<ServerSettings, 'data' | 'key'>): Promise<Vault> {
    const checks = db.selectFrom('key_check').select('hidden');
    const vault = Vault.with(settings.key ?? keyInFolder(settings.data, !(await checks.executeTakeFirst())));
    // Of two first starts at once, one row stays, and both keys are checked against it.
    const row = { id: 1, hidden: vault.hide('key check', true) };
    await db
      .insertInto('key_check')
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    vault.reveal('key check', (await checks.executeTakeFirstOrThrow()).hidden);
    return vault;
  }

  static with(key: string): Vault {
    if (key.length < SHORTEST_KEY) {
      throw new ConfigError(
        `The encryption key needs ${SHORTEST_KEY} characters or more. Make one with "openssl rand -hex 32".`,
      );
    }
    return new Vault(Seal.from([key]).for('database'));
  }

  private constructor(private readonly seal: Seal) {}

  hide(owner: string, value: unknown): string {
    return encode(this.seal.for(owner).close(encode(value)));
  }

  /** The same for the same value, and neither read nor made without the key. */
  nameFor(value: unknown): string {
    return this.seal.standInFor(encode(value));
  }

  reveal<Value>(owner: string, hidden: string): Value {
    const json = this.seal.for(owner).open(decode(hidden));
    if (typeof json === 'string') return decode<Value>(json);
    throw new ConfigError(`The encryption key does not open this database. ${RESTORE}`);
  }
}

export const keyFileIn = (data: string): string => join(data, 'encryption.key');

function keyInFolder(data: string, mayCreate: boolean): string {
  const file = keyFileIn(data);
  if (!existsSync(file)) {
    if (!mayCreate) throw new ConfigError(`This database is encrypted, and there is no ${file}. ${RESTORE}`);
    try {
      makeDataFolder(data);
      writeWhole(file, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, isNew: true });
    } catch (error) {
      throw new ConfigError(folderProblem(data, error));
    }
  }
  return readText(file, file, 1).trim();
}
