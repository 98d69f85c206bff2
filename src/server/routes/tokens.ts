import * as z from 'zod';
import { hashOf, newToken, ROLES } from '../access/tokens.ts';
import { pageOf, pageQuery } from '../paging.ts';
import { Refusal } from '../refusal.ts';
import { route } from '../route.ts';
import { name, named } from '../saved/repository.ts';

const role = z.enum(ROLES);
const token = named.extend({ role, revokedAt: z.string().nullable() });

export const tokenRoutes = [
  route({
    name: 'getCaller',
    on: 'GET me',
    summary: "The name and role of the request's own token",
    role: 'viewer',
    answer: token,
    handle: async ({ caller }) => caller,
  }),
  route({
    name: 'listTokens',
    on: 'GET tokens',
    summary: 'List tokens',
    role: 'admin',
    query: pageQuery,
    answer: pageOf(token),
    handle: ({ query }, { tokens }) => tokens.page(query),
  }),
  route({
    name: 'createToken',
    on: 'POST tokens',
    summary: 'Make a token, which is shown only this once',
    role: 'admin',
    body: z.strictObject({ name, role }),
    status: 201,
    answer: token.extend({ token: z.string() }),
    async handle({ body: { name, role } }, { tokens }) {
      const token = newToken('api');
      return { ...(await tokens.add(name, { role, revokedAt: null }, hashOf(token))), token };
    },
  }),
  route({
    name: 'revokeToken',
    on: 'DELETE tokens/{id}',
    summary: 'Revoke a token. Its name stays taken, so that the audit log keeps its meaning',
    role: 'admin',
    answer: token,
    async handle({ id }, { tokens }) {
      const token = await tokens.get(id);
      const others = (await tokens.all()).filter((it) => it.id !== token.id && !it.revokedAt);
      if (!others.some(({ role }) => role === 'admin'))
        throw new Refusal(409, "This is the last admin's token. Make another first.");
      return tokens.change(token, { revokedAt: token.revokedAt ?? new Date().toISOString() });
    },
  }),
];
