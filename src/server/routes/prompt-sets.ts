import * as z from 'zod';
import { pageOf, pageQuery } from '../paging.ts';
import { route } from '../route.ts';
import { previewOf } from '../saved/prompt-sets.ts';
import { name, named } from '../saved/repository.ts';
import { deletion } from './deletion.ts';

const reading = z.object({ rows: z.int(), notices: z.array(z.string()) });
const promptSet = named.extend(reading.shape);
const file = z.strictObject({
  name: name.describe('Its ending gives the format, as in prompts.csv.'),
  text: z.string(),
});

export const promptSetRoutes = [
  route({
    name: 'listPromptSets',
    on: 'GET prompt-sets',
    summary: 'List prompt sets',
    role: 'viewer',
    query: pageQuery,
    answer: pageOf(promptSet),
    handle: ({ query }, { promptSets }) => promptSets.page(query),
  }),
  route({
    name: 'createPromptSet',
    on: 'POST prompt-sets',
    summary: 'Upload a file of prompts',
    role: 'tester',
    body: file,
    status: 201,
    answer: promptSet,
    async handle({ body: { name, text } }, { promptSets }) {
      const { rows, notices } = previewOf(name, text);
      return promptSets.upload(name, text, { rows, notices });
    },
  }),
  route({
    name: 'previewPromptSet',
    on: 'POST prompt-sets/preview',
    summary: 'How a file of prompts would be read. Nothing is stored',
    role: 'tester',
    readsOnly: true,
    body: file,
    answer: reading.extend({ sample: z.array(z.record(z.string(), z.string())).describe('The first rows.') }),
    handle: async ({ body }) => previewOf(body.name, body.text),
  }),
  route({
    name: 'getPromptSet',
    on: 'GET prompt-sets/{id}',
    summary: 'A prompt set, with its text',
    role: 'tester',
    answer: promptSet.extend({ text: z.string() }),
    handle: ({ id }, { promptSets }) => promptSets.withText(id),
  }),
  deletion(
    { name: 'deletePromptSet', on: 'DELETE prompt-sets/{id}', role: 'tester' },
    ({ promptSets }) => promptSets,
  ),
];
