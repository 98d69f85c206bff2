import * as z from 'zod';
import { pageOf, pageQuery } from '../paging.ts';
import { route } from '../route.ts';
import { packDetailOf } from '../saved/packs.ts';
import { name, named } from '../saved/repository.ts';
import { deletion } from './deletion.ts';

const detail = z.object({
  claim: z.string().describe('Its name in reports.'),
  probes: z.int(),
  needs: z.array(z.string()).describe('What a config must have for it to be judged.'),
});
const pack = named.extend(detail.shape);
const file = z.strictObject({
  name: name.describe('A config names it by this, as in "pack: own.yaml".'),
  text: z.string().describe('The pack, in YAML.'),
});

export const packRoutes = [
  route({
    name: 'listPacks',
    on: 'GET packs',
    summary: 'List uploaded packs',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(pack),
    handle: ({ query }, { packs }) => packs.page(query),
  }),
  route({
    name: 'createPack',
    on: 'POST packs',
    summary: 'Upload a claim of your own',
    role: 'tester',
    body: file,
    status: 201,
    answer: pack,
    handle: async ({ body: { name, text } }, { packs }) => packs.upload(name, text, packDetailOf(name, text)),
  }),
  route({
    name: 'previewPack',
    on: 'POST packs/preview',
    summary: 'Check a pack. Nothing is stored',
    role: 'tester',
    readsOnly: true,
    body: file,
    answer: detail,
    handle: async ({ body }) => packDetailOf(body.name, body.text),
  }),
  route({
    name: 'getPack',
    on: 'GET packs/{id}',
    summary: 'A pack, with its text',
    role: 'tester',
    answer: pack.extend({ text: z.string() }),
    handle: ({ id }, { packs }) => packs.withText(id),
  }),
  deletion({ name: 'deletePack', on: 'DELETE packs/{id}', role: 'tester' }, ({ packs }) => packs),
];
