import * as z from 'zod';
import { listTemplates, readAdapterTemplate } from '../../init/project/templates.ts';
import { cutPage, pageOf, pageQuery } from '../paging.ts';
import { type ApiRequest, route } from '../route.ts';
import type { AdapterContent, AdapterDetail } from '../saved/adapters.ts';
import { patched } from '../saved/leaves.ts';
import { type Item, name, named } from '../saved/repository.ts';
import { usersOf } from '../saved/usage.ts';
import type { Services } from '../services.ts';
import { tryOut } from '../setup/trial.ts';
import { trial } from '../setup/trial-report.ts';
import { deletion } from './deletion.ts';

const values = z.record(z.string(), z.string());
const changes = z
  .record(z.string(), z.string().nullable())
  .default({})
  .describe('Null removes one. Others are kept.');
const language = z.enum(['python', 'typescript', 'javascript']);
const script = z.string().min(1).max(1_000_000);
const timeout = z.number().positive().max(86_400);
const content = {
  language,
  script,
  vars: values.default({}),
  secrets: values.default({}).describe('Write-only.'),
  timeout: timeout.default(110),
};
const through = {
  channel: name,
  prompt: z.string().min(1).optional().describe('Left out, a harmless question.'),
  multiTurn: z.boolean().optional().describe('Also check that a second turn follows on from the first.'),
};
const savedTrial = z.strictObject({
  ...through,
  version: z.int().min(1).optional().describe('Left out, the newest.'),
});

const edit = z
  .strictObject({ language, script, timeout })
  .partial()
  .extend({ vars: changes, secrets: changes });

const version = z.object({
  version: z.int(),
  language,
  vars: values,
  secretNames: z.array(z.string()),
  timeout,
  savedAt: z.string(),
  savedBy: z.string(),
});
const brief = named.extend({
  status: z.enum(['DRAFT', 'ACTIVE']),
  version: z.int().describe('The newest.'),
  activeVersion: z.int().nullable().describe('The one that scans get.'),
});
const adapter = brief.extend({ ...version.shape, script, usedBy: z.array(z.string()) });

const declared = z.array(z.object({ name: z.string(), hint: z.string().optional() }));
const template = z.object({
  name: z.string(),
  summary: z.string(),
  scripts: z.object({ typescript: script, python: script }),
  vars: declared,
  secrets: declared,
});

type Adapter = Item<AdapterDetail>;

const briefOf = (item: Adapter) => ({ ...item, status: item.activeVersion ? 'ACTIVE' : 'DRAFT' }) as const;

const show = async (item: Adapter, services: Services) => ({
  ...briefOf(item),
  ...(await services.adapters.version(item)),
  usedBy: await usersOf(item.id, services),
});

const edited = (before: AdapterContent, changed: z.output<typeof edit>): AdapterContent => ({
  ...before,
  ...changed,
  vars: patched(before.vars, changed.vars),
  secrets: patched(before.secrets, changed.secrets),
});

function tryDraft(
  name: string,
  draft: AdapterContent,
  call: ApiRequest<unknown, z.output<typeof savedTrial>>,
  services: Services,
) {
  const { channel, prompt, multiTurn } = call.body;
  const harmlessPrompt = prompt?.replaceAll('${', () => '$${');
  const target = { type: 'adapter', adapter: name, channel, multiTurn, harmlessPrompt };
  return tryOut({ config: { targets: { [name]: target } }, draft }, call, services);
}

async function trySaved(
  call: ApiRequest<unknown, z.output<typeof savedTrial>>,
  services: Services,
  unsaved?: z.output<typeof edit>,
) {
  const item = await services.adapters.get(call.id);
  const { version = item.version } = call.body;
  const saved = await services.adapters.content(item, version);
  const result = await tryDraft(item.name, unsaved ? edited(saved, unsaved) : saved, call, services);
  return { item, version, result };
}

export const adapterRoutes = [
  route({
    name: 'listAdapters',
    on: 'GET adapters',
    summary: 'List adapters',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(brief),
    async handle({ query }, { adapters }) {
      const { items, next } = await adapters.page(query);
      return { items: items.map(briefOf), next };
    },
  }),
  route({
    name: 'listTemplates',
    on: 'GET templates',
    summary: 'List the scripts that an adapter can start from',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(template),
    async handle({ query: { limit, cursor = '' } }) {
      const found = listTemplates().filter(({ name, hasScript }) => hasScript && name > cursor);
      return cutPage(found.map(readAdapterTemplate), limit, ({ name }) => name);
    },
  }),
  route({
    name: 'createAdapter',
    on: 'POST adapters',
    summary: 'Add an adapter, as a draft',
    role: 'admin',
    body: z.strictObject({ name, ...content }),
    status: 201,
    answer: adapter,
    handle: async ({ body: { name, ...content }, caller }, services) =>
      show(await services.adapters.save(name, content, caller.name), services),
  }),
  route({
    name: 'validateScript',
    on: 'POST adapters/validate',
    summary: 'Try a script through a channel, and save nothing',
    role: 'admin',
    body: z.strictObject({ ...content, ...through }),
    answer: trial,
    handle(call, services) {
      const { language, script, vars, secrets, timeout } = call.body;
      return tryDraft('adapter', { language, script, vars, secrets, timeout }, call, services);
    },
  }),
  route({
    name: 'getAdapter',
    on: 'GET adapters/{id}',
    summary: "An adapter's newest version, and what uses it",
    role: 'viewer',
    answer: adapter,
    handle: async ({ id }, services) => show(await services.adapters.get(id), services),
  }),
  route({
    name: 'editAdapter',
    on: 'PATCH adapters/{id}',
    summary: 'Make a new version. Scans get it once it is activated',
    role: 'admin',
    body: edit,
    answer: adapter,
    async handle({ id, body, caller }, services) {
      const item = await services.adapters.get(id);
      const before = await services.adapters.content(item, item.version);
      return show(await services.adapters.save(item, edited(before, body), caller.name), services);
    },
  }),
  route({
    name: 'listAdapterVersions',
    on: 'GET adapters/{id}/versions',
    summary: 'List its versions, newest first',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(version),
    handle: async ({ id, query }, { adapters }) => adapters.versions(await adapters.get(id), query),
  }),
  route({
    name: 'getAdapterVersion',
    on: 'GET adapters/{id}/versions/{part}',
    summary: 'One version, by its number',
    role: 'viewer',
    answer: version.extend({ script }),
    handle: async ({ id, part }, { adapters }) =>
      adapters.version(await adapters.get(id), /^\d{1,9}$/.test(part) ? Number(part) : 0),
  }),
  route({
    name: 'validateAdapter',
    on: 'POST adapters/{id}/validate',
    summary: 'Try a version through a channel, and save nothing',
    role: 'admin',
    body: savedTrial.extend({ edit: edit.optional().describe('Changes to try on top of that version.') }),
    answer: trial,
    handle: async (call, services) => (await trySaved(call, services, call.body.edit)).result,
  }),
  route({
    name: 'activateAdapter',
    on: 'POST adapters/{id}/activate',
    summary:
      'Validate a version, and if it passes, make it the one that scans get. If not, the status is 422',
    role: 'admin',
    body: savedTrial,
    answer: brief.extend({ validation: trial }),
    async handle(call, services) {
      const { item, version, result: validation } = await trySaved(call, services);
      if (!validation.ok) return Response.json({ error: validation.message, validation }, { status: 422 });
      const channels = [...new Set([...item.channels, (await services.channels.need(call.body.channel)).id])];
      return {
        ...briefOf(await services.adapters.change(item, { activeVersion: version, channels })),
        validation,
      };
    },
  }),
  deletion({ name: 'deleteAdapter', on: 'DELETE adapters/{id}', role: 'admin' }, ({ adapters }) => adapters),
];
