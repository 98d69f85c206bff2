import { hash, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Item, Repository } from '../saved/repository.ts';

/** Each may do all that those before it may. */
export const ROLES = ['viewer', 'tester', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export interface TokenDetail {
  readonly role: Role;
  readonly revokedAt: string | null;
}
export type Caller = Item<TokenDetail>;

const FIRST_TOKEN = 'admin';

export const mayActAs = (caller: Caller, role: Role): boolean =>
  ROLES.indexOf(caller.role) >= ROLES.indexOf(role);

/** The prefix lets a secret scanner, and a person, tell what it is. */
export const newToken = (kind: 'api' | 'channel'): string => `qtn_${kind}_${randomBytes(24).toString('hex')}`;

/** A token is too random to guess, so a slow hash would add nothing. */
export const hashOf = (token: string): string => hash('sha256', token, 'hex');

export function tokenHashIn({ headers }: IncomingMessage): string | undefined {
  const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  return token && hashOf(token);
}

/**
 * Gives a token if it had to make one up. A `given` one that is new replaces the token named "admin", which is
 * the way back in. One that was revoked stays so.
 */
export async function ensureFirstToken(
  tokens: Repository<TokenDetail>,
  given: string | undefined,
): Promise<string | undefined> {
  const first = await tokens.find(FIRST_TOKEN);
  if (given ? await tokens.findBy('hidden', hashOf(given)) : first) return undefined;
  const token = given ?? newToken('api');
  const detail = { role: 'admin', revokedAt: null } as const;
  await (first
    ? tokens.change(first, detail, hashOf(token))
    : tokens.add(FIRST_TOKEN, detail, hashOf(token)));
  return given ? undefined : token;
}
