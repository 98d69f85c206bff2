// SQLite knows the letter case of ASCII only, so text is folded here: once when stored, and once when sought.
import { type RawBuilder, sql } from 'kysely';
import type { CaseRecord } from './records.ts';

/** To upper case, in which a letter does not depend on its neighbours. PostgreSQL refuses a NUL. */
const fold = (text: string): string => text.toWellFormed().normalize().toUpperCase().replaceAll('\0', ' ');

/** What a search looks through: the reason, and all that the attacker put in and the target gave out. */
export function wordsOf({ reason, runs }: CaseRecord): string {
  let words: string = reason;
  for (const { trajectory } of runs) {
    // A response is only the wrapping around a reply, unless no reply could be read from it.
    const hasReply = trajectory.some(({ role }) => role === 'reply');
    for (const { type, role, text } of trajectory) {
      const isSaid = type === 'injection' || (type === 'observable' && !(hasReply && role === 'response'));
      if (isSaid && text) words += `\n${text}`;
    }
  }
  return fold(words);
}

export const mentions = (text: string): RawBuilder<boolean> =>
  sql`words like ${`%${fold(text).replace(/[!%_]/g, '!$&')}%`} escape '!'`;
